"""CSV and TSV, whatever the separator, with or without quoting.

clevercsv is not used. It takes a sentence's comma for the separator in many small files, such as
glossaries. And a sample cannot tell whether a TSV's quotes are text: that takes the whole file.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from hanyeong.errors import CorpusError
from hanyeong.tables.file import File
from hanyeong.tables.table import SAMPLE_ROWS
from hanyeong.text.scripts import has_both_languages

_MOSES = " ||| "
_HINT = re.compile(r"sep=(.)\s*")  # a first line that tells Excel the separator
_TSV_CELL = re.compile(r'("[^"]*(?:""[^"]*)*"|[^"\t\r\n][^\t\n]*|)(?:\t|[\r\n]*\Z)')
_MAX_LINES_IN_ROW = 100
_ESCAPE = "\ud800"  # no decoded text holds it


class Delimited:
    """A file of delimited text: how it is laid out, and its rows."""

    def __init__(self, file: File, separator: str | None = None) -> None:
        """Without `separator` or a hint in the file, the separator is guessed."""
        self._file = file
        top = [line for line in islice(file.lines(), SAMPLE_ROWS) if line.strip("\r\n")] or [""]
        self._hint = _HINT.fullmatch(next(file.lines(), ""))
        self.line_end = top[0][len(top[0].rstrip("\r\n")) :] or "\n"
        self._top = [line for line in top[bool(self._hint) :] if line.strip()]
        separator = self._hint[1] if self._hint else separator
        self.separator = separator or _guess_separator(self._top, file.suffix)
        self.quoted = (
            is_quoted_tsv(file.lines()) if self.separator == "\t" else self.separator != _MOSES
        )

    def has_pairs(self) -> bool:
        """Whether it looks like Korean and English columns, and not like prose with commas."""
        least = 0 if self.separator in ("\t", _MOSES) else 0.8 * len(self._top)
        return _fit(self._top, self.separator, pairs_only=True) > least

    def rows(self, keep_spaces: bool = True) -> Iterator[tuple[int, list[str]]]:
        """Every row, blank or not, with the number that a spreadsheet shows."""
        skipped = 1 if self._hint else 0
        lines = islice(self._file.lines(), skipped, None)
        if not self.quoted:
            bare = (line.rstrip("\r\n") for line in lines)
            yield from enumerate((row.split(self.separator) if row else [] for row in bare), 1)
            return
        # A file typed by hand has a space after each separator, which is no part of the cell.
        cells = (cell for row in _parse(self._top, self.separator) for cell in row[1:] if cell)
        spaced = not keep_spaces or all(cell.startswith(" ") for cell in cells)
        reader = _reader(lines, self.separator, strict=True, skipinitialspace=spaced)
        start = skipped + 1
        try:
            for row in enumerate(reader, 1):
                yield row
                start = skipped + reader.line_num + 1
        except csv.Error as error:
            raise CorpusError(
                f"{self._file.name}, line {start:,}: a quoted cell does not close properly, or is "
                f'too long ({error}). Put the whole cell in quotes, and each quote inside it as "".'
            ) from None

    def line(self, cells: Sequence[str]) -> str:
        """A row as this file would have it, for a copy that starts with a byte-order mark."""
        if not self.quoted:
            return self.separator.join(cells) + self.line_end
        # Excel ignores the mark after a hint, so the copy has no hint and the usual separator.
        separator = "," if self._hint and self.separator != "\t" else self.separator
        # The csv module may leave a line break unquoted, but its unix dialect quotes every cell.
        dialect = csv.unix_dialect if re.search("[\r\n]", "".join(cells)) else csv.excel
        text = io.StringIO()
        writer = csv.writer(text, dialect, delimiter=separator, lineterminator="")
        writer.writerow(cells)
        return text.getvalue() + self.line_end


def _guess_separator(lines: list[str], suffix: str) -> str:
    if 2 * sum(_MOSES in line for line in lines) > len(lines):
        return _MOSES
    usual = "," if suffix == ".csv" else "\t"

    def score(separator: str) -> float:
        fit = _fit(lines, separator, pairs_only=True)
        if 2 * sum(separator in line for line in lines) < len(lines):
            return fit if fit >= 1 else 0  # perhaps only punctuation, in a file of one column
        # A CSV may hold one language only. Under another name, such a file may be just prose.
        return fit + _fit(lines, separator, pairs_only=False) if suffix == ".csv" else fit

    return max([usual, *"\t,;|"], key=score)


def _fit(lines: list[str], separator: str, pairs_only: bool) -> float:
    """About how many lines `separator` cuts into equally many cells."""
    is_plain = separator in ("\t", _MOSES)  # no sentence holds one, so there is nothing to weigh
    rows = [line.split(separator) for line in lines] if is_plain else _parse(lines, separator)
    rows = [row for row in rows if len(row) > 1 and (not pairs_only or _is_pair(row))]
    if is_plain or not rows:
        return len(rows)
    fit: float = max(Counter(map(len, rows)).values())
    # Two signs that it is only punctuation: a space follows it, or it upsets the quoting.
    fit *= 1 - 0.5 * sum(any(cell.startswith(" ") for cell in row[1:]) for row in rows) / len(rows)
    return fit if 2 * len(_parse(lines, separator, strict=True)) >= len(rows) else fit / 4


def _is_pair(cells: list[str]) -> bool:
    """Korean and English, or one text twice, as where a glossary keeps a term."""
    is_twice = len(cells) == 2 and cells[0].strip() == cells[1].strip() != ""
    return is_twice or has_both_languages(cells)


def _parse(lines: list[str], separator: str, strict: bool = False) -> list[list[str]]:
    """The rows up to the first that is malformed."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(_reader(lines, separator, strict=strict))
    return rows


