"""The markup inside a Markdown paragraph. The parser's rules are made to tell where they match."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token as Parsed

from hanyeong.documents.html import Elements
from hanyeong.documents.pieces import Kind, Part, Piece, Source, Token
from hanyeong.documents.units import gather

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
_Rule = Callable[[StateInline, bool], bool]


def escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def masked(text: str) -> str:
    """With no space in its templates, so that `[a]({{ site.url }}/b)` is read as a link."""
    return re.sub(_TEMPLATE, lambda match: match[0].replace(" ", "."), text)


def _extension(state: StateInline, silent: bool) -> bool:
    for kind, pattern in (("block", _FIXED), ("atom", _EXTENSION)):
        # Not while the parser looks ahead for a link's end, where it would take one for a link.
        if not silent and (match := pattern.match(state.src, state.pos, state.posMax)):
            state.push("extension", kind, 0)
            state.pos = match.end()
            return True
    return False


def _locating(name: str, rule: _Rule, state: StateInline, silent: bool) -> bool:
    start, count = state.pos, len(state.tokens) + bool(state.pending)
    if not rule(state, silent):
        return False
    if silent or not (new := state.tokens[count:] or state.tokens[-1:] * (name == "newline")):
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
        if name == "autolink":
            new[-1].type = "autolink"
    return True


def _reference(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A footnote of one word is no reference definition."""
    is_footnote = state.src.startswith("[^", state.bMarks[line] + state.tShift[line])
    return not is_footnote and reference(state, line, end, silent)


def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # nothing is rendered
    parser.block.ruler.at("reference", _reference)
    return parser


BLOCKS, INLINE = _parser().disable("inline"), _parser()
INLINE.inline.ruler.after("text", "extension", _extension)
for _name, _rule in zip(
    INLINE.inline.ruler.get_active_rules(), INLINE.inline.ruler.getRules(""), strict=True
):
    if _name != "text":
        INLINE.inline.ruler.at(_name, partial(_locating, _name, _rule))


def read_inline(source: Source, env: dict[str, Any]) -> Iterator[Piece]:
    elements, done = Elements(), 0
    for token in INLINE.inline.parse(masked(source.text), INLINE, env, []):
        if "at" not in token.meta or token.type in ("text", "softbreak"):
            continue
        start, end = token.meta["at"]
        start, end = start - (token.type == "strong_open"), end + (token.type == "strong_close")
        while token.type == "hardbreak" and start > done and source.text[start - 1] == " ":
            start -= 1
        yield from _text(source, done, start, elements.translating)
        if token.type == "html_inline":
            yield from elements.pieces(source, start, end)
        elif elements.translating:
            yield _markup(token, source, start, end)
        else:
            yield source.piece("atom", start, end)
        done = end
    yield from _text(source, done, len(source.text), elements.translating)


def _text(source: Source, start: int, end: int, translating: bool) -> Iterator[Piece]:
    if not translating:
        yield source.piece("atom", start, end)
        return
    for match in _ADDRESS.finditer(source.text, start, end):  # escaping would spoil these
        yield from source.words(start, match.start())
        yield source.piece("atom", *match.span())
        start = match.end()
    yield from source.words(start, end)


def _markup(token: Parsed, source: Source, start: int, end: int) -> Piece:
    if token.type == "text_special":
        return replace(source.piece("text", start, end), text=token.content)
    if token.type == "hardbreak":
        return source.piece("break", start, end, "hardbreak")
    if token.type == "extension" and token.tag == "block":
        return source.piece("block", start, end)
    kind: Kind = "open" if token.type.endswith("_open") else "atom"
    kind = "close" if token.type.endswith("_close") else kind
    piece = source.piece(kind, start, end, token.tag if token.tag == "a" else token.type)
    piece = replace(piece, tag=piece.tag.removesuffix("_open").removesuffix("_close"))
    moved = source.text[start:end]
    if "label" in token.meta:
        first, last = token.meta["label"]
        if source.text[last:end] in ("]", "][]"):  # the text was also the reference's name
            moved = f"{source.text[start:last]}][{source.text[first:last]}]"
        elif token.type == "image" and [child.type for child in token.children or ()] == ["text"]:
            alt = gather(source.words(first, last), _write_alt)
            raw: list[Part] = [source.raw(start, first), *alt, source.raw(last, end)]
            return replace(piece, raw=raw)
    return replace(piece, moved=[moved.replace("\n", " ")])


def _write_alt(tokens: list[Token], _: str) -> str:
    return escape(tokens[0].text)
