"""Taking an output folder for one run, without ever harming one that holds something else."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from hanyeong.errors import ModelError
from hanyeong.files import PARTIAL
from hanyeong.store.cache import CACHE
from hanyeong.store.folder import (
    CHECKPOINTS,
    CONFIG,
    DATA,
    MARIAN_ENTRIES,
    MARIAN_MODELS,
    WEIGHTS,
    ModelFolder,
)

LOCK = ".hanyeong.lock"
SCRATCH = ".hanyeong.scratch"  # also marks a folder as ours before it has a config.json
_BEFORE_CONFIG = {DATA, "tokenizer.json", "tokenizer.ko.json", "tokenizer.en.json"}
_BEFORE_CONFIG |= {*MARIAN_MODELS, *MARIAN_ENTRIES}
_HARMLESS = {LOCK, SCRATCH, ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


@contextmanager
def claim(path: Path) -> Iterator[Path]:
    """Lock `path`, which is new, empty or a run's own. Gives a scratch folder inside it."""
    existed, lock = path.exists(), filelock.FileLock(path / LOCK, timeout=0)
    try:
        if existed:
            _check_ours(path)
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()  # the system lets go of it when a process dies
    except filelock.Timeout:
        raise ModelError(f"Another run is writing {path}. Stop it, or choose another -o.") from None
    except OSError as error:
        raise ModelError(f"Cannot write to {path}: {error.strerror}.") from error
    try:
        for name in (".", DATA, CHECKPOINTS, CACHE):  # what a kill left half written
            for partial in (path / name).glob(f".*{PARTIAL}"):
                partial.unlink(missing_ok=True)
        shutil.rmtree(path / SCRATCH, ignore_errors=True)
        (path / SCRATCH).mkdir()
        yield path / SCRATCH
    except OSError as error:
        raise ModelError(f"Cannot write to {path}: {error.strerror}.") from error
    finally:
        begun = (path / CONFIG).exists()
        for name in [SCRATCH] if begun else [*_BEFORE_CONFIG, SCRATCH]:
            _remove(path / name)
        lock.release()
        if not (begun or existed):
            with suppress(OSError):
                _remove(path / LOCK)
                path.rmdir()


def has_progress(path: Path) -> bool:
    """Whether a run got far enough here to have anything worth keeping."""
    return (path / WEIGHTS).exists() or any((path / CHECKPOINTS).glob("*.safetensors"))


def _check_ours(path: Path) -> None:
    if not path.is_dir():
        raise ModelError(f"{path} is a file. Give -o a new or empty folder.")
    names = {entry.name for entry in path.iterdir() if not entry.name.endswith(PARTIAL)}
    if CONFIG in names and b'"format_version"' in (path / CONFIG).read_bytes():
        ModelFolder.open(path)
    elif others := sorted(names - _HARMLESS - (_BEFORE_CONFIG if SCRATCH in names else set())):
        listed = ", ".join(others[:3]) + ", ..." * (len(others) > 3)
        raise ModelError(
            f"{path} holds something other than a hanyeong run ({listed}), and was left as it is. "
            "Give -o a new or empty folder."
        )


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
