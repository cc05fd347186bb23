"""Android's string resources: <string>, and the items of <string-array> and <plurals>."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from hanyeong.documents.localization import edits, xml
from hanyeong.documents.localization.edits import Target
from hanyeong.documents.localization.messages import Part
from hanyeong.documents.localization.xml import Element, XmlMessage
from hanyeong.documents.markup import Inline, Source
from hanyeong.documents.protocol import Input, Section
from hanyeong.errors import CorpusError

# A reference, a boolean, a color, a number or a size.
_NOT_TEXT = re.compile(r"\s*(?:[@?]|(?:true|false|#[\da-fA-F]{3,8}|-?[\d.]+[a-z%]{0,3})\s*\Z)")
_SPACE = " \t\r\n"
_CDATA = re.compile(r"(?s)\s*<!\[CDATA\[(?:(?!\]\]>).)*\]\]>\s*")
_SPECIAL = re.compile(r'(?s)\\u(?!0000)[\dA-Fa-f]{4}|\\.|"|[ \t\r\n]+')
# Android drops spaces at the ends and merges a run of them, and takes @ and ? for references.
_ESCAPED = re.compile(
    rf"""(?P<code>{xml.CODE})|[\\'"\x01-\x1f\x7f-\xa0\ufffe\uffff]|(?<= ) |\A | \Z|(?<![^\0])[@?]"""
)
_ESCAPES = {"\n": r"\n", "\t": r"\t", **{char: f"\\{char}" for char in "\\'\"@?"}}


def read(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    root = xml.parse(file, source.text)
    if root.tag != "resources":
        raise CorpusError(
            f"Cannot translate {file.name}: its root is <{root.name}>, and only Android's "
            "<resources> is supported. For XLIFF, give --format xliff."
        )
    targets = [_target(source, element) for element in _strings(root)]
    yield edits.section(source.text, targets, xml.declare_utf_8(source.text))


def _strings(parent: Element) -> Iterator[Element]:
    if "false" in (parent.attributes.get("translatable"), parent.attributes.get("translate")):
        return
    if parent.tag in ("resources", "string-array", "array", "plurals"):
        for child in parent.children:
            if parent.tag != "resources" or child.tag != "item" or _is_string_item(child):
                yield from _strings(child)
    elif parent.tag in ("string", "item") and not _NOT_TEXT.match(parent.content):
        yield parent


def _is_string_item(item: Element) -> bool:
    return item.attributes.get("type") == "string"


def _target(source: Source, element: Element) -> Target:
    parts = _with_percent_signs(_unescaped(xml.merged(element.parts(_code))))
    can_number = element.attributes.get("formatted") != "false"
    message = XmlMessage(parts, f"line {source.line(element.start):,}", can_number)
    content = element.content
    start = element.content_end - len(content.lstrip(_SPACE))
    end = element.content_start + len(content.rstrip(_SPACE))
    write = partial(_write, bool(_CDATA.fullmatch(content)))
    return edits.value(message, start, end, write)


def _code(element: Element) -> Iterator[Part]:
    if element.tag == "g" or not element.content:  # <xliff:g> holds what is not to be translated
        yield element.as_code("break" if element.tag == "br" else "placeholder")
    else:
        yield from element.as_pair(element.parts(_code), is_border=element.tag in ("li", "p"))


def _unescaped(parts: Iterable[Part]) -> Iterator[Part]:
    """The text that the app shows. Only between double quotes is white space kept as it is."""
    from javaproperties import unescape

    is_quoted = False

    def decode(match: re.Match[str]) -> str:
        nonlocal is_quoted
        if match[0] == '"':
            is_quoted = not is_quoted
            return ""
        if match[0].isspace():
            return match[0] if is_quoted else " "
        return match[0] if match[0] == r"\u" else unescape(match[0])

    listed = list(parts)
    for index, part in enumerate(listed):
        if isinstance(part, str):
            part = part.lstrip(_SPACE) if index == 0 else part
            part = part.rstrip(_SPACE) if index == len(listed) - 1 else part
            # An emoji is escaped as two halves, which this joins.
            halves = _SPECIAL.sub(decode, part).encode("utf-16", "surrogatepass")
            part = halves.decode("utf-16", "replace")
        yield part


def _with_percent_signs(parts: Iterable[Part]) -> list[Part]:
    """In <xliff:g>%d</xliff:g>%%, the sign must move with its number."""
    joined: list[Part] = []
    for part in parts:
        last = joined[-1] if joined else None
        is_sign = isinstance(part, str) and part.startswith("%%")
        if is_sign and isinstance(last, Inline) and last.kind == "placeholder":
            joined[-1:] = [replace(last, raw=[*last.raw, "%%"]), str(part)[2:]]
        else:
            joined.append(part)
    return joined


def _write(is_cdata: bool, message: str) -> str:
    def escape(match: re.Match[str]) -> str:
        return match["code"] or _ESCAPES.get(match[0], f"\\u{ord(match[0]):04x}")

    escaped = _ESCAPED.sub(escape, message)
    if _NOT_TEXT.match(escaped):
        escaped = f'"{escaped}"'
    if is_cdata:
        return f"<![CDATA[{escaped.replace(']]>', ']]]]><![CDATA[>')}]]>"
    return xml.write(escaped)
