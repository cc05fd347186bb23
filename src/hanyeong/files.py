"""Writing files so that a kill or a full disk leaves the old file or the new, never half of one."""

import hashlib
import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import IOBase
from pathlib import Path
from typing import BinaryIO

from hanyeong.errors import CorpusError, SettingsError

StrPath = str | os.PathLike[str]
TEMPORARY = re.compile(r"\..*\.[0-9a-f]{8}\.\d+\.partial(\.lock)?")


def check_output(output: StrPath | None, inputs: Iterable[object], flag: str = "-o") -> None:
    """Refuse to replace an input, whatever name or link leads to it.

    An input is a path or an open file. A folder stands for every file in it. Anything else, such
    as None or a URL, is passed over.
    """
    if output is None or not os.path.isfile(output):  # noqa: PTH113 (never raises)
        return
    target = Path(output).stat()
    for each in inputs:
        with suppress(OSError, ValueError):  # what cannot be found cannot be replaced
            if isinstance(each, IOBase) and os.path.samestat(target, os.fstat(each.fileno())):
                name = f"{output}, which is the input"
            elif isinstance(each, str | os.PathLike) and _holds(Path(each), target, set()):
                part = f"{output}, which is in " if Path(each).is_dir() else ""
                name = f"{part}the input {each}"
            else:
                continue
            raise SettingsError(f"{flag} would replace {name}. Write to another file.")


def _holds(path: Path, target: os.stat_result, seen: set[Path]) -> bool:
    with suppress(OSError):  # a broken link, or a folder that cannot be listed
        if not path.is_dir():
            return os.path.samestat(target, path.stat())
        if path.resolve() not in seen:  # links may lead in a circle
            seen.add(path.resolve())
            return any(_holds(entry, target, seen) for entry in path.iterdir())
    return False


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write under a temporary name; on success, sync the file and rename it to `path`."""
    if path.exists() and not path.is_file():  # a device or a pipe is written to, never replaced
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()  # a link stays a link
    old = path.stat() if path.exists() else None
    mode = 0o666 if old is None else old.st_mode & 0o600  # private until it has the old group
    with temporary(path) as partial:
        with open(partial, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            if old is not None:
                _copy_permissions(old, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        try:
            partial.replace(path)
        except PermissionError:  # Windows refuses while someone reads `path`, which is soon over
            time.sleep(1)
            partial.replace(path)


def _copy_permissions(old: os.stat_result, path: Path) -> None:
    if hasattr(os, "chown"):
        for owner, group in [(-1, old.st_gid), (old.st_uid, -1)]:
            with suppress(OSError):  # only root may give a file away
                os.chown(path, owner, group)
    with suppress(OSError):  # FAT has no modes
        path.chmod(stat.S_IMODE(old.st_mode))


@contextmanager
def temporary(path: Path) -> Iterator[Path]:
    """An unused name beside `path`, for a file or a folder that is removed afterwards.

    A lock marks it as in use. The system releases the lock when a process dies, so the next write
    to this folder can tell what a kill left behind.
    """
    from filelock import FileLock

    remove_abandoned(path.parent)
    partial = path.with_name(f".{path.name[:40]}.{secrets.token_hex(4)}.{os.getpid()}.partial")
    lock = FileLock(f"{partial}.lock", timeout=5)
    try:
        Path(lock.lock_file).touch()  # raises if the folder is missing or read-only
        with suppress(OSError, NotImplementedError):  # some network drives have no locks
            lock.acquire()
        yield partial
    finally:
        remove(partial)
        lock.release()
        remove(Path(lock.lock_file))


def remove_abandoned(folder: Path) -> None:
    """Remove the temporary files and folders in `folder` that no live process is writing."""
    from filelock import FileLock

    for lock in folder.glob(".*.partial.lock"):
        partial = lock.with_suffix("")
        with suppress(OSError, NotImplementedError):  # Timeout, if it is held, is an OSError
            # A new lock with no file yet belongs to a writer that is just starting.
            started = partial.exists() or time.time() - lock.stat().st_mtime > 60
            if started and TEMPORARY.fullmatch(lock.name):
                with FileLock(lock, timeout=0):
                    remove(partial)
                remove(lock)


def remove(path: Path) -> None:
    """Remove a file or a folder, if that is possible."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


@contextmanager
def user_output(path: Path, flag: str = "-o") -> Iterator[BinaryIO]:
    """`replacing`, for a file that the user named with `flag`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise CorpusError(
            f"Cannot write {path}: {error.strerror}. Choose another {flag}."
        ) from error


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def user_cache() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("HANYEONG_CACHE") or user_cache_path("hanyeong"))


def cache_key(value: object, length: int = 16) -> str:
    """A part of a file name in the cache, which is the same for equal values."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:length]
