"""CSV and TSV, whatever the separator, with or without quoting."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from hanyeong.corpus.formats.table import SAMPLE_ROWS, Row, Table
from hanyeong.corpus.sources.file import File, NotACorpusError
from hanyeong.errors import CorpusError
from hanyeong.text.scripts import language_of

_SEPARATORS = "\t,;|"
_MOSES = " ||| "
_QUOTED = re.compile(r'"[^"]*(?:""[^"]*)*"')
_TSV_CELL = re.compile(rf'({_QUOTED.pattern}|[^"\t\r\n][^\t\r\n]*|)(?:\t|[\r\n]*\Z)')
_MAX_LINES_IN_CELL = 100


def read(file: File) -> Iterator[Table]:
    separator = _separator(file)
    if separator == _MOSES or (separator == "\t" and not is_quoted_tsv(file.lines())):
        rows: Iterator[Row] = enumerate((line.split(separator) for line in file.lines()), 1)
    else:
        rows = _quoted_rows(file, separator)
    yield Table(file.name, rows, separator=separator)


def _separator(file: File) -> str:
    lines = [line for line in islice(file.lines(), SAMPLE_ROWS) if line.strip()]
    if 2 * sum(_MOSES in line for line in lines) > len(lines):
        return _MOSES
    best = max(_SEPARATORS, key=lambda separator: _fit(lines, separator))
    # Prose has commas too, so a file that does not call itself a table must look like one.
    if file.suffix in (".csv", ".tsv") or _fit(lines, best) > (best != "\t") * 0.8 * len(lines):
        return best if _fit(lines, best) else max(_SEPARATORS, key="".join(lines).count)
    raise NotACorpusError(
        file.name,
        "text with no Korean and English columns",
        "If it is one side of a corpus, give the other language's file with it.",
    )


def _fit(lines: list[str], separator: str) -> float:
    """About how many lines `separator` cuts into equally many cells, parting the two languages."""
    try:
        quoting = csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL
        rows = list(csv.reader(lines, delimiter=separator, quoting=quoting))  # type: ignore[arg-type]
    except csv.Error:
        return 0
    widths: Counter[int] = Counter()
    prose = 0
    for row in rows:
        if {"ko", "en"} <= set(map(language_of, row)):
            widths[len(row)] += 1
            prose += any(cell.startswith(" ") for cell in row[1:])
    if separator == "\t":  # no sentence holds a tab
        return widths.total()
    return max(widths.values(), default=0) * (1 - 0.5 * prose / max(1, widths.total()))


def is_quoted_tsv(lines: Iterable[str]) -> bool:
    """Whether the quotes in a TSV are a spreadsheet's, around cells, or part of the sentences."""
    lines = iter(lines)
    spans_lines = bare = doubled = needless = unquoted_row = needed = False
    for record in lines:
        if '"' not in record:
            unquoted_row = unquoted_row or not record.isspace()
            continue
        cells = _tsv_cells(record)
        for _ in range(_MAX_LINES_IN_CELL):
            if cells is not None:
                break
            record += next(lines, "")
            cells = _tsv_cells(record)
        if cells is None:
            return False
        for cell in cells:
            if not cell.startswith('"'):
                bare = bare or '"' in cell
                continue
            has_break = "\n" in cell or "\r" in cell
            if "\t" in cell and (has_break or len(cells) == 1):
                return False  # two lone quotes that would swallow what lies between them
            spans_lines = spans_lines or has_break
            doubled = doubled or '"' in cell[1:-1] or "\t" in cell
            needed = needed or "," in cell  # Excel quotes commas even in a TSV
            needless = needless or "," not in cell
    return spans_lines or (not bare and (doubled or not unquoted_row or (needed and not needless)))


def _tsv_cells(record: str) -> list[str] | None:
    """The cells with their quotes, or None if a quote is left open or closes within its cell."""
    cells: list[str] = []
    position = 0
    while position < len(record):
        if not (match := _TSV_CELL.match(record, position)):
            return None
        cells.append(match[1])
        position = match.end()
    return cells


def _quoted_rows(file: File, separator: str) -> Iterator[Row]:
    reader = csv.reader(file.lines(), delimiter=separator, strict=True, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if not (start == 1 and cells and cells[0].startswith("sep=")):  # a hint for Excel
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise CorpusError(
            f"{file.name}, line {start:,}: a quoted cell does not close properly, or is too long "
            f'({error}). Put the whole cell in quotes, and write each quote inside it as "".'
        ) from None
