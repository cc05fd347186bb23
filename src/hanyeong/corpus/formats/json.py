"""JSON of any size, and JSON Lines."""

import json
import re
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

import ijson

from hanyeong.corpus import limits
from hanyeong.corpus.formats.table import Table, table_of_records
from hanyeong.corpus.sources.file import File
from hanyeong.errors import CorpusError

_SCALARS = ("string", "number", "boolean", "null")
_MAX_LOOSE_VALUES = 100_000
# Python writes a missing value as NaN. A quote right after a word can only close a key.
_NOT_A_NUMBER = re.compile(r'(\w"\s*:\s*)(NaN|-?Infinity)')


def read(file: File) -> Iterator[Table]:
    if _is_json_lines(file):
        yield table_of_records(file.name, _lines(file))
    else:
        yield from _document(file)


def _is_json_lines(file: File) -> bool:
    with file.text() as text:
        start = text.read(limits.MAX_LINE_LENGTH).strip()
    first, *rest = re.split("[\r\n]", start, maxsplit=1)
    try:
        return bool(rest) and isinstance(json.loads(first), dict | list)
    except (ValueError, RecursionError):  # a document over many lines, or a bad first line
        return file.suffix != ".json" and first.rstrip() not in ("[", "{")


def _lines(file: File) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(file.lines(), 1):
        if not line.isspace():
            try:
                yield number, json.loads(line.lstrip("\ufeff"), strict=False)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", error)
                raise CorpusError(
                    f"{file.name}, line {number:,} is not JSON ({cause}). Mend or remove the line."
                ) from None


def _document(file: File) -> Iterator[Table]:
    """Each list in the document is a table, and the values outside all lists are one more."""
    loose = {}
    events = _events(file)
    for path, event, value in events:
        if event == "start_array":
            inside = iter(events.__next__, (path, "end_array", None))
            records = ijson.items(inside, f"{path}.item" if path else "item")
            name = file.name if path in ("", "data") else f"{file.name} [{path}]"
            first = next(records, None)
            if isinstance(first, dict | list) or not path:  # not a mere list of tags
                yield table_of_records(name, enumerate(chain([first], records), 1))
            deque(inside, maxlen=0)  # pass what is left of a table that was no corpus
        elif event in _SCALARS:
            loose[path] = value
            if len(loose) > _MAX_LOOSE_VALUES:
                raise CorpusError(
                    f"{file.name} keeps its values under keys, not in a list. "
                    'Save it as a list of records, such as [{"ko": "...", "en": "..."}].'
                )
    if loose:
        yield table_of_records(file.name, enumerate([loose], 1))


def _events(file: File) -> Iterator[tuple[str, str, Any]]:
    with file.text() as text:
        source = _Feed(text, file.name)
        try:
            yield from ijson.parse(source)
        except (ijson.JSONError, ArithmeticError) as error:
            cause = re.split(r"\n|\\n", str(error))[0].removeprefix("b'").rstrip(".")
            raise CorpusError(
                f"{file.name} is not whole, valid JSON ({cause}), at or shortly before line "
                f"{source.lines:,}. Mend it, or download it again."
            ) from None


class _Feed:
    """Text of any encoding, as the strict UTF-8 JSON that ijson reads."""

    def __init__(self, text: IO[str], name: str) -> None:
        self._text, self._name = text, name
        self._since_quote = 0
        self.lines = 1

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size // 8)  # a character may take four bytes
        while 0 < len(chunk) < size // 4 and chunk[-1] != "," and (more := self._text.read(1)):
            chunk += more  # so as not to stop between a key and its NaN
        self.lines += chunk.count("\n")
        self._since_quote = 0 if '"' in chunk else self._since_quote + len(chunk)
        if self._since_quote > limits.MAX_LINE_LENGTH:
            raise CorpusError(
                f"{self._name}, line {self.lines:,} has a value over the limit of "
                f"{limits.MAX_LINE_LENGTH:,} characters. Give a sentence or a paragraph a record."
            )
        if "NaN" in chunk or "Infinity" in chunk:
            chunk = _NOT_A_NUMBER.sub(r"\1null", chunk)
        return chunk.encode()
