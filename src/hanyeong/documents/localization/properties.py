"""Java's properties files. javaproperties does not say where a value starts, so it only decodes."""

import json
import re
from collections.abc import Iterator
from functools import partial

from hanyeong.documents.localization import edits
from hanyeong.documents.localization.messages import Message
from hanyeong.documents.markup import Source
from hanyeong.documents.protocol import Input, Section

_CONTINUATION = r"\\(?:\r\n?|\n|\Z)[ \t\f]*+"
_SPACE = rf"(?:[ \t\f]|{_CONTINUATION})*+"
_LINE = re.compile(
    rf"{_SPACE}(?:[#!][^\r\n]*+|(?:{_CONTINUATION}|\\.|[^ \t\f\r\n=:])*+{_SPACE}[=:]?{_SPACE}"
    rf"(?P<value>(?:{_CONTINUATION}|\\.|[^\r\n])*+))"
)
_JOINED = re.compile(rf"(\\\\)|{_CONTINUATION}")
_ARGUMENT = re.compile(r"\{\d+[,}]")
_ESCAPED = r"\A[ =:]|[\\\x00-\x1f\x7f-\x9f\ud800-\udfff]"


def read(file: Input) -> Iterator[Section]:
    from javaproperties import InvalidUEscapeError, unescape

    source = Source(file.read_text())
    # Java 8 reads these files as Latin-1, so one that is all ASCII must stay so.
    escaped = re.compile(_ESCAPED + (r"|[^\x00-\x7f]" if source.text.isascii() else ""))
    targets = []
    for match in _LINE.finditer(source.text):
        if not match["value"]:
            continue
        line = source.line(match.start("value"))
        try:
            text = unescape(_JOINED.sub(r"\1", match["value"]))
        except InvalidUEscapeError as error:
            raise edits.invalid(file, line, "in a properties file", error) from None
        # MessageFormat, which fills {0}, takes one apostrophe for a quote mark. Text needs two.
        doubles = "''" in text or bool(_ARGUMENT.search(text))
        doubles = doubles and "'" not in text.replace("''", "")
        text = text.replace("''", "'") if doubles else text
        message = Message([text], f"line {line:,}", can_number=True)
        encode = partial(_encode, escaped, doubles)
        targets.append(edits.value(message, *match.span("value"), encode))
    yield edits.section(source.text, targets)


def _encode(escaped: re.Pattern[str], doubles_apostrophes: bool, text: str) -> str:
    def escape(match: re.Match[str]) -> str:
        if match[0] in " =:":
            return f"\\{match[0]}"
        return json.dumps(match[0])[1:-1].replace(r"\b", r"\u0008")  # Java's escapes, but for \b

    return escaped.sub(escape, text.replace("'", "''") if doubles_apostrophes else text)
