import cProfile
import re
import subprocess
import sys

import pytest

from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.translation.documents import translate_document
from hanyeong.translation.results import Translation

CUE = "1\n00:00:01,000 --> 00:00:02,000\n"
ASS = "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
DIALOGUE = "Dialogue: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,"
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


def both(text):
    """A text with «these words» as they are, and in capitals."""
    parts = re.split("[«»]", text)
    return "".join(parts), "".join(p.upper() if n % 2 else p for n, p in enumerate(parts))


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("markdown", "«a»\n: «b»\n\n    «c»\n\n        code\n: «d»"),
        ("markdown", "[^a]: «b»\n\n    «c»"),
        ("markdown", '???+ tip inline "«a» *«b»*"\n\n\n\n    «c»\n\n    ```\n    d\n    ```\n«e»'),
        ("markdown", '- === "«a»"\n\n      !!! note\n          «b»\n\n  ===+ "«c»"'),
        ("markdown", ":::tip «a»\n«b»\n:::\n/// note | «c»\n«d»\n///\n> [!tip] «e»\n> «f»"),
        ("markdown", '::: a.b\n    options: c\n\n--8<-- "a.md"\n\n{* a.py hl[1] *}\n\n[TOC]'),
        ("markdown", "# «a» { #b }\n## «c»[[d]]\n«e» *«f»*{.g} ![«h»](i){ width=3 } «j»\n{: .k}"),
        ("markdown", "«a» $2^n$ «b» \\(x\\) «c» \\[y_i\\] «d» $`e`$ «costs $5 or $6» ++ctrl+c++"),
        (
            "markdown",
            "«a»\n$$\nb\n=\n\n- c\n$$\n«d»\n\\[\n+ e\n\\]\n\\begin{align}\nf\n\\end{align}",
        ),
        ("markdown", "!!! tip inline end\n    «a»\n\n!!! tip «b»\n\n::: {.c}\n«d»\n:::"),
        ("markdown", "«a» ==«b»== «c» [«d»][e.f] «g»"),
        ("markdown", "{% highlight c %}\na\n\nb\n{% endhighlight %}\n«c» <%= d %> {{< e f >}} «g»"),
        ("markdown", "<div markdown>\n- «a»\n- *«b»*\n</div>"),
        ("markdown", "<div translate=no>\n\na</div>\n\n«b»"),
        ("markdown", "«a»\n<span>\n«b»\n</span>\n«c»\n<!-- d -->\n«e»"),
        ("markdown", "## 1. «a»\n«b»<br>- «c»<br>2) «d»"),
        ("mdx", "export const a = {\n\n b: 1 }\n\n«c» {d.map((e) => ({ e }))} <F g={1 > 2} /> «h»"),
        ("mdx", '<Link title="«a»" alt={b}\n\n  c>\n        - «d»\n        - «e»\n</Link>'),
        ("mdx", "«a» <Code>«b»</Code> <code>c</code>{' '}<>«d»</>\n\n<pre>\ne\n</pre>\n\n«f»"),
        ("html", "---\ntitle: a\n---\n<p>«b»"),
        ("html", '<input type=Submit value="«a»"><input value=b><button value=c>«d»</button>'),
        ("html", '<a href="{{ a("b") }}" title="«c» {{ d }}" {% if e > f %}g{% endif %}>«h»</a>'),
        ("html", "«a» <?php if ($b->c) { ?> «d» {# e #}<script>'<p>f</p>'</script>«g»"),
        ("html", "<a href=/a/><code class=b/>c</code>«d»</a>"),
        ("smi", "<title>a</title><!--<sync start=1>b--><sync start=2><p id=c>«d»<!--e--></p>f"),
        ("ass", f"{ASS}Comment: 0,0,0,a,,0,0,0,,b\n{DIALOGUE}«c, d»{{e}}\n{DIALOGUE}{{\\p1}}m 0 0"),
        ("ass", "[Events]\nFormat: Start, End, Text\nDialogue: 0:00:01.00,0:00:02.00,«a, b»"),
    ],
)
def test_only_the_text_of_a_dialect_changes(format, text):
    before, after = both(text)
    assert translate_document(before, format, upper).text == after


