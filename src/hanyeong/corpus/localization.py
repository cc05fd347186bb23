"""Translators' formats: TMX, XLIFF and PO. A translation that awaits review counts as none."""

import re
from collections.abc import Iterator
from types import SimpleNamespace
from xml.etree.ElementTree import Element, ParseError

from hanyeong.corpus.pairs import NotACorpusError
from hanyeong.errors import CorpusError
from hanyeong.tables.file import MAX_DEPTH, File, damaged, too_deep
from hanyeong.tables.table import Row, Table
from hanyeong.text.normalize import normalize

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_KOREAN, _ENGLISH = re.compile(r"(?i)(ko|kor|kr)(\b|_)"), re.compile(r"(?i)eng?(\b|_)")
# XML forbids control characters, even as references, but translation tools write them.
_CONTROL = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(x[\da-fA-F]{1,4}|\d{1,5});")
# These elements stand for the original document's markup and placeholders.
_PLACEHOLDERS = ("ph", "x")
_CODES = (*_PLACEHOLDERS, "bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec", "cp")
_EQUIVALENTS = ("equiv-text", "equiv", "disp")
_BREAK = re.compile(r"(?i)\s+$|&nbsp;|</?(br|hr|p|div|li|t[dhr]|h\d)\b|\\([nrt]|par|line|tab)\b")
_FORMATTING = re.compile(r"(?i)<(?!img)[^<>]*(?<!/)>$|\{?\\")  # a tag with a partner, or RTF
_UNREVIEWED = re.compile(r"\b(new|initial|needs|mt|fuzzy)\b")
_CREDITS = re.compile("translator[-_ ]credits|Your (names|emails)")  # GNOME's and KDE's
_KOREAN_ACCELERATOR = re.compile(r" ?\(([_&~])([A-Za-z0-9])\)")
_MARKED_WORD = re.compile(r"(?<!\S)[_&]([A-Za-z]++)(?![\w;(])")


def read_tmx(file: File) -> Iterator[Table]:
    units = (_tmx_pair(element) for element in _elements(file, "tu") if _tag(element) == "tu")
    yield Table(file.name, enumerate(units, 1), header=("ko", "en"))


def _tmx_pair(unit: Element) -> list[str]:
    texts = [
        (variant.get(_XML_LANG) or variant.get("lang", ""), _text(variant.find("{*}seg"), unit))
        for variant in unit.iterfind("{*}tuv")
    ]
    return [
        next((text for code, text in texts if text and language.match(code)), "")
        for language in (_KOREAN, _ENGLISH)
    ]


def read_xliff(file: File) -> Iterator[Table]:
    yield Table(file.name, enumerate(_xliff_pairs(file), 1), header=("source", "target"))


def _xliff_pairs(file: File) -> Iterator[tuple[str, str]]:
    for element in _elements(file, "trans-unit", "unit"):
        for name in ("source-language", "target-language", "srcLang", "trgLang"):
            if (code := element.get(name)) and not (_KOREAN.match(code) or _ENGLISH.match(code)):
                raise NotACorpusError(file.name, f"its language {code} is not Korean or English")
        # A unit of version 1.2 is one segment. A unit of 2.0 holds several.
        is_segment = _tag(element) == "trans-unit"
        for segment in [element] if is_segment else element.iterfind("{*}segment"):
            source, target = segment.find("{*}source"), segment.find("{*}target")
            if target is not None and _awaits_review(segment, target):
                target = None
            yield _message(_text(source, element), _text(target, element))


def _awaits_review(segment: Element, target: Element) -> bool:
    marks = segment.attrib | target.attrib
    state = marks.get("state", "fuzzy" if marks.get("approved") == "no" else "")
    if marks.get("approved") == "yes" or state in ("reviewed", "signed-off", "final"):
        return False
    details = marks.get("state-qualifier") or marks.get("subState", "")
    return bool(_UNREVIEWED.search(f"{state} {details}"))


