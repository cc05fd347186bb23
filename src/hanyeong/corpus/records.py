"""Formats that hold records: JSON of any size, JSON Lines and Parquet."""

import json
import re
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from types import SimpleNamespace
from typing import Any

from hanyeong.errors import CorpusError
from hanyeong.tables.columns import names_a_pair
from hanyeong.tables.file import MAX_DEPTH, MAX_LINE_LENGTH, File, damaged, too_deep
from hanyeong.tables.table import SAMPLE_ROWS, Table
from hanyeong.text.scripts import HANGUL, has_both_languages

Keys = tuple[str, ...]  # the way to a value, such as ("translation", "ko")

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


def _table(name: str, records: Iterator[tuple[int, Any]], depth: int = 3) -> Table:
    """Numbered objects or lists as a table. Nested keys give columns like `translation.ko`."""
    top = list(islice(records, SAMPLE_ROWS))
    records, sample = chain(top, records), [record for _, record in top]
    if depth and (keys := _best_list(sample, depth)[1]):
        # An item inherits its record's plain values, so that --where can use them.
        inner = ((n, _plain(each) | item) for n, each in records for item in _items(each, keys))
        return _table(f"{name} [{'.'.join(keys)}]", inner, depth - 1)
    if not (columns := _columns(sample)):
        return Table(name, ((n, row if isinstance(row, list) else [row]) for n, row in records))
    rows = ((number, [_value(record, keys) for keys in columns]) for number, record in records)
    return Table(name, rows, header=[".".join(keys) for keys in columns])


def _best_list(sample: list[Any], depth: int) -> tuple[tuple[bool, int], Keys]:
    """How well the records hold pairs, and the keys of any list within them that does it better.

    Known names count first, and then the amount of Korean. So a lesson's lines beat its title,
    but a sentence beats its list of terms.
    """
    columns = _columns(sample)
    korean = 0
    for record in sample:
        texts = [text for keys in columns if isinstance(text := _value(record, keys), str)]
        if has_both_languages(texts):
            korean += sum(map(len, filter(HANGUL.search, texts)))
    best: tuple[tuple[bool, int], Keys] = (names_a_pair(keys[-1] for keys in columns), korean), ()
    for keys in columns if depth else ():
        items = [item for record in sample for item in _items(record, keys)]
        if items and (score := _best_list(items[: 10 * SAMPLE_ROWS], depth - 1)[0]) > best[0]:
            best = score, keys
    return best


def _items(record: Any, keys: Keys) -> list[dict[str, Any]]:
    items = _value(record, keys)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _plain(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if not isinstance(value, dict | list)}


def _columns(records: list[Any]) -> list[Keys]:
    return list(dict.fromkeys(keys for record in records for keys in _keys(record)))


def _keys(record: Any, depth: int = 3) -> Iterator[Keys]:
    if isinstance(record, Mapping) and depth:
        for key, value in record.items():
            yield from [(key, *rest) for rest in _keys(value, depth - 1)] or [(key,)]


def _value(record: Any, keys: Keys) -> Any:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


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
            except RecursionError:
                raise too_deep(f"{file.name}, line {number:,}") from None
            except ValueError as error:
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

    lines = 1

    def strict_blocks() -> Iterator[bytes]:
        """Text of any encoding, as the strict UTF-8 JSON that ijson reads."""
        nonlocal lines
        since_quote = 0
        for block in file.blocks(ending=","):
            lines += block.count("\n")
            since_quote = 0 if '"' in block else since_quote + len(block)
            if since_quote > MAX_LINE_LENGTH:
                raise CorpusError(
                    f"{file.name}, line {lines:,} has a value over the limit of "
                    f"{MAX_LINE_LENGTH:,} characters. Give a sentence or a paragraph a record."
                )
            has_nan = "NaN" in block or "Infinity" in block
            yield (_NOT_A_NUMBER.sub(r"\1null", block) if has_nan else block).encode()

    blocks = strict_blocks()
    source = SimpleNamespace(read=lambda size: next(blocks, b"") if size else b"")
    try:
        for event in ijson.parse(source):
            if len(event[0]) > MAX_DEPTH and event[0].count(".") > MAX_DEPTH:
                raise too_deep(file.name)
            yield event
    except (ijson.JSONError, ArithmeticError) as error:
        cause = re.split(r"\n|\\n", str(error))[0].removeprefix("b'").rstrip(".")
        raise CorpusError(
            f"{file.name} is not whole, valid JSON ({cause}), at or shortly before line "
            f"{lines:,}. Mend it, or download it again."
        ) from None