@pytest.mark.parametrize(
    ("format", "text", "translation", "expected"),
    [
        ("markdown", "---\ntitle: a # b\n---", 'c: "d"', '---\ntitle: "c: \\"d\\"" # b\n---'),
        (
            "markdown",
            "---\ndescription: >\n  a\nb: a\n---",
            "c",
            '---\ndescription: "c"\nb: a\n---',
        ),
        ("markdown", "+++\ntitle = 'a'\n+++", "it's", '+++\ntitle = "it\'s"\n+++'),
        (
            "markdown",
            "---\ntitle: [a\nb:\n title: a\n---",
            "c",
            "---\ntitle: [a\nb:\n title: a\n---",
        ),
        ("markdown", "**a<br>a**a", "b.", "**b.<br>b.** b."),
        ("mdx", "a", "import {b} <c>", "&#105;mport \\{b\\} \\<c>"),
        ("html", "a", "{{ b }}", "&#123;{ b }}"),
        ("ass", f"{ASS}{DIALOGUE}a", "{b} \\N", f"{ASS}{DIALOGUE}｛b｝ ＼N"),
        ("smi", "<sync start=1>a", "<b> &", "<sync start=1>&lt;b&gt; &amp;"),
    ],
)
def test_what_the_model_writes_stays_text(format, text, translation, expected):
    assert translate_document(text, format, knowing({"a": translation})).text == expected


@pytest.mark.parametrize(
    "text", ["!!! 주의 !!!", "::: 안내 :::", "/// 주석", "\\(선택\\)", "\\[공지\\]"]
)
def test_prose_that_looks_like_a_dialect_is_translated(text):
    known = {text.replace("\\", ""): "Note"}
    assert translate_document(text, "markdown", knowing(known)).text == "Note"


def test_links_follow_their_headings():
    text = (
        "[1](#1-설치) [2](#%EC%84%A4%EC%B9%98) [3](#설치-1) [4](#own) [5](#없음) `[6](#설치)`\n\n"
        "<a href='#설치'>7</a> [8](other.md#설치)\n\n    [9](#설치)\n\n[r]: #1--설치\n\n"
        "# 1. 설치\n# 설치\n설치\n---\n# 설치 {#own}\n"
    )
    known = {"1. 설치": "1. Set it up!", "설치": "Set up"}

    def translate(texts):
        return [Translation(text, known.get(text, text), 0.0) for text in texts]

    assert translate_document(text, "markdown", translate).text == (
        "[1](#1-set-it-up) [2](#set-up) [3](#set-up-1) [4](#own) [5](#없음) `[6](#설치)`\n\n"
        "<a href='#set-up'>7</a> [8](other.md#설치)\n\n    [9](#설치)\n\n[r]: #1-set-it-up\n\n"
        "# 1. Set it up!\n# Set up\nSet up\n---\n# Set up {#own}\n"
    )


def subtitles(format, texts, pause=0):
    header, cue, line_break = {
        "srt": ("", "1\n00:00:{0:02},000 --> 00:00:{1:02},000\n{2}\n\n", "\n"),
        "vtt": ("WEBVTT\n\n", "00:{0:02}.000 --> 00:{1:02}.000\n{2}\n\n", "\n"),
        "smi": ("", "<SYNC Start={0}000><P>{2}\n<SYNC Start={1}000><P>&nbsp;\n", "<br>"),
        "ass": (ASS, "Dialogue: 0,0:00:{0:02}.00,0:00:{1:02}.00,A,,0,0,0,,{2}\n", "\\N"),
    }[format]
    starts = range(0, 60, 1 + pause)
    texts = [text.replace("/", line_break) for text in texts]
    return header + "".join(cue.format(n, n + 1, t) for n, t in zip(starts, texts, strict=False))


