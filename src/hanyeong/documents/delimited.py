"""A new column in a CSV or TSV file of any length."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from hanyeong.corpus.formats.delimited import SEPARATORS, parse_rows
from hanyeong.corpus.formats.quoting import is_quoted_tsv
from hanyeong.corpus.formats.table import SAMPLE_ROWS
from hanyeong.corpus.sources.file import File
from hanyeong.documents import Translate
from hanyeong.documents.columns import WINDOW, find_column, translate_cells
from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.files import replacing

_HINT = re.compile(r"sep=(.)\s*")  # for Excel
_NUMBER = re.compile(r"[+-][\d.,]+%?")


def add_column(
    file: File,
    output: Path,
    column: str | int | None,
    translate: Translate,
    languages: tuple[str, str],
) -> list[Notice]:
    table = _Table(file)
    target = find_column(file.name, table.rows(), column, languages)
    index, rows, notices = target.column, table.rows(), []
    with replacing(output) as stream:
        text = codecs.getwriter("utf-8-sig")(stream)  # Excel needs the mark to show Hangul
        # Excel ignores the mark after a hint, so the hint gives way to the usual separator.
        separator = "," if table.hinted and table.separator != "\t" else table.separator
        writer = csv.writer(text, delimiter=separator, lineterminator=table.line_end)
        quoting = csv.writer(
            text, csv.unix_dialect, delimiter=separator, lineterminator=table.line_end
        )
        while window := list(islice(rows, WINDOW)):
            cells = {n: row[index] for n, row in window if n > target.header_row and row[index:]}
            translated, found = translate_cells(cells, translate)
            translated[target.header_row] = target.title
            notices += found
            for number, row in window:
                if number in cells and 0 < target.width < len(row) and any(row[target.width :]):
                    message = (
                        f"row {number}: It has more cells than the header, so its text may be cut "
                        "in two. Put a cell that holds a separator in quotes."
                    )
                    notices.append(Notice("extra-cells", message, True))
                if len(row) > index:
                    row.insert(index + 1, _defused(translated.get(number, "")))
                if not table.quoted:
                    text.write("\t".join(row) + table.line_end)
                else:  # csv quotes only the line breaks that it writes itself
                    (quoting if re.search("[\r\n]", "".join(row)) else writer).writerow(row)
    return notices


def _defused(cell: str) -> str:
    """After a space, a formula is text."""
    return f" {cell}" if cell.startswith(tuple("=+-@")) and not _NUMBER.fullmatch(cell) else cell


class _Table:
    def __init__(self, file: File) -> None:
        self._file = file
        top = list(islice(file.lines(), SAMPLE_ROWS))
        first = top[0] if top else ""
        hint = _HINT.fullmatch(first)
        self.hinted = bool(hint)
        self.line_end = first[len(first.rstrip("\r\n")) :] or "\n"
        self.separator = hint[1] if hint else _separator(top, file.suffix)
        self.quoted = self.separator != "\t" or is_quoted_tsv(file.lines())
        # Typed by hand, with a space after each separator.
        pairs = [row[1:] for row in parse_rows(top, self.separator, strict=False)]
        self._spaced = all(cell.startswith(" ") for row in pairs for cell in row if cell)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Every row, blank or not, with the number that a spreadsheet shows."""
        lines = islice(self._file.lines(), self.hinted, None)
        if not self.quoted:
            rows = (line.rstrip("\r\n") for line in lines)
            yield from enumerate((row.split("\t") if row else [] for row in rows), 1)
            return
        reader = csv.reader(
            lines, delimiter=self.separator, strict=True, skipinitialspace=self._spaced
        )
        start = 1 + self.hinted
        try:
            for row in enumerate(reader, 1):
                yield row
                start = reader.line_num + 1 + self.hinted
        except csv.Error as error:
            raise CorpusError(
                f"{self._file.name}, line {start:,}: a quoted cell does not close properly, or is "
                f'too long ({error}). Put the whole cell in quotes, and each quote inside it as "".'
            ) from None


def _separator(lines: list[str], suffix: str) -> str:
    """The one that cuts most rows into equally many cells. A corpus's test needs two languages."""

    def fit(separator: str) -> float:
        rows = [row for row in parse_rows(lines, separator, strict=False) if row]
        wide = [row for row in rows if len(row) > 1]
        if 2 * len(wide) < len(rows) and separator != ",":
            return 0
        spaced = sum(any(cell.startswith(" ") for cell in row[1:]) for row in wide)  # punctuation
        return max(Counter(map(len, wide)).values(), default=0) * (1 - spaced / (2 * len(rows) + 1))

    return "\t" if suffix == ".tsv" else max("," + SEPARATORS, key=fit)
