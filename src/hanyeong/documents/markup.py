"""Text with inline markup, in any format: into segments of plain text, and back.

A format cuts its text into `Inline`s that add up to the source. `gather` finds the paragraphs
among them, and `join` writes everything again, with each paragraph translated.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, groupby
from typing import Literal, NamedTuple

from hanyeong.documents.placing import Phrase, find_phrases
from hanyeong.documents.protocol import Section, Segment, Translations
from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.text.normalize import normalize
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
_EMPTY = Notice("untranslated", "The translation was empty, so the source was kept.", True)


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
class _Span:
    """A pair of tags, and what is between them."""

    open: Inline
    inside: list["Inline | _Span"]
    close: Inline
    start: int = 0  # in the paragraph's text
    end: int = 0


@dataclass(eq=False, kw_only=True)
class Paragraph(Segment):
    """A segment with markup. A heading, a cue or an attribute's value is one too."""

    nodes: list[Inline | _Span]
    write: Write
    placeholders: dict[str, Inline] = field(default_factory=dict)  # by their character in `text`


Chunk = str | Paragraph  # a string is copied as it is
_Node = Inline | _Span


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


def section(chunks: Iterable[Chunk]) -> Section:
    """A whole document that is text."""
    whole = list(chunks)
    return Section(list(paragraphs(whole)), lambda translations: join(whole, translations).encode())


def paragraphs(chunks: Iterable[Chunk]) -> Iterator[Paragraph]:
    for chunk in chunks:
        if isinstance(chunk, Paragraph):
            yield chunk
            yield from paragraphs(_raw(chunk.nodes))


def gather(inlines: Iterable[Inline], write: Write) -> Iterator[Chunk]:
    """The paragraphs among `inlines`, and everything between them as it was."""
    for is_border, run in groupby(inlines, lambda inline: inline.kind == "border"):
        found = list(run)
        yield from _raw(found) if is_border else _lines(_pair_tags(found), write)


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


def _pair_tags(inlines: Iterable[Inline]) -> list[_Node]:
    nodes: list[_Node] = []
    opened: list[tuple[int, Inline]] = []  # each with its index in `nodes`
    for inline in inlines:
        tags = [each.tag for _, each in opened] if inline.kind == "close" else []
        if inline.tag in tags:
            depth = len(tags) - 1 - tags[::-1].index(inline.tag)
            index, opening = opened[depth]
            nodes[index:] = [_collapse(_Span(opening, nodes[index + 1 :], inline))]
            del opened[depth:]
        elif inline.kind in ("open", "close"):
            if inline.kind == "open" and len(opened) < _MAX_DEPTH:
                opened.append((len(nodes), inline))
            nodes.append(replace(inline, kind="marker"))  # until its partner comes
        else:
            nodes.append(inline)
    return nodes


def _collapse(span: _Span) -> _Node:
    """A span with no text in it, such as a linked image, is one placeholder."""
    inlines = list(_flat([span]))
    if any(inline.text.strip() for inline in inlines):
        return span
    kinds = {inline.kind for inline in inlines}
    kind: Kind = "space" if kinds & {"text", "space"} else "marker"
    if kinds & {"break", "placeholder"}:
        kind = "break" if "break" in kinds else "placeholder"
    moved = [chunk for inline in inlines for chunk in inline.moved or inline.raw]
    return Inline(kind, list(_raw(inlines)), span.open.place, moved=moved)


def _lines(nodes: list[_Node], write: Write) -> Iterator[Chunk]:
    """The paragraphs between the breaks. A pair of tags around a break stays where it is, too."""
    line: list[_Node] = []
    before = "break"
    for node in chain(_unpair(nodes), [Inline("break", [])]):
        if isinstance(node, _Span) or node.kind not in ("break", "open", "close"):
            line.append(node)
            continue
        leading = before == "close" and bool(line) and not _is_margin(line[0])
        trailing = node.kind == "open" and bool(line) and not _is_margin(line[-1])
        yield from _trim(line, partial(_spaced, write, leading, trailing))
        yield from node.raw
        line, before = [], node.kind


def _unpair(nodes: list[_Node]) -> Iterator[_Node]:
    for node in nodes:
        if isinstance(node, _Span) and any(each.kind == "break" for each in _flat([node])):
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


def _trim(nodes: list[_Node], write: Write) -> Iterator[Chunk]:
    """Leave out of the paragraph the spaces and tags around it."""
    if not any(LETTER.search(inline.text) for inline in _flat(nodes)):
        yield from _raw(nodes)
        return
    inner = [index for index, node in enumerate(nodes) if not _is_margin(node)]
    core = nodes[inner[0] : inner[-1] + 1]
    yield from _raw(nodes[: inner[0]])
    if len(core) == 1 and isinstance(span := core[0], _Span) and span.open.moved is None:
        yield from chain(span.open.raw, _trim(span.inside, write), span.close.raw)
    elif len(core) > 1 and _is_menu(core):
        for node in core:
            yield from _trim([node], write)
    else:
        yield _paragraph(core, write)
    yield from _raw(nodes[inner[-1] + 1 :])


