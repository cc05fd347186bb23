"""What every format is read into: a flat run of text and markup that adds up to the source."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hanyeong.text.parts import LINE_END

Kind = Literal[
    "text",
    "open",
    "close",
    "atom",  # a word of the sentence that stays as it is, such as code
    "break",  # an atom that also parts words, such as <br>
    "loose",  # an atom that is no word, such as a comment; these keep their order
    "block",  # what no sentence runs across
]
_ENTITY = re.compile(r"(&#?\w+;)")


class Token(NamedTuple):
    """A piece of a translation. Text is not yet escaped, and markup is ready to be written."""

    kind: Kind
    text: str
    tag: str = ""


Write = Callable[[list[Token], str], str]  # given also the unit as it was


@dataclass(frozen=True, eq=False)
class Piece:
    kind: Kind
    raw: Sequence["Part"]  # as in the file; a tag may hold units of its own, such as its alt text
    line: int = 0
    text: str = ""  # what a reader sees of it
    tag: str = ""
    moved: Sequence["Part"] | None = None  # its spelling in a changed sentence, if that may differ


@dataclass
class Span:
    """A pair of tags, and the stretch of its unit's text that it marks."""

    open: Piece
    close: Piece
    start: int
    end: int
    children: list["Span"]


@dataclass(eq=False)
class Unit:
    """What is translated in one go: a paragraph, a heading, a cell, a cue or an attribute."""

    line: int
    raw: list["Part"]
    write: Write
    text: str = ""  # with a private-use character for each atom
    atoms: dict[str, Piece] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)


Part = str | Unit


class Source:
    """Text for a parser, which knows where in the file each of its stretches lies."""

    def __init__(self, text: str, line: int = 1) -> None:
        self.text, self._line = text, line
        self.starts = [0, *(match.end() for match in LINE_END.finditer(text))]

    def raw(self, start: int, end: int) -> str:
        return self.text[start:end]

    def line(self, position: int) -> int:
        return self._line + bisect_right(self.starts, position) - 1

    def piece(self, kind: Kind, start: int, end: int, tag: str = "") -> Piece:
        return Piece(kind, [self.raw(start, end)], self.line(start), tag=tag)

    def words(self, start: int, end: int, decode: Callable[[str], str] = str) -> Iterator[Piece]:
        """Text, with the space at its ends in pieces of their own, to be left out of a unit."""
        for chunk in _ENTITY.split(self.text[start:end]):
            indent = len(chunk) - len(chunk.lstrip())
            for text in filter(None, (chunk[:indent], chunk.strip(), _margin(chunk[indent:]))):
                raw = self.raw(start, start + len(text))
                yield Piece("text", [raw], self.line(start), decode(text))
                start += len(text)


def _margin(text: str) -> str:
    return text[len(text.rstrip()) :]
