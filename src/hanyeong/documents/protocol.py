"""What every format does: it reads a file into segments, and writes their translations back.

A format is one function, `read(Input) -> Iterator[Section]`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hanyeong.events import Notice
from hanyeong.tables.file import File
from hanyeong.tables.table import Column

Translations = Mapping[str, str]  # of each segment's text, and of each of its phrases


@dataclass(eq=False)
class Segment:
    """What is translated in one go: a line, a paragraph, a heading, a cue or a line of a cell."""

    text: str  # plain text, with a private-use character for each placeholder
    place: str  # as people would look for it, such as "line 12" or "Sheet1, row 3"
    phrases: list[str] = field(default_factory=list)  # the parts of `text` that have markup
    warnings: list[Notice] = field(default_factory=list)  # added when the translation is written
    is_approved: bool = False  # its translation is an exact match from a memory


class Section(NamedTuple):
    """A whole file, or the next part of one that is streamed."""

    segments: Sequence[Segment]
    write: Callable[[Translations], bytes]  # gives this part of the translated file


@dataclass(frozen=True, eq=False, kw_only=True)
class Input(File):
    """A file to translate. Its `progress` takes the notices that belong to no one segment."""

    format: str
    column: Column | None = None  # of a table
    direction: str = "ko-en"

    @property
    def suffix(self) -> str:
        return f".{self.format}"  # whatever the name ends in

    def read_text(self) -> str:
        with self.text() as text:
            return text.read()
