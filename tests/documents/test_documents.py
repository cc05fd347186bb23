import subprocess
import sys

import pytest

from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.translation.documents import translate_document
from hanyeong.translation.results import Translation

CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
VTT = "WEBVTT\n\n00:01.000 --> 00:02.000 line:0\n"


def upper(texts):
    return [Translation(text, text.upper(), -1.0) for text in texts]


def knowing(known):
    return lambda texts: [Translation(text, known[text], -1.0) for text in texts]


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("markdown", "\ufeff---\r\na: b\r\n---\r\nc", "\ufeff---\r\na: b\r\n---\r\nC"),
        ("markdown", "+++\na = 1\n+++\n# b {#c}", "+++\na = 1\n+++\n# B {#c}"),
        ("markdown", "---\n\na\n\n---\n", "---\n\nA\n\n---\n"),
        ("markdown", "> - [x] a\n>   b\n\n    code", "> - [x] A B\n\n    code"),
        ("markdown", "> [!note]\n> a\n", "> [!note]\n> A\n"),
        ("markdown", "a[^n] b\n\n[^n]: c d\n[^m]: e f", "A[^n] B\n\n[^n]: C D\n[^m]: E F"),
        ("markdown", "[^n]: word\n\na[^n]", "[^n]: WORD\n\nA[^n]"),
        ("markdown", "a [b] c\n\n[b]: /u", "A [B][b] C\n\n[b]: /u"),
        ("markdown", "a ![b](c) [![d](e)](f)", "A ![B](c) [![D](e)](f)"),
        ("markdown", "a $x_i$ {{ b }} [[c]] :tada: $5", "A $x_i$ {{ b }} [[c]] :tada: $5"),
        ("markdown", "a\n\n$$\nx \\\\\ny\n$$\n", "A\n\n$$\nx \\\\\ny\n$$\n"),
        ("markdown", "a https://b.c/_d_e~f g", "A https://b.c/_d_e~f G"),
        ("markdown", "a [b]({{ c }}/d) c# r&d", "A [B]({{ c }}/d) C# R&D"),
        ("markdown", "a <kbd>ctrl *c*</kbd> b", "A <kbd>ctrl *c*</kbd> B"),
        (
            "markdown",
            "<div translate=no>\n\na\n\n</div>\n\nb",
            "<div translate=no>\n\na\n\n</div>\n\nB",
        ),
        ("markdown", "> <p>a\n> b</p>", "> <p>A B</p>"),
        ("markdown", "!!! note\n    a b\n\n:::tip\nc\n:::", "!!! note\n    A B\n\n:::tip\nC\n:::"),
        (
            "html",
            "<title>a</title><p>\n  b\n  c&nbsp;\n</p>",
            "<title>A</title><p>\n  B C&nbsp;\n</p>",
        ),
        ("html", "<input placeholder=a value=b>", '<input placeholder="A" value=b>'),
        ("html", "<i data-x='title=a' aria-label='b'>", "<i data-x='title=a' aria-label='B'>"),
        ("html", "<p translate=no title=a>b<p>c", "<p translate=no title=a>b<p>C"),
        (
            "html",
            "<p class=notranslate>a <b translate=yes>b</b>",
            "<p class=notranslate>a <b translate=yes>B</b>",
        ),
        (
            "html",
            "<textarea placeholder='a'>b</textarea>",
            "<textarea placeholder='A'>b</textarea>",
        ),
        ("html", "<![if x]>a<![y]><style>b{}</style>", "<![if x]>A<![y]><style>b{}</style>"),
        ("html", "a \ue000 <img> b", "A \ue000 <img> B"),
        ("html", "<meta charset='EUC-KR'>", "<meta charset='utf-8'>"),
        ("html", "<meta charset=UTF-8>", "<meta charset=UTF-8>"),
        (
            "html",
            '<?xml version="1.0" encoding="cp949"?>',
            '<?xml version="1.0" encoding="utf-8"?>',
        ),
        (
            "html",
            '<meta http-equiv=Content-Type content="text/html; charset=ks_c_5601-1987">',
            '<meta http-equiv=Content-Type content="text/html; charset=utf-8">',
        ),
        ("srt", f"{CUE}a\n{CUE}\nb\n\n{CUE}42\n", f"{CUE}A\n{CUE}\nB\n\n{CUE}42\n"),
        ("srt", f"{CUE}a <title> & b", f"{CUE}A ‹TITLE› & B"),
        (
            "vtt",
            f"{VTT}<v bo>a &lt; b\n\nNOTE c\n\nd\n{VTT[8:]}e",
            f"{VTT}<v bo>A &lt; B\n\nNOTE c\n\nd\n{VTT[8:]}E",
        ),
    ],
)
def test_only_the_text_changes(format, text, expected):
    assert translate_document(text, format, upper).text == expected


