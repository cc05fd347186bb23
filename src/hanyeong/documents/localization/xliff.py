"""XLIFF 1.2 and 2.0. Each empty target is filled, and marked for review unless it was approved."""

import re
from collections.abc import Iterator
from functools import partial

from hanyeong.documents.localization import edits, xml
from hanyeong.documents.localization.edits import Edit, Target
from hanyeong.documents.localization.messages import Part
from hanyeong.documents.localization.xml import Element, XmlMessage
from hanyeong.documents.markup import Source
from hanyeong.documents.protocol import Input, Section
from hanyeong.errors import CorpusError

_TARGET_STATE = {"state": "needs-review-translation", "state-qualifier": "mt-suggestion"}  # 1.2
_SEGMENT_STATE = {"state": "initial", "subState": "hanyeong:needs-review"}  # 2.0
_APPROVED_TARGET = {"state": "translated", "state-qualifier": "leveraged-tm"}
_APPROVED_SEGMENT = {"state": "translated", "subState": "hanyeong:memory"}
_INHERITED = {"translate": "yes", "xml:space": "default"}
_CONTAINERS = ("xliff", "file", "body", "group", "unit")
_SPACE = re.compile(r"\s+")
_MRK_TAG = re.compile(r"</?(?:\w+:)?mrk\b[^<>]*>")


def read(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    root = xml.parse(file, source.text)
    if root.tag != "xliff":
        raise CorpusError(f"{file.name} is not XLIFF: its root is <{root.name}>, not <xliff>.")
    if root.attributes.get("version", "").startswith("2"):
        declaring, names = [root], ("srcLang", "trgLang")
    else:
        declaring, names = root.children, ("source-language", "target-language")
    header = xml.declare_utf_8(source.text)
    for element in declaring:
        for name, language in zip(names, edits.languages(file), strict=True):
            edits.check_language(file, name, element.attributes.get(name), language)
        if element.tag in _CONTAINERS and not element.attributes.get(names[1]):
            header.append(element.with_attributes({names[1]: edits.languages(file)[1]}))
    yield edits.section(source.text, list(_targets(source, root, _INHERITED)), header)


def _targets(source: Source, element: Element, inherited: dict[str, str]) -> Iterator[Target]:
    attributes = {key: element.attributes.get(key, text) for key, text in inherited.items()}
    if element.tag in _CONTAINERS and not _has_protected_range(element):
        for child in element.children:
            yield from _targets(source, child, attributes)
    if element.tag not in ("trans-unit", "segment") or attributes["translate"] == "no":
        return
    original, target = element.find("seg-source") or element.find("source"), element.find("target")
    if original is None or (target and _MRK_TAG.sub("", target.content).strip()):
        return
    parts = list(xml.merged(original.parts(_code)))
    if (attributes | original.attributes).get("xml:space") != "preserve":
        parts = [_SPACE.sub(_unwrap, part) if isinstance(part, str) else part for part in parts]
    message = XmlMessage(parts, f"line {source.line(original.start):,}")
    yield Target([message], partial(_fill, element, original, target, message))


def _has_protected_range(unit: Element) -> bool:
    """<sm translate="no"/> may protect text over several segments, so its unit is left empty."""
    sources = (segment.find("source") for segment in unit.children if segment.tag == "segment")
    codes = (child for source in sources if source for child in source.children)
    return any(each.tag == "sm" and each.attributes.get("translate") == "no" for each in codes)


def _unwrap(space: re.Match[str]) -> str:
    """A line break with indentation after it is the file's layout, not the message's."""
    return " " if "\n" in space[0] and space[0][-1] in " \t" else space[0]


def _code(element: Element) -> Iterator[Part]:
    tag, get = element.tag, element.attributes.get
    name = get("rid") or get("startRef") or get("id", "")
    is_protected = get("translate") == "no" or get("mtype") == "protected"
    if tag in ("g", "pc", "mrk") and element.content and not is_protected:
        yield from element.as_pair(element.parts(_code), is_border=get("mtype") == "seg")
    elif tag in ("bpt", "bx", "sc", "sm") or name.startswith("START_"):  # Angular's names for tags
        yield element.as_code("open", _pair_name(name))
    elif tag in ("ept", "ex", "ec", "em") or name.startswith("CLOSE_"):
        yield element.as_code("close", _pair_name(name))
    elif get("ctype") == "lb" or get("subType") == "xlf:lb" or get("equiv") == "LINE_BREAK":
        yield element.as_code("break")
    else:
        yield element.as_code("marker" if tag == "it" else "placeholder")


def _pair_name(name: str) -> str:
    """Angular closes START_LINK_1 with CLOSE_LINK."""
    return re.sub(r"^(?:START|CLOSE)_(.*?)(?:_\d+)?$", r"\1", name)


def _fill(
    unit: Element, source: Element, target: Element | None, message: XmlMessage, texts: list[str]
) -> Iterator[Edit]:
    name = source.name.removesuffix(source.tag) + "target"  # with the same prefix
    start_tag = f"<{name}>"
    if target:
        start_tag = target.start_tag.removesuffix(">").removesuffix("/").rstrip() + ">"
    if unit.tag == "segment":
        yield unit.with_attributes(_APPROVED_SEGMENT if message.is_approved else _SEGMENT_STATE)
    else:
        state = _APPROVED_TARGET if message.is_approved else _TARGET_STATE
        start_tag = xml.with_attributes(start_tag, state)
        if unit.attributes.get("approved") == "yes":
            yield unit.with_attributes({"approved": "no"})
    if source.attributes.get("xml:space") == "preserve":
        start_tag = xml.with_attributes(start_tag, {"xml:space": "preserve"})
    written = f"{start_tag}{xml.write(texts[0])}</{name}>"
    if target:
        yield Edit(target.start, target.end, written)
    else:
        before = unit.document[unit.start : source.start]
        yield Edit(source.end, source.end, before[len(before.rstrip()) :] + written)
