"""Whether the quotes in a TSV are a spreadsheet's, around cells, or part of the sentences.

Most TSV corpora use no quoting, and reading them as if they did joins rows without a sign.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

_CELL = re.compile(r'("[^"]*(?:""[^"]*)*"|[^"\t\r\n][^\t\r\n]*|)(?:\t|[\r\n]*\Z)')
_MAX_LINES_IN_ROW = 100


def is_quoted_tsv(lines: Iterable[str]) -> bool:
    kinds: set[str] = set()
    widths: set[int] = set()
    doubtful_widths: set[int] = set()
    for cells, row_lines in _rows(iter(lines)):
        if cells is None:
            return False
        found = {_kind(cell, len(cells)) for cell in cells if '"' in cell}
        if "swallowing" in found:
            return False
        kinds |= found or {"unquoted row"}
        could_be_rows = len(row_lines) > 1 and all("\t" in line for line in row_lines)
        (doubtful_widths if could_be_rows else widths).add(len(cells))
    if doubtful_widths - widths:  # joining those lines gave a row like no other
        return False
    if "line break" in kinds:
        return True
    if "bare" in kinds:
        return False
    if "escaped" in kinds or "unquoted row" not in kinds:
        return True
    return "comma" in kinds and "needless" not in kinds  # Excel quotes commas even in a TSV


def _kind(cell: str, row_width: int) -> str:
    """What a cell with a quote in it says about the file."""
    if not cell.startswith('"'):
        return "bare"
    has_break = "\n" in cell or "\r" in cell
    if "\t" in cell and (has_break or row_width == 1):
        return "swallowing"  # two lone quotes, with other cells between them
    if has_break:
        return "line break"
    if '"' in cell[1:-1] or "\t" in cell:
        return "escaped"
    return "comma" if "," in cell else "needless"


def _rows(lines: Iterator[str]) -> Iterator[tuple[list[str] | None, list[str]]]:
    """Each row's cells, were the file quoted, and the lines that the row would take."""
    for line in lines:
        if line.isspace():
            continue
        taken = [line]
        cells = _cells(line)
        if cells is None:
            for following in islice(lines, _MAX_LINES_IN_ROW):
                taken.append(following)
                if (cells := _cells("".join(taken))) is not None:
                    break
        yield cells, taken


def _cells(row: str) -> list[str] | None:
    """The cells with their quotes, or None if a quote is left open or closes within its cell."""
    if '"' not in row:
        return row.split("\t")
    cells: list[str] = []
    position = 0
    while position < len(row):
        if not (match := _CELL.match(row, position)):
            return None
        cells.append(match[1])
        position = match.end()
    return cells
