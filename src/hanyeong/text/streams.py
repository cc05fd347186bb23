"""The lines of a file or a pipe, as they arrive."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain

from hanyeong.events import Listener, ignore
from hanyeong.text.encoding import codec, encoding_of, has_lf_lines, not_text

CHUNK = 1 << 18  # bytes read at once, if that many are waiting


def arriving_lines(
    stream: io.BufferedIOBase, name: str, encoding: str | None = None, progress: Listener = ignore
) -> Iterator[list[str]]:
    """Windows of whole lines, without their ends. It never waits while it holds a whole line."""
    unfinished: list[str] = []
    after_return, cr_ends_lines = False, None
    for text in _decoded(stream, name, encoding, progress):
        if cr_ends_lines is None and ("\n" in text or "\r" in text):
            cr_ends_lines = not has_lf_lines(text)
        if cr_ends_lines:  # the CR and the LF of one line end may arrive apart
            text = text.removeprefix("\n") if after_return else text
            after_return = text.endswith("\r")
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        *lines, rest = text.split("\n")
        if lines:
            lines[0], unfinished = "".join([*unfinished, lines[0]]), []
            yield [line.rstrip("\r") for line in lines]
        unfinished.append(rest)
    if last := "".join(unfinished):
        yield [last.rstrip("\r")]


def _decoded(
    stream: io.BufferedIOBase, name: str, encoding: str | None, progress: Listener
) -> Iterator[str]:
    """Passes ASCII on, and settles on an encoding at the first whole line that has more."""
    chunks = iter(lambda: stream.read1(CHUNK), b"")
    held, line = bytearray(), 1
    while encoding is None:
        held += (chunk := next(chunks, b""))
        if chunk and b"\n" not in chunk and b"\r" not in chunk:
            continue
        lines = held[: max(held.rfind(b"\n"), held.rfind(b"\r")) + 1] if chunk else held
        if chunk and lines.isascii() and b"\0" not in held:
            yield lines.decode()
            line += lines.count(b"\n")
            del held[: len(lines)]  # what follows may end inside a character
        else:
            encoding = encoding_of(io.BytesIO(lines), name, None, progress)
    try:
        for text in codecs.iterdecode(chain([bytes(held)], chunks), codec(encoding)):
            yield text
            line += text.count("\n")
    except UnicodeError as error:
        good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        raise not_text(name, line + good.count(b"\n"), codec(encoding)) from None
