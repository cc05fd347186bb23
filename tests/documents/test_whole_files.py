"""Only a sentence's own words reach the model, in Markdown, MDX, HTML and subtitles.

The translator is real. Its engine is a stand-in that changes each sentence by a function.
"""

import re
from collections import Counter
from random import Random

import cmarkgfm
import html5lib
import markdown
import pysubs2
import pytest
import webvtt
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from ruamel.yaml import YAML

from hanyeong import translate_file

KNOWN = {
    "파일을 엽니다": "Open the file",
    "파일을 닫습니다": "Close the file",
    "값을 반환합니다": "Return the value",
    "예외를 발생시킵니다": "Raise an exception",
    "큐를 닫은 후에는 더는 사용해서는 안 됩니다": "Do not use a closed queue",
    "첫째 줄입니다": "Line one",
    "둘째 줄입니다": "Line two",
    "셋째 줄입니다": "Line three",
    "데이터를 저장하는 공간입니다": "A place for data",
    "문서를 읽으십시오": "Read the guide",
    "문서를 먼저 읽으십시오": "First read the guide",
    "여기서 X1는 입력입니다": "Here X1 is the input",
    "운영 체제": "Operating system",
    "파일을": "the file",
    "버퍼": "Buffer",
    "문서": "guide",
    "먼저": "First",
    "리눅스": "Linux",
    "설치": "Install",
}


def known(sentence):
    """Anything else that reaches the model is a KeyError."""
    words = sentence.removesuffix(".")
    return KNOWN[words] + sentence[len(words) :]


def scramble(sentence):
    return " ".join(f"뷁{word}" for word in reversed(sentence.split()))


@pytest.fixture(scope="module")
def translators(scripted):
    return {script: scripted(script, slots=0) for script in (known, scramble, str)}


ASS = (
    "[Script Info]\nScriptType: v4.00+\n\n[Events]\n"
    "Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
)
DIALOGUE = "Dialogue: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,"
SMI = (
    "<SAMI>\n<BODY>\n<SYNC Start=1000><P Class=KRCC>{}\n<SYNC Start=3000><P Class=KRCC>&nbsp;\n"
    "<SYNC Start=4000><P Class=KRCC>{}<br>{}\n</BODY>\n</SAMI>\n"
)
# A name, and the file with each of its texts as «before|after».
FILES = {
    "list-marks.md": "## 1. «파일을 엽니다|Open the file»\n\n"
    "## :bulb: «운영 체제|Operating system»\n",
    "english-rewritten.md": "### Front-End\n\n- Machine Learning\n"
    "- [@example-user](https://example.com/user)\n\n«파일을 엽니다|Open the file».\n",
    "line-break.md": "«파일을 엽니다|Open the file».  \n"
    "«큐를 닫은 후에는 더는 사용해서는 안 됩니다|Do not use a closed queue».\n\n"
    "<p>«첫째 줄입니다|Line one».<br>«둘째 줄입니다|Line two».<br>"
    "«셋째 줄입니다|Line three».</p>\n",
    "block-tags.md": "{{< note >}}\n«파일을 엽니다|Open the file».\n{{< /note >}}\n\n"
    "{% if user %}\n«값을 반환합니다|Return the value».\n{% else %}\n"
    "«예외를 발생시킵니다|Raise an exception».\n"
    "{% endif %}\n\n![](logo.png)\n«파일을 닫습니다|Close the file».\n",
    "dialects.md": "«버퍼|Buffer»\n: «데이터를 저장하는 공간입니다|A place for data».\n\n"
    '«[문서|Read the [guide»](https://example.com){:target="_blank"}«를 읽으십시오|».\n\n'
    "!!! note\n    «파일을 엽니다|Open the file».\n\n    «값을 반환합니다|Return the value».\n\n"
    '=== "«리눅스|Linux»"\n\n    «파일을 닫습니다|Close the file».\n\n'
    "«여기서|Here» \\(x_i\\)«는 입력입니다| is the input».\n",
    "structured.mdx": "import Tabs from '@theme/Tabs';\n\n# «설치|Install»\n\n"
    "«[문서](./guide.md)를 **먼저** 읽으십시오|**First** read the [guide](./guide.md)».\n\n"
    '```python\nprint("안녕")  # 인사를 출력합니다\n```\n',
    "structured.ass": ASS + DIALOGUE + "«{\\i1}파일을{\\i0} 엽니다|Open {\\i1}the file{\\i0}»."
    "\\N«값을 반환합니다|Return the value».\n",
    "structured.smi": SMI.format(
        "«파일을 엽니다|Open the file».",
        "«값을 반환합니다|Return the value».",
        "«파일을 닫습니다|Close the file».",
    ),
}


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8", "\n"), ("cp949", "\r\n")])
@pytest.mark.parametrize("name", FILES)
def test_files_that_once_came_back_damaged(translators, tmp_path, name, encoding, line_end):
    text = FILES[name].replace("\n", line_end)
    before, after = (re.sub(r"«(.*?)\|(.*?)»", side, text) for side in (r"\1", r"\2"))
    (source := tmp_path / name).write_bytes(before.encode(encoding))
    events = []
    translate_file(translators[known], source, tmp_path / "out", progress=events.append)
    assert (tmp_path / "out").read_bytes().decode() == after
    assert [event for event in events if getattr(event, "warning", False)] == []


