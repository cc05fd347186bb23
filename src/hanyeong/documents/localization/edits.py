"""Writing translations into a file's own text, so that every other byte stays."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from hanyeong.documents.localization.messages import Message
from hanyeong.documents.protocol import Input, Section, Translations
from hanyeong.errors import CorpusError

MAX_DEPTH = 100  # of objects, lists or elements
_CODES = {"ko": ("ko", "kor", "kr", "korean"), "en": ("en", "eng", "english")}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Target(NamedTuple):
    """Messages, and the edits that put their translations into the file."""

    messages: Sequence[Message]
    write: Callable[[list[str]], Iterable[Edit]]


def value(message: Message, start: int, end: int, encode: Callable[[str], str]) -> Target:
    """A message whose translation replaces the text from `start` to `end`."""
    return Target([message], lambda texts: [Edit(start, end, encode(texts[0]))])


def section(text: str, targets: Sequence[Target], header: Sequence[Edit] = ()) -> Section:
    """A target whose messages come back unchanged is not written.

    The `header` names the language and the encoding. An ASCII file that is unchanged needs neither.
    """

    def write(translations: Translations) -> bytes:
        edits: list[Edit] = []
        for target in targets:
            texts = [message.translated(translations) for message in target.messages]
            if texts != [message.text for message in target.messages]:
                edits += target.write(texts)
        if edits or not text.isascii():
            edits[:0] = header  # first, since a new header may start where an edit does
        pieces, done = [], 0
        for edit in sorted(edits, key=lambda edit: edit.start):
            pieces += [text[done : edit.start], edit.text]
            done = edit.end
        return "".join([*pieces, text[done:]]).encode()

    messages = (message for target in targets for message in target.messages)
    return Section([segment for message in messages for segment in message.segments], write)


def line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\r" if "\r" in text and "\n" not in text else "\n"


def languages(file: Input) -> tuple[str, str]:
    source, target = file.direction.split("-")
    return source, target


def check_language(file: Input, field: str, declared: str | None, wanted: str) -> None:
    """Refuse a file whose `field` names another language than `wanted`. ko_KR is ko."""
    if declared and declared.lower().replace("_", "-").split("-")[0] not in _CODES[wanted]:
        raise CorpusError(
            f"{file.name}: its {field} is {declared}, but this model translates {file.direction}, "
            f"so it must be {wanted}. Use another model, or correct the file."
        )


def check_depth(file: Input, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise CorpusError(f"{file.name} is nested more than {MAX_DEPTH} deep, which is the limit.")


def invalid(file: Input, line: int, format: str, cause: object) -> CorpusError:
    return CorpusError(f"{file.name}, line {line:,}: this is not valid {format} ({cause}).")
