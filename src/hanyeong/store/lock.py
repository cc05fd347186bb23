"""Locking an output folder for one run, without ever harming one that holds something else."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from hanyeong.errors import ModelError
from hanyeong.files import TEMPORARY, remove, remove_abandoned
from hanyeong.store.folder import CHECKPOINTS, CONFIG, DATA, TOKENIZERS, WEIGHTS, ModelFolder

LOCK = ".hanyeong.lock"
SCRATCH = ".hanyeong.scratch"  # also marks a folder as ours before it has a config.json
_BEFORE_CONFIG = {DATA, *(name for kind in TOKENIZERS.values() for name in kind.file_names)}
_HARMLESS = {LOCK, SCRATCH, ".DS_Store", "Thumbs.db", "desktop.ini", "lost+found"}


@contextmanager
def lock_folder(path: Path) -> Iterator[Path]:
    """Lock `path`, which is new, empty or a run's own. Gives a scratch folder inside it."""
    import filelock

    existed, lock = path.exists(), filelock.FileLock(path / LOCK, timeout=0)
    try:
        if existed:
            _check_ours(path)
        path.mkdir(parents=True, exist_ok=True)
        lock.acquire()  # the system releases it when a process dies
        try:
            for name in (".", DATA, CHECKPOINTS):
                remove_abandoned(path / name)
            remove(path / SCRATCH)
            (path / SCRATCH).mkdir()
            yield path / SCRATCH
        finally:
            begun = (path / CONFIG).exists()
            for name in [SCRATCH] if begun else [*_BEFORE_CONFIG, SCRATCH]:
                remove(path / name)
            lock.release()
            if not (begun or existed):
                remove(path / LOCK)
                with suppress(OSError):
                    path.rmdir()
    except filelock.Timeout:
        raise ModelError(f"Another run is writing {path}. Stop it, or choose another -o.") from None
    except OSError as error:
        raise ModelError(f"Cannot write to {path}: {error.strerror}.") from error


def has_progress(path: Path) -> bool:
    """Whether a run got far enough here to have anything worth keeping."""
    return (path / WEIGHTS).exists() or any((path / CHECKPOINTS).glob("*.safetensors"))


def _check_ours(path: Path) -> None:
    if not path.is_dir():
        raise ModelError(f"{path} is a file. Give -o a new or empty folder.")
    names = {entry.name for entry in path.iterdir() if not TEMPORARY.fullmatch(entry.name)}
    if CONFIG in names and b'"format_version"' in (path / CONFIG).read_bytes():
        ModelFolder.read(path)
    elif others := sorted(names - _HARMLESS - (_BEFORE_CONFIG if SCRATCH in names else set())):
        listed = ", ".join(others if len(others) <= 3 else [*others[:3], "..."])
        raise ModelError(
            f"{path} holds something other than a hanyeong run ({listed}), and was left as it is. "
            "Give -o a new or empty folder."
        )
