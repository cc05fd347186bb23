"""Office's runs as inline markup, and back.

A run is a piece of text with all of its formatting. Runs do not nest, and Office also starts a
new one at each edit and each change of script. So runs that look alike are joined. The usual look
of a sentence is its base, and each other look becomes a pair of tags.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from html import escape
from itertools import accumulate, groupby
from typing import NamedTuple

from hanyeong.documents.markup import Chunk, Inline, Token, gather
from hanyeong.documents.ooxml import Element
from hanyeong.text.scripts import LETTER

# The tags of marks that take no room in a line. They leave the sentence, since they may cut a word.
TO_START, TO_END = "to start", "to end"
SLOT = "\0"  # where a run's text goes; no XML has this character

# Proofing, history, letter spacing, and the settings that Office changes with the script.
_IGNORED = re.compile(
    "lang|altLang|dirty|err|smt.*|noProof|bmk|rPrChange|webHidden|effectLst|kern|spacing|spc|w|"
    "snapToGrid|rtl|hint|eastAsia|hAnsi|ea|cs|.*[Tt]heme|.*Cs|sym|panose|pitchFamily|charset"
)
_OFF = ("0", "false", "off", "none", "noStrike", "baseline")
_RAISED = ("vertAlign", "baseline")
_LINK = "hlinkClick"  # in PowerPoint, a link is a property of a run
_EMPHASIS = ("b", "i", "u", "strike", "highlight", "rStyle", _LINK, *_RAISED)
_GAP = re.compile(r"(\s{3,}|[\t\n]|_x000[9ABD]_)")  # people line up text with spaces
_PUNCTUATION = re.compile(r"""[\s.,!?:;()'"‘’“”·/&\[\]-]*""")
_SYMBOL = re.compile("([\uf000-\uf0ff]+)")
_ORDINALS = ("st", "nd", "rd", "th")
_MAX_DEPTH = 16  # below the depth at which markup.py stops pairing tags


class Style(NamedTuple):
    xml: str  # a whole run, with SLOT for its text
    look: frozenset[tuple[str, str]]  # the properties that a reader sees, with their values

    def has(self, *names: str) -> bool:
        return any(name in names and value not in _OFF for name, value in self.look)


class Text(NamedTuple):
    text: str
    style: Style


Piece = Text | Inline


def look_of(element: Element) -> Iterator[tuple[str, str]]:
    """Word writes bold as <b/> or <b val="1"/> inside <rPr>, and PowerPoint as <rPr b="1">."""
    is_root = element.name == "rPr"
    for name, value in (element.attributes or ({} if is_root else {"val": "1"})).items():
        if not _IGNORED.fullmatch(name):
            yield (name if is_root else element.name), value
    for child in element.children:
        if not _IGNORED.fullmatch(child.name):
            yield from look_of(child)


def pieces_of(text: str, style: Style) -> Iterator[Piece]:
    """A sign from a symbol font, such as PowerPoint's arrow for -->, must keep its own run."""
    for index, part in enumerate(_SYMBOL.split(text)):
        if part:
            yield Inline("marker", [_run(style.xml, part)]) if index % 2 else Text(part, style)


def raw(pieces: Iterable[Piece]) -> list[Chunk]:
    runs = ([_run(p.style.xml, p.text)] if isinstance(p, Text) else p.raw for p in pieces)
    return [chunk for run in runs for chunk in run]


def sentences(pieces: list[Piece]) -> Iterator[Chunk]:
    """The content of a paragraph, with what is between two borders as one segment."""
    for are_borders, group in groupby(_join_runs(pieces), is_border):
        if are_borders:
            yield from raw(group)
            continue
        before, inside, after = _edges(list(group))
        base = _base(inside)
        yield from raw(before)
        yield from gather(_inlines(inside, base), partial(_write, base))
        yield from raw(after)


def wrap(opening: list[Chunk], pieces: list[Piece], closing: list[Chunk], tag: str) -> list[Piece]:
    """A link, or anything else that is around runs. Its text has a base of its own."""
    pieces = list(_join_runs(pieces))
    steps = ((p.kind == "open") - (p.kind == "close") for p in pieces if isinstance(p, Inline))
    if any(map(is_border, pieces)) or max(accumulate(steps), default=0) > _MAX_DEPTH:
        return [Inline("border", opening), *pieces, Inline("border", closing)]
    before, inside, after = _edges(pieces)
    if tag == "ins" and inside and all(isinstance(p, Text) and _is_plain(p) for p in inside):
        return pieces  # a corrected space or comma has no place in a translation
    if not any(char.isalnum() for piece in inside for char in piece.text):
        is_word = any(isinstance(p, Inline) and p.kind == "placeholder" for p in inside)
        whole = [*opening, *raw(pieces), *closing]
        return [Inline("placeholder" if is_word else "marker", whole, tag="" if inside else TO_END)]
    base = _base(inside)
    inlines = _styled(_inlines(inside, base), base)
    start, end = Inline("open", opening, tag=tag), Inline("close", closing, tag=tag)
    return [*before, start, *inlines, end, *after]


def _run(xml: str, text: str) -> str:
    return xml.replace(SLOT, escape(text, quote=False))


def is_border(piece: Piece) -> bool:
    return isinstance(piece, Inline) and piece.kind == "border"


def _is_plain(text: Text) -> bool:
    """Whether its look goes with the source's spelling, and so is not carried over."""
    if text.style.has(*_RAISED):
        return text.text.strip() in ("", *_ORDINALS)
    return bool(_PUNCTUATION.fullmatch(text.text)) and not text.style.has(_LINK)


def _join_runs(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Join neighbours that look alike, and cut them at each gap."""
    groups: list[list[Piece]] = []
    for piece in pieces:
        if groups and _continues(groups[-1][0], piece):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    for group in groups:
        if isinstance(first := group[0], Inline):
            yield first
            continue
        for index, text in enumerate(_GAP.split("".join(piece.text for piece in group))):
            if index % 2:
                yield Inline("border", [_run(first.style.xml, text)])
            elif text:
                yield Text(text, first.style)


def _continues(first: Piece, piece: Piece) -> bool:
    if isinstance(first, Inline) or isinstance(piece, Inline):
        return False
    return piece.text == " " or piece.style.look == first.style.look


def _edges(pieces: list[Piece]) -> tuple[list[Piece], list[Piece], list[Piece]]:
    """The marks before the words, the words, and the marks after them."""
    tags = [piece.tag if isinstance(piece, Inline) else "" for piece in pieces]
    seen = [index for index, tag in enumerate(tags) if tag not in (TO_START, TO_END)]
    if not seen:
        return pieces, [], []
    middle = range(seen[0], seen[-1] + 1)
    before = pieces[: middle.start] + [pieces[i] for i in middle if tags[i] == TO_START]
    after = [pieces[i] for i in middle if tags[i] == TO_END] + pieces[middle.stop :]
    return before, list(_join_runs(pieces[i] for i in seen)), after


def _base(pieces: list[Piece]) -> Style | None:
    """The style with the most letters, and if possible one without emphasis."""
    texts = [piece for piece in pieces if isinstance(piece, Text)]
    letters: Counter[object] = Counter()
    for text, style in texts:
        letters[style.look] += sum(map(str.isalnum, text))

    def rank(style: Style) -> tuple[bool, bool, int]:
        return letters[style.look] > 0, not style.has(*_EMPHASIS), letters[style.look]

    return max((text.style for text in texts), key=rank, default=None)


def _inlines(pieces: list[Piece], base: Style | None) -> Iterator[Inline]:
    for piece in pieces:
        if isinstance(piece, Inline):
            yield piece
            continue
        text, style = piece
        parts = text.partition(text.strip()) if text.strip() else ("", text, "")
        before, words, after = (
            [Inline("text", [_run(style.xml, part)], text=part)] if part else [] for part in parts
        )
        is_base = base is not None and style.look == base.look and not style.has(_LINK)
        if not is_base and not _is_plain(piece):
            is_sign = style.has(*_RAISED) or not any(map(str.isalnum, text))
            if is_sign and not LETTER.search(text):  # the 2 of m², or a red star
                words = [Inline("marker", words[0].raw)]
            else:
                words = _styled(words, style)
        yield from (*before, *words, *after)


def _styled(inlines: Iterable[Inline], style: Style | None) -> list[Inline]:
    """These tags are not in the file: they tell `_write` the style of the text between them."""
    if style is None:
        return list(inlines)
    start = Inline("open", [], tag=style.xml, moved=[SLOT])
    return [start, *inlines, Inline("close", [], tag=style.xml, moved=[SLOT])]


def _write(base: Style | None, tokens: list[Token], _: str) -> str:
    styles = [base.xml if base else next(token.tag for token in tokens if token.text == SLOT)]
    written = []
    for token in tokens:
        if token.text != SLOT:
            written.append(_run(styles[-1], token.text) if token.kind == "text" else token.text)
        elif token.kind == "open":
            styles.append(token.tag)
        elif token.kind == "close":
            styles.pop()
    return "".join(written)
