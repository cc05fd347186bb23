"""Text with inline markup, in any format, as segments of plain text.

A format cuts its text into `Inline`s that add up to the source. `gather` finds the paragraphs
among them, and `joining.join` writes everything again, with each paragraph translated.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby
from typing import Literal, NamedTuple

from hanyeong.documents.protocol import Segment
from hanyeong.errors import CorpusError
from hanyeong.text.scripts import LETTER
from hanyeong.text.sentences import LINE_END

Kind = Literal[
    "text",
    "open",
    "close",
    "placeholder",  # a word of the sentence that stays as it is, such as code
    "space",  # a placeholder that also separates words, such as <b> </b>
    "marker",  # a placeholder that is not a word, such as a comment; markers keep their order
    "break",  # no sentence runs across it, but a pair of tags may: <br>, a tab
    "border",  # nothing runs across it
]
_MAX_DEPTH = 24  # each level's phrase is translated again, so deeper tags are not paired
_PRIVATE_USE = (range(0xE000, 0xF900), range(0xF0000, 0xFFFFE), range(0x100000, 0x10FFFE))
_ENTITY_OR_TAB = re.compile(r"&#?\w+;|(?P<tab>(?<=\S) *+\t[ \t]*+(?![\r\n]))")


@dataclass(frozen=True, eq=False)
class Inline:
    """A run of text, or one piece of markup."""

    kind: Kind
    raw: Sequence["Chunk"]  # as in the file; a tag may hold paragraphs, such as its alt text
    place: str = ""
    text: str = ""  # what a reader sees of it
    tag: str = ""
    moved: Sequence["Chunk"] | None = None  # its spelling in a changed sentence, if that differs


class Token(NamedTuple):
    """A piece of a translation. Text is not yet escaped, and markup is ready to be written."""

    kind: Kind
    text: str
    tag: str = ""


Write = Callable[[list[Token], str], str]  # is given a translation, and the source as it was


@dataclass
class Span:
    """A pair of tags, and what is between them."""

    open: Inline
    inside: list["Inline | Span"]
    close: Inline
    start: int = 0  # in the paragraph's text
    end: int = 0


@dataclass(eq=False, kw_only=True)
class Paragraph(Segment):
    """A segment with markup. A heading, a cue or an attribute's value is one too."""

    nodes: list[Inline | Span]
    write: Write
    placeholders: dict[str, Inline] = field(default_factory=dict)  # by their character in `text`
    approved: "Marked | None" = None  # a translation for this paragraph alone, from a memory
    marked: "Marked | None" = None  # its translation as it was written

    @property
    def has_approved_tags(self) -> bool:
        return any(isinstance(item, Inline) for item in self.approved or ())


Chunk = str | Paragraph  # a string is copied as it is
Node = Inline | Span
Marked = list[str | Inline]  # text with its placeholders' characters, and the tags around its words


class Source:
    """Text for a parser, which knows the line of each position."""

    def __init__(self, text: str, first_line: int = 1) -> None:
        self.text, self._first_line = text, first_line
        self.line_starts = [0, *(match.end() for match in LINE_END.finditer(text))]

    def raw(self, start: int, end: int) -> str:
        return self.text[start:end]

    def line(self, position: int) -> int:
        return self._first_line + bisect_right(self.line_starts, position) - 1

    def inline(self, kind: Kind, start: int, end: int, tag: str = "", text: str = "") -> Inline:
        return Inline(kind, [self.raw(start, end)], f"line {self.line(start):,}", text, tag)

    def words(self, start: int, end: int, decode: Callable[[str], str] = str) -> Iterator[Inline]:
        """The space at each end is an inline of its own, so that it can stay out of a paragraph."""
        for match in _ENTITY_OR_TAB.finditer(self.text, start, end):
            yield from self._run(start, match.start(), decode)
            if match["tab"]:
                yield self.inline("break", *match.span())
            else:
                yield from self._run(*match.span(), decode)
            start = match.end()
        yield from self._run(start, end, decode)

    def _run(self, start: int, end: int, decode: Callable[[str], str]) -> Iterator[Inline]:
        run = self.text[start:end]
        for text in filter(None, run.partition(run.strip()) if run.strip() else [run]):
            yield self.inline("text", start, start + len(text), text=decode(text))
            start += len(text)


def paragraphs(chunks: Iterable[Chunk]) -> Iterator[Paragraph]:
    for chunk in chunks:
        if isinstance(chunk, Paragraph):
            yield chunk
            yield from paragraphs(raw_chunks(chunk.nodes))


def gather(inlines: Iterable[Inline], write: Write) -> Iterator[Chunk]:
    """The paragraphs among `inlines`, and everything between them as it was."""
    for is_border, run in groupby(inlines, lambda inline: inline.kind == "border"):
        found = list(run)
        yield from raw_chunks(found) if is_border else _lines(_pair_tags(found), write)


def alone_on_line(inlines: Iterable[Inline], is_block: Callable[[Inline], bool]) -> list[Inline]:
    """Make a break of each tag or image that `is_block`, if its line holds no word."""
    found: list[Inline] = []
    start, has_word = 0, False  # of the line
    for inline in chain(inlines, [Inline("border", [])]):
        found.append(inline)
        is_text = bool(inline.text.strip())
        has_word |= is_text or (inline.kind == "placeholder" and not is_block(inline))
        if inline.kind == "border" or inline.tag == "hardbreak" or LINE_END.search(inline.text):
            for index in range(start, len(found)):
                if not has_word and found[index].kind != "border" and is_block(found[index]):
                    found[index] = replace(found[index], kind="break")
            start, has_word = len(found), is_text
    return found


