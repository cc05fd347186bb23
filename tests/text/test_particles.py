import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanyeong.text.particles import agree, is_particle, split_particle

FORMS = [  # after a vowel, after ㄹ, after another consonant
    *("는 은 은", "가 이 이", "를 을 을", "와 과 과", "로 로 으로", "로서 로서 으로서"),
    *("로부터 로부터 으로부터", "와의 과의 과의", "나 이나 이나", "라고 이라고 이라고"),
    *("랑 이랑 이랑", "예요 이에요 이에요", "였다 이었다 이었다"),
]
WORDS = [
    "사과|2|15|1,000,000,000,000|50%|CPU|AWS|Docker|Windows|iPad|3km|$30|Microsoft|C++|GitHub",
    "서울|1|17|3.8|URL|VR|Google|Excel|file|애플(Apple)|`email`",
    "책|3|10|2,000|IBM|JSON|iPhone|Python|Samsung|Facebook|Mac|app|5kg|“책”|run()|삼성(SS)",
]


@pytest.mark.parametrize("kind", range(3))
def test_every_form_becomes_the_one_that_fits(kind):
    for word in WORDS[kind].split("|"):
        for forms in map(str.split, FORMS):
            assert {agree(word, f"{form} 끝") for form in forms} == {f"{forms[kind]} 끝"}, word


@pytest.mark.parametrize(
    ("word", "following", "agreed"),
    [
        ("책", "을(를) 연다", "을 연다"),
        ("사과", "이(가) 없다", "가 없다"),
        ("사과", "은/는", "는"),
        ("서울", "(으)로", "로"),
        ("책", "(으)로는", "으로는"),
        ("사과", "(이)라고", "라고"),
        ("책", "”를 샀다", "”을 샀다"),
        ("책", ")가", ")이"),
        ("책", "다.", "이다."),
    ],
)
def test_other_spellings(word, following, agreed):
    assert agree(word, following) == agreed


@pytest.mark.parametrize(
    "following", ["이다", "입니다", "가격", "은행", " 이 책", "에서", "", "과정"]
)
def test_what_needs_no_agreement_stays(following):
    assert agree("사과", following) == agree("책", following) == following


@pytest.mark.parametrize("word", ["", "😋", "{user}", "%s", "%1$d", "鷄", "\ue000"])
def test_an_unknown_sound_changes_nothing(word):
    assert [agree(word, each) for each in ("을", "를", "을(를)")] == ["을", "를", "을(를)"]


def test_chains():
    chains = ["들", "들에게는", "에서부터", "만으로도", "입니다", "이었습니다", "라는", "까지만요"]
    assert all(map(is_particle, chains))
    assert not any(
        map(is_particle, ["", "가격", "나무", "은행", "이름", "도시", "를를", "에" * 99])
    )


@pytest.mark.parametrize(
    "split",
    [
        "학교+에서는",
        "사과+를",
        "사과+",
        "iPhone+을",
        "3+으로",
        "학생+입니다",
        "바나나+",
        "회의+",
        "책+",
    ],
)
def test_splitting(split):
    assert split_particle(split.replace("+", "")) == tuple(split.split("+"))


@given(st.text("사과책이가을로에서a1()”"), st.text("이가을를으로다() ”"))
def test_nothing_is_lost_and_agreement_is_stable(word, following):
    assert "".join(split_particle(word)) == word
    assert agree(word, agree(word, following)) == agree(word, following)