def _is_margin(node: _Node) -> bool:
    return isinstance(node, Inline) and node.kind != "placeholder" and not node.text.strip()


def _is_menu(nodes: list[_Node]) -> bool:
    """Whether these are links with no word between them, and so not a sentence."""
    return any(isinstance(node, _Span) for node in nodes) and all(
        node.open.tag == "a" if isinstance(node, _Span) else not LETTER.search(node.text)
        for node in nodes
    )


def _paragraph(nodes: list[_Node], write: Write) -> Paragraph:
    paragraph = Paragraph("", next(_flat(nodes)).place, nodes=nodes, write=write)
    used = {char for inline in _flat(nodes) for char in inline.text}
    unused = (char for char in map(chr, chain(*_PRIVATE_USE)) if char not in used)
    text: list[str] = []

    def add(node: _Node) -> None:
        if isinstance(node, _Span):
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


def _flat(nodes: Iterable[_Node]) -> Iterator[Inline]:
    for node in nodes:
        if isinstance(node, Inline):
            yield node
        else:
            yield from chain([node.open], _flat(node.inside), [node.close])


def _raw(nodes: Iterable[_Node]) -> Iterator[Chunk]:
    return (chunk for inline in _flat(nodes) for chunk in inline.raw)


def join(chunks: Iterable[Chunk], translations: Translations) -> str:
    """The text of `chunks`, with each paragraph translated and its markup in place."""
    return "".join(each if isinstance(each, str) else _write(each, translations) for each in chunks)


def _write(paragraph: Paragraph, translations: Translations) -> str:
    text = normalize(translations[paragraph.text])
    if not text:
        paragraph.warnings.append(_EMPTY)
    if text in ("", normalize(paragraph.text)):
        return join(_raw(paragraph.nodes), translations)
    marked = _mark(paragraph, translations, text, paragraph.nodes, 0, len(paragraph.text))
    source = "".join(chunk for chunk in _raw(paragraph.nodes) if isinstance(chunk, str))
    return paragraph.write(_tokens(paragraph, translations, marked), source)


def _mark(
    paragraph: Paragraph,
    translations: Translations,
    text: str,
    nodes: list[_Node],
    start: int,
    end: int,
) -> Iterator[str | Inline]:
    """`text`, which translates the paragraph from `start` to `end`, with the tags of `nodes`."""

    def wrap(words: str, span: _Span) -> list[str | Inline]:
        inside = _mark(paragraph, translations, words, span.inside, span.start, span.end)
        return [span.open, *inside, span.close]

    def words_of(phrase: str) -> str:
        return " ".join("".join(c for c in phrase if c not in paragraph.placeholders).split())

    spans = [node for node in nodes if isinstance(node, _Span)]
    if len(spans) == 1 and (spans[0].start, spans[0].end) == (start, end):
        yield from wrap(text, spans[0])
        return
    phrases = []
    for span in spans:
        source = paragraph.text[span.start : span.end]
        shares = ((index - start) / (end - start) for index in (span.start, span.end))
        phrases.append(Phrase(source, normalize(translations[source]), *shares))
    placed, left_over = [], []
    matches = find_phrases(text, phrases, paragraph.placeholders) if spans else []
    for span, phrase, (found, is_match) in zip(spans, phrases, matches, strict=True):
        if found:
            placed.append((found, span))
        else:
            left_over += [" ", *wrap(words_of(phrase.translation) or words_of(phrase.source), span)]
        if not is_match:
            how = "placed by position" if found else "added at the end"
            shown = words_of(phrase.source)[:60]
            message = f"“{shown}” was not found in the translation, so its markup was {how}."
            paragraph.warnings.append(Notice("markup", message, True))
    done = 0
    for (first, last), span in sorted(placed, key=lambda each: each[0]):
        yield from [text[done:first], *wrap(text[first:last], span)]
        done = last
    yield from [text[done:], *left_over]


def _tokens(
    paragraph: Paragraph, translations: Translations, marked: Iterable[str | Inline]
) -> list[Token]:
    """Put each placeholder back once, even if the translation drops or repeats it."""
    unused = dict(paragraph.placeholders)
    markers = (inline for inline in paragraph.placeholders.values() if inline.kind == "marker")
    items: list[str | Inline] = []
    for item in marked:
        if isinstance(item, Inline):
            items.append(item)
        else:
            items += [unused.pop(c, "") if c in paragraph.placeholders else c for c in item]
    tokens: list[Token] = []
    characters: list[str] = []
    for item in [*items, *unused.values(), Inline("border", [])]:
        if isinstance(item, str):
            characters.append(item)
            continue
        inline = next(markers) if item.kind == "marker" else item
        # The model saw a space on each side of this kind.
        text = "".join(characters).rstrip(" " if inline.kind == "space" else "")
        text = text.lstrip(" " if tokens and tokens[-1].kind == "space" else "")
        markup = join(inline.moved or inline.raw, translations)
        tokens += [Token("text", text), Token(inline.kind, markup, inline.tag)]
        characters.clear()
    return [token for token in tokens if token.text]
