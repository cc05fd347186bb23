"""The container of docx and pptx files: a zip archive of XML parts and pictures.

python-docx and python-pptx do not reach footnotes, text boxes or SmartArt. They and lxml also
write every part again from a tree. expat tells where each element is, so the rest can be copied.
"""

import codecs
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.parsers import expat

from hanyeong.errors import CorpusError
from hanyeong.tables.file import File, damaged

MAX_BYTES = 2 * 10**9  # unpacked, with pictures and films; all of it is held in memory
MAX_XML_BYTES = 100 * 10**6  # 200 pages have 1 to 10 MB
MAX_EXPANSION = 20  # of what is unpacked beyond MAX_XML_BYTES
MAX_TAGS = 5_000_000
MAX_DEPTH = 120

_TEXT_PART = re.compile(r"(word|ppt)/.*\.xml", re.IGNORECASE)
_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how an encrypted file starts, and a .doc or .ppt too


@dataclass(slots=True, eq=False)
class Element:
    """An XML element, and where it is in its part. Names have no prefix."""

    namespace: str
    name: str
    attributes: dict[str, str]
    start: int
    inner_start: int
    inner_end: int = 0
    end: int = 0
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def find(self, *path: str) -> "Element | None":
        child = next((child for child in self.children if child.name == path[0]), None)
        return child.find(*path[1:]) if child and path[1:] else child

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


class Part:
    """An XML file in the archive, which may hold text."""

    def __init__(self, file: File, path: str, content: bytes) -> None:
        self._file, self.path, self.name = file, path, PurePosixPath(path).stem
        is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        self.encoding = "utf-16" if is_wide else "utf-8"  # the standard allows no other
        self.xml = content.decode(self.encoding).encode()

    def raw(self, start: int, end: int) -> str:
        return self.xml[start:end].decode()

    def parse(self) -> Element:
        parser = expat.ParserCreate("utf-8", namespace_separator=" ")
        stack: list[tuple[Element, list[str]]] = [(Element("", "", {}, 0, 0), [])]

        def start(full_name: str, attributes: dict[str, str]) -> None:
            if len(stack) > MAX_DEPTH:
                raise self.refusal(f"nests elements over the limit of {MAX_DEPTH} deep")
            namespace, _, name = full_name.rpartition(" ")
            attributes = {key.rpartition(" ")[2]: value for key, value in attributes.items()}
            tag = _TAG.match(self.xml, parser.CurrentByteIndex)
            assert tag
            element = Element(namespace, name, attributes, *tag.span())
            stack[-1][0].children.append(element)
            stack.append((element, []))

        def end(_: str) -> None:
            element, texts = stack.pop()
            element.text = "".join(texts)
            element.inner_end = element.end = element.inner_start
            if not self.xml.endswith(b"/>", 0, element.inner_start):
                element.inner_end = parser.CurrentByteIndex
                element.end = self.xml.index(b">", element.inner_end) + 1

        def doctype(*_: object) -> None:  # entities are declared in it
            raise self.refusal("has a DOCTYPE, which Office does not allow")

        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = lambda text: stack[-1][1].append(text)
        parser.StartDoctypeDeclHandler = doctype
        try:
            parser.Parse(self.xml, True)
        except expat.ExpatError as error:
            raise damaged(self._file.name, f"{self.path}: {error}") from None
        return stack.pop()[0].children[0]

    def refusal(self, reason: str) -> CorpusError:
        return CorpusError(f"{self._file.name} is not read, since its {self.path} {reason}.")


class Package:
    """The whole file. It is unpacked at once, so that damage shows before any translating."""

    def __init__(self, file: File) -> None:
        with file.open() as stream:
            if stream.read(4) == _COMPOUND_FILE:
                raise CorpusError(
                    f"{file.name} has a password, or is in the old .doc or .ppt format. "
                    f"Save a copy as {file.suffix}, without a password."
                )
            try:
                with zipfile.ZipFile(stream) as archive:
                    _check(file, archive.infolist())
                    # Reading stops at the declared size, which may be false.
                    self._contents = {
                        entry: archive.open(entry).read(entry.file_size + 1)
                        for entry in archive.infolist()
                    }
                self.parts = [
                    Part(file, entry.filename, content)
                    for entry, content in self._contents.items()
                    if _TEXT_PART.fullmatch(entry.filename)
                ]
            except (ValueError, NotImplementedError) as error:
                raise damaged(file.name, error) from None
        if not self.parts:
            raise CorpusError(f"{file.name} is a zip archive, but not a Word or PowerPoint file.")
        if sum(part.xml.count(b"<") for part in self.parts) > MAX_TAGS:
            raise CorpusError(f"{file.name} is over the limit of {MAX_TAGS:,} tags. Divide it.")

    def save(self, changed: dict[str, bytes]) -> bytes:
        with zipfile.ZipFile(output := io.BytesIO(), "w") as archive:
            for entry, content in self._contents.items():
                copy = zipfile.ZipInfo(entry.filename, entry.date_time)
                archive.writestr(copy, changed.get(entry.filename, content), entry.compress_type)
        return output.getvalue()


def _check(file: File, entries: list[zipfile.ZipInfo]) -> None:
    if any(entry.flag_bits & 1 for entry in entries):
        raise CorpusError(f"{file.name} has a password. Save a copy without one.")
    if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise damaged(file.name, "Office does not use its kind of compression")
    if len({entry.filename for entry in entries}) < len(entries):
        raise damaged(file.name, "two parts have one name")
    xml = [entry for entry in entries if _TEXT_PART.fullmatch(entry.filename)]
    allowed = min(MAX_BYTES, MAX_XML_BYTES + MAX_EXPANSION * file.size)
    for what, counted, limit in [("XML", xml, MAX_XML_BYTES), ("content", entries, allowed)]:
        if sum(entry.file_size for entry in counted) > limit:
            raise CorpusError(
                f"{file.name} unpacks to over the limit of {limit / 1e6:,.0f} MB of {what}. "
                "Divide it."
            )
