"""YAML. Each scalar that is a string and not a key is a message, and keeps its style if it can."""

import json
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

from hanyeong.documents.localization import edits
from hanyeong.documents.localization.edits import Target
from hanyeong.documents.localization.messages import Message
from hanyeong.documents.markup import Source
from hanyeong.documents.protocol import Input, Section

_STRING_TAG = "tag:yaml.org,2002:str"
_PROPERTIES = re.compile(r"(?:[&!]\S*+(?:\s++#[^\r\n]*+)*+\s*+)*+")  # an anchor and a tag
_HEADER = re.compile(r"[^\r\n]*+\s*+")  # of a block, up to its first word
_NOT_PLAIN = re.compile(r"""\A[-?:,\[\]{}#&*!|>'"%@`. ]|: | #|[: ]\Z""")
_NOT_PLAIN_IN_FLOW = re.compile(r"[,\[\]{}?:]")
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")


def read(file: Input) -> Iterator[Section]:
    from ruamel.yaml.error import YAMLError

    source = Source(file.read_text())
    try:
        scalars = list(_values(file, source.text))
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:  # all are the parser's
        mark = getattr(error, "problem_mark", None)
        position = mark.index if mark else getattr(error, "position", 0)
        cause = getattr(error, "problem", None) or getattr(error, "reason", error)
        raise edits.invalid(file, source.line(position), "YAML", cause) from None
    targets = [_target(source, *scalar) for scalar in scalars if _is_message(scalar[0])]
    yield edits.section(source.text, targets)


def _values(file: Input, text: str) -> Iterator[tuple[Any, bool]]:
    """Each scalar that is no part of a key, and whether it is in brackets. No alias is expanded."""
    from ruamel.yaml import YAML, events

    # For each open collection: its event, and how many nodes it has had.
    collections: list[Any] = [None]
    counts = [0]
    for event in YAML(typ="safe", pure=True).parse(text):
        if isinstance(event, events.CollectionEndEvent):
            del collections[-1], counts[-1]
        elif isinstance(event, events.NodeEvent):
            counts[-1] += 1
            if isinstance(event, events.CollectionStartEvent):
                edits.check_depth(file, len(counts))
                collections.append(event)
                counts.append(0)
            elif isinstance(event, events.ScalarEvent) and not any(
                isinstance(parent, events.MappingStartEvent) and count % 2
                for parent, count in zip(collections, counts, strict=True)
            ):
                yield event, bool(collections[-1] and collections[-1].flow_style)


def _is_message(scalar: Any) -> bool:
    if scalar.tag:
        return scalar.tag in ("!", _STRING_TAG) and bool(scalar.value)
    is_symbol = scalar.value.startswith(":")  # Ruby's, as in `order: [:year, :month]`
    return bool(scalar.style) or (_is_string(scalar.value) and not is_symbol)


def _is_string(plain: str) -> bool:
    """Whether this is a string without quotes, in both YAML 1.1 (where No is false) and 1.2."""
    from ruamel.yaml.nodes import ScalarNode

    return all(
        each.resolve(ScalarNode, plain, (True, False)) == _STRING_TAG for each in _resolvers()
    )


@cache
def _resolvers() -> list[Any]:
    from ruamel.yaml.resolver import VersionedResolver

    return [VersionedResolver(version) for version in ((1, 1), (1, 2))]


def _target(source: Source, scalar: Any, in_flow: bool) -> Target:
    start, end = _end_of(_PROPERTIES, source, scalar.start_mark.index), scalar.end_mark.index
    place = f"line {source.line(start):,}"
    if scalar.style not in ("|", ">"):
        encode = partial(_encode, scalar.style, in_flow)
        return edits.value(Message([scalar.value], place), start, end, encode)
    # A block has no escapes. Its line breaks and indentation stay in place in the message.
    start = min(_end_of(_HEADER, source, start), end)
    text = source.text[start:end]
    if scalar.style == ">":
        indent = start - source.line_starts[source.line(start) - 1]
        text = re.sub(rf"(?<=\S) *+(?:\r\n?|\n) {{{indent}}}(?=\S)", " ", text)
        if re.search(r"(?m)^ ", scalar.value):
            text = source.text[start:end]  # lines that are indented further are not folded
    return edits.value(Message([text], place), start, end, str)


def _end_of(pattern: re.Pattern[str], source: Source, start: int) -> int:
    match = pattern.match(source.text, start)
    return match.end() if match else start


def _encode(style: str | None, in_flow: bool, text: str) -> str:
    if not _UNPRINTABLE.search(text):
        if style == "'":
            return "'" + text.replace("'", "''") + "'"
        needs_quotes = _NOT_PLAIN.search(text) or (in_flow and _NOT_PLAIN_IN_FLOW.search(text))
        if not (style or needs_quotes) and _is_string(text):
            return text
    quoted = json.dumps(text, ensure_ascii=False)
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", quoted)
