import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanyeong.translation.checks import check


def codes(source, translation, direction="ko-en"):
    return [notice.code for notice in check(source, translation, direction)]


@pytest.mark.parametrize(
    ("ko", "right", "wrong"),
    [
        ("1,207,330원", "1,207,330 won", "1,207,300 won"),
        ("3억 5천만 원", "350 million won", "35 million won"),
        ("3만 명", "thirty thousand people", "3 people"),
        ("사과 세 개", "three apples", "four apples"),
        ("오만 원", "50,000 won", "5,000 won"),
        ("3월 1일", "March 1st", "April 1st"),
        ("오후 3시 30분", "15:30", "15:40"),
        ("오후 3시 반", "3:30 p.m.", "4:30 p.m."),
        ("1980년대", "the '80s", "the '70s"),
        ("20년", "two decades", "three decades"),
        ("3분의 2", "two thirds", "four fifths"),
        ("2~3만 명", "20,000 to 30,000 people", "20,000 to 40,000 people"),
        ("1995~1996년", "1995-96", "1995-97"),
        ("500만 달러", "$5m", "$5bn"),
        ("2.5배", "two and a half times", "25 times"),
        ("사과 1개", "an apple", "2 apples"),
        ("10 대 10", "10 to 10", "10 to 11"),
        ("기온은 -5도", "It is −5 degrees", "It is 5 degrees"),
        ("-1을 반환", "Return -1", "Return 1"),
        ("영하 5도", "5 degrees below zero", "5 degrees"),
        ("영하 5도", "minus five degrees", "five degrees"),
        ("영하 5~10도", "-5 to -10 degrees", "5 to 10 degrees"),
        ("잔액 -20달러", "a balance of -$20", "a balance of $20"),
        ("5도", "5 degrees", "-5 degrees"),
        ("코로나19, 10~20명", "COVID-19, 10-20 people", "COVID-19, 10-30 people"),
        ("10 빼기 5", "10 minus 5", "10 minus 6"),
        ("2차 세계 대전", "World War II", "World War 3"),
    ],
)
def test_numbers_in_both_directions(ko, right, wrong):
    assert codes(ko, right) == codes(right, ko, "en-ko") == []
    assert codes(ko, wrong) == codes(wrong, ko, "en-ko") == ["number"]


def test_a_vanished_number_is_named():
    (notice,) = check("값은 3억 5천만 원이다.", "The price is in won.", "ko-en")
    assert notice.warning
    assert "3억 5천만" in notice.message
    assert notice.fields == {"numbers": "3억 5천만", "more": 0}
    (notice,) = check("2, 3, 4, 5, 6, 7, 8번", "Numbers", "ko-en")
    assert notice.message.endswith("2, 3, 4, 5, 6 and 2 more.")
    assert notice.fields == {"numbers": "2, 3, 4, 5, 6", "more": 2}


def test_numbers_in_literals_do_not_count():
    assert codes("{0}에서 https://example.com/42 보기", "See it") == []
    assert codes("42개", "https://example.com/42 items") == ["number"]


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("네", "Yes, yes, yes, yes, yes.", ["loop"]),
        ("집에 간다.", "I go home and go home and go home and go", ["loop"]),
        ("ㅋ" * 40, "ha" * 40, ["loop"]),
        ("안 돼, 안 돼, 안 돼, 안 돼!", "No, no, no, no!", []),
        ("어제 친구와 시장에 가서 과일을 사고 집으로 돌아왔다.", "Yesterday.", ["too-short"]),
        ("네", "", ["too-short"]),
        ("감사합니다.", "Thanks.", []),
        ("비가 온다.", "비가 온다", ["copy"]),
        ("사랑이라는 말", "The word 사랑", []),
        ("PyObject_GetAttr과 is not, in 연산자를 씁니다.", "Use PyObject_GetAttr, is not, in.", []),
        ("大韓民國의 首都", "The capital of Korea", []),
        ("iPhone 15", "iPhone 15", []),
    ],
)
def test_korean_to_english(source, translation, expected):
    assert codes(source, translation) == expected


def test_a_copy_needs_something_to_translate():
    assert codes("It is raining.", "it is raining", "en-ko") == ["copy"]
    assert codes("iPhone 15 `pro max`", "iPhone 15 `pro max`", "en-ko") == []
    assert codes("What does 사랑 mean?", "사랑은 무슨 뜻이에요?", "en-ko") == []


@pytest.mark.parametrize(
    ("text", "direction", "name"),
    [
        ("It is raining.", "ko-en", "English"),
        ("Hello!", "ko-en", "English"),
        ("What is the meaning of 사랑 in this song?", "ko-en", "English"),
        ("今天下雨了。", "ko-en", "Chinese"),
        ("今日は雨です。", "ko-en", "Japanese"),
        ("Идёт дождь.", "en-ko", "another language"),
        ("비가 온다.", "en-ko", "Korean"),
        ("ProcessPoolExecutor를 씁니다.", "en-ko", "Korean"),
    ],
)
def test_the_wrong_language_is_named(text, direction, name):
    (notice,) = check(text, text, direction)
    assert notice.code == "wrong-language"
    assert f"looks like {name}," in notice.message
    assert notice.fields["found"] == name


_PARTS = [*"019,.:-~ 만억조일십시반²٣İſ", "two", "hundred", " and ", "May", "제", "열", "zero"]


@given(*[st.lists(st.sampled_from(_PARTS)).map("".join)] * 2, st.sampled_from(["ko-en", "en-ko"]))
def test_a_warning_names_only_numbers_that_the_source_has(source, translation, direction):
    for notice in check(source, translation, direction):
        if notice.code == "number":
            assert all(number in source for number in notice.fields["numbers"].split(", "))


def in_korean(value):
    """123456789 is 1억 2345만 6789."""
    groups = [(value // 10_000**n % 10_000, unit) for n, unit in enumerate(["", "만", "억", "조"])]
    return " ".join(f"{count}{unit}" for count, unit in reversed(groups) if count)


@given(st.integers(2, 10**15), st.integers(0, 15))
def test_any_amount_passes_and_a_change_to_any_digit_is_flagged(value, digit):
    ko = in_korean(value) + " 원"
    for amount, expected in ((value, []), (value + 10**digit, ["number"])):
        en = f"{amount:,} won"
        assert codes(ko, en) == codes(en, ko, "en-ko") == expected
