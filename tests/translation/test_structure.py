"""Only a sentence's own words reach the model. The sentences are model-written."""

import random
import re

import pytest

from hanyeong.text.marks import SLOTS

KNOWN = {
    "파일을 엽니다.": "Open the file.",
    "파일을 엽니다": "Open the file",
    "파일을 닫습니다.": "Close the file.",
    "예외를 발생시킵니다.": "Raise an exception.",
    "값을 반환합니다.": "Return the value.",
    "값을 반환합니다": "Return the value",
    "이름": "Name",
    "공지": "Notice",
    "항목이 없습니다": "No items",
    "항목이 X1개 있습니다": "There are X1 items",
    "X1 파일을 엽니다.": "Open the file X1.",
    "X1파일X2을 엽니다.": "Open the X1fileX2.",
}


@pytest.fixture(params=[0, 1000], ids=["names", "slots"])
def slots(request):
    return request.param


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "1. 파일을 엽니다.\n- 파일을 닫습니다.\n• 예외를 발생시킵니다.\n① 값을 반환합니다.\n",
            "1. Open the file.\n- Close the file.\n• Raise an exception.\n① Return the value.\n",
        ),
        ("이름\t파일을 엽니다\t값을 반환합니다", "Name\tOpen the file\tReturn the value"),
        (
            "{count, plural, =0 {항목이 없습니다} other {항목이 #개 있습니다}}",
            "{count, plural, =0 {No items} other {There are # items}}",
        ),
        (r"파일을 엽니다.\n값을 반환합니다.", r"Open the file.\nReturn the value."),
        (
            r"C:\Users\사용자\문서\보고서.txt 파일을 엽니다.",
            r"Open the file C:\Users\사용자\문서\보고서.txt.",
        ),
        ("[00FF31]파일[-]을 엽니다.", "Open the [00FF31]file[-]."),
        ("{% if a %}§a1. 이름{% endif %}", "{% if a %}§a1. Name{% endif %}"),
        ("<p>파일을 엽니다. 이름</p>", "<p>Open the file. Name</p>"),
        ("@someone 파일을 엽니다 #파이썬 #코딩", "@someone Open the file #파이썬 #코딩"),
        ("- 【공지】이름<br>[공지] (가) 이름", "- 【Notice】Name<br>[Notice] (가) Name"),
        ("\ue0001.\ue001 이름", "\ue0001.\ue001 Name"),
        ("파일을 엽니다. ② 이름", "Open the file. ② Name"),
        (
            "{a, select,\n\tx {{n, plural, other {항목이 #개 있습니다}}}\n\tother { 이름 }\n}",
            "{a, select,\n\tx {{n, plural, other {There are # items}}}\n\tother { Name }\n}",
        ),
        (
            "{a, select, x {공지} other {이름}} 파일을 엽니다.",
            "Open the file {a, select, x {Notice} other {Name}}.",
        ),
        (
            "{0,choice,0#항목이 없습니다|0<항목이 {0}개 있습니다}",
            "{0,choice,0#No items|0<There are {0} items}",
        ),
        (
            "Front-End\nMachine Learning\nIt is a line.\n이름",
            "Front-End\nMachine Learning\nIt is a line.\nName",
        ),
    ],
)
def test_right_results(scripted, slots, source, expected):
    def named(text):
        return re.sub(r"X(\d)", lambda name: SLOTS[int(name[1]) - 1], text) if slots else text

    translator = scripted({named(a): named(b) for a, b in KNOWN.items()}.get, slots=slots)
    result = translator.translate(source)
    assert (result.text, result.warnings) == (expected, ())


@pytest.mark.parametrize(
    "text",
    [
        "2024. 1. 5. 회의가 있다.",
        "12. 25. 회의가 있다.",
        "24.01.05. 회의가 있다.",
        "3.1절에 쉰다.",
        "2.5배 늘었다.",
        "2.5 퍼센트가 올랐다.",
        "3.11 버전에서 바뀌었다.",
        "0.5 차이가 난다.",
        "-5도까지 내려간다.",
        "①은 틀렸다.",
        "○○님이 왔다.",
        "[파일] 메뉴를 연다.",
        "(주)한빛이 만든다.",
        "가.",
        "2.5 million people came.",
        "1.5 GB is enough.",
        "10.30 AM is fine.",
        "-5 is less.",
        "-v prints more.",
        "1999 was the year.",
        "C. S. Lewis wrote it.",
        "E. coli is common.",
        "[Enter] opens it.",
        "#1 is tea and/or milk at 10:30.",
    ],
)
def test_an_ordinary_sentence_reaches_the_model_whole(scripted, text):
    translator = scripted(lambda text: text, "en-ko" if text.isascii() else "ko-en")
    translator.translate(text)
    assert " ".join(sorted(translator._searcher.engine.asked, key=text.index)) == text


