"""What every format is read into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from typing import Any

from hanyeong.text.normalize import normalize

SAMPLE_ROWS = 300  # how far a reader looks to learn a table's layout

Column = str | int  # a header, or a number counted from 1
Row = tuple[int, Sequence[Any]]  # its number in the file, from 1, and its cells


@dataclass(frozen=True)
class Table:
    name: str
    rows: Iterator[Row]
    header: Sequence[str] | None = None  # None if it is among the rows, or if there is none
    separator: str | None = None  # in delimited text, where a stray one shifts the cells
    sheet: str | None = None  # its title, in a workbook


def cell_text(cell: Any) -> str:
    """A cell as normalized text, spelled as a spreadsheet shows it."""
    if isinstance(cell, str):
        return normalize(cell.replace("_x000D_", " "))  # Excel's escape for a carriage return
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return "" if cell != cell else f"{cell:.15g}"  # NaN is pandas's empty cell
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    if isinstance(cell, list) and len(cell) == 1 and not isinstance(cell[0], list):
        return cell_text(cell[0])
    return "" if cell is None or isinstance(cell, list | dict | bytes) else str(cell)
