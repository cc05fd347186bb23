import json

import pytest

from hanyeong.errors import SettingsError
from hanyeong.translation.glossary import MAX_TERM, Glossary

KOREAN = {"사과": "apple", "사과 주스": "cider", "눈": "snow", "파": "leek", "C++": "C++"}
KOREAN |= {"iPhone": "iPhone", "주스 가게 주인": "juicer", "민수": "Minsu"}
ENGLISH = {"apple": "사과", "Apple": "애플", "US": "미국", "battery": "배터리", "box": "상자"}
ENGLISH |= {"real time": "실시간", "mail": "우편", "new": "새", "C": "씨", "Node.js": "노드"}


def applied(glossary, text):
    for start, end, target in reversed(glossary.find(text)):
        text = f"{text[:start]}<{target}>{text[end:]}"
    return text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("사과를, 사과들에게는 (사과)입니다", "<apple>를, <apple>들에게는 (<apple>)입니다"),
        ("사과 주스와 사과주스", "<cider>와 <cider>"),
        ("사과 주스 가게 주인이", "<apple> <juicer>이"),
        ("풋사과 사과나무 눈가 파일 눈이", "풋사과 사과나무 눈가 파일 <snow>이"),
        ("iphone으로 C++를 민수님께", "<iPhone>으로 <C++>를 <Minsu>님께"),
        ("`사과` https://example.com/사과/a", "`사과` https://example.com/사과/a"),
    ],
)
def test_korean_terms(text, expected):
    assert applied(Glossary(KOREAN, "ko"), text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Apple's apples, a pineapple", "<애플>'s <사과>, a pineapple"),
        ("Tell us of the US.", "Tell us of the <미국>."),
        ("BATTERIES in Boxes", "<배터리> in <상자>"),
        ("real-time e-mail news", "<실시간> e-mail news"),
        ("C, C++, C# and Node.js.", "<씨>, C++, C# and <노드>."),
    ],
)
def test_english_terms(text, expected):
    assert applied(Glossary(ENGLISH, "en"), text) == expected


@pytest.mark.parametrize("terms", [{"": "a"}, {"a": " "}, {"a": None}])
def test_an_entry_needs_two_texts(terms):
    with pytest.raises(SettingsError, match="glossary entry"):
        Glossary(terms, "en")


KEPT = [(f"Model{letter}", f"Model{letter}") for letter in "ABCDEFGHIJKLMN"]


@pytest.mark.parametrize("header", ["", "ko,en", "한국어,영어", "source,target"])
@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t"), ("a.txt", "\t")])
@pytest.mark.parametrize(
    "rows",
    [
        [("사과", "apple")],
        [("iPhone", "iPhone")],
        [("김치", "김치")],
        KEPT,
        [("사과", "apple"), *KEPT],
        [*KEPT, ("사과", "apple")],
        [("한빛", "Hanbit"), ("삼성", "Samsung"), ("iPhone", "iPhone")],
    ],
)
def test_reading(tmp_path, header, name, separator, rows):
    lines = filter(None, [header, *map(",".join, rows)])
    (tmp_path / name).write_text("\n".join(lines).replace(",", separator), encoding="utf-8")
    for direction, pairs in (("ko-en", rows), ("en-ko", [row[::-1] for row in rows])):
        glossary = Glossary.read(tmp_path / name, direction)
        assert len(glossary) == len(rows)
        assert [applied(glossary, a) for a, _ in pairs] == [f"<{b}>" for _, b in pairs]


def test_english_first_among_kept_terms(tmp_path):
    rows = [*KEPT, ("apple", "사과")]
    (tmp_path / "a.csv").write_text("\n".join(map(",".join, rows)), encoding="utf-8")
    assert applied(Glossary.read(tmp_path / "a.csv", "ko-en"), "사과") == "<apple>"


def test_of_conflicting_entries_the_first_holds_with_a_warning(tmp_path):
    rows = [{"ko": "배", "en": en} for en in ("pear", "pear", "ship")]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    events = []
    assert (
        applied(Glossary.read(tmp_path / "a.json", "ko-en", progress=events.append), "배")
        == "<pear>"
    )
    (warning,) = [event for event in events if getattr(event, "warning", False)]
    assert warning.code == "glossary-conflict"
    assert '"배" is "pear", not "ship"' in warning.message


def test_a_term_past_the_limit_is_refused():
    longest = " ".join(["a"] * (MAX_TERM // 2))
    assert Glossary({longest: "가"}, "en").find(longest) == [(0, len(longest), "가")]
    with pytest.raises(SettingsError, match="200,000 characters"):
        Glossary({"a " * 100_000: "가"}, "en")
