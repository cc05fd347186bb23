"""XML as elements that know where they are in the text. lxml's do not, so this uses expat."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape, unescape
from itertools import groupby
from xml.parsers import expat

from hanyeong.documents.localization import edits
from hanyeong.documents.localization.edits import Edit
from hanyeong.documents.localization.messages import Message, Part
from hanyeong.documents.markup import Inline, Kind
from hanyeong.documents.protocol import Input, Translations
from hanyeong.events import Notice

_FENCE = "\0"  # stands on each side of a code in a message, since XML cannot hold it
CODE = f"{_FENCE}[^{_FENCE}]*{_FENCE}"
_ENTITY = r"&(?=(?!lt;|gt;|amp;|quot;|apos;)[\w.:-]++;)"
# With these masked, expat has no entity to expand, and its byte positions are those of characters.
_MASKED = re.compile(rf"[^\x00-\x7f]|{_ENTITY}")
_START_TAG = re.compile(r"""<(?:[^>"']|"[^"]*"|'[^']*')*+>""")
_ATTRIBUTE = re.compile(r"""(?<!\s)\s++([^\s=]++)\s*+=\s*+("[^"]*"|'[^']*')""")
_NOT_TEXT = re.compile(rf"(?s)(<!\[CDATA\[.*?\]\]>|<!--.*?-->|<\?.*?\?>|{_ENTITY}[^;]*;)")
_ENCODING = re.compile(r"""(?i)<\?xml[^>]*?encoding\s*=\s*["'](?!utf-8)([^"']*)""")
_TANGLED = Notice(
    "untranslated", "The translation's tags would not be valid XML, so the source was kept.", True
)


class XmlMessage(Message):
    def translated(self, translations: Translations) -> str:
        """Tags that cross others, or enclose an HTML block, move apart and may end up misnested."""
        text = super().translated(translations)
        if codes := "".join(text.split(_FENCE)[1::2]):
            try:
                expat.ParserCreate().Parse(_MASKED.sub("_", f"<a>{codes}</a>"), True)
            except expat.ExpatError:
                self.segments[0].warnings.append(_TANGLED)
                return self.text
        return text


@dataclass(eq=False, slots=True)
class Element:
    document: str
    name: str  # with its prefix
    attributes: dict[str, str]
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    children: list["Element"] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.name.rpartition(":")[2]

    @property
    def start_tag(self) -> str:
        return self.document[self.start : self.content_start]

    @property
    def content(self) -> str:
        return self.document[self.content_start : self.content_end]

    def find(self, tag: str) -> "Element | None":
        return next((child for child in self.children if child.tag == tag), None)

    def with_attributes(self, values: dict[str, str]) -> Edit:
        return Edit(self.start, self.content_start, with_attributes(self.start_tag, values))

    def as_code(self, kind: Kind, tag: str = "") -> Inline:
        return code(kind, self.document[self.start : self.end], tag)

    def as_pair(self, inside: Iterator[Part], is_border: bool = False) -> Iterator[Part]:
        """The element's tags as codes, around `inside`."""
        yield code("border" if is_border else "open", self.start_tag, self.name)
        yield from inside
        end_tag = self.document[self.content_end : self.end]
        yield code("border" if is_border else "close", end_tag, self.name)

    def parts(self, read_child: Callable[["Element"], Iterator[Part]]) -> Iterator[Part]:
        done = self.content_start
        for child in self.children:
            yield from _text_parts(self.document[done : child.start])
            yield from read_child(child)
            done = child.end
        yield from _text_parts(self.document[done : self.content_end])


def parse(file: Input, text: str) -> Element:
    """The root element."""
    parser = expat.ParserCreate("utf-8")
    path = [Element(text, "", {}, 0, 0)]

    def start(name: str, attributes: dict[str, str]) -> None:
        edits.check_depth(file, len(path))
        tag = _START_TAG.match(text, parser.CurrentByteIndex)
        assert tag is not None
        path.append(Element(text, name, attributes, *tag.span()))
        path[-2].children.append(path[-1])

    def end(_: str) -> None:
        element = path.pop()
        if element.start_tag.endswith("/>"):
            element.content_end = element.end = element.content_start
        else:
            element.content_end = parser.CurrentByteIndex
            element.end = text.index(">", element.content_end) + 1

    parser.StartElementHandler, parser.EndElementHandler = start, end
    try:
        parser.Parse(_MASKED.sub("_", text), True)
    except expat.ExpatError as error:
        raise edits.invalid(file, error.lineno, "XML", expat.ErrorString(error.code)) from None
    return path[0].children[0]


def declare_utf_8(text: str) -> list[Edit]:
    declared = _ENCODING.match(text)
    return [Edit(*declared.span(1), "UTF-8")] if declared else []


def with_attributes(start_tag: str, values: dict[str, str]) -> str:
    new = dict(values)

    def change(match: re.Match[str]) -> str:
        return f' {match[1]}="{new.pop(match[1])}"' if match[1] in new else match[0]

    start_tag = _ATTRIBUTE.sub(change, start_tag)
    head = start_tag.removesuffix(">").removesuffix("/").rstrip()
    return head + "".join(f' {key}="{text}"' for key, text in new.items()) + start_tag[len(head) :]


def code(kind: Kind, raw: str, tag: str = "") -> Inline:
    """XML inside a message, which `write` will not escape."""
    return Inline(kind, [_FENCE + raw + _FENCE], tag=f"xml {tag}")


def merged(parts: Iterator[Part]) -> Iterator[Part]:
    """With each run of texts as one."""
    for is_text, run in groupby(parts, lambda part: isinstance(part, str)):
        found = list(run)
        yield from ["".join(map(str, found))] if is_text else found


def write(message: str) -> str:
    pieces = message.split(_FENCE)
    pieces[::2] = (escape(text, quote=False) for text in pieces[::2])
    return "".join(pieces)


def _text_parts(raw: str) -> Iterator[Part]:
    for piece in filter(None, _NOT_TEXT.split(raw)):
        if piece.startswith("<![CDATA["):
            yield piece[9:-3]
        elif _NOT_TEXT.fullmatch(piece):
            yield code("placeholder" if piece[0] == "&" else "marker", piece)
        else:
            yield unescape(piece)