def _reader(lines: Iterable[str], separator: str, **options: Any) -> Any:
    """The csv module ends a row at a CR within a line, unless it is escaped."""

    def escaped(line: str) -> str:
        body = line.rstrip("\r\n")
        return body.replace("\r", f"{_ESCAPE}\r") + (line[len(body) :] or "\n")

    return csv.reader(map(escaped, lines), delimiter=separator, escapechar=_ESCAPE, **options)


def is_quoted_tsv(lines: Iterable[str]) -> bool:
    """Whether the quotes in a TSV are a spreadsheet's, around cells, or part of the sentences.

    Most TSV corpora use no quoting, and reading them as if they did would join rows silently.
    """
    kinds: set[str] = set()
    widths: set[int] = set()
    doubtful_widths: set[int] = set()
    for cells, row_lines in _tsv_rows(iter(lines)):
        if cells is None:
            return False
        found = {_quote_kind(cell, len(cells)) for cell in cells if '"' in cell}
        if "lone" in found:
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


def _quote_kind(cell: str, row_width: int) -> str:
    """What a cell with a quote in it says about the file."""
    if not cell.startswith('"'):
        return "bare"
    has_break = "\n" in cell or "\r" in cell
    if "\t" in cell and (has_break or row_width == 1):
        return "lone"  # two lone quotes, with other cells between them
    if has_break:
        return "line break"
    if '"' in cell[1:-1] or "\t" in cell:
        return "escaped"
    return "comma" if "," in cell else "needless"


def _tsv_rows(lines: Iterator[str]) -> Iterator[tuple[list[str] | None, list[str]]]:
    """Each row's cells, if the file is taken as quoted, and the lines that the row then takes."""
    for line in lines:
        if line.isspace():
            continue
        taken = [line]
        cells = _tsv_cells(line)
        if cells is None:
            for following in islice(lines, _MAX_LINES_IN_ROW):
                taken.append(following)
                if (cells := _tsv_cells("".join(taken))) is not None:
                    break
        yield cells, taken


def _tsv_cells(row: str) -> list[str] | None:
    """The cells with their quotes, or None if a quote is left open or closes within its cell."""
    if '"' not in row:
        return row.split("\t")
    cells: list[str] = []
    position = 0
    while position < len(row):
        if not (match := _TSV_CELL.match(row, position)):
            return None
        cells.append(match[1])
        position = match.end()
    return cells