def test_a_whole_document_in_the_other_language_warns_once(translators):
    text = "# Install\n\nOpen the file first.\n\nThen close the file.\n"
    result = translators[known].translate(text, format="markdown")
    assert (result.text, [each.code for each in result.warnings]) == (text, ["wrong-language"])


WORDS = ["비가", "오늘은", "파일을", "문을", "조용히", "창가에서"]
MARKS = ["", "", "1. ", "2.3 ", "(가) ", "• ", "① ", ":bulb: "]


def filled(rng, template):
    """With a phrase for each §, and for each ¶ a sentence that may have a mark in front."""
    text = re.sub("¶", lambda _: f"{rng.choice(MARKS)}§ 엽니다.", template)
    return re.sub("§", lambda _: " ".join(rng.choices(WORDS, k=rng.randint(1, 3))), text)


_ANY_WORD = re.compile(rf"뷁?(?:{'|'.join(WORDS)}|엽니다\.?)")


def lines(text):
    """Each line's marks and breaks, with each run of text as the set of its words."""
    run = rf"{_ANY_WORD.pattern}(?: {_ANY_WORD.pattern})*"
    return re.sub(run, lambda match: "+".join(sorted(match[0].replace("뷁", "").split())), text)


def tree(page):
    """Each element with its attributes, and the text before and after its start and its end."""
    root = html5lib.parse(page, namespaceHTMLElements=False)
    return [
        (str(each.tag), lines(repr(each.items())), lines(each.text or ""), lines(each.tail or ""))
        for each in root.iter()
    ]


def as_mkdocs(text):
    text = text.replace("\t", " → ")  # this parser would turn it into spaces
    return tree(markdown.markdown(text, extensions=["extra", "admonition"]))


def as_github(text):
    unsafe = cmarkgfm.Options.CMARK_OPT_UNSAFE
    return tree(cmarkgfm.markdown_to_html_with_extensions(text, unsafe, ["table"]))


def as_site(text):
    md = MarkdownIt().use(front_matter_plugin).use(dollarmath_plugin)
    return lines(repr(YAML(typ="safe").load(md.parse(text)[0].content))), tree(md.render(text))


COMMON = [
    "## ¶",
    "- ¶\n- ¶",
    "> ¶  \n> ¶",
    "¶<br/>¶",
    "![](a.png)\n¶\n[![](b.png)](c)\n¶",
    "| ¶ | ¶<br/>¶ |\n|-|-|",
    "**(1) ¶<br/>¶**",
]
MKDOCS = [
    '!!! note "¶"\n    (1) ¶\n\n    - ¶',
    '=== "¶"\n\n    ¶',
    "(1) ¶\n:   (2) ¶\n\n    (3) ¶",
    "## ¶ {#id .big}",
    "(1) ¶\n{: .big }",
    "(1) ¶\t¶",
    "{% if a %}\n(1) ¶\n{% else %}\n(2) ¶\n{% endif %}",
    "$$\nx\n- y\n$$",
]
MDX = [
    "import { A } from 'a'\nexport const b = {\n\n  c: 1,\n}",
    '<Tabs of={[{ a: () => 1 > 2 }]}>\n  <Tab label="¶">\n    (1) ¶\n  </Tab>\n</Tabs>',
    ":::tip[¶]\n(1) ¶\n:::",
    "{/* a */}\n(1) ¶\n<Image src={a} />\n(2) ¶",
]
HTML = [
    "<h2>¶</h2>",
    "<p>¶<br>¶</p>",
    "<p>\n<img alt='¶'>\n¶\n<img>\n¶\n</p>",
    "<p><b>¶<br>¶</b>",
    "<li>{% if a > b %}¶{% else %}¶{% endif %}",
    '<input type=submit value="¶">',
    "<div>\n<%= a %>\n¶\t¶</div>",
]


