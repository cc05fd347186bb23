"""The files inside zip, tar and compressed files. A member's name is never used as a path.

fsspec is not used. It wraps the same zipfile and tarfile, but follows links in a tar, and leaves
the limits, CP949 names and the check for a tar that is cut short to its caller.
"""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from hanyeong.errors import CorpusError
from hanyeong.tables.file import File, check_unpacked, damaged
from hanyeong.text.normalize import normalize

SUFFIXES = (".zip", ".tar", ".tgz")
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".tgz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags of a zip member


def decompressed(file: File) -> File:
    """The same file, which decompresses as it is read if its name says that it must."""
    decompress = _DECOMPRESSORS.get(PurePosixPath(file.name.lower()).suffix)
    if decompress is None:
        return file

    @contextmanager
    def opener() -> Iterator[IO[bytes]]:
        with file.opener() as packed, decompress(packed) as stream:
            yield stream

    return replace(file, opener=opener)


@contextmanager
def members(archive: File) -> Iterator[list[File]]:
    with ExitStack() as stack:
        files = _zip(archive, stack) if archive.suffix == ".zip" else _tar(archive, stack)
        yield sorted(files, key=lambda file: file.name)


def readable_name(name: str) -> str:
    """A file name in composed Hangul, even if the system left it as undecoded CP949 bytes."""
    try:
        name.encode()
    except UnicodeError:
        name = name.encode(errors="surrogateescape").decode("cp949", "replace")
    return normalize(name.replace("\\", "/")).removeprefix("./")


def _zip(archive: File, stack: ExitStack) -> Iterator[File]:
    stream = stack.enter_context(archive.open())
    if not isinstance(stream, io.BufferedReader):  # inside an archive, where seeking is slow
        stream = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        stream.writelines(archive.chunks())
    try:
        opened = stack.enter_context(zipfile.ZipFile(stream))
    except (ValueError, NotImplementedError) as error:
        raise damaged(archive.name, error) from None

    def opener(member: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return opened.open(member)
        except (ValueError, NotImplementedError, RuntimeError) as error:
            cause = "it has a password" if member.flag_bits & _ENCRYPTED else error
            raise CorpusError(
                f"{archive.name} cannot be unpacked ({cause}). Unpack it with another program."
            ) from None

    listed = opened.infolist()
    check_unpacked(archive.name, archive.size, sum(member.file_size for member in listed))
    for member in listed:
        name = member.orig_filename
        if not member.flag_bits & _UTF8_NAME:  # zipfile took it for CP437
            name = name.encode("cp437").decode(errors="surrogateescape")
        if not name.endswith(("/", "\\")):
            name = f"{archive.name}/{readable_name(name)}"
            yield File(name, member.file_size, partial(opener, member))


def _tar(archive: File, stack: ExitStack) -> Iterator[File]:
    """A tar can only be read front to back, so its members wait in numbered temporary files."""
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
    unpacked = 0
    with archive.open() as stream, tarfile.open(fileobj=stream, encoding="utf-8") as opened:
        for number, member in enumerate(opened):
            unpacked += member.size + tarfile.BLOCKSIZE
            check_unpacked(archive.name, archive.size, unpacked)
            if member.isfile() and (content := opened.extractfile(member)):  # no links
                path = folder / str(number)
                with path.open("wb") as copy:
                    shutil.copyfileobj(content, copy)
                yield File.on_disk(path, f"{archive.name}/{readable_name(member.name)}")
        # tarfile stops quietly at a broken header, and before a compressed file's checksum.
        opened.fileobj.seek(opened.offset)
        ending = opened.fileobj.read(1 << 20)
        if not ending or any(ending):
            raise damaged(archive.name, "it has no proper end")