def merge(parts: Iterable[Paragraph | Inline], write: Write) -> Paragraph:
    """One paragraph of several, and of the text between them."""
    nodes = (part.nodes if isinstance(part, Paragraph) else [part] for part in parts)
    return _paragraph(list(chain.from_iterable(nodes)), write)


def _pair_tags(inlines: Iterable[Inline]) -> list[Node]:
    nodes: list[Node] = []
    opened: list[tuple[int, Inline]] = []  # each with its index in `nodes`
    for inline in inlines:
        tags = [each.tag for _, each in opened] if inline.kind == "close" else []
        if inline.tag in tags:
            depth = len(tags) - 1 - tags[::-1].index(inline.tag)
            index, opening = opened[depth]
            nodes[index:] = [_collapse(Span(opening, nodes[index + 1 :], inline))]
            del opened[depth:]
        elif inline.kind in ("open", "close"):
            if inline.kind == "open" and len(opened) < _MAX_DEPTH:
                opened.append((len(nodes), inline))
            nodes.append(replace(inline, kind="marker"))  # until its partner comes
        else:
            nodes.append(inline)
    return nodes


def _collapse(span: Span) -> Node:
    """A span with no text in it, such as a linked image, is one placeholder."""
    inlines = list(_flat([span]))
    if any(inline.text.strip() for inline in inlines):
        return span
    kinds = {inline.kind for inline in inlines}
    kind: Kind = "space" if kinds & {"text", "space"} else "marker"
    if kinds & {"break", "placeholder"}:
        kind = "break" if "break" in kinds else "placeholder"
    moved = [chunk for inline in inlines for chunk in inline.moved or inline.raw]
    return Inline(kind, list(raw_chunks(inlines)), span.open.place, moved=moved)


def _lines(nodes: list[Node], write: Write) -> Iterator[Chunk]:
    """The paragraphs between the breaks. A pair of tags around a break stays where it is, too."""
    line: list[Node] = []
    before = "break"
    for node in chain(_unpair(nodes), [Inline("break", [])]):
        if isinstance(node, Span) or node.kind not in ("break", "open", "close"):
            line.append(node)
            continue
        leading = before == "close" and bool(line) and not _is_margin(line[0])
        trailing = node.kind == "open" and bool(line) and not _is_margin(line[-1])
        yield from _trim(line, partial(_spaced, write, leading, trailing))
        yield from node.raw
        line, before = [], node.kind


def _unpair(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        if isinstance(node, Span) and any(each.kind == "break" for each in _flat([node])):
            yield from chain([node.open], _unpair(node.inside), [node.close])
        else:
            yield node


def _spaced(write: Write, leading: bool, trailing: bool, tokens: list[Token], source: str) -> str:
    """Text that touched such a tag is translated apart from it, and so needs a space."""
    if leading and tokens[0].kind == "text" and tokens[0].text[0].isalnum():
        tokens[0] = Token("text", f" {tokens[0].text}")
    if trailing and tokens[-1].kind == "text":
        tokens[-1] = Token("text", f"{tokens[-1].text} ")
    return write(tokens, source)


def _trim(nodes: list[Node], write: Write) -> Iterator[Chunk]:
    """Leave out of the paragraph the spaces and tags around it."""
    if not any(LETTER.search(inline.text) for inline in _flat(nodes)):
        yield from raw_chunks(nodes)
        return
    inner = [index for index, node in enumerate(nodes) if not _is_margin(node)]
    core = nodes[inner[0] : inner[-1] + 1]
    yield from raw_chunks(nodes[: inner[0]])
    if len(core) == 1 and isinstance(span := core[0], Span) and span.open.moved is None:
        yield from chain(span.open.raw, _trim(span.inside, write), span.close.raw)
    elif len(core) > 1 and _is_menu(core):
        for node in core:
            yield from _trim([node], write)
    else:
        yield _paragraph(core, write)
    yield from raw_chunks(nodes[inner[-1] + 1 :])


def _is_margin(node: Node) -> bool:
    return isinstance(node, Inline) and node.kind != "placeholder" and not node.text.strip()


def _is_menu(nodes: list[Node]) -> bool:
    """Whether these are links with no word between them, and so not a sentence."""
    return any(isinstance(node, Span) for node in nodes) and all(
        node.open.tag == "a" if isinstance(node, Span) else not LETTER.search(node.text)
        for node in nodes
    )


def _paragraph(nodes: list[Node], write: Write) -> Paragraph:
    paragraph = Paragraph("", next(_flat(nodes)).place, nodes=nodes, write=write)
    used = {char for inline in _flat(nodes) for char in inline.text}
    unused = (char for char in map(chr, chain(*_PRIVATE_USE)) if char not in used)
    text: list[str] = []

    def add(node: Node) -> None:
        if isinstance(node, Span):
            start = len(text)
            for child in node.inside:
                add(child)
            node.start, node.end = start + (text[start] == " "), len(text) - (text[-1] == " ")
            paragraph.phrases.append("".join(text[node.start : node.end]))
            return
        shown = node.text
        if node.kind != "text":
            if not (shown := next(unused, "")):
                raise CorpusError(f"{paragraph.place} starts too long a paragraph. Divide it.")
            paragraph.placeholders[shown] = node
        for char in f" {shown} " if node.kind == "space" else shown:
            if not char.isspace():
                text.append(char)
            elif text and text[-1] != " ":
                text.append(" ")

    for node in nodes:
        add(node)
    paragraph.text = "".join(text).rstrip()
    return paragraph


def _flat(nodes: Iterable[Node]) -> Iterator[Inline]:
    for node in nodes:
        if isinstance(node, Inline):
            yield node
        else:
            yield from chain([node.open], _flat(node.inside), [node.close])


def raw_chunks(nodes: Iterable[Node]) -> Iterator[Chunk]:
    return (chunk for inline in _flat(nodes) for chunk in inline.raw)
