"""Formats that hold records: JSON of any size, JSON Lines and Parquet."""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any

from hanyeong.errors import CorpusError
from hanyeong.tables.file import MAX_LINE_LENGTH, File, damaged
from hanyeong.tables.table import SAMPLE_ROWS, Table

_SCALARS = ("string", "number", "boolean", "null")
_MAX_LOOSE_VALUES = 100_000
# Python writes a missing value as NaN. A quote right after a word can only close a key.
_NOT_A_NUMBER = re.compile(r'(\w"\s*:\s*)(NaN|-?Infinity)')


def read_json(file: File) -> Iterator[Table]:
    if _is_json_lines(file):
        yield _table(file.name, _lines(file))
    else:
        yield from _document(file)


def read_parquet(file: File) -> Iterator[Table]:
    yield _table(file.name, enumerate(_parquet_records(file), 1))


def _table(name: str, records: Iterator[tuple[int, Any]]) -> Table:
    """Numbered objects or lists as a table. Nested keys give columns like `translation.ko`."""
    sample = list(islice(records, SAMPLE_ROWS))
    records = chain(sample, records)
    paths = list(dict.fromkeys(path for _, record in sample for path in _paths(record)))
    if not paths:
        return Table(name, ((n, row if isinstance(row, list) else [row]) for n, row in records))
    keys = [path[0] for path in paths]
    nested = [(column, path[1:]) for column, path in enumerate(paths) if len(path) > 1]

    def cells(record: Any) -> list[Any]:
        row: list[Any] = (
            list(map(record.get, keys)) if isinstance(record, dict) else [None] * len(keys)
        )
        for column, path in nested:
            for key in path:
                row[column] = row[column].get(key) if isinstance(row[column], dict) else None
        return row

    rows = ((number, cells(record)) for number, record in records)
    return Table(name, rows, header=[".".join(path) for path in paths])


def _paths(record: Any, depth: int = 3) -> Iterator[tuple[str, ...]]:
    if isinstance(record, Mapping) and depth:
        for key, value in record.items():
            yield from [(key, *rest) for rest in _paths(value, depth - 1)] or [(key,)]


def _parquet_records(file: File) -> Iterator[Any]:
    try:
        import pyarrow.parquet
    except ImportError:
        raise CorpusError(f"Reading {file.name} needs pyarrow: pip install pyarrow") from None
    with file.open() as stream:
        try:
            for batch in pyarrow.parquet.ParquetFile(stream).iter_batches(4096, use_threads=False):
                yield from batch.to_pylist()
        except (pyarrow.ArrowException, ValueError) as error:
            raise damaged(file.name, error) from None


def _is_json_lines(file: File) -> bool:
    with file.text() as text:
        start = text.read(MAX_LINE_LENGTH).strip()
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
    import ijson

    loose = {}
    events = _events(file)
    for path, event, value in events:
        if event == "start_array":
            inside = iter(events.__next__, (path, "end_array", None))
            records = ijson.items(inside, f"{path}.item" if path else "item")
            name = file.name if path in ("", "data") else f"{file.name} [{path}]"
            first = next(records, None)
            if isinstance(first, dict | list) or not path:  # not a mere list of tags
                yield _table(name, enumerate(chain([first], records), 1))
            deque(inside, maxlen=0)  # skip the rest of a list that was no corpus
        elif event in _SCALARS:
            loose[path] = value
            if len(loose) > _MAX_LOOSE_VALUES:
                raise CorpusError(
                    f"{file.name} keeps its values under keys, not in a list. "
                    'Save it as a list of records, such as [{"ko": "...", "en": "..."}].'
                )
    if loose:
        yield _table(file.name, enumerate([loose], 1))


def _events(file: File) -> Iterator[tuple[str, str, Any]]:
    import ijson

    with file.text() as text:
        source = _StrictJson(text, file.name)
        try:
            yield from ijson.parse(source)
        except (ijson.JSONError, ArithmeticError) as error:
            cause = re.split(r"\n|\\n", str(error))[0].removeprefix("b'").rstrip(".")
            raise CorpusError(
                f"{file.name} is not whole, valid JSON ({cause}), at or shortly before line "
                f"{source.lines:,}. Mend it, or download it again."
            ) from None


class _StrictJson:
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
        if self._since_quote > MAX_LINE_LENGTH:
            raise CorpusError(
                f"{self._name}, line {self.lines:,} has a value over the limit of "
                f"{MAX_LINE_LENGTH:,} characters. Give a sentence or a paragraph a record."
            )
        if "NaN" in chunk or "Infinity" in chunk:
            chunk = _NOT_A_NUMBER.sub(r"\1null", chunk)
        return chunk.encode()
