"""Under any translator, a parser that is not ours finds the same structure, links and code."""

import io
import re
from collections import Counter

import cmarkgfm
import html5lib
import pytest
import webvtt
from hypothesis import given, settings
from hypothesis import strategies as st

from hanyeong.translation.documents import translate_document
from hanyeong.translation.results import Translation

HOSTILE = [
    "# <b>*a*</b> | `b` [c](d) _e_ &amp; {} ~~f~~ <!-- \\ !",
    "1. ({}) --> {{\\an8}} <i> \"q\" 'r' ![x] #",
    '> - "{}"\n\n```',
]


def atoms_of(text):
    return re.findall("[\ue000-\uf8ff]", text)


CHANGES = {
    "upper": str.upper,
    "reversed": lambda text: " ".join(text.split()[::-1]),
    "one word": lambda text: "".join(atoms_of(text)[::-1]) + "네",
    "glued": lambda text: "“" + re.sub(r"(\w) ", r"\1)은 ", text) + "”!",
    **{f"hostile {index}": each.format for index, each in enumerate(HOSTILE)},
}
changes = st.sampled_from(list(CHANGES)).map(CHANGES.get)
line_ends = st.sampled_from(["\n", "\r\n"])
words = st.sampled_from(["rain", "비가", "오늘은", "the", "door.", "Open", "3.5", "(x)", "a_b"])


def translated(text, format, change):
    def translate(texts):
        assert all(text == " ".join(text.split()) != "" for text in texts)
        return [Translation(text, change(text), -1.0) for text in texts]

    return translate_document(text, format, translate).text


def joined(parts, separator=" ", most=4):
    return st.lists(parts, min_size=1, max_size=most).map(separator.join)


def filled(templates, inside):
    return st.builds(str.replace, st.sampled_from(templates), st.just("%"), inside)


def inline(atoms, pairs, links):
    plain = joined(words | st.sampled_from(atoms))
    marked = joined(plain | filled(pairs, plain), most=2)
    return joined(marked | filled(pairs, marked) | filled(links, marked), most=3)


def elements(page):
    return list(html5lib.parse(page, namespaceHTMLElements=False).iter())


def skeleton(page):
    """The blocks in order, and the inline elements of the page in any order."""
    blocks, inner = [], Counter()
    for element in elements(page):
        tag = element.tag if isinstance(element.tag, str) else "comment"
        kept = sorted((k, v) for k, v in element.items() if k not in ("alt", "title"))
        fixed = tag in ("code", "pre", "script", "comment") or ("translate", "no") in kept
        found = (tag, *kept, "".join(element.itertext()) if fixed else "")
        if tag in ("a", "b", "i", "em", "strong", "del", "code", "img", "br", "span", "comment"):
            inner[found] += 1
            assert tag != "a" or len(element) or element.text
        elif tag != "wbr":
            blocks.append(found)
    return blocks, inner


def as_html(markdown):
    unsafe = cmarkgfm.Options.CMARK_OPT_UNSAFE
    return cmarkgfm.markdown_to_html_with_extensions(markdown, unsafe, ["table", "strikethrough"])


markdown_text = inline(
    ["`a*b`", "``c`d``", "![a cat](c.png)", "&amp;", "\\*", "x<br>y", "x<!-- c -->", "w\nw"],
    ["**a %다**", "*a %다*", "~~a %다~~", "<b>a %</b>"],
    ["[%](http://a.b/c_(d) 't')", "[%][ref]", "[ref] %", "<http://x.y> %", "% a  \nb", "% a\\\nb"],
)
markdown_line = markdown_text.map(lambda text: text.replace("\n", " "))
markdown = joined(
    markdown_text
    | markdown_text.map(lambda text: "> 1. " + text.replace("\n", "\n>    "))
    | filled(["## % ##", "%\n===", "-\t%\n  - %", "| % | b |\n|:-|-|\n% | `\\|`"], markdown_line)
    | st.sampled_from(["```py\nrain *x*\n```", "***", "<div>\nthe <i>door</i>\n</div>"]),
    "\n\n",
    3,
).map(lambda text: f"{text}\n\n[ref]: /url 'the title'\n")

html_text = inline(
    ["<code>a <b>b</b></code>", "<img src=a alt=cat>", "<br>", "<!-- c -->", "&lt;", "\n"],
    ["<b>%</b>", "<i class='x'> % </i>", '<span translate="no">%</span>'],
    ['<a href="/a?b&amp;c" title="the door">%</a>', "<A HREF=x>%</A>"],
)
html = joined(
    filled(["<p>%</p>", "<ul><li>%<li>%</ul>", "<table><tr><td>%</table>", "<h1>%</h1>"], html_text)
    | st.sampled_from(["<pre> the\n door</pre>", "<script>if (a<b) rain('<p>')</script>"]),
    "\n",
    3,
)


