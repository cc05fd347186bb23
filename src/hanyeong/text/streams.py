"""The lines of a file or a pipe, as they arrive."""

import codecs
import io
from collections.abc import Iterator

from hanyeong.events import Listener, ignore
from hanyeong.text.encoding import codec, encoding_of, not_text

CHUNK = 1 << 18  # bytes read at once, if that many are waiting


def arriving_lines(
    stream: io.BufferedIOBase, name: str, encoding: str | None = None, progress: Listener = ignore
) -> Iterator[list[str]]:
    """Windows of whole lines, without their ends. It never waits while it holds a whole line."""
    decoder = _Decoder(name, encoding, progress)
    unfinished: list[str] = []
    after_return, count = False, 0
    while True:
        chunk = stream.read1(CHUNK)
        try:
            text = decoder.decode(chunk)
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            raise not_text(name, count + good.count(b"\n") + 1, decoder.encoding) from None
        if text:  # the CR and the LF of one line end may arrive apart
            text = text.removeprefix("\n") if after_return else text
            after_return = text.endswith("\r")
        *lines, rest = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        if lines:
            lines[0], unfinished = "".join([*unfinished, lines[0]]), []
        unfinished.append(rest)
        if not chunk and any(unfinished):
            lines.append("".join(unfinished))
        if lines:
            count += len(lines)
            yield lines
        if not chunk:
            return


class _Decoder:
    """Passes ASCII on, and settles on an encoding at the first whole line that has more."""

    def __init__(self, name: str, encoding: str | None, progress: Listener) -> None:
        self.encoding = "" if encoding is None else codec(encoding)
        self._name, self._progress = name, progress
        self._held = bytearray()
        self._settled = codecs.getincrementaldecoder(self.encoding)() if self.encoding else None

    def decode(self, chunk: bytes) -> str:
        """An empty chunk is the end."""
        if self._settled:
            return self._settled.decode(chunk, final=not chunk)
        self._held += chunk
        if chunk and b"\n" not in chunk and b"\r" not in chunk:
            return ""
        data = bytes(self._held)
        self._held.clear()
        lines = data[: max(data.rfind(b"\n"), data.rfind(b"\r")) + 1] if chunk else data
        if lines.isascii() and b"\0" not in data:  # what follows may end inside a character
            self._held += data[len(lines) :]
            return lines.decode()
        self.encoding = encoding_of(io.BytesIO(lines), self._name, None, self._progress)
        self._settled = codecs.getincrementaldecoder(self.encoding)()
        return self._settled.decode(data, final=not chunk)
