"""Bytes to text, in the encodings that Korean is saved in. No byte is ever replaced."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from hanyeong.errors import CorpusError

_CHUNK = 1 << 16
_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # before UTF-16, whose mark it starts with
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def decode(data: bytes, name: str) -> str:
    """The text of UTF-8, UTF-16 or CP949 bytes. `name` is for the error message."""
    with open_text(io.BytesIO(data), name) as text:
        return text.read()


@contextmanager
def open_text(stream: IO[bytes], name: str) -> Iterator[IO[str]]:
    """`decode` for a seekable stream. Lines end at LF, CRLF or CR, and keep their ends."""
    encoding = sniff(stream)
    stream.seek(0)
    text = io.TextIOWrapper(stream, encoding, newline="")
    try:
        yield text
    except UnicodeError:
        stream.seek(0)
        raise not_text(name, _first_bad_line(stream, encoding)) from None
    finally:
        if not stream.closed:
            text.detach()  # the stream is the caller's to close


def not_text(name: str, line: int) -> CorpusError:
    return CorpusError(
        f"{name}, line {line:,}: this is not UTF-8, UTF-16 or CP949 text, or it mixes them. "
        "Save the file again as UTF-8."
    )


def sniff(stream: IO[bytes]) -> str:
    """The name of the stream's encoding."""
    chunk = stream.read(_CHUNK)
    for mark, encoding in _MARKS.items():
        if chunk.startswith(mark):
            return encoding
    # In UTF-16 without a mark, every space and Latin letter has a zero byte on the same side.
    even, odd = chunk[::2].count(0), chunk[1::2].count(0)
    if abs(even - odd) > max(1, len(chunk) / 20):
        return "utf-16-be" if even > odd else "utf-16-le"
    while chunk and chunk.isascii():
        chunk = stream.read(_CHUNK)
    chunk += stream.read(_CHUNK)
    return "cp949" if _is_cp949(chunk) else "utf-8"


def _is_cp949(data: bytes) -> bool:
    # Western "don’t" is valid CP949 too, but has no two high bytes in a row, as Korean has.
    if not re.search(rb"[\x81-\xfe]{2}", data) and re.search(rb"[A-Za-z][\x81-\xfe]", data):
        return False
    # Damaged UTF-8 may pass for CP949, so what reads mostly as UTF-8 is held to UTF-8.
    not_utf8 = len(data) - len(data.decode("utf-8", "ignore").encode())
    not_ascii = len(data) - len(data.decode("ascii", "ignore"))
    return not_utf8 * 5 > not_ascii


def _first_bad_line(stream: IO[bytes], encoding: str) -> int:
    decoder = codecs.getincrementaldecoder(encoding)()
    line = 1
    while piece := stream.readline(_CHUNK):
        try:
            line += decoder.decode(piece).count("\n")
        except UnicodeError:
            break
    return line
