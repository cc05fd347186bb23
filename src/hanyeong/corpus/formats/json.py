"""JSON of any size, and JSON Lines."""

import json
from collections import deque
from collections.abc import Iterator
from typing import IO, Any

import ijson

from hanyeong.corpus import limits
from hanyeong.corpus.formats.table import Table, table_of_records
from hanyeong.corpus.sources.file import File
from hanyeong.errors import CorpusError

_SCALARS = ("string", "number", "boolean", "null")
_MAX_LOOSE_VALUES = 100_000


def read(file: File) -> Iterator[Table]:
    if file.suffix != ".json" or _is_json_lines(file):
        yield table_of_records(file.name, _lines(file))
    else:
        yield from _document(file)


def _is_json_lines(file: File) -> bool:
    with file.text() as text:
        first, _, rest = text.read(limits.MAX_LINE_LENGTH).strip().partition("\n")
    try:
        return bool(rest) and isinstance(json.loads(first), dict | list)
    except (ValueError, RecursionError):
        return False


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
            yield table_of_records(name, enumerate(records, 1))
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
        source = _Utf8(text)
        try:
            yield from ijson.parse(source)
        except ijson.JSONError as error:
            cause = str(error).partition("\n")[0].partition("\\n")[0]
            raise CorpusError(
                f"{file.name} is not whole, valid JSON ({cause}), at or before line "
                f"{source.lines:,}. Mend it, or download it again."
            ) from None


class _Utf8:
    """Text of any encoding as the UTF-8 that ijson reads."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self.lines = 1

    def read(self, size: int) -> bytes:
        chunk = self._text.read(size // 4).encode()
        self.lines += chunk.count(b"\n")
        return chunk
