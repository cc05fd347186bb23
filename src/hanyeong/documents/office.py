"""Word and PowerPoint files. Both keep their text in <p>, <r> and <t>: paragraph, run and text.

So one reader serves every part of both, from footnotes and text boxes to speaker notes and
SmartArt. Only a paragraph that changes is written again.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from hanyeong.documents import runs
from hanyeong.documents.joining import is_changed, join
from hanyeong.documents.markup import Chunk, Inline, paragraphs
from hanyeong.documents.ooxml import Element, Package, Part
from hanyeong.documents.protocol import Input, Section, Translations
from hanyeong.documents.runs import SLOT, TO_END, TO_START, Piece, Style, Text
from hanyeong.events import Notice
from hanyeong.text.scripts import PRIVATE_USE, language_of

_AROUND_RUNS = ("hyperlink", "ins", "moveTo", "smartTag", "customXml", "sdt", "dir", "bdo")
_STALE = ("proofErr", "lastRenderedPageBreak", "softHyphen")  # true of the source's words only
_BORDERS = ("pPr", "endParaRPr", "br", "cr", "tab", "ptab", "oMathPara", "fldChar", "instrText")
_WORDS = ("fld", "fldSimple", "oMath", "ruby", "sdt")
_UNSEEN = ("del", "moveFrom", "commentReference")
_TEMPLATES = ("slideLayout", "slideMaster", "notesMaster", "handoutMaster")
_LINK_FIELD = re.compile(r"\s*HYPERLINK\b", re.IGNORECASE)
_INDEX_FIELD = re.compile(r"\s*(XE|TC|TA)\b", re.IGNORECASE)
_AUTOMATIC_BOOKMARK = re.compile("_(?!Ref)|OLE_LINK")  # only the others mark certain words
_MAX_RANGES = 32  # open at one time; the bound keeps the time linear

# What is not translated, by the element or attribute that holds it.
_FIELDS = "fields"
_LEFT = {
    "chartSpace": "the labels of charts",
    "del": "deleted text",
    "moveFrom": "deleted text",
    "fld": _FIELDS,
    "fldSimple": _FIELDS,
    "oMath": "equations",
    "ruby": "words with a phonetic guide",
}
_LEFT_ATTRIBUTES = {"descr": "alt text", "string": "WordArt and watermarks"}
_EMBEDDED = ("oleObj", "OLEObject", "altChunk")


class _Block(NamedTuple):
    """A paragraph of the file. It has several segments if it has borders or text boxes."""

    element: Element
    content: list[Chunk]


@dataclass
class _Range:
    """A field, a comment or a bookmark. It is not an element, but two marks among the runs."""

    start: int  # the index of its first mark
    text_start: int = 0  # of a field: after its code
    code: str = ""


def read(file: Input) -> Iterator[Section]:
    package, left = Package(file), set[str]()
    found, segments = [], []
    for part in package.parts:
        blocks = list(_Reader(part, file.direction[:2], left).blocks(part.parse()))
        found.append((part, blocks))
        for segment in paragraphs(chunk for block in blocks for chunk in block.content):
            words = re.sub(f"[{PRIVATE_USE}]", "", segment.text)
            segment.place = f"{part.name}, at “{words[:20].strip()}”"  # people can search for it
            segments.append(segment)
    if left:
        message = f"These are left untranslated: {', '.join(sorted(left))}."
        file.progress(Notice("not-translated", message, True))

    def write(translations: Translations) -> bytes:
        changed = {}
        for part, blocks in found:
            if new := [block for block in blocks if _changes(block, translations)]:
                xml = join(_splice(part, 0, len(part.xml), new), translations)
                changed[part.path] = xml.encode(part.encoding)
        return package.save(changed)

    yield Section(segments, write)


def _changes(block: _Block, translations: Translations) -> bool:
    return any(is_changed(each, translations) for each in paragraphs(block.content))


def _splice(part: Part, start: int, end: int, blocks: Iterable[_Block]) -> Iterator[Chunk]:
    for element, content in blocks:
        yield part.raw(start, element.inner_start)
        yield from content
        start = element.inner_end
    yield part.raw(start, end)


class _Reader:
    def __init__(self, part: Part, language: str, left: set[str]) -> None:
        self._part, self._language = part, language
        self._left = left  # gathers the kinds of text that are not translated

    def blocks(self, element: Element, kind: str = "other text") -> Iterator[_Block]:
        """The outermost paragraphs in `element`. Any text outside them is left, as `kind`."""
        if element.name == "p":
            yield _Block(element, list(runs.sentences(self._pieces(element.children))))
        elif element.name == "text":  # a comment in PowerPoint's older form, which has no runs
            text = Text(element.text, Style(SLOT, frozenset()))
            yield _Block(element, list(runs.sentences([text])))
        elif _is_filled_by_word(element):
            self._leave(_FIELDS, "".join(each.text for each in element.walk()))
        elif not self._is_prompt(element):
            if element.name in ("t", "delText", "v", "pt"):
                self._leave(kind, element.text)
            elif element.name in _EMBEDDED:
                self._left.add("embedded files")
            for name in element.attributes.keys() & _LEFT_ATTRIBUTES.keys():
                self._leave(_LEFT_ATTRIBUTES[name], element.attributes[name])
            for child in element.children:
                yield from self.blocks(child, _LEFT.get(element.name, kind))

    def _is_prompt(self, element: Element) -> bool:
        """Whether this is a layout's "Click to add a title", which no slide shows."""
        return self._part.name.startswith(_TEMPLATES) and bool(element.find("nvSpPr", "nvPr", "ph"))

    def _leave(self, kind: str, text: str) -> None:
        if language_of(text) == self._language:
            self._left.add(kind)

    def _pieces(self, children: list[Element]) -> list[Piece]:
        """The content of a paragraph or a link. A mark whose partner is elsewhere stays a mark."""
        pieces: list[Piece] = []
        opened: list[tuple[str, _Range]] = []
        for element, found in self._atoms(children):
            pieces += found
            name, edge = _mark(element)
            names = [name for name, _ in opened] if edge else []
            if edge == "begin" and len(opened) < _MAX_RANGES:
                opened.append((name, _Range(len(pieces) - 1)))
            elif name in names:
                depth = len(names) - 1 - names[::-1].index(name)
                current = opened[depth][1]
                if edge == "code":
                    current.code = (current.code + element.text)[:200]  # its start is enough
                elif edge == "separate":
                    current.text_start = len(pieces)
                elif edge == "end":
                    pieces[current.start :] = self._close(name, current, pieces[current.start :])
                if edge != "code":  # what opened inside it can no longer be paired
                    del opened[depth + (edge != "end") :]
        return pieces

    def _close(self, name: str, range: _Range, pieces: list[Piece]) -> list[Piece]:
        if name != "field" and any(map(runs.is_border, pieces)):
            return pieces
        if name != "field":
            return runs.wrap(runs.raw(pieces[:1]), pieces[1:-1], runs.raw(pieces[-1:]), name)
        if _LINK_FIELD.match(range.code) and range.text_start:
            cut = range.text_start - range.start
            return runs.wrap(runs.raw(pieces[:cut]), pieces[cut:-1], runs.raw(pieces[-1:]), "a")
        if _INDEX_FIELD.match(range.code):
            self._leave(_FIELDS, range.code.lstrip()[2:])
            return [Inline("marker", runs.raw(pieces), tag=TO_END)]
        self._leave(_FIELDS, "".join(piece.text for piece in pieces))
        return [Inline("placeholder", runs.raw(pieces))]

    def _atoms(self, children: list[Element]) -> Iterator[tuple[Element, list[Piece]]]:
        """Each child with its pieces, but for a run, each child of the run."""
        fresh = (child for child in children if child.name not in _STALE)
        for _, group in groupby(fresh, _insertion):
            element, *others = group
            if element.name == "r":
                yield from self._run(element)
            elif _holds_runs(element):
                yield element, self._wrapped(element, others)
            else:
                yield element, [self._kept(element)]

    def _wrapped(self, element: Element, others: list[Element]) -> list[Piece]:
        content = element.find("sdtContent") or element
        children = [child for each in (content, *others) for child in each.children]
        start = content.inner_start
        if content.children and children[0].name.endswith("Pr"):  # its own properties
            start = children.pop(0).end
        opening = self._part.raw(element.start, start)
        closing = self._part.raw(content.inner_end, element.end)
        tag = "a" if element.name in ("hyperlink", "fldSimple") else element.name
        return runs.wrap([opening], self._pieces(children), [closing], tag)

    def _run(self, run: Element) -> Iterator[tuple[Element, list[Piece]]]:
        properties = run.find("rPr")
        opening = self._part.raw(run.start, run.inner_start)
        opening += self._part.raw(properties.start, properties.end) if properties else ""
        closing = self._part.raw(run.inner_end, run.end)
        t = closing.strip("</> \t\r\n").removesuffix("r") + "t"  # with the run's prefix
        space = ' xml:space="preserve"' if "wordprocessingml" in run.namespace else ""
        look = frozenset(runs.look_of(properties) if properties else ())
        style = Style(f"{opening}<{t}{space}>{SLOT}</{t}>{closing}", look)
        for child in run.children:
            if child.name == "t" and style.has("vanish"):
                self._leave("hidden text", child.text)
                yield child, [Inline("marker", runs.raw([Text(child.text, style)]), tag=TO_END)]
            elif child.name == "t":
                yield child, list(runs.pieces_of(child.text, style))
            elif child.name == "noBreakHyphen":
                yield child, [Text("-", style)]
            elif child.name not in ("rPr", *_STALE):
                yield child, [self._kept(child, opening, closing)]

    def _kept(self, element: Element, opening: str = "", closing: str = "") -> Inline:
        """Anything but text. It is copied, except for the paragraphs of its text boxes."""
        copy = _splice(self._part, element.start, element.end, self.blocks(element))
        raw, name = [opening, *copy, closing], element.name
        if name in _BORDERS or name in _WORDS:
            return Inline("border" if name in _BORDERS else "placeholder", raw)
        if name.endswith("Start"):
            return Inline("marker", raw, tag=TO_START)
        is_floating = any(each.name == "anchor" for each in element.walk())
        is_unseen = name.endswith("End") or name in _UNSEEN or is_floating
        return Inline("marker", raw, tag=TO_END if is_unseen else "")


def _mark(element: Element) -> tuple[str, str]:
    """The range that `element` is a mark of, and which mark it is. Both are empty for others."""
    name, attributes = element.name, element.attributes
    if name in ("fldChar", "instrText"):
        return "field", attributes.get("fldCharType", "code")
    found = re.fullmatch("(bookmark|commentRange)(Start|End)", name)
    if not found or _AUTOMATIC_BOOKMARK.match(attributes.get("name", "")):
        return "", ""
    return f"{found[1]} {attributes.get('id')}", "begin" if found[2] == "Start" else "end"


def _insertion(element: Element) -> object:
    """Equal for tracked insertions by one author, which are joined when they touch."""
    return element.attributes.get("author") if element.name == "ins" else element


def _holds_runs(element: Element) -> bool:
    if element.name == "fldSimple":
        return bool(_LINK_FIELD.match(element.attributes.get("instr", "")))
    return element.name in _AROUND_RUNS and not _is_filled_by_word(element)


def _is_filled_by_word(element: Element) -> bool:
    """Whether this is a content control whose text comes from a property, a list or a date."""
    sources = ("dataBinding", "dropDownList", "date")
    return element.name == "sdt" and any(element.find("sdtPr", name) for name in sources)
