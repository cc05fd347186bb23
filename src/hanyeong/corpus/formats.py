"""From a file to its tables. A format's library is imported only when a file needs it."""

import re
from collections.abc import Callable, Iterator
from xml.etree.ElementTree import Element, ParseError

from hanyeong.corpus.pairs import NotACorpusError
from hanyeong.corpus.records import read_json, read_parquet
from hanyeong.corpus.sources import Unit, is_plain_text
from hanyeong.errors import CorpusError
from hanyeong.tables.delimited import Delimited
from hanyeong.tables.file import File, damaged
from hanyeong.tables.table import Row, Table
from hanyeong.tables.workbook import read_sheets

_NOTES = re.compile(r"(^|/)(readme|licen[cs]e|copying|citation)(\.\w\w)?(\.txt)?$", re.IGNORECASE)
_REMEDY = "Give a spreadsheet, CSV, TSV, JSON, Parquet, TMX or PO file, or two aligned text files."
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_TMX_COLUMNS = {"ko": 0, "kor": 0, "kr": 0, "en": 1, "eng": 1}
_TMX_MARKUP = ("bpt", "ept", "it", "ph", "ut")  # these hold the original document's markup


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
    # Counted before any pair is given, since one lost line shifts all that follow it.
    (ko_lines, ko_last), (en_lines, en_last) = _count_lines(korean), _count_lines(english)
    if ko_lines != en_lines and ko_last != en_last:
        raise CorpusError(
            f"{korean.name} has {ko_lines:,} lines and {english.name} has {en_lines:,}. "
            "Aligned files need the same number: find the line that one of them lacks."
        )
    rows = enumerate(zip(korean.lines(), english.lines(), strict=False), 1)
    name = f"{korean.name} + {english.name.rpartition('/')[2]}"
    yield Table(name, rows, header=("ko", "en"))


def _count_lines(file: File) -> tuple[int, int]:
    """The number of lines, with and without the blank ones at the end."""
    count = last = 0
    for count, line in enumerate(file.lines(), 1):
        if not line.isspace():
            last = count
    return count, last


def _po(file: File) -> Iterator[Table]:
    import polib

    # polib would also end a line at a Unicode separator. The newline keeps it from taking the
    # text for a path.
    content = "\n".join(" ".join(line.splitlines()) for line in file.lines()) + "\n"
    try:
        catalogue = polib.pofile(content, encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        raise damaged(file.name, error) from None
    # Korean has one plural form. A fuzzy translation is a tool's guess, so it counts as none.
    rows = (
        (max(1, e.linenum), (e.msgid, "" if e.fuzzy else e.msgstr or e.msgstr_plural.get(0, "")))
        for e in catalogue
        if not e.obsolete
    )
    yield Table(file.name, rows, header=("msgid", "msgstr"))


def _tmx(file: File) -> Iterator[Table]:
    yield Table(file.name, _tmx_rows(file), header=("ko", "en"))


def _tmx_rows(file: File) -> Iterator[Row]:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    body, number = Element("body"), 0
    try:
        with file.text() as text:
            for event, element in iterparse(text, ("start", "end")):
                if event == "start" and _tag(element) == "body":
                    body = element
                elif event == "end" and _tag(element) == "tu":
                    number += 1
                    yield number, _tmx_cells(element)
                    body.clear()  # or the whole tree would stay in memory
    except DefusedXmlException:
        raise CorpusError(
            f"{file.name} declares XML entities, which are never loaded. Remove its DOCTYPE."
        ) from None
    except (ParseError, RecursionError) as error:
        raise damaged(file.name, error) from None


def _tmx_cells(unit: Element) -> list[str]:
    cells = ["", ""]
    for variant in unit.iterfind("{*}tuv"):
        language = variant.get(_XML_LANG) or variant.get("lang", "")
        column = _TMX_COLUMNS.get(re.split("[-_]", language.lower())[0])
        segment = variant.find("{*}seg")
        if column is not None and segment is not None:
            cells[column] = cells[column] or _tmx_text(segment)
    return cells


def _tmx_text(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        parts += ["" if _tag(child) in _TMX_MARKUP else _tmx_text(child), child.tail or ""]
    return "".join(parts)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


_READERS: dict[str, Callable[[File], Iterator[Table]]] = {
    **dict.fromkeys([".tsv", ".tab", ".csv", ".psv"], _delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_sheets),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], read_json),
    ".parquet": read_parquet,
    ".tmx": _tmx,
    ".po": _po,
}
