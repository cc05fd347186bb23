"""Each module here has `read(file)`, which gives the file's tables."""

import re
from collections.abc import Iterator
from importlib import import_module

from hanyeong.corpus.formats import aligned
from hanyeong.corpus.formats.table import Table
from hanyeong.corpus.sources.aligned import Unit, is_plain_text
from hanyeong.corpus.sources.file import File, NotACorpusError

# A module is imported only when a file needs it, and so is the library behind it.
_MODULES = {
    **dict.fromkeys([".tsv", ".tab", ".csv", ".psv"], "delimited"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    ".parquet": "parquet",
    ".tmx": "tmx",
    ".po": "po",
}
# Content outranks the name, since a download may have the wrong extension or none.
_SIGNATURES = {b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook", b"PAR1\x15": "parquet"}
_NOTES = re.compile(r"(^|/)(readme|licen[cs]e|copying|citation)(\.\w\w)?(\.txt)?$", re.IGNORECASE)
_REMEDY = "Give a spreadsheet, CSV, TSV, JSON, Parquet, TMX or PO file, or two aligned text files."


def check_format(unit: Unit) -> None:
    """Turn away what is no corpus by its name alone, before any of it is read."""
    file = unit[0]
    if re.fullmatch(r"\.part\d+", file.suffix):
        cause = "one part of a split download, which must be joined to the others first"
        raise NotACorpusError(file.name, cause)
    if file.named:
        return
    if _NOTES.search(file.name) or not (file.suffix in _MODULES or is_plain_text(file)):
        raise NotACorpusError(file.name, "not a corpus format")


def read_tables(unit: Unit) -> Iterator[Table]:
    if len(unit) == 2:
        yield aligned.read(*unit)
    else:
        yield from import_module(f"{__name__}.{_module(unit[0])}").read(unit[0])


def _module(file: File) -> str:
    with file.open() as stream:
        start = stream.read(8)
    if not start:
        raise NotACorpusError(file.name, "the file is empty")
    if start.startswith(b"%PDF"):
        raise NotACorpusError(file.name, "a PDF is not a corpus format", _REMEDY)
    if file.suffix in _MODULES or is_plain_text(file):
        signed = (module for mark, module in _SIGNATURES.items() if start.startswith(mark))
        return next(signed, _MODULES.get(file.suffix, "delimited"))
    raise NotACorpusError(file.name, f"{file.suffix} is not a corpus format", _REMEDY)
