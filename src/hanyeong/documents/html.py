"""HTML, whole or a fragment. Tags are copied from the source, never written again from a tree."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from html import escape, unescape
from html.parser import HTMLParser
from itertools import pairwise
from typing import NamedTuple

from hanyeong.documents.markup import Chunk, Inline, Kind, Source, Token, gather, section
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
_SHOWN = _names("alt title placeholder aria-label")
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+)))?""")
_CHARSET = re.compile(r"""(\b(?:charset|encoding)\s*=\s*["']?\s*+)(?!utf-?8\b)[\w:.-]+""", re.I)


def read(file: Input) -> Iterator[Section]:
    text = file.read_text()
    yield section(gather(Elements().inlines(Source(text), 0, len(text)), write_html))


def write_html(tokens: list[Token], _: str) -> str:
    return "".join(
        escape(text, quote=False) if kind == "text" else text for kind, text, _ in tokens
    )


class _Event(NamedTuple):
    start: int
    kind: str
    tag: str = ""
    attributes: tuple[tuple[str, str | None], ...] = ()


class _Parser(HTMLParser):
    """Notes where each thing starts. It ends where the next starts, so that no byte is lost."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._lines = [0, *(match.end() for match in re.finditer("\n", text))]
        self.events = [_Event(0, "other")]
        self.feed(text)
        self.close()
        self.events.append(_Event(len(text), "other"))

    def _note(self, kind: str, tag: str = "", *attributes: tuple[str, str | None]) -> None:
        line, column = self.getpos()
        self.events.append(_Event(self._lines[line - 1] + column, kind, tag, attributes))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note("empty" if tag in _VOID else "start", tag, *attrs)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note("empty", tag, *attrs)

    def handle_endtag(self, tag: str) -> None:
        self._note("end", tag)

    def handle_data(self, data: str) -> None:
        if self.events[-1].kind != "text":
            self._note("text")

    def handle_comment(self, data: str) -> None:
        self._note("other")

    def handle_decl(self, decl: str) -> None:
        self._note("other")

    def handle_pi(self, data: str) -> None:
        self._note("other", data[:4])

    def parse_html_declaration(self, i: int) -> int:
        if self.rawdata.startswith("<![", i):  # browsers see a comment; some Pythons raise
            return self.parse_bogus_comment(i)
        return super().parse_html_declaration(i)


class Elements:
    """Reads tags, and keeps track of whether the text at this point is to be translated."""

    def __init__(self) -> None:
        self._open: list[tuple[str, bool]] = []  # each tag, and whether its text is translated
        self._counts: Counter[str] = Counter()

    @property
    def translating(self) -> bool:
        return self._open[-1][1] if self._open else True

    def inlines(self, source: Source, start: int, end: int) -> Iterator[Inline]:
        for event, following in pairwise(_Parser(source.text[start:end]).events):
            first, last = start + event.start, start + following.start
            if first == last:
                continue
            if event.kind == "text" and self.translating:
                yield from source.words(first, last, unescape)
            elif event.kind == "text":
                yield source.inline("placeholder", first, last)
            elif event.kind == "end":
                while self._counts[event.tag] and self._close() != event.tag:
                    pass
                kind: Kind = "border" if event.tag in _BLOCKS else "close"
                yield source.inline(kind, first, last, event.tag)
            elif event.tag == "xml " or _declares_charset(event):
                yield Inline("border", [_CHARSET.sub(r"\1utf-8", source.raw(first, last))])
            elif event.kind == "other":
                yield source.inline("marker", first, last)
            else:
                yield self._start(event, source, first, last)

    def _start(self, event: _Event, source: Source, start: int, end: int) -> Inline:
        tag, attributes = event.tag, dict(event.attributes)
        while self._open and tag in _ENDED_BY.get(self._open[-1][0], ()):
            self._close()
        asked = (attributes.get("translate") or "").lower()
        refused = asked == "no" or "notranslate" in (attributes.get("class") or "").split()
        wanted = not refused and (self.translating or asked == "yes")
        kind: Kind = "open"
        if event.kind == "start":
            self._open.append((tag, wanted and tag not in _VERBATIM))
            self._counts[tag] += 1
        else:
            kind = "break" if tag == "br" else "marker" if tag == "wbr" else "placeholder"
        inline = source.inline("border" if tag in _BLOCKS else kind, start, end, tag)
        return replace(inline, raw=list(_tag(source, start, end))) if wanted else inline

    def _close(self) -> str:
        tag, _ = self._open.pop()
        self._counts[tag] -= 1
        return tag


def _declares_charset(event: _Event) -> bool:
    return event.tag == "meta" and not {"charset", "http-equiv"}.isdisjoint(
        name for name, value in event.attributes if (value or "").lower() != "refresh"
    )


def _tag(source: Source, start: int, end: int) -> Iterator[Chunk]:
    """A start tag, with a paragraph for each attribute that people read."""
    for match in _ATTRIBUTE.finditer(source.text, start, end):
        if match[1].lower() in _SHOWN and (group := match.lastindex or 1) > 1:
            yield source.raw(start, match.start(group))
            write = _write_unquoted if group == 4 else _write_value
            yield from gather(source.words(*match.span(group), unescape), write)
            start = match.end(group)
    yield source.raw(start, end)


def _write_value(tokens: list[Token], _: str) -> str:
    return escape(tokens[0].text).replace("|", "&#124;")  # the tag may be in a Markdown table


def _write_unquoted(tokens: list[Token], _: str) -> str:
    return f'"{_write_value(tokens, _)}"'
