"""The file that `translate --review` writes. As a corpus, it holds its corrections and no more."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hanyeong.errors import CorpusError
from hanyeong.tables.columns import Sample
from hanyeong.tables.delimited import Delimited
from hanyeong.tables.file import File
from hanyeong.tables.table import Table, cell_text
from hanyeong.tables.workbook import read_sheets
from hanyeong.text.normalize import normalize
from hanyeong.text.scripts import HANGUL

HEADER = (
    *("place", "source", "translation", "correction", "confidence", "warnings", "origin"),
    *("match", "match source", "match translation"),
)
WHERE_TO_CORRECT = "Only what is written in its column `correction` counts."
_TAG = re.compile(r"</?\d+>")  # around words that a document marks, such as a link's


class Columns(NamedTuple):
    ko: int
    en: int
    correction: int  # one of the other two


def columns(sample: Sample) -> Columns | None:
    """None unless the table is a review file. Its columns may have been moved or deleted."""
    found = {name.lower(): index for index, name in enumerate(sample.header)}
    if {"ko", "en"} <= found.keys():  # there, `source` says where a pair came from
        return None
    if not {"source", "correction"} <= found.keys():
        if {"place", "translation", "confidence"} <= found.keys():
            raise CorpusError(
                f"{sample.name} is a review file, and needs its columns `source` and `correction` "
                f"under those names. {sample.listing()}"
            )
        return None
    source, correction = found["source"], found["correction"]

    def korean_cells(column: int) -> int:
        return sum(bool(HANGUL.search(cell)) for cell in sample.columns[column])

    # English may quote Korean, so a tie is left to each row's own languages.
    if korean_cells(source) >= korean_cells(found.get("translation", correction)):
        return Columns(source, correction, correction)
    return Columns(correction, source, correction)


def is_replaceable(path: Path) -> bool:
    """Whether the file is empty, or is a review file in which nobody has written."""
    try:
        file = File.on_disk(path, path.name)
        if not file.size:
            return True
        if path.suffix.lower() == ".csv":
            return _is_untouched(Table(file.name, Delimited(file).rows()))
        return all(map(_is_untouched, read_sheets(file)))
    except CorpusError:
        return False


def _is_untouched(table: Table) -> bool:
    """Text in a column that someone has added counts too."""
    sample = Sample(table)
    if not columns(sample):
        return False
    ours = {i for i, name in enumerate(sample.header) if name in HEADER and name != "correction"}
    return not any(
        cell_text(cell) for _, cells in sample.body for i, cell in enumerate(cells) if i not in ours
    )


def is_header(cells: Sequence[object]) -> bool:
    """A spreadsheet may have sorted the header in among the rows."""
    return "correction" in cells and "confidence" in cells


def plain_text(cell: object) -> str:
    """The cell without its numbered tags, which the model never sees."""
    return normalize(_TAG.sub("", cell_text(cell)))
