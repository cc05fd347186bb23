"""JSON, with ARB's metadata and Chrome's messages.json. Each string but a key is a message."""

import json
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from hanyeong.documents.localization import edits
from hanyeong.documents.localization.edits import Edit
from hanyeong.documents.localization.messages import Message
from hanyeong.documents.markup import Source
from hanyeong.documents.protocol import Input, Section

_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]|\\.)*+"?)(?P<colon>\s*+:)?|[\[\]{}]')
_CHROME_KEYS = {"message", "defaultMessage", "description", "placeholders"}
_SURROGATE = re.compile("[\ud800-\udfff]")


class _String(NamedTuple):
    token: re.Match[str]
    top_key: str
    key: str  # the nearest; both are as written, in quotes
    depth: int


def read(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    strings = list(_strings(file, source.text))  # refuses what is too deep for json.loads
    try:
        is_chrome = _is_chrome(json.loads(source.text, parse_int=float))
    except json.JSONDecodeError as error:
        raise edits.invalid(file, error.lineno, "JSON", error.msg) from None
    encode = partial(_encode, source.text.isascii() and "\\u" in source.text)
    targets, header = [], []
    for token, top_key, key, depth in strings:
        text = json.loads(token[0])
        if top_key == '"@@locale"':
            edits.check_language(file, "@@locale", text, edits.languages(file)[0])
            header.append(Edit(*token.span(), f'"{edits.languages(file)[1]}"'))
        is_metadata = top_key.startswith('"@') or top_key == '"$schema"'
        is_note = is_chrome and (depth != 2 or key == '"description"')
        if not (is_metadata or is_note):
            message = Message([text], f"line {source.line(token.start()):,}")
            targets.append(edits.value(message, *token.span(), encode))
    yield edits.section(source.text, targets, header)


def _strings(file: Input, text: str) -> Iterator[_String]:
    keys = [""]  # the last key at each depth
    for token in _TOKEN.finditer(text):
        if token["colon"]:
            keys[-1] = token["string"]
        elif token["string"]:
            yield _String(token, keys[1] if len(keys) > 1 else "", keys[-1], len(keys) - 1)
        elif token[0] in "[{":
            edits.check_depth(file, len(keys))
            keys.append("")
        elif len(keys) > 1:
            keys.pop()


def _is_chrome(data: object) -> bool:
    """Whether each value is a message with notes for its translator, as FormatJS's are too."""
    return isinstance(data, dict) and all(
        isinstance(entry, dict)
        and entry.keys() <= _CHROME_KEYS
        and ("message" in entry or "defaultMessage" in entry)
        for entry in data.values()
    )


def _encode(is_ascii: bool, text: str) -> str:
    return json.dumps(text, ensure_ascii=is_ascii or bool(_SURROGATE.search(text)))