def _elements(file: File, *units: str) -> Iterator[Element]:
    """Each unit when it is whole, and each element above the units with its attributes only."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import iterparse

    blocks = (_CONTROL.sub(_allowed, block) for block in file.blocks(ending=">"))
    source = SimpleNamespace(read=lambda size: next(blocks, ""))
    parents: list[Element] = []
    try:
        for event, element in iterparse(source, ("start", "end")):
            if event == "start":
                if len(parents) == MAX_DEPTH:
                    raise too_deep(file.name)
                if len(parents) < 2 and _tag(element) not in units:
                    yield Element(element.tag, element.attrib)
                parents.append(element)
            elif _tag(parents.pop()) in units and parents:
                yield element
                parents[-1].remove(element)  # or the whole tree would stay in memory
    except DefusedXmlException:
        raise CorpusError(
            f"{file.name} declares XML entities, which are never loaded. Remove its DOCTYPE."
        ) from None
    except ParseError as error:
        raise damaged(file.name, error) from None


def _allowed(match: re.Match[str]) -> str:
    """A control character becomes what normalizing would make of it: a space, or nothing."""
    number = match[1]
    character = chr(int(f"0{number}", 16 if number[0] == "x" else 10)) if number else match[0]
    if character.isprintable() or character == "\u200d":  # which may join two emoji
        return match[0]
    return normalize(f"|{character}|")[1:-1]


def _text(element: Element | None, unit: Element) -> str:
    if element is None:
        return ""
    parts = [element.text or ""]
    for child in element:
        parts.append(_code_text(child, unit) if _tag(child) in _CODES else _text(child, unit))
        parts.append(child.tail or "")
    return "".join(parts)


def _code_text(code: Element, unit: Element) -> str:
    """A break is a space, formatting is nothing, and a placeholder stays one."""
    data = {each.get("id"): each.text for each in unit.iterfind("{*}originalData/{*}data")}
    spellings = (code.text, data.get(code.get("dataRef")), *map(code.get, _EQUIVALENTS))
    original = next(filter(None, spellings), "")
    kind = code.get("ctype") or code.get("subType") or code.get("type", "")
    if _tag(code) == "cp" or kind.removeprefix("xlf:") in ("lb", "pb") or _BREAK.match(original):
        return " "
    if _tag(code) not in _PLACEHOLDERS or _FORMATTING.match(original):
        return ""
    if original and not original.startswith("<"):
        return original
    return f"{{{code.get('x') or code.get('id') or 1}}}"


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def read_po(file: File) -> Iterator[Table]:
    yield Table(file.name, _po_rows(file), header=("msgid", "msgstr"))


def _po_rows(file: File) -> Iterator[Row]:
    import polib

    # polib would also end a line at a Unicode separator. The newline keeps it from taking the
    # text for a path.
    content = "\n".join(" ".join(line.splitlines()) for line in file.lines()) + "\n"
    try:
        catalogue = polib.pofile(content, encoding="utf-8")
    except (OSError, ValueError, IndexError) as error:
        raise damaged(file.name, error) from None
    for entry in (entry for entry in catalogue if not entry.obsolete):
        forms = [form for form in dict.fromkeys(entry.msgstr_plural.values()) if form]
        # Korean's only form holds the number, as the English plural does: not "One file".
        sources = [entry.msgid_plural or entry.msgid]
        if len(forms) > 1:
            sources.insert(0, entry.msgid)
        for source, target in zip(sources, forms or [entry.msgstr], strict=False):
            yield max(1, entry.linenum), _message(source, "" if entry.fuzzy else target)


def _message(source: str, target: str) -> tuple[str, str]:
    """A program's message without its accelerator: `_Open` and `열기(_O)` give Open and 열기."""
    if _CREDITS.fullmatch(source):  # its "translation" is a list of names
        return source, ""
    if found := _KOREAN_ACCELERATOR.search(target):
        # The translator may have chosen another letter than the English has.
        marks = (f"(?i){found[1]}(?={letter})" for letter in (found[2], "[a-z0-9]"))
        unmarked = (re.sub(mark, "", source, count=1) for mark in marks)
        source = next((text for text in unmarked if text != source), source)
        return source, _KOREAN_ACCELERATOR.sub("", target)
    if _KOREAN_ACCELERATOR.search(source):  # a program written in Korean
        return _message(target, source)[::-1]
    # The Korean may have left it out. A name such as _exit would be in the Korean too.
    if (found := _MARKED_WORD.search(source)) and found[1] not in target:
        source = source.replace(found[0], found[1], 1)
    return source, target
