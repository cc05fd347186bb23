"""Translating a document's units in one call, and writing it again with its markup in place."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from statistics import fmean

from hanyeong.documents import Translate
from hanyeong.documents.pieces import Part, Piece, Span, Token, Unit
from hanyeong.documents.placing import Phrase, place
from hanyeong.events import Notice
from hanyeong.text.normalize import normalize
from hanyeong.translation.results import Translation

_EMPTY = Notice("untranslated", "The translation was empty, so the source was kept.", True)


def rewrite(source: str, parts: list[Part], translate: Translate) -> Translation:
    units = sorted(_units(parts), key=lambda unit: unit.line)
    texts = list(dict.fromkeys(text for unit in units for text in _texts(unit, unit.spans)))
    found = dict(zip(texts, translate(texts) if texts else [], strict=True))
    writer = _Writer(found)
    text = writer.join(parts)
    warnings = tuple(
        replace(notice, message=f"line {unit.line}: {notice.message}")
        for unit in units
        for notice in (*found[unit.text].warnings, *writer.notices.get(unit, ()))
    )
    score = fmean(found[unit.text].score for unit in units) if units else 0.0
    return Translation(source, text, score, warnings=warnings)


def _units(parts: Iterable[Part]) -> Iterator[Unit]:
    for part in parts:
        if isinstance(part, Unit):
            yield part
            yield from _units(part.raw)


def _texts(unit: Unit, spans: list[Span]) -> Iterator[str]:
    yield unit.text
    for span in spans:
        yield unit.text[span.start : span.end]
        yield from _texts(unit, span.children)


class _Writer:
    def __init__(self, found: dict[str, Translation]) -> None:
        self._found = found
        self._written: dict[Unit, str] = {}
        self.notices: dict[Unit, list[Notice]] = {}

    def join(self, parts: Iterable[Part]) -> str:
        return "".join(part if isinstance(part, str) else self._write(part) for part in parts)

    def _write(self, unit: Unit) -> str:
        if unit not in self._written:
            written, text = self.join(unit.raw), normalize(self._found[unit.text].text)
            if not text:
                self.notices[unit] = [_EMPTY]
            elif text != normalize(unit.text):
                marked = self._mark(unit, text, unit.spans, 0, len(unit.text))
                written = unit.write(self._tokens(unit, marked), written)
            self._written[unit] = written
        return self._written[unit]

    def _mark(
        self, unit: Unit, text: str, spans: list[Span], start: int, end: int
    ) -> Iterator[str | Piece]:
        """`text`, which translates the unit from `start` to `end`, with the tags of `spans`."""
        if len(spans) == 1 and (spans[0].start, spans[0].end) == (start, end):
            yield from self._wrap(unit, text, spans[0])
            return
        phrases = []
        for span in spans:
            source = unit.text[span.start : span.end]
            shares = ((index - start) / (end - start) for index in (span.start, span.end))
            phrases.append(Phrase(source, normalize(self._found[source].text), *shares))
        placed, left_over = [], []
        places = place(text, phrases, unit.atoms) if spans else []
        for span, phrase, (found, matched) in zip(spans, phrases, places, strict=True):
            if found:
                placed.append((found, span))
            else:
                left_over.append((phrase, span))
            if not matched:
                how = "placed by position" if found else "added at the end"
                shown = _without(phrase.source, unit.atoms)[:60]
                message = f"“{shown}” was not found in the translation, so its markup was {how}."
                self.notices.setdefault(unit, []).append(Notice("markup", message, True))
        done = 0
        for (first, last), span in sorted(placed, key=lambda each: each[0]):
            yield text[done:first]
            yield from self._wrap(unit, text[first:last], span)
            done = last
        yield text[done:]
        for phrase, span in left_over:
            words = _without(phrase.translation, unit.atoms) or _without(phrase.source, unit.atoms)
            yield " "
            yield from self._wrap(unit, words, span)

    def _wrap(self, unit: Unit, text: str, span: Span) -> Iterator[str | Piece]:
        yield span.open
        yield from self._mark(unit, text, span.children, span.start, span.end)
        yield span.close

    def _tokens(self, unit: Unit, marked: Iterable[str | Piece]) -> list[Token]:
        """The translation with each atom back in it, once."""
        left = dict(unit.atoms)
        loose = (piece for piece in unit.atoms.values() if piece.kind == "loose")
        items: list[str | Piece] = []
        for item in marked:
            if isinstance(item, Piece):
                items.append(item)
            else:
                items += [left.pop(char, "") if char in unit.atoms else char for char in item]
        tokens = []
        for is_text, run in groupby([*items, *left.values()], lambda item: isinstance(item, str)):
            if is_text:
                tokens.append(Token("text", "".join(map(str, run))))
                continue
            for piece in run:
                assert isinstance(piece, Piece)
                piece = next(loose) if piece.kind == "loose" else piece
                tokens.append(Token(piece.kind, self.join(piece.moved or piece.raw), piece.tag))
        return _tighten(tokens)


def _tighten(tokens: list[Token]) -> list[Token]:
    """Take away the spaces that the model saw around each break."""
    for index, (kind, text, _) in enumerate(tokens):
        if kind == "text":
            if index and tokens[index - 1].kind == "break":
                text = text.lstrip()
            if index + 1 < len(tokens) and tokens[index + 1].kind == "break":
                text = text.rstrip()
            tokens[index] = Token(kind, text)
    return [token for token in tokens if token.text]


def _without(text: str, atoms: dict[str, Piece]) -> str:
    return " ".join("".join(char for char in text if char not in atoms).split())