@pytest.mark.parametrize("text", [r"줄은 \n으로 끝난다.", r"'\t'를 쓴다.", r"C:\new\table을 연다."])
def test_an_escape_that_a_sentence_speaks_of_is_no_border(scripted, text):
    translator = scripted(lambda text: text)
    assert translator.translate(text).text == text
    (asked,) = translator._searcher.engine.asked
    assert SLOTS[0] in asked


@pytest.mark.parametrize(
    ("direction", "text"),
    [
        ("ko-en", "It is raining.\n- Take an umbrella."),
        ("ko-en", "今天天气很好。"),
        ("en-ko", "비가 와요.\nPython을 설치합니다."),
    ],
)
def test_a_text_in_the_wrong_language_stays_with_one_warning(scripted, direction, text):
    result = scripted(None, direction).translate(text)
    assert (result.text, [w.code for w in result.warnings]) == (text, ["wrong-language"])


@pytest.mark.parametrize(
    ("source", "order", "expected"),
    [
        ("가 {% if a %}나{% endif %} 다 %s", "2 1 x 0", "%s {% if a %} x {% endif %}"),
        ("<0>가</0>의 <1>나</1>", "2 y 3 of 0 x 1", "<1> y </1> of <0> x </0>"),
        ("<b><i>가</i></b>의 나", "2 3 x 0 1", "<b> <i> x </i> </b>"),
        ("<div>는 태그다", "The tag 0", "The tag <div>"),
    ],
)
def test_formatting_codes_keep_their_order_or_move_as_pairs(scripted, source, order, expected):
    answer = re.sub(r"\d", lambda digit: SLOTS[int(digit[0])], order)
    assert scripted(lambda _: answer).translate(source).text == expected


def test_branches_nested_past_the_limit_raise_no_error(scripted):
    text = "{a, select, other {" * 1500 + "이름" + "}}" * 1500
    assert scripted(KNOWN.get).translate(text).text == text.replace("이름", "Name")


MARKS = "1. |12) |2.3 |2.3.1. |1-2. |(가) |나. |(a) |iv. |- |* |•|①|※ |:bulb: |✅ |- [x] |  |"
BORDERS = ["\t", "\t\t", "\n", "\r\n", r"\n", "<br>"]
PLACEHOLDERS = r"%1$s|%@|%{x}|:name|$t(key)|<%= a %>|[X15X]|C:\가\나.txt|/usr/bin|@kim|#태그"
WORDS = {"ko-en": ["사과", "바다", "구름", "나무"], "en-ko": ["Apple", "Sea", "Cloud", "Tree"]}


def random_field(rng, words):
    """A mark, and words with placeholders among them."""
    first, last, *middle = rng.sample(words, len(words))
    middle += rng.sample(PLACEHOLDERS.split("|"), rng.randint(0, 3))
    return rng.choice(MARKS.split("|")), [first, *rng.sample(middle, len(middle)), last]


@pytest.mark.parametrize("direction", WORDS)
def test_structure_survives_a_model_that_scrambles_or_copies(scripted, slots, direction):
    rng = random.Random(0)
    copier = scripted(lambda text: text, direction, slots=slots)
    scrambler = scripted(lambda text: " ".join(text.split()[::-1]), direction, slots=slots)
    for _ in range(100):
        source = expected = ""
        for _ in range(rng.randint(1, 4)):
            mark, words = random_field(rng, WORDS[direction])
            around = rng.choice(["{}", "{}", "{{n, plural, one {{{}}} other {{#}}}}"])
            if around != "{}":  # in a plural, # is the number
                words = [word for word in words if "#" not in word]
            border = rng.choice(BORDERS)
            source += around.format(mark + " ".join(words)) + border
            expected += around.format(mark + " ".join(words[::-1])) + border
        assert copier.translate(source).text == source
        assert scrambler.translate(source).text == expected
    seen = {word for text in scrambler._searcher.engine.asked for word in text.split()}
    assert seen <= {*WORDS[direction], *SLOTS, "X1", "X2", "X3", "X4"}