@pytest.mark.parametrize("format", ["srt", "vtt", "smi", "ass"])
@pytest.mark.parametrize(
    ("texts", "known", "expected"),
    [
        (
            ["비가 많이 와서", "학교에 조금/늦었어요", "미안해요"],
            {
                "비가 많이 와서 학교에 조금 늦었어요": "It rained hard, so I was late for school",
                "미안해요": "Sorry",
            },
            ["It rained hard,", "so I was late/for school", "Sorry"],
        ),
        (
            ["- Yes. I saw Mr.", "Kim at home./- Why?"],
            {"Yes.": "네.", "I saw Mr. Kim at home.": "집에서 김 씨를 봤어요.", "Why?": "왜요?"},
            ["- 네. 집에서 김", "씨를 봤어요./- 왜요?"],
        ),
        (["Thank you", "very/much."], {"Thank you very much.": "고마워요."}, ["고마워요."] * 2),
        (
            ["철수 군", "[문이]", "열렸다"],
            {"철수 군": "a", "문이": "b", "열렸다": "c"},
            ["a", "[b]", "c"],
        ),
        (["no stops", "in songs"], {"no stops": "가", "in songs": "나"}, ["가", "나"]),
    ],
)
def test_a_sentence_is_translated_whole_and_dealt_out(format, texts, known, expected):
    result = translate_document(subtitles(format, texts), format, knowing(known))
    assert result.text == subtitles(format, expected)


@pytest.mark.parametrize("format", ["srt", "vtt", "smi", "ass"])
def test_a_long_pause_ends_a_sentence(format):
    text = subtitles(format, ["I was", "late."], pause=3)
    result = translate_document(text, format, knowing({"I was": "가", "late.": "나"}))
    assert result.text == subtitles(format, ["가", "나"], pause=3)


@pytest.mark.parametrize(("format", "count"), [("html", 50_000), ("mdx", 3000)])
def test_tags_that_never_end_are_text(format, count):
    asked = []
    translate_document("<a " * count, format, lambda texts: upper(asked.extend(texts) or texts))
    assert asked == [("<a " * count).strip()]


def test_a_deep_list_is_translated_up_to_the_limit():
    def nested(depth):
        return "".join(f"{'  ' * level}- a\n" for level in range(depth)) + "\nb"

    assert translate_document(nested(64), "markdown", upper).text == nested(64).upper()
    with pytest.raises(CorpusError, match=r"line 65: .* more than 64 deep"):
        translate_document(nested(65), "markdown", upper)
    for opening in (">", ": ", "[^a]: "):
        with pytest.raises(CorpusError, match="more than 64 deep"):
            translate_document(opening * 2000 + "a", "markdown", upper)
    assert translate_document("[" * 400 + "1", "markdown", upper).text == "[" * 400 + "1"


@pytest.mark.parametrize(
    ("format", "unit"),
    [("markdown", "> a\nb\n> # h\nc\n"), ("html", "<b>a<br>")],
)
def test_work_grows_with_the_size(format, unit):
    def calls(count):
        profile = cProfile.Profile()
        profile.runcall(translate_document, unit * count, format, upper)
        return sum(entry.callcount for entry in profile.getstats())

    calls(1)  # imports the parser
    assert calls(240) < 2.4 * calls(120)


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
    for format in ("srt", "vtt", "smi", "ass"):
        with pytest.raises(CorpusError, match=r"^The text: .*timing"):
            translate_document("비가 온다.", format, upper)
        assert translate_document("", format, upper) == Translation("", "", 0.0)


def test_importing_the_package_loads_no_parser():
    code = "import sys, hanyeong.documents; "
    code += "sys.exit(bool({'torch', 'openpyxl', 'markdown_it'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
