"""HTML, whole or a fragment. Tags are copied from the source, never written again from a tree.

Python's own parser does not serve: it knows neither templates nor JSX, and takes quadratic time
on tags that are never closed.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from html import escape, unescape

from hanyeong.documents import front_matter
from hanyeong.documents.joining import section
from hanyeong.documents.markup import Chunk, Inline, Kind, Source, Token, alone_on_line, gather
from hanyeong.documents.protocol import Input, Section


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_ENDS_PARAGRAPH = _names(
    "address article aside blockquote center dd details dialog div dl dt fieldset figcaption "
    "figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section "
    "summary table ul xmp"
)
_BLOCKS = _ENDS_PARAGRAPH | _names(
    "audio base body button canvas caption col colgroup frame frameset head html iframe legend "
    "link meta noscript object optgroup option rp rt script select style tbody td template "
    "textarea tfoot th thead title tr video"
)
_VOID = _names("area base br col embed frame hr img input link meta param source track wbr")
_VERBATIM = _names("code kbd math pre samp script style svg textarea tt var xmp")
# The elements whose end tag may be left out, and the start tags that then end them.
_ENDED_BY = {
    "p": _ENDS_PARAGRAPH | _names("td th tr"),
    "li": _names("li"),
    "option": _names("option optgroup"),
    "tr": _names("tr tbody tfoot"),
    **dict.fromkeys(["dt", "dd"], _names("dt dd")),
    **dict.fromkeys(["td", "th"], _names("td th tr tbody tfoot")),
}
_SHOWN = _names("alt title placeholder aria-label label")
_BUTTONS = _names("button submit reset")  # the types of <input> that show their value
_CHARSET = re.compile(r"""(\b(?:charset|encoding)\s*=\s*["']?\s*+)(?!utf-?8\b)[\w:.-]+""", re.I)


def enclosed(opening: str, closing: str) -> str:
    """A pattern that gives up at the next `opening`, so that unclosed ones take linear time."""
    return rf"{opening}(?:(?!{opening}|{closing})[\s\S])*+{closing}"


def _braces(depth: int) -> str:
    return rf"\{{(?:[^{{}}]++|{_braces(depth - 1)})*+\}}" if depth else "(?!)"


EXPRESSION = _braces(12)  # of JavaScript, in JSX
TEMPLATE = "|".join(
    enclosed(*ends)
    for ends in [(r"\{\{", r"\}\}\}?"), (r"\{%", r"%\}"), (r"\{# ", r"#\}"), ("<%", "%>")]
)
# A template tag that is no word of a sentence: a comment, a condition, a loop, or one of a pair.
_STATEMENT = re.compile(
    r"\{#|<%(?![=-])|\{\{[<%]?\s*[#/]|\{\{[<%][^{]*+\{\{[<%]\s*/"
    r"|\{[{%]-?\s*(?:if(?:version)?|el(?:se|s?if)|for|unless|case|when|block|end[a-z]*)\b"
)


def template_kind(text: str, start: int) -> Kind:
    return "break" if _STATEMENT.match(text, start) else "placeholder"


def tag_pattern(code: str, ends: str = ">") -> str:
    """A tag without its last >, in which `code` may stand anywhere. It stops at any of `ends`."""
    value = "|".join(rf"=\s*+{quote}(?:{TEMPLATE}|[^{quote}])*+{quote}" for quote in "\"'")
    return rf"</?[A-Za-z](?:{value}|{code}|[^{ends}])*+"


_COMMENT = r"<!--(?:-?>|.*?(?:-->|\Z))|<\?(?:php|=).*?(?:\?>|\Z)|<[!?][^>]*+>?"
_NAME = re.compile(r"</?([^\s/>{]*)")
_VALUE = rf"""(?:\s*+=\s*+(?:"((?:{TEMPLATE}|[^"])*+)"|'((?:{TEMPLATE}|[^'])*+)'|([^\s>{{]+)))?"""


@cache
def _patterns(is_jsx: bool) -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """For any markup, for an attribute, and for the code in an attribute's value."""
    code = EXPRESSION if is_jsx else TEMPLATE
    tag = tag_pattern(code) + ("|</?(?=>)" if is_jsx else "")
    return (
        re.compile(rf"(?P<code>{code})|(?P<comment>{_COMMENT})|(?:{tag})(?P<tag>>)?", re.DOTALL),
        re.compile(rf"{code}|([^\s/>={{]+){_VALUE}"),
        re.compile(TEMPLATE),
    )


def read(file: Input) -> Iterator[Section]:
    source = Source(file.read_text())
    start = front_matter.length(source.text)
    inlines = alone_on_line(Elements().inlines(source, start, len(source.text)), is_block)
    yield section([source.raw(0, start), *gather(inlines, write_html)])


def is_block(inline: Inline) -> bool:
    """Whether this is an image, a comment or a template tag. Code and the like have no `tag`."""
    return inline.kind == "marker" or (inline.kind == "placeholder" and bool(inline.tag))


def write_html(tokens: list[Token], _: str) -> str:
    return "".join(
        _escape(text, quote=False) if kind == "text" else text for kind, text, _ in tokens
    )


def _escape(text: str, quote: bool) -> str:
    return re.sub(r"\{(?=[{%#]|\Z)", "&#123;", escape(text, quote))  # or a template tag may start


class Elements:
    """Reads tags, and keeps track of whether the text at this point is to be translated."""

    def __init__(self, is_jsx: bool = False) -> None:
        self._is_jsx = is_jsx
        self._markup, self._attribute, self._template = _patterns(is_jsx)
        self._open: list[tuple[str, bool]] = []  # each tag, and whether its text is translated
        self._counts: Counter[str] = Counter()

    @property
    def translating(self) -> bool:
        return self._open[-1][1] if self._open else True

    def inlines(self, source: Source, start: int, end: int) -> Iterator[Inline]:
        position = start
        while match := self._markup.search(source.text, position, end):
            position = match.end()
            if not match.lastgroup:  # a tag that never ends is text
                continue
            yield from self._text(source, start, match.start())
            yield (inline := self._read(source, match))
            start = position
            if inline.tag in ("script", "style") and self._counts[inline.tag]:  # they hold no tags
                closing = re.compile(rf"</{inline.tag}\b", re.I).search(source.text, start, end)
                position = closing.start() if closing else end
        yield from self._text(source, start, end)

    def _text(self, source: Source, start: int, end: int) -> Iterator[Inline]:
        if self.translating:
            yield from source.words(start, end, unescape)
        elif start < end:
            yield source.inline("placeholder", start, end)

    def _read(self, source: Source, match: re.Match[str]) -> Inline:
        start, end = match.span()
        if match[0].startswith("<?xml "):
            return _in_utf8(source.raw(start, end))
        if match["comment"]:
            return source.inline("marker", start, end)
        if match["code"]:
            kind = template_kind(source.text, start) if self.translating else "placeholder"
            return source.inline(kind, start, end, "template")
        name = _NAME.match(source.text, start)
        assert name
        tag = name[1] if self._is_jsx else name[1].lower()  # in JSX, <Link> is not <link>
        if not match[0].startswith("</"):
            found = self._attribute.finditer(source.text, name.end(), end)
            return self._start(source, start, end, tag, [each for each in found if each[1]])
        while self._counts[tag] and self._close() != tag:
            pass
        kind = "break" if tag == "br" else "close"  # browsers read </br> as <br>
        return source.inline("border" if tag in _BLOCKS else kind, start, end, tag)

    def _start(
        self, source: Source, start: int, end: int, tag: str, attributes: list[re.Match[str]]
    ) -> Inline:
        values = {
            each[1].lower(): (each[2] or each[3] or each[4] or "").lower() for each in attributes
        }
        if tag == "meta" and ("charset" in values or values.get("http-equiv") == "content-type"):
            return _in_utf8(source.raw(start, end))
        while self._open and tag in _ENDED_BY.get(self._open[-1][0], ()):
            self._close()
        asked = values.get("translate")
        refused = asked == "no" or "notranslate" in values.get("class", "").split()
        wanted = not refused and (self.translating or asked == "yes")
        kind: Kind = "open"
        ends_in_value = bool(attributes) and attributes[-1].end() == end - 1  # <a href=/x/>
        if tag in _VOID or (source.text[end - 2] == "/" and not ends_in_value):
            kind = "break" if tag == "br" else "marker" if tag == "wbr" else "placeholder"
        else:
            self._open.append((tag, wanted and tag not in _VERBATIM))
            self._counts[tag] += 1
        is_button = tag == "input" and values.get("type") in _BUTTONS
        shown = _SHOWN | {"value"} if is_button else _SHOWN
        raw: list[Chunk] = []
        done = start
        for each in attributes:
            if wanted and each[1].lower() in shown and (group := each.lastindex or 1) > 1:
                write = _write_unquoted if group == 4 else _write_value
                raw.append(source.raw(done, each.start(group)))
                raw += gather(self._value(source, *each.span(group)), write)
                done = each.end(group)
        inline = source.inline("border" if tag in _BLOCKS else kind, start, end, tag)
        return replace(inline, raw=[*raw, source.raw(done, end)])

    def _value(self, source: Source, start: int, end: int) -> Iterator[Inline]:
        for match in self._template.finditer(source.text, start, end):
            yield from source.words(start, match.start(), unescape)
            yield source.inline(template_kind(source.text, match.start()), *match.span())
            start = match.end()
        yield from source.words(start, end, unescape)

    def _close(self) -> str:
        tag, _ = self._open.pop()
        self._counts[tag] -= 1
        return tag


def _in_utf8(declaration: str) -> Inline:
    return Inline("border", [_CHARSET.sub(r"\1utf-8", declaration)])


def _write_value(tokens: list[Token], _: str) -> str:
    return "".join(
        _escape(text, quote=True).replace("|", "&#124;") if kind == "text" else text  # for tables
        for kind, text, _ in tokens
    )


def _write_unquoted(tokens: list[Token], _: str) -> str:
    return f'"{_write_value(tokens, _)}"'