@pytest.mark.parametrize(
    ("text", "known", "expected"),
    [
        (
            "[설정](u)에서 **언어**를 바꾸세요.",
            {
                "설정에서 언어를 바꾸세요.": "Change the language in settings.",
                "설정": "Settings.",
                "언어": "Language",
            },
            "Change the **language** in [settings](u).",
        ),
        (
            "Open the [settings page](u).",
            {"Open the settings page.": "설정 페이지를 여세요.", "settings page": "설정 페이지"},
            "[설정 페이지](u)를 여세요.",
        ),
        (
            "Read the [user guides](u) first.",
            {
                "Read the user guides first.": "먼저 사용자 안내서를 읽으세요.",
                "user guides": "사용자용 안내서",
            },
            "먼저 [사용자 안내서](u)를 읽으세요.",
        ),
        (
            "먼저 **파일을 저장**하세요.",
            {
                "먼저 파일을 저장하세요.": "Start by saving your files now.",
                "파일을 저장": "Save your file.",
            },
            "Start by **saving your files** now.",
        ),
        (
            "비, 또 **비**",
            {"비, 또 비": "Rain, a train and rain", "비": "rain"},
            "Rain, a train and **rain**",
        ),
        (
            "It is **Python**.",
            {"It is Python.": "Python입니다.", "Python": "비단뱀"},
            "**Python**입니다.",
        ),
        (
            'Say **"yes"** now',
            {'Say "yes" now': '지금 "네"라고 하세요', '"yes"': '"네"'},
            '지금 <strong>"네"</strong>라고 하세요',
        ),
        ("**비가 온다**", {"비가 온다": "It rains."}, "**It rains.**"),
        ("[집](a) | [소개](b)", {"집": "Home", "소개": "About"}, "[Home](a) | [About](b)"),
    ],
)
def test_a_pair_goes_around_its_phrase(text, known, expected):
    result = translate_document(text, "markdown", knowing(known))
    assert (result.text, result.warnings) == (expected, ())


def test_a_pair_without_a_match_is_placed_by_position_or_added():
    known = {"가 나 다": "one two three", "다": "zzz", "라 마 바": "yes", "라": "A", "마": "B"}
    text = "<p>가 나 <b>다</b>\n<p><a href=1>라</a> <a href=2>마</a> 바"
    result = translate_document(text, "html", knowing(known))
    assert result.text == "<p>one two <b>three</b>\n<p><a href=1>yes</a> <a href=2>B</a>"
    assert [(each.code, each.message[:11]) for each in result.warnings] == [
        ("markup", "line 1: “다”"),
        ("markup", "line 2: “라”"),
        ("markup", "line 2: “마”"),
    ]


def test_a_cue_is_one_segment_in_as_many_lines_but_speakers_are_apart():
    known = {
        "비가 와서 늦었어": "I was late because it rained",
        "왜?": "Why so?",
        "몰라": "No idea",
    }
    text = f"{CUE}<i>비가 와서\n늦었어</i>\n\n{CUE}- 왜?\n-몰라\n".replace("\n", "\r\n")
    expected = f"{CUE}<i>I was late\nbecause it rained</i>\n\n{CUE}- Why so?\n-No idea\n"
    assert translate_document(text, "srt", knowing(known)).text == expected.replace("\n", "\r\n")


def test_karaoke_timestamps_stay_in_order():
    def reverse(texts):
        return [Translation(text, text[::-1], 0.0) for text in texts]

    result = translate_document(f"{VTT}a <00:01.2>b <00:01.5>c", "vtt", reverse)
    assert result.text == f"{VTT}c <00:01.2>b <00:01.5>a"


def test_one_call_gives_the_mean_score_and_the_warnings_of_whole_segments():
    calls = []

    def translate(texts):
        calls.append(texts)
        warnings = (Notice("number", "Lost.", True),)
        return [Translation(text, text * (text != "d"), -len(text), (), warnings) for text in texts]

    text = "---\nx: y\n---\na *b*\n\n```\n```\n> d\n"
    result = translate_document(text, "markdown", translate)
    assert calls == [["a b", "b", "d"]]
    assert (result.source, result.text, result.score) == (text, text, -2)
    assert [(each.code, each.message[:8]) for each in result.warnings] == [
        ("number", "line 4: "),
        ("number", "line 8: "),
        ("untranslated", "line 8: "),
    ]


def test_a_placeholder_that_a_translator_drops_or_repeats_comes_out_once():
    known = {"a \ue000 \ue001": "b \ue001 \ue001"}
    assert translate_document("a `x` `y`", "markdown", knowing(known)).text == "b `y` `x`"


def test_a_lone_surrogate_is_replaced_as_in_plain_text():
    assert translate_document("a \ud800", "html", upper).text == "A \ufffd"


def test_deep_nesting_is_kept():
    text = "<b>a " * 2000 + "</b>" * 2000
    result = translate_document(text, "html", upper).text
    assert result.count("<b>") == result.count("</b>") == result.count("A") == 2000


def test_what_is_not_the_format_is_refused():
    for format in ("srt", "vtt"):
        with pytest.raises(CorpusError, match=r"^The text: .*timing"):
            translate_document("비가 온다.", format, upper)
        assert translate_document("", format, upper) == Translation("", "", 0.0)


def test_importing_the_package_loads_no_parser():
    code = "import sys, hanyeong.documents; "
    code += "sys.exit(bool({'torch', 'openpyxl', 'markdown_it'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
