"""A file that can be opened again and again, on disk or inside an archive."""

import errno
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from hanyeong.errors import CorpusError
from hanyeong.events import Listener, ignore
from hanyeong.text.encoding import encoding_of, has_lf_lines, open_text

# Limits, so that a damaged or hostile file cannot fill the memory or the disk.
MAX_UNPACKED_BYTES = 64 * 10**9  # of one archive or compressed file
MAX_EXPANSION = 500  # text packs about 3 to 1, and JSON about 10 to 1
ALWAYS_ALLOWED_BYTES = 100 * 10**6  # up to here, any expansion is harmless
MAX_LINE_LENGTH = 1_000_000  # characters
MAX_DEPTH = 200  # of JSON or XML

COMPRESSIONS = (".gz", ".bz2", ".xz")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


@dataclass(frozen=True, eq=False)
class File:
    name: str  # "download/1.Training/a.zip/b.json": from the source down, never absolute
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    named: bool = False  # the user named it; it was not just found in a folder or an archive
    encoding: str | None = None  # None to detect it
    progress: Listener = ignore  # hears which encoding was detected

    @staticmethod
    def on_disk(
        path: Path, name: str, encoding: str | None = None, progress: Listener = ignore
    ) -> "File":
        with reading(name):
            size = path.stat().st_size
        return File(name, size, lambda: path.open("rb"), encoding=encoding, progress=progress)

    @property
    def suffix(self) -> str:
        """The extension that tells the format: ".tsv" for "a.TSV.gz"."""
        path = PurePosixPath(self.name.lower())
        return PurePosixPath(path.stem).suffix if path.suffix in COMPRESSIONS else path.suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with reading(self.name), self.opener() as stream:
            yield stream

    @cached_property
    def _codec(self) -> str:
        with self.open() as stream:
            return encoding_of(stream, self.name, self.encoding, self.progress)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with self.open() as stream, open_text(stream, self.name, self._codec) as text:
            yield text

    def lines(self) -> Iterator[str]:
        """The lines with their ends: LF or CRLF, and CR only where that is the file's usual end."""
        with self.text() as text:
            newline = "\n" if has_lf_lines(text.read(1 << 16)) else ""
        with self.open() as stream, open_text(stream, self.name, self._codec, newline) as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH + 1), ""), 1):
                if len(line) > MAX_LINE_LENGTH:
                    raise CorpusError(
                        f"{self.name}, line {number:,} is over the limit of "
                        f"{MAX_LINE_LENGTH:,} characters. Give one sentence a line."
                    )
                yield line

    def blocks(self, ending: str) -> Iterator[str]:
        """The text in pieces that stop after `ending`, so that none stops within a token."""
        with self.text() as text:
            rest = ""
            while more := text.read(1 << 14):
                end = more.rfind(ending) + 1 or len(more)
                yield rest + more[:end]
                rest = more[end:]
            if rest:
                yield rest

    def chunks(self, limit: int = MAX_UNPACKED_BYTES) -> Iterator[bytes]:
        """The content. A compressed file declares no size, so it is measured as it unpacks."""
        with self.open() as stream:
            while chunk := stream.read(1 << 20):
                if stream.tell() > self.size:
                    check_unpacked(self.name, self.size, stream.tell(), limit)
                yield chunk


def check_unpacked(name: str, packed: int, unpacked: int, limit: int = MAX_UNPACKED_BYTES) -> None:
    allowed = min(limit, max(ALWAYS_ALLOWED_BYTES, packed * MAX_EXPANSION))
    if unpacked > allowed:
        raise CorpusError(
            f"{name} unpacks to more than {allowed / 1e6:,.0f} MB, the limit for such a file of "
            "its size. If you trust it, unpack it yourself, or save it as CSV."
        )


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Turns a failure to open or unpack `name` into a message."""
    try:
        yield
    except PermissionError:
        raise CorpusError(
            f"{name} cannot be opened. Check its permissions, and close any program that holds it."
        ) from None
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise CorpusError(
                f"The temporary folder has no room to unpack {name}. Set TMPDIR to a larger disk."
            ) from None
        raise damaged(name, error) from None


def damaged(name: str, cause: object) -> CorpusError:
    return CorpusError(f"{name} is damaged or cut off ({cause}). Download or save it again.")


def too_deep(name: str) -> CorpusError:
    return CorpusError(f"{name} is nested over {MAX_DEPTH} levels deep. Save its pairs as a list.")
