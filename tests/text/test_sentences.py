import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanyeong.text.sentences import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "",
        " 안녕. ",
        "비가 온다.|우산이 없다.|택시를 타자.",
        '27" 화면이다.|값은 3.5배다.|32"는 크다.',
        "Dr. Kim left at 3 p.m. today.",
        "He left at 3 p.m.|Then it rained.|J. K. Lee of the U.S. Army saw No. 5, e.g. Seoul.",
        "맛있다 😋|내일 또 오자 👍🏽",
        "웃겨ㅋㅋ|또 보여 줘",
        "나는 🍎 하나를 샀다.",
        "Great! 😋|See you.",
        "2024. 3. 1. 서울에서 열렸다.|많이 왔다.",
        "It began in 2024.|3 people came.|I am 20.|He is not.",
        "1. 문을 연다.|2. 들어간다.",
        "Steps: 1. Open it 2. Close it",
        "가. 총칙",
        '그는 "비가 온다. 가자."라고 했다.|나도 갔다.',
        "그는 “비가 와! 가자!” 라고 했다.",
        '"비가 온다.|우산이 없다.|가자.',
        '"Stop! Now!" she said.|"Why?"|He left.',
        "Run `a. B` first.|See https://example.com/a.|Done (really. Yes) now.",
        "그게... 좀 어려워...|미안해.",
        "Well... maybe.|Hello",
        "hi.|how are you?|fine",
        "\ue000Go.\ue001|\ue002Now.\ue003",
        "It is old.[1]|It is big.",
    ],
)
def test_sentences(marked):
    pieces = split_sentences(marked.replace("|", " "))
    assert "|".join(pieces[::2]) == marked


def test_separators_are_kept():
    assert split_sentences("가요. \t와요.") == ["가요.", " \t", "와요."]


@given(st.lists(st.sampled_from([*"..!?\"'“”()`  \t\n1Aa😋ㅋ…²", "간다", "라고", "Dr"])))
def test_the_pieces_add_up(parts):
    line = "".join(parts)
    pieces = split_sentences(line)
    assert "".join(pieces) == line
    assert len(pieces) % 2 == 1
    assert all(map(str.isspace, pieces[1::2]))
    assert len(pieces) == 1 or all(map(str.strip, pieces[::2]))
