"""What every format is read into."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time
from itertools import chain, islice
from typing import Any

from hanyeong.text.normalize import normalize

SAMPLE_ROWS = 300  # how far a reader looks to learn a table's layout

Row = tuple[int, Sequence[Any]]  # its number in the file, from 1, and its cells


@dataclass(frozen=True)
class Table:
    name: str
    rows: Iterator[Row]
    header: Sequence[str] | None = None  # None if it is among the rows, or if there is none
    separator: str | None = None  # in delimited text, where a stray one shifts the cells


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
    if isinstance(cell, list) and len(cell) == 1:
        return cell_text(cell[0])
    return "" if cell is None or isinstance(cell, list | dict | bytes) else str(cell)


def table_of_records(name: str, records: Iterator[tuple[int, Any]]) -> Table:
    """Numbered objects or lists as a table. Nested keys give columns like `translation.ko`."""
    sample = list(islice(records, SAMPLE_ROWS))
    records = chain(sample, records)
    paths = list(dict.fromkeys(path for _, record in sample for path in _paths(record)))
    if not paths:
        return Table(name, ((n, row if isinstance(row, list) else [row]) for n, row in records))
    keys = [path[0] for path in paths]
    nested = [(column, path[1:]) for column, path in enumerate(paths) if len(path) > 1]

    def cells(record: Any) -> list[Any]:
        row: list[Any] = (
            list(map(record.get, keys)) if isinstance(record, dict) else [None] * len(keys)
        )
        for column, path in nested:
            for key in path:
                row[column] = row[column].get(key) if isinstance(row[column], dict) else None
        return row

    rows = ((number, cells(record)) for number, record in records)
    return Table(name, rows, header=[".".join(path) for path in paths])


def _paths(record: Any, depth: int = 3) -> Iterator[tuple[str, ...]]:
    if isinstance(record, Mapping) and depth:
        for key, value in record.items():
            yield from [(key, *rest) for rest in _paths(value, depth - 1)] or [(key,)]
