"""TMX, the translation memories of translators' tools."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from hanyeong.corpus.formats.table import Row, Table
from hanyeong.corpus.sources.file import File, damaged
from hanyeong.errors import CorpusError

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_COLUMNS = {"ko": 0, "kor": 0, "kr": 0, "en": 1, "eng": 1}
_FORMATTING = ("bpt", "ept", "it", "ph", "ut")  # they hold the original document's markup


def read(file: File) -> Iterator[Table]:
    yield Table(file.name, _rows(file), header=("ko", "en"))


def _rows(file: File) -> Iterator[Row]:
    body, number = Element("body"), 0
    try:
        with file.text() as text:
            for event, element in iterparse(text, ("start", "end")):
                if event == "start" and _tag(element) == "body":
                    body = element
                elif event == "end" and _tag(element) == "tu":
                    number += 1
                    yield number, _cells(element)
                    body.clear()  # or the whole tree would stay in memory
    except DefusedXmlException:
        raise CorpusError(
            f"{file.name} declares XML entities, which are never loaded. Remove its DOCTYPE."
        ) from None
    except (ParseError, RecursionError) as error:
        raise damaged(file.name, error) from None


def _cells(unit: Element) -> list[str]:
    cells = ["", ""]
    for variant in unit.iterfind("{*}tuv"):
        language = variant.get(_LANG) or variant.get("lang", "")
        column = _COLUMNS.get(re.split("[-_]", language.lower())[0])
        segment = variant.find("{*}seg")
        if column is not None and segment is not None:
            cells[column] = cells[column] or _text(segment)
    return cells


def _text(element: Element) -> str:
    parts = [element.text or ""]
    for child in element:
        parts += ["" if _tag(child) in _FORMATTING else _text(child), child.tail or ""]
    return "".join(parts)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]
