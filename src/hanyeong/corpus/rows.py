"""From a table's rows to pairs, each with the reason to drop it if there is one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hanyeong.corpus import limits
from hanyeong.corpus.cleaning import Reason, fault
from hanyeong.corpus.columns import Layout
from hanyeong.corpus.formats.table import Row, cell_text
from hanyeong.errors import CorpusError
from hanyeong.text.scripts import language_of


class Record(NamedTuple):
    row: int
    ko: str
    en: str
    reason: Reason | None


def records(name: str, rows: Iterable[Row], layout: Layout, clean: bool) -> Iterator[Record]:
    needed = 1 + max(layout.ko, layout.en, *(column for column, _ in layout.where))
    width = layout.width
    for number, cells in rows:
        if len(cells) < needed:
            cells = [*cells, *[""] * needed][:needed]
        ko, en = cell_text(cells[layout.ko]), cell_text(cells[layout.en])
        if not (ko or en or any(map(cell_text, cells))):
            continue  # a blank line is no row
        if len(ko) > limits.MAX_CELL_LENGTH or len(en) > limits.MAX_CELL_LENGTH:
            raise CorpusError(
                f"{name}, row {number:,} has a cell over the limit of {limits.MAX_CELL_LENGTH:,} "
                "characters. Give a sentence or a paragraph a row."
            )
        if layout.marks_speakers:
            ko, en = ko.removeprefix(">").lstrip(), en.removeprefix(">").lstrip()
        if not en.isascii() and language_of(ko) == "en" and language_of(en) == "ko":
            ko, en = en, ko  # a table of originals and translations may run both ways

        reason: Reason | None = None
        if width and len(cells) > width and any(map(cell_text, cells[width:])):
            if not clean:
                raise CorpusError(
                    f"{name}, row {number:,} has {len(cells)} cells where the others have {width}. "
                    "Remove the stray separator, or put the cell that holds it in quotes."
                )
            reason = Reason.EXTRA_CELLS
        elif layout.where and not all(
            cell_text(cells[column]).casefold() in values for column, values in layout.where
        ):
            reason = Reason.NOT_SELECTED
        elif not (ko and en):
            reason = Reason.EMPTY
        elif clean:
            reason = fault(ko, en)
        yield Record(number, ko, en, reason)
