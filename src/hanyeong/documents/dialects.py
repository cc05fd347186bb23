"""What GitHub, MkDocs, MDX and other site generators add to CommonMark, as rules for the parser.

These rules only tell text from syntax, so one serves many dialects. mdit-py-plugins has no tabs,
templates or MDX, and its admonitions do not keep a title as it is in the file.
"""

import re
from bisect import bisect_left
from functools import partial
from typing import TYPE_CHECKING

from hanyeong.documents.html import EXPRESSION, TEMPLATE, enclosed, tag_pattern, template_kind
from hanyeong.documents.markup import Kind
from hanyeong.text.scripts import LETTER

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline

_TYPE = r" *+[A-Za-z][A-Za-z\d_.-]*+"  # such as note; a line like "!!! 주의 !!!" has none
# A line that opens a block, whose body is indented below it. Each group is a title.
_ADMONITION = (
    rf'(?:!!!|\?\?\?\+?){_TYPE}(?:(?:{_TYPE})*+ ++"(.*)"|(?: inline| end)*+ *+(.*))'
    r'|===[!+]{0,2} ++"(.*)"'  # a tab
)
# A mark before a body that starts on the same line: a definition, a footnote.
_ITEM = r":[ \t]++(?=\S)|\[\^[^\[\]\s]+\]:[ \t]*+"
# A line of syntax alone, or with a title.
_FENCE = (
    rf":::++(?:{_TYPE}(?:\[(.*)\]| *+(?:\{{|(.*)))| *+(?:\{{|$))"  # Docusaurus, VitePress, Pandoc
    rf"|///++(?:{_TYPE})? *+(?:\| *+(.*)|$)"  # PyMdown's blocks
    r"|\[!\w+\][+-]?(?![(\[:]) *+(.*)"  # an alert
    r"|-+8<-+|\{\*.*\*\}|\{!.*!\}|\[TOC\]$"  # a file to include; the table of contents
)
_MATH = r"\$\$(?:[^$]|\$(?!\$))++\$\$"
# Escaped brackets around words, with no sign of a formula, are only brackets.
_NOT_PROSE = r"(?!(?=[^\\]*?(?:[A-Za-z]{3}|[가-힣]))[^\\^_=+<>{]*+\\[)\]])"
_BRACKET_MATH = "|".join(
    rf"(?={opening}{_NOT_PROSE}){enclosed(opening, closing)}"
    for opening, closing in [(r"\\\(", r"\\\)"), (r"\\\[(?!\d+\\\])", r"\\\]")]
)
_FORMULA = r"\{(?:equation|align|gather|multline)\*?\}"
# Whole lines with nothing to translate.
_VERBATIM = "|".join(
    [
        rf"{_MATH}(?: *[({{].*)?",  # it may have a label
        enclosed(r"\\\[\s", r"\\\]"),
        enclosed(rf"\\begin{_FORMULA}", rf"\\end{_FORMULA}"),
        enclosed(r"\{%-? *(?:highlight|comment)\b", r"end(?:highlight|comment) *-?%\}"),
        enclosed(r"\{\{[<%] *(?:highlight|mermaid)\b", r"/ *(?:highlight|mermaid) *[>%]\}\}"),
        r"""import [\w{}*, ]+ from ["'].*""",
    ]
)
_SCRIPT = rf"(?<![^\n])(?:import|export) (?:{EXPRESSION}|.|\n(?![ \t]*+$))*+"
_JSX_TAG = rf"(?=</?[A-Za-z][\w.-]*+[\s/>]){tag_pattern(EXPRESSION, '<>')}>|</?>"
_JSX_LINES = rf"(?:(?:{_JSX_TAG}|{EXPRESSION}|{enclosed('<!--', '-->')})[ \t]*+)++"
_HOLDS_MARKDOWN = r"<\w[^<>\n]*\smarkdown\b[^<>\n]*>"  # MkDocs reads Markdown inside such a tag

_TO_OBJECT = r"\]\[[A-Za-z_]\w*+\.[\w.]++\]"  # mkdocstrings: [a text][package.name]
# Inline syntax: its pattern, its kind and its tag. A "word" may stand alone on a wrapped line.
_INLINE: list[tuple[str, Kind, str]] = [
    (r"\A\[[ xX]\](?=\s)", "break", "task"),
    (r"\{:[^{}\n]*+\}|\{ ?(?:[#.][\w-]|[\w-]++=)[^{}\n]*+\}", "break", "attributes"),
    (r"(?<=\S)\[\[[a-z\d-]++\]\]\Z", "break", "id"),
    (r"\[\^[^\[\]\s]+\]|\[\[[^\[\]\n]+\]\](?![(\[])", "placeholder", "word"),  # footnote; wiki link
    (rf"{_MATH}|{_BRACKET_MATH}", "placeholder", "word"),
    (r"(?<![A-Za-z\d$])\$(?!\s)(?:`[^`$\n]++`|[^$\n`]++)(?<!\s)\$(?!\d)", "placeholder", "word"),
    (r"\+\+[a-z\d-]++(?:\+[a-z\d-]++)*+\+\+", "placeholder", "word"),  # keys
    (r"(?<!\w):(?:[a-z][a-z\d_+-]*+|[+-]1|100):(?![a-z\d])", "marker", "word"),  # an emoji's name
    (r"(?<![\w=])==(?=[^\s=][^=\n]*+(?<!\s)==)", "open", "mark"),
    (r"(?<=[^\s=])==(?![A-Za-z\d=])", "close", "mark"),
    (rf"\[(?=[^\[\]]++{_TO_OBJECT})", "open", "reference"),
    (_TO_OBJECT, "close", "reference"),
    (TEMPLATE, "placeholder", "template"),
]
_MDX_INLINE: list[tuple[str, Kind, str]] = [
    (r"""\{["'] ["']\}""", "space", "template"),
    (rf"(?=\{{\s*/\*){EXPRESSION}", "marker", "template"),
    (EXPRESSION, "placeholder", "template"),
    (_JSX_TAG, "open", "jsx"),
]


