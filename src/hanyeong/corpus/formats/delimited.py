"""CSV and TSV, whatever the separator, with or without quoting."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from hanyeong.corpus.formats.quoting import is_quoted_tsv
from hanyeong.corpus.formats.table import SAMPLE_ROWS, Row, Table
from hanyeong.corpus.sources.file import File, NotACorpusError
from hanyeong.errors import CorpusError
from hanyeong.text.scripts import has_both_languages

SEPARATORS = "\t,;|"
_MOSES = " ||| "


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
    best = max(SEPARATORS, key=lambda separator: _fit(lines, separator))
    # Prose has commas too, so a file that does not call itself a table must look like one.
    if file.suffix in (".csv", ".tsv") or _fit(lines, best) > (best != "\t") * 0.8 * len(lines):
        return best if _fit(lines, best) else max(SEPARATORS, key="".join(lines).count)
    raise NotACorpusError(
        file.name,
        "text with no Korean and English columns",
        "If it is one side of a corpus, give the other language's file with it.",
    )


def _fit(lines: list[str], separator: str) -> float:
    """About how many lines `separator` cuts into equally many cells, parting the two languages."""
    if separator == "\t":  # no sentence holds a tab, so there is nothing to weigh
        return sum(_is_pair(line.split("\t")) for line in lines)
    rows = [row for row in parse_rows(lines, separator, strict=False) if _is_pair(row)]
    if not rows:
        return 0
    fit: float = max(Counter(map(len, rows)).values())
    # Two signs that it is only punctuation: a space follows it, or it upsets the quoting.
    fit *= 1 - 0.5 * sum(any(cell.startswith(" ") for cell in row[1:]) for row in rows) / len(rows)
    return fit if 2 * len(parse_rows(lines, separator, strict=True)) >= len(rows) else fit / 4


def _is_pair(cells: list[str]) -> bool:
    """Korean and English, or one text twice, as where a glossary keeps a term."""
    is_twice = len(cells) == 2 and cells[0].strip() == cells[1].strip() != ""
    return is_twice or has_both_languages(cells)


def parse_rows(lines: list[str], separator: str, strict: bool) -> list[list[str]]:
    """The rows up to the first that is malformed."""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines, delimiter=separator, strict=strict))
    return rows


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
