"""One message of a program, without its format's escapes: its lines, tags, arguments and shortcut.

The translator itself protects named placeholders and ICU syntax.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hanyeong.documents.joining import join
from hanyeong.documents.markup import Chunk, Inline, Kind, Token, gather, paragraphs
from hanyeong.documents.protocol import Segment, Translations
from hanyeong.events import Notice
from hanyeong.text.normalize import normalize
from hanyeong.text.scripts import HANGUL

Part = str | Inline  # text, or a code that the format has found, such as XLIFF's <g>

_MARKUP = re.compile(
    r"""
      (?P<text>\{[^{}<\n\t]*+\} | `[^`\n]*+` | https?://[^\s<>|]++)  # no markup is inside these
    | (?P<placeholder>
        <code>[^<]*+</code> | \$[1-9](?![.,]?\d)
        | %\d++\$[-+\#'\d.*]*+[hlLqjzt]*+[A-Za-z@](?:%%)? | %(?:\(\w++\))?[\d.]*+[dfis]%%
      )
    | <(?P<slash>/?)(?P<tag>[A-Za-z\d][\w:.-]*+)(?:\s[^<>]*+)?/?>
    | (?P<open>\[(?=[^\[\]]++\]\([^()\s]*+\))) | (?P<close>\]\([^()\s]*+\))  # a Markdown link
    | (?P<space>&nbsp;)
    | (?P<marker>&\#?\w++; | \x1b\[[\d;]*+m)
    | (?P<break>\s{2,}+ | [\x00-\x1f\x7f-\x9f\u2028\u2029|])  # a bar is between plural forms
    """,
    re.VERBOSE,
)
_BLOCK = re.compile(r"p|div|[ou]l|li|h[1-6]|table|t[dhr]", re.IGNORECASE)
_END_TAG = re.compile(r"</([\w:.-]+)\s*>")
_ICU = re.compile(r"\{\s*+\w++\s*+,\s*+(?:plural|select|selectordinal|choice)\s*+,")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]\s*+")

_PRINTF = re.compile(r"%%|%([-+#'\d.*]*+[hlLqjzt]*+[cdeEfFgGiopsSuxX@])")
_NUMBERED = re.compile(r"%%|%(\d+)\$([-+#'\d.*]*+[hlLqjzt]*+[A-Za-z@])")
_ARGUMENT = re.compile(r"(?<![\d%])%(?:\d+\$|\(\w+\))?[\d.]*+l*+[dfisu@]")
_PERCENT = re.compile(r"(%%)|%(?=[\s,)!?\0]|[^\x00-\x7f]|\.(?!\d)|\Z)")  # doubled, or a lone sign
_REORDERED = Notice(
    "argument-order",
    "The translation needs its arguments in another order, but they have no numbers and were "
    "left in the source's. Number or name them in the source.",
    True,
)

# A menu's accelerator key: 열기(_O) in Korean, and _Open, E&xit or Save _As in English.
_APPENDED_KEY = re.compile(r" ?\(([_&])([A-Za-z\d])\)(?=[.…: ]*\Z)")
_MARKED_KEY = re.compile(r"(?:(?<!\S)(?=.[A-Za-z])|\b[A-Z][a-z]*+(?=.[a-z]))([_&])(.)(?!\w*;)")
_LABEL = re.compile(r"(?=[_&]?[A-Z])[^_&]{0,60}[_&][^_&]{1,60}")
_ENDING = re.compile(r"[.…: ]{0,5}\Z")


class Message:
    """A message's segments, and its translation from theirs.

    `can_number` says that the program would take %2$s for the second %s. `key_marks` are the
    characters that may mark an accelerator inside an English word.
    """

    def __init__(
        self, parts: Sequence[Part], place: str, can_number: bool = False, key_marks: str = "&"
    ) -> None:
        self.text = _text_of(parts)
        parts, self._key = _without_key(parts, key_marks)
        parts, self._arguments = _numbered(parts)
        self._source = _text_of(parts)
        self._can_number = can_number and not any("*" in each for each in self._arguments)
        self._chunks: list[Chunk] = []
        self.segments: list[Segment]
        if len(parts) == 1 and isinstance(parts[0], str) and _ICU.search(self._source):
            self.segments = [Segment(self._source.strip(), place)]  # whole, with its layout
        else:
            self._chunks += gather(_inlines(parts, place), _write)
            self.segments = list(paragraphs(self._chunks))

    @property
    def is_approved(self) -> bool:
        """Whether the translation that was written needs no review."""
        return all(segment.is_approved and not segment.warnings for segment in self.segments)

    def translated(self, translations: Translations) -> str:
        text = join(self._chunks, translations)
        if self.segments and not self._chunks:
            text = _with_icu(self._source, translations)
        if text == self._source:
            return self.text
        if _ARGUMENT.search(self.text) and all(_PERCENT.findall(self.text)):
            text = _PERCENT.sub("%%", text)  # printf would take a lone sign for an argument
        if self._arguments:
            text = self._with_arguments(text)
        return _with_key(text, *self._key) if self._key else text

    def _with_arguments(self, text: str) -> str:
        """printf takes its arguments in order, so another order needs numbers, or it may crash."""
        order = [int(match[1]) for match in _NUMBERED.finditer(text) if match[1]]
        if order != sorted(order):
            if self._can_number:
                return text
            self.segments[0].warnings.append(_REORDERED)
        arguments = iter(self._arguments)
        return _NUMBERED.sub(lambda match: next(arguments, "") if match[1] else match[0], text)


def _write(tokens: list[Token], _: str) -> str:
    return "".join(token.text for token in tokens)


def _text_of(parts: Sequence[Part]) -> str:
    return "".join(part if isinstance(part, str) else join(part.raw, {}) for part in parts)


def _with_icu(source: str, translations: Translations) -> str:
    """Only the source's own line breaks and control characters are safe in its file."""
    text = translations[source.strip()].strip()
    if _CONTROL.findall(text) != _CONTROL.findall(source.strip()):
        text = normalize(text)
    return source.replace(source.strip(), text) if text else source


def _inlines(parts: Sequence[Part], place: str) -> Iterator[Inline]:
    text = "".join(part for part in parts if isinstance(part, str))
    closed, is_icu = set(_END_TAG.findall(text)), _ICU.search(text)
    for part in parts:
        for inline in _cut(part, closed) if isinstance(part, str) else [part]:
            # A marker cuts no ICU message in two, and stays in its own branch.
            is_marker = is_icu and inline.kind in ("open", "close", "break", "border")
            yield replace(inline, kind="marker" if is_marker else inline.kind, place=place)


def _cut(text: str, closed: set[str]) -> Iterator[Inline]:
    done = 0
    for match in _MARKUP.finditer(text):
        if not match["text"]:
            yield from _words(text[done : match.start()])
            yield Inline(_kind(match, closed), [match[0]], tag=match["tag"] or "[")
            done = match.end()
    yield from _words(text[done:])


def _words(text: str) -> Iterator[Inline]:
    """The space at each end is an inline of its own, so that it stays out of the segment."""
    for piece in filter(None, text.partition(text.strip()) if text.strip() else [text]):
        yield Inline("text", [piece], text=piece)


def _kind(match: re.Match[str], closed: set[str]) -> Kind:
    kinds: tuple[Kind, ...] = ("placeholder", "open", "close", "space", "marker", "break")
    if (tag := match["tag"]) is None:
        return next(kind for kind in kinds if match[kind])
    if tag.lower() == "br":
        return "break"
    if _BLOCK.fullmatch(tag):
        return "border"
    if tag not in closed or match[0].endswith("/>"):
        return "placeholder"  # such as <img> or <file>
    return "close" if match["slash"] else "open"


def _numbered(parts: Sequence[Part]) -> tuple[Sequence[Part], list[str]]:
    """%s of %d as %1$s of %2$d, so that each can be followed. Also the arguments as they were."""
    text = " ".join(part for part in parts if isinstance(part, str))
    if sum(map(bool, _PRINTF.findall(text))) < 2 or re.search(r"%\d+\$", text):
        return parts, []
    arguments: list[str] = []

    def number(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        arguments.append(match[0])
        return f"%{len(arguments)}${match[1]}"

    return [_PRINTF.sub(number, p) if isinstance(p, str) else p for p in parts], arguments


def _without_key(
    parts: Sequence[Part], marks: str
) -> tuple[Sequence[Part], tuple[str, str] | None]:
    """A label without its accelerator, and the accelerator's mark and letter."""
    if len(parts) == 1 and isinstance(text := parts[0], str):
        if key := _APPENDED_KEY.search(text):
            return [text[: key.start()] + text[key.end() :]], (key[1], key[2])
        key = _MARKED_KEY.search(text) if _LABEL.fullmatch(text) and text.isprintable() else None
        if key and key[1] in marks:
            return [text[: key.start(1)] + text[key.end(1) :]], (key[1], key[2])
    return parts, None


def _with_key(text: str, mark: str, letter: str) -> str:
    is_english_words = not HANGUL.search(text) and not re.search(r"[%{<$]", text)
    if is_english_words and (found := re.search(letter, text, re.IGNORECASE)):
        return text[: found.start()] + mark + text[found.start() :]
    return _ENDING.sub(lambda end: f"({mark}{letter.upper()}){end[0]}", text, count=1)