def add(md: "MarkdownIt", is_mdx: bool) -> None:
    def lines(pattern: str) -> re.Pattern[str]:
        return re.compile(rf"(?:{pattern})[ \t]*+$", re.MULTILINE)

    rules = {
        "admonition": partial(_titled, re.compile(_ADMONITION), True),
        "item": partial(_item, re.compile(_ITEM)),
        "titled_fence": partial(_titled, re.compile(_FENCE), False),
        "verbatim": partial(_lines, lines(f"{_VERBATIM}|{_SCRIPT}" if is_mdx else _VERBATIM), ""),
        "tags": partial(_lines, lines(_JSX_LINES if is_mdx else _HOLDS_MARKDOWN), "html_block"),
    }
    for name, rule in rules.items():
        md.block.ruler.before("table", name, rule, {"alt": ["paragraph", "reference"]})
    inline = _INLINE + _MDX_INLINE if is_mdx else _INLINE
    pattern = re.compile("|".join(f"({each})" for each, _, _ in inline))
    md.inline.ruler.after("text", "extension", partial(_inline, pattern, inline))
    if is_mdx:  # where an indent means nothing, and tags hold Markdown
        md.disable(["code", "html_block"])
        md.block.ruler.before("table", "indented", _indented)


def _match(
    pattern: re.Pattern[str], state: "StateBlock", line: int, last: int
) -> re.Match[str] | None:
    if state.is_code_block(line):
        return None
    return pattern.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[last])


def _titled(
    pattern: re.Pattern[str], has_body: bool, state: "StateBlock", line: int, end: int, silent: bool
) -> bool:
    """A line of which only the title is text."""
    if (match := _match(pattern, state, line, line)) and not silent:
        token = state.push("inline", "", 0)
        token.content = match[match.lastindex] if match.lastindex else ""
        token.map, state.line = [line, line + 1], line + 1
        if has_body:
            _body(state, line + 1, end, state.sCount[line] + 4)
    return bool(match)


def _item(pattern: re.Pattern[str], state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    if (match := _match(pattern, state, line, line)) and not silent:
        saved = state.bMarks[line], state.tShift[line], state.sCount[line]
        # The parser now sees the line as starting after the mark, indented like the next ones.
        state.bMarks[line], state.tShift[line], state.sCount[line] = match.end(), 0, saved[2] + 2
        _body(state, line, end, state.sCount[line])
        state.bMarks[line], state.tShift[line], state.sCount[line] = saved
    return bool(match)


def _indented(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """Even with indented code turned off, the parser ends no paragraph at a deep line."""
    if is_deep := state.sCount[line] - state.blkIndent >= 4:
        _body(state, line, end, state.sCount[line])
    return is_deep


def _body(state: "StateBlock", line: int, end: int, indent: int) -> None:
    """Parse the blocks from `line` on, as far as they are indented."""
    outer, state.blkIndent = state.blkIndent, indent
    state.push("body_open", "div", 1)
    state.md.block.tokenize(state, line, end)
    state.push("body_close", "div", -1)
    state.blkIndent = outer


def _lines(
    pattern: re.Pattern[str], type: str, state: "StateBlock", line: int, end: int, silent: bool
) -> bool:
    """One token for the lines that the pattern matches."""
    if (match := _match(pattern, state, line, end - 1)) and not silent:
        state.line = bisect_left(state.eMarks, match.end(), line, end) + 1
        token = state.push(type, "", 0)
        token.content, token.map = state.getLines(line, state.line, 0, False), [line, state.line]
    return bool(match)


def _inline(
    pattern: re.Pattern[str], rules: list[tuple[str, Kind, str]], state: "StateInline", silent: bool
) -> bool:
    # While the parser looks for a link's end, it takes any [ that a rule accepts for a link.
    if silent and state.src[state.pos] in "[]":
        return False
    if not (match := pattern.match(state.src, state.pos, state.posMax)) or not match.lastindex:
        return False
    if not silent:
        _, kind, tag = rules[match.lastindex - 1]
        if tag == "template" and kind == "placeholder":
            kind = template_kind(state.src, state.pos)
        elif kind == "marker" and not LETTER.search(state.src, 0, state.pos):
            kind = "break"  # an emoji stays in front, even after a number
        token = state.push("html_inline" if tag == "jsx" else "extension", tag, 0)
        token.content, token.meta["kind"] = match[0], kind
    state.pos = match.end()
    return True
