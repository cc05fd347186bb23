import pytest

from hanyeong.text.endings import LEVELS, speech_level

SENTENCES = {
    "formal": "학교에 갑니다.|어디 가십니까?|앉으십시오.|같이 갑시다!|학생입니다|아닙니다.",
    "polite": "학교에 가요.|어디 가세요?|앉아 주세요|그렇죠?|학생이에요.|고마워요, 민수 .|PC요",
    "casual": "학교에 가.|밥 먹었어?|앉아.|그렇지?|학생이야.|같이 갈까?|내가 할게|하지 마!|몰라."
    "|잘 자.|비가 오네.|도와줘 제발|이건 내 PC야.|너무 비싸|좋잖아|갈래?",
    "plain": "학교에 간다.|어디 가니?|뭐 하냐|앉아라.|같이 가자.|학생이다.|아니다.|예쁘구나!"
    "|무엇이 옳은가?|답은 3다|그 사람을 아니?",
    None: "|...|Hello.|한국어|의자|바다|캐나다|어머니|필요|올해|카메라|메시지|학교에서|비가 오면"
    "|그러니까|아니.|우리 가운데|Tom가|가요 2|빨래|분야|친구와|내일까지|이것에 대해",
}


@pytest.mark.parametrize("level", [*LEVELS, None])
def test_levels(level):
    sentences = SENTENCES[level].split("|")
    assert {each: speech_level(each) for each in sentences} == dict.fromkeys(sentences, level)


@pytest.mark.parametrize(
    "tail", ['."', "!)", " 😋", "ㅋㅋㅋ", "~ ^^", "… ㅠㅠ 👍🏽", "ㅋ" * 10_000]
)
def test_what_follows_the_ending_is_passed_over(tail):
    assert speech_level("정말 맛있어요" + tail) == "polite"


def test_the_last_ending_decides():
    assert speech_level('그는 "갑니다"라고 말했다.') == "plain"
