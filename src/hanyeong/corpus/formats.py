"""From a file to its tables. A format's library is imported only when a file needs it."""

import re
from collections.abc import Callable, Iterator

from hanyeong.corpus.alignment import first_shifted_line
from hanyeong.corpus.localization import read_po, read_tmx, read_xliff
from hanyeong.corpus.pairs import NotACorpusError
from hanyeong.corpus.records import read_json, read_parquet
from hanyeong.corpus.sources import Unit, is_plain_text
from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.tables.delimited import Delimited
from hanyeong.tables.file import File
from hanyeong.tables.table import Table
from hanyeong.tables.workbook import read_sheets

_NOTES = re.compile(r"(^|/)(readme|licen[cs]e|copying|citation)(\.\w\w)?(\.txt)?$", re.IGNORECASE)
_REMEDY = "Give a spreadsheet, CSV, TSV, JSON, Parquet, TMX, XLIFF or PO file, or two text files."


def check_format(unit: Unit) -> None:
    """Refuse a file by its name alone, before any of it is read."""
    file = unit[0]
    if re.fullmatch(r"\.part\d+", file.suffix):
        cause = "one part of a split download, which must be joined to the others first"
        raise NotACorpusError(file.name, cause)
    if file.named:
        return
    if _NOTES.search(file.name) or not (file.suffix in _READERS or is_plain_text(file)):
        raise NotACorpusError(file.name, "not a corpus format")


def read_tables(unit: Unit) -> Iterator[Table]:
    if len(unit) == 2:
        return _aligned(*unit)
    file = unit[0]
    with file.open() as stream:
        start = stream.read(8)
    if not start:
        raise NotACorpusError(file.name, "the file is empty")
    if start.startswith(b"%PDF"):
        raise NotACorpusError(file.name, "a PDF is not a corpus format", _REMEDY)
    if not (file.suffix in _READERS or is_plain_text(file)):
        raise NotACorpusError(file.name, f"{file.suffix} is not a corpus format", _REMEDY)
    # The content comes before the name, since a download may have the wrong extension or none.
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_sheets(file)
    if start.startswith(b"PAR1\x15"):
        return read_parquet(file)
    return _READERS.get(file.suffix, _delimited)(file)


def _delimited(file: File) -> Iterator[Table]:
    text = Delimited(file)
    if not (file.suffix in (".csv", ".tsv") or text.has_pairs()):
        remedy = "If it is one side of a corpus, give the other language's file with it."
        raise NotACorpusError(file.name, "text with no Korean and English columns", remedy)
    yield Table(file.name, text.rows(keep_spaces=False), separator=text.separator)


def _aligned(korean: File, english: File) -> Iterator[Table]:
    """Two text files in which line n of one translates line n of the other."""
    name = f"{korean.name} + {english.name.rpartition('/')[2]}"
    # Checked before any pair is given, since one lost line shifts all that follow it.
    (ko_lines, ko_last), (en_lines, en_last) = _count_lines(korean), _count_lines(english)
    line = first_shifted_line(korean.lines(), english.lines())
    if ko_lines != en_lines and ko_last != en_last:
        raise CorpusError(
            f"{korean.name} has {ko_lines:,} lines and {english.name} has {en_lines:,}. Aligned "
            "files need the same number: find the line that one of them lacks"
            + (f", near line {line:,}." if line else ".")
        )
    if line:
        message = (
            f"{name}: the two sides seem to part near line {line:,}, so the pairs after it may be "
            "wrong. Look there for a line that one file lacks, or has cut in two."
        )
        korean.progress(Notice("shifted", message, True, {"file": name, "line": line}))
    rows = enumerate(zip(korean.lines(), english.lines(), strict=False), 1)
    yield Table(name, rows, header=("ko", "en"))


def _count_lines(file: File) -> tuple[int, int]:
    """The number of lines, with and without the blank ones at the end."""
    count = last = 0
    for count, line in enumerate(file.lines(), 1):
        if not line.isspace():
            last = count
    return count, last


_READERS: dict[str, Callable[[File], Iterator[Table]]] = {
    **dict.fromkeys([".tsv", ".tab", ".csv", ".psv"], _delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_sheets),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    ".parquet": read_parquet,
    **dict.fromkeys([".xlf", ".xliff"], read_xliff),
    ".tmx": read_tmx,
    ".po": read_po,
}