TITLED = '---\ntitle: "§"\nlayout: a\n---\n'
PAGES = {
    "markdown": (TITLED, COMMON + MKDOCS, [as_github, as_mkdocs, as_site]),
    "mdx": (TITLED, COMMON + MDX, [as_github, as_site]),
    "html": ("---\nlayout: a\n---\n", HTML, [tree]),
}


@pytest.mark.parametrize("format", PAGES)
@pytest.mark.parametrize("seed", range(6))
def test_a_page_keeps_its_structure_and_each_line_its_words(translators, format, seed):
    rng, (front_matter, blocks, parsers) = Random(seed), PAGES[format]
    text = filled(rng, front_matter + "\n\n".join(rng.sample(blocks, len(blocks))))
    result = translators[scramble].translate(text, format=format).text
    assert translators[str].translate(text, format=format).text == text
    assert result.count("뷁") == len(_ANY_WORD.findall(text))
    assert lines(result) == lines(text)
    for parse in parsers:
        assert parse(result) == parse(text)


SPOKEN = ["§", "§ 엽니다.", "- § 엽니다.", "(§)"]
TAGGED = [*SPOKEN, "<i>§</i>", "<i>§ 엽니다.</i>"]
# The file, a cue, a line break, and the kinds of lines.
SUBTITLES = {
    "srt": ("{}", "{0}\n00:00:{0},000 --> 00:00:{1},000\n{2}\n\n", "\n", [*TAGGED, "{\\an8}§"]),
    "vtt": ("WEBVTT\n\n{}", "00:{0}.000 --> 00:{1}.000\n{2}\n\n", "\n", [*TAGGED, "<v A>§"]),
    "smi": ("<SAMI><BODY>\n{}</BODY>", "<SYNC Start={0}000><P Class=KRCC>{2}\n", "<br>", TAGGED),
    "ass": (
        ASS + "{}",
        "Dialogue: 0,0:00:{0}.00,0:00:{1}.00,Default,,0,0,0,,{2}\n",
        "\\N",
        [*SPOKEN, "{\\i1}§{\\i0}", "{\\pos(1,2)}§ {\\fs9}§"],
    ),
}


def cues(text, format):
    """Each cue's times, and its text with one w for each run of words."""
    if format == "vtt":
        found = [(cue.start, cue.end, cue.raw_text) for cue in webvtt.from_string(text)]
    else:
        parsed = pysubs2.SSAFile.from_string(text, "sami" if format == "smi" else format)
        found = [
            (cue.start, cue.end * (format != "smi"), cue.text) for cue in parsed
        ]  # no end in SMI
    run = rf"{_ANY_WORD.pattern}(?: {_ANY_WORD.pattern})*"
    return [(start, end, re.sub(run, "w", text)) for start, end, text in found]


@pytest.mark.parametrize("format", SUBTITLES)
@pytest.mark.parametrize("seed", range(3))
def test_subtitles_keep_their_cues_lines_and_tags(translators, format, seed):
    rng, (file, cue, line_break, kinds) = Random(seed), SUBTITLES[format]
    texts = [line_break.join(rng.choices(kinds, k=rng.randint(1, 2))) for _ in range(40)]
    text = filled(
        rng, file.format("".join(cue.format(n, n + 1, t) for n, t in enumerate(texts, 10)))
    )
    result = translators[scramble].translate(text, format=format).text
    assert translators[str].translate(text, format=format).text == text
    assert cues(result, format) == cues(text, format) != []
    assert Counter(_ANY_WORD.findall(result)) == Counter(f"뷁{w}" for w in _ANY_WORD.findall(text))
