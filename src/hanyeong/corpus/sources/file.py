"""A file that can be opened again and again, on disk or inside an archive."""

import errno
import hashlib
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from hanyeong.corpus import limits
from hanyeong.errors import CorpusError
from hanyeong.events import ignore
from hanyeong.text.encoding import encoding_of, open_text

COMPRESSIONS = (".gz", ".bz2", ".xz")
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)


class NotACorpusError(CorpusError):
    """An error for a file that the user named; a reason to skip one that was merely found."""

    def __init__(self, name: str, cause: str, remedy: str = "") -> None:
        super().__init__(f"{name}: {cause}. {remedy}".strip())
        self.name, self.cause = name, cause


@dataclass(frozen=True, eq=False)
class File:
    name: str  # "download/1.Training/a.zip/b.json": from the source down, never absolute
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    named: bool = False  # by the user, as against found in a folder or an archive

    @staticmethod
    def on_disk(path: Path, name: str, named: bool = False) -> "File":
        with reading(name):
            return File(name, path.stat().st_size, lambda: path.open("rb"), named)

    @property
    def suffix(self) -> str:
        """The extension that tells the format: ".tsv" for "a.TSV.gz"."""
        path = PurePosixPath(self.name.lower())
        return PurePosixPath(path.stem).suffix if path.suffix in COMPRESSIONS else path.suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with reading(self.name), self.opener() as stream:
            yield stream

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        with (
            self.open() as stream,
            open_text(stream, self.name, encoding_of(stream, self.name, None, ignore)) as text,
        ):
            yield text

    def lines(self) -> Iterator[str]:
        """The lines with their ends. Only LF, CRLF and CR end one."""
        with self.text() as text:
            number = 0
            while line := text.readline(limits.MAX_LINE_LENGTH + 1):
                number += 1
                if len(line) > limits.MAX_LINE_LENGTH:
                    raise CorpusError(
                        f"{self.name}, line {number:,} is over the limit of "
                        f"{limits.MAX_LINE_LENGTH:,} characters. Give one sentence a line."
                    )
                yield line

    def chunks(self) -> Iterator[bytes]:
        """The content. A compressed file declares no size, so it is measured as it unpacks."""
        with self.open() as stream:
            while chunk := stream.read(1 << 20):
                if stream.tell() > self.size:
                    limits.check_unpacked(self.name, self.size, stream.tell())
                yield chunk

    def digest(self) -> bytes:
        digest = hashlib.sha256()
        for chunk in self.chunks():
            digest.update(chunk)
        return digest.digest()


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