def cues(atoms, pairs, comma):
    line = filled(["%", "- %"], inline(atoms, pairs, ["<u>%</u>"]))
    cue = "{0}\n00:00:0{0}{1}000 --> 00:00:0{0}{1}900\n{2}\n"
    return st.lists(joined(line, "\n", 3), min_size=1, max_size=3).map(
        lambda texts: "\n".join(cue.format(n, comma, text) for n, text in enumerate(texts, 1))
    )


srt = cues(["{\\an8}x"], ["<i>%</i>", '<font color="red">%</font>'], ",")
vtt = cues(["<00:00:01.500>x", "&amp;"], ["<i>%</i>", "<c.loud>%</c>"], ".").map(
    "WEBVTT\n\nNOTE the door\n\nSTYLE\n::cue { color: red }\n\n".__add__
)
DOCUMENTS = {"markdown": markdown, "html": html, "srt": srt, "vtt": vtt}
HEADERS = {
    **dict.fromkeys(["markdown", "mdx", "html"], ""),
    **dict.fromkeys(["srt", "vtt"], "00:01.000 --> 00:02.000\n"),
    "smi": "<SYNC Start=1>",
    "ass": "[Events]\nDialogue: ,,,,,,,,,",
}
SCRAPS = [
    *(
        "{",
        "}",
        "{%",
        "%}",
        "{.a}",
        ": ",
        '!!! a "',
        ":::a ",
        "$$",
        "\\N",
        "{\\i1}",
        "{\\r}",
        "<br>",
    ),
    *"\n\n\r\t  *_`[]()<>!\\|#-~&;\"'=$\0\xa0\u2028\ue000a가1",
    *("<b>", "</b>", "<p>", "<a title=", "<!--", "-->", "<![", "```", "> ", "- ", "|-|\n", "](u)"),
    *(
        "[a]: b\n",
        "[a]",
        "**",
        "~~",
        "[^a]",
        "&amp",
        "<script>",
        "<code>",
        "</code>",
        "word",
        "  \n",
    ),
]


@pytest.mark.parametrize("format", DOCUMENTS)
@settings(max_examples=15)
@given(st.data(), line_ends)
def test_an_identity_translator_changes_nothing(format, data, line_end):
    text = data.draw(DOCUMENTS[format]).replace("\n", line_end)
    assert translated(text, format, str) == text


@pytest.mark.parametrize("format", HEADERS)
@settings(max_examples=50)
@given(joined(st.sampled_from(SCRAPS), "", 30), changes)
def test_malformed_text_loses_no_byte_and_raises_nothing(format, scraps, change):
    text = HEADERS[format] + scraps
    assert translated(text, format, str) == text
    assert translated(text, format, change)


@settings(max_examples=80)
@given(markdown, changes, line_ends)
def test_markdown_keeps_its_structure(text, change, line_end):
    text = text.replace("\n", line_end)
    result = translated(text, "markdown", change)
    assert skeleton(as_html(result)) == skeleton(as_html(text))
    assert set(re.findall("\r?\n", result)) == {line_end}


@settings(max_examples=40)
@given(html, changes)
def test_html_keeps_its_structure(text, change):
    assert skeleton(translated(text, "html", change)) == skeleton(text)


@settings(max_examples=40)
@given(html)
def test_every_word_of_a_page_is_translated_in_its_place(text):
    def seen(page):
        root = elements(page)[0]
        for element in list(root.iter()):
            kept = element.tag in ("code", "pre", "script") or element.get("translate")
            if kept or not isinstance(element.tag, str):
                element.text, element[:] = "", []
        return "".join("".join(root.itertext()).split())

    result = translated(text, "html", str.upper)
    assert seen(result) == seen(text).upper()


@pytest.mark.parametrize("format", ["srt", "vtt"])
@settings(max_examples=25)
@given(st.data(), changes)
def test_subtitles_keep_their_timings_and_tags(format, data, change):
    def parse(text):
        found = webvtt.from_buffer(io.StringIO(text), format=format)
        tags = (sorted(re.findall(r"<[^>]*>|\{\\.*?\}", cue.raw_text)) for cue in found)
        return [(cue.start, cue.end, next(tags)) for cue in found]

    text = data.draw(DOCUMENTS[format])
    result = translated(text, format, change)
    assert parse(result) == parse(text)
    assert result.partition("-->")[0] == text.partition("-->")[0]
    if change is str.upper:
        assert result.count("\n") == text.count("\n")
