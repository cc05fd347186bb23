"""Markdown, in three steps: finding its blocks, reading their inline markup, and writing it.

The parser tells neither where a block's text is in the file nor where its inline rules match, so
the first two steps find that out.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from hanyeong.documents.html import Elements, write_html
from hanyeong.documents.markup import Chunk, Inline, Kind, Source, Token, gather, section
from hanyeong.documents.protocol import Input, Section

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token as Parsed

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*(?:\r\n?+|\n)(?![\r\n]).*?(?<=[\r\n])(?:\1|\.\.\.)[ \t]*(?=[\r\n]|\Z)", re.S
)
# What GitHub and site generators add to CommonMark.
_TEMPLATE = r"\{\{[^{}]*\}\}|\{%[^{}]*%\}"
_EXTENSION = re.compile(
    r"\[\^[^\[\]\s]+\]|\[\[[^\[\]\n]+\]\](?![(\[])"  # a footnote's mark; a wiki link
    rf"|{_TEMPLATE}"
    r"|\$\$[^$]+\$\$|(?<![\w$])\$(?![\s\d])[^$\n`]+(?<!\s)\$(?!\d)"  # mathematics
    r"|(?<!\w):[a-z][a-z\d_+-]*:(?![a-z\d])"  # an emoji's name
)
_FIXED = re.compile(
    r"\A\[[ xX]\](?=\s)|\A\[!\w+\][+-]?|^\[\^[^\[\]\s]+\]:"  # a task; an alert; a footnote
    r"|^(?::::|!!! ).*|\{:? ?[#.][\w-][^{}\n]*\}",  # an admonition's fence; a heading's id
    re.MULTILINE,
)
_ADDRESS = re.compile(r"(?:https?://|\bwww\.)[!#-;=?-~]*[A-Za-z\d/=_#-]")
_SPECIAL = re.compile(
    r"[\\`*\[\]<~|]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
    r"|\{(?=[{%#.:]|\Z)|\$(?![\s\d])|(?<!\w):(?=[a-z][a-z\d_+-]*:)|(?<!\S)#(?=#*\Z)"
)
_KINDS: dict[int, Kind] = {1: "open", -1: "close", 0: "placeholder"}  # by a token's nesting
_TAGS = {"em": "em", "strong": "strong", "s": "del"}
_STARTS_BLOCK = re.compile(r"\A(?:\d+(?=[.)](?: |\Z))|(?=[#>+=:-]|!!!))")


def read(file: Input) -> Iterator[Section]:
    yield section(_blocks(file.read_text()))


class _Excerpt(Source):
    """Lines of a file, without the quote marks and indents before them."""

    def __init__(self, file: Source, lines: list[tuple[int, int]]) -> None:
        super().__init__("\n".join(file.raw(*line) for line in lines), file.line(lines[0][0]))
        self._file, self._lines = file, lines

    def raw(self, start: int, end: int) -> str:
        return self._file.raw(self._in_file(start), self._in_file(end))

    def _in_file(self, position: int) -> int:
        index = bisect_right(self.line_starts, position) - 1
        return self._lines[index][0] + position - self.line_starts[index]


def _blocks(text: str) -> Iterator[Chunk]:
    done = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    yield text[:done]
    file = Source(text[done:], Source(text[:done]).line(done))
    seen = file.text.replace("\0", "\ufffd")  # as the parser sees it
    bounds = [*file.line_starts, len(seen)]
    env: dict[str, Any] = {}
    tokens = _parser().parse(file.text, env)
    elements, done = Elements(), 0
    for index, token in enumerate(tokens):
        if token.type not in ("inline", "html_block") or not (token.map and token.content.strip()):
            continue
        in_cell = token.type == "inline" and tokens[index - 1].tag in ("th", "td")
        content = token.content.replace("|", r"\|") if in_cell else token.content
        lines = []
        for number, line in enumerate(content.rstrip("\n").split("\n"), token.map[0]):
            line = line.lstrip(" \t")
            find = seen.find if in_cell else seen.rfind
            end = bounds[number] + len(seen[bounds[number] : bounds[number + 1]].rstrip("\r\n"))
            start = find(line, max(done, bounds[number]), end)
            lines.append((start, start + len(line)))
        source = _Excerpt(file, lines)
        yield file.raw(done, lines[0][0])
        done = lines[-1][1]
        if token.type == "html_block":
            first, *rest = elements.inlines(source, 0, len(source.text))
            # The first tag is what makes this HTML, so it stays where it is.
            yield from gather([replace(first, kind="border"), *rest], write_html)
        elif elements.translating:
            yield from gather(_inlines(source, env), partial(_write, env))
        else:
            yield source.raw(0, len(source.text))
    yield file.text[done:]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import reference

    def definition(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        """A footnote of one word is not a reference definition."""
        is_footnote = state.src.startswith("[^", state.bMarks[line] + state.tShift[line])
        return not is_footnote and reference(state, line, end, silent)

    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered
    parser.block.ruler.at("reference", definition)
    rules = parser.inline.ruler
    rules.after("text", "extension", _extension)
    for name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        if name != "text":
            rules.at(name, partial(_record_position, name, rule))
    return parser.disable("inline")  # `parse` then gives the blocks alone


def _parse_inline(text: str, env: dict[str, Any]) -> list["Parsed"]:
    return _parser().inline.parse(_masked(text), _parser(), env, [])


def _extension(state: "StateInline", silent: bool) -> bool:
    for kind, pattern in (("border", _FIXED), ("placeholder", _EXTENSION)):
        # Not while the parser looks ahead for a link's end, where it would take one for a link.
        if not silent and (match := pattern.match(state.src, state.pos, state.posMax)):
            state.push("extension", kind, 0)
            state.pos = match.end()
            return True
    return False


def _record_position(
    name: str, rule: Callable[..., bool], state: "StateInline", silent: bool
) -> bool:
    """Run an inline rule, and note in its tokens where it matched."""
    start, count = state.pos, len(state.tokens) + bool(state.pending)
    if not rule(state, silent):
        return False
    new = state.tokens[count:] or (state.tokens[-1:] if name == "newline" else [])
    if silent or not new:
        return True
    if name in ("emphasis", "strikethrough"):  # a token for each marker, to be paired later
        for token in new:
            token.meta["at"] = (start, start := start + len(token.content))
    elif name in ("link", "image"):
        middle = state.md.helpers.parseLinkLabel(state, start + (name == "image"))
        new[0].meta["at"] = (start, start + 1)
        new[-1].meta["at"] = (middle if name == "link" else start, state.pos)
        new[-1].meta["label"] = (start + 1 + (name == "image"), middle)
    else:
        new[-1].meta["at"] = (start, state.pos)
        if name == "autolink":  # its three tokens count as one
            new[-1].type, new[-1].nesting = "autolink", 0
    return True


def _inlines(source: Source, env: dict[str, Any]) -> Iterator[Inline]:
    elements, done = Elements(), 0
    for token in _parse_inline(source.text, env):
        if "at" not in token.meta or token.type in ("text", "softbreak"):
            continue
        start, end = token.meta["at"]
        # The parser keeps only the inner marker of each **.
        start, end = start - (token.type == "strong_open"), end + (token.type == "strong_close")
        while token.type == "hardbreak" and start > done and source.text[start - 1] == " ":
            start -= 1
        yield from _text(source, done, start, elements.translating)
        if token.type == "html_inline":
            yield from elements.inlines(source, start, end)
        elif elements.translating:
            yield _markup(token, source, start, end)
        else:
            yield source.inline("placeholder", start, end)
        done = end
    yield from _text(source, done, len(source.text), elements.translating)


def _text(source: Source, start: int, end: int, translating: bool) -> Iterator[Inline]:
    if not translating:
        yield source.inline("placeholder", start, end)
        return
    for match in _ADDRESS.finditer(source.text, start, end):  # escaping would spoil these
        yield from source.words(start, match.start())
        yield source.inline("placeholder", *match.span())
        start = match.end()
    yield from source.words(start, end)


def _markup(token: "Parsed", source: Source, start: int, end: int) -> Inline:
    if token.type == "text_special":
        return replace(source.inline("text", start, end), text=token.content)
    if token.type == "hardbreak":
        return source.inline("break", start, end, "hardbreak")
    if token.type == "extension" and token.tag == "border":
        return source.inline("border", start, end)
    tag = token.tag if token.nesting else token.type
    inline = source.inline(_KINDS[token.nesting], start, end, tag)
    moved = source.text[start:end]
    if "label" in token.meta:
        first, last = token.meta["label"]
        if source.text[last:end] in ("]", "][]"):  # the text was also the reference's name
            moved = f"{source.text[start:last]}][{source.text[first:last]}]"
        elif token.type == "image" and [child.type for child in token.children or ()] == ["text"]:
            alt = gather(source.words(first, last), _write_alt)
            raw: list[Chunk] = [source.raw(start, first), *alt, source.raw(last, end)]
            return replace(inline, raw=raw)
    return replace(inline, moved=[moved.replace("\n", " ")])


def _write_alt(tokens: list[Token], _: str) -> str:
    return _escape(tokens[0].text)


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _masked(text: str) -> str:
    """Hide the spaces in templates, so that `[a]({{ site.url }}/b)` is read as a link."""
    return re.sub(_TEMPLATE, lambda match: match[0].replace(" ", "."), text)


def _write(env: dict[str, Any], tokens: list[Token], _: str) -> str:
    tokens = [_escape_token(tokens, index) for index in range(len(tokens))]
    if len(tokens) > 1 and not _reads_back(tokens, env):
        tokens = [_as_html(tokens, index) for index in range(len(tokens))]
    return "".join(token.text for token in tokens)


def _escape_token(tokens: list[Token], index: int) -> Token:
    if tokens[index].kind != "text":
        return tokens[index]
    text = _escape(tokens[index].text)
    if index == 0 or tokens[index - 1].tag == "hardbreak":
        text = _STARTS_BLOCK.sub(r"\g<0>\\", text)
    elif text[0] in "(:" and tokens[index - 1].tag == "extension":
        text = f"\\{text}"
    if text[-1] == "!" and index + 1 < len(tokens) and tokens[index + 1].text[0] == "[":
        text = f"{text[:-1]}\\!"  # or the link would become an image
    return Token("text", text)


def _is_emphasis(token: Token) -> bool:
    return token.tag in _TAGS and token.text[0] != "<"


def _reads_back(tokens: list[Token], env: dict[str, Any]) -> bool:
    """Whether the markup parses in its new place. For example, `**"this"**은` is not emphasis."""
    text = "".join("  \n" if token.tag == "hardbreak" else token.text for token in tokens)
    if "~~~" in text:  # parsers disagree about it
        return False
    blocks = _parser().parse(_masked(text), env)
    if [block.type for block in blocks] != ["paragraph_open", "inline", "paragraph_close"]:
        return False
    # Each piece of markup must be found exactly where it was written.
    found = {
        token.meta["at"][0] - (token.type == "strong_open"): token
        for token in _parse_inline(blocks[1].content, env)
        if "at" in token.meta and token.type != "text"
    }
    position = 0
    for token in tokens:
        length = 3 if token.tag == "hardbreak" else len(token.text)
        parsed = found.get(position + 2 * (token.tag == "hardbreak"))
        if token.kind != "text" and token.text[0] in "*_~`[]<!\\ \t\r\n":
            if parsed is None:
                return False
            if _is_emphasis(token) and parsed.type != f"{token.tag}_{token.kind}":
                return False
            if parsed.type == "code_inline" and parsed.meta["at"][1] > position + length:
                return False
        position += length
    return True


def _as_html(tokens: list[Token], index: int) -> Token:
    """Markup as HTML, which is valid anywhere. An invisible <wbr> separates placeholders."""
    token = tokens[index]
    if token.tag == "hardbreak":
        return token._replace(text="<br>")
    if _is_emphasis(token):
        return token._replace(text=f"<{'/' if token.kind == 'close' else ''}{_TAGS[token.tag]}>")
    kept = ("placeholder", "marker")
    if token.kind in kept and (tokens[index - 1].kind in kept if index else token.text[0] == "<"):
        return token._replace(text=f"<wbr>{token.text}")
    return token
