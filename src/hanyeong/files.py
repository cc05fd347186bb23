"""Writing files so that a kill or a full disk leaves the old file or the new, never half of one."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from hanyeong.errors import CorpusError

StrPath = str | os.PathLike[str]
PARTIAL = ".partial"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write under a temporary name; on success, sync the file and rename it to `path`."""
    if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()  # a link stays a link
    partial = path.with_name(f".{path.name}.{os.getpid()}{PARTIAL}")
    try:
        with partial.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _rename(partial, path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def user_output(path: Path) -> Iterator[BinaryIO]:
    """`replacing`, for a file that the user named."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise CorpusError(f"Cannot write {path}: {error.strerror}. Choose another -o.") from error


def user_cache() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("HANYEONG_CACHE") or user_cache_path("hanyeong"))


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def _rename(partial: Path, path: Path) -> None:
    try:
        partial.replace(path)
    except PermissionError:  # Windows refuses while someone reads `path`, which is soon over
        time.sleep(1)
        partial.replace(path)
