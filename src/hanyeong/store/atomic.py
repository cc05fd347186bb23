"""Writing a folder whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hanyeong.errors import ModelError
from hanyeong.files import TEMPORARY, temporary
from hanyeong.store.folder import CONFIG


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Gives a temporary folder, whose files become those of `path`, which is new or empty."""
    try:
        _check_free(path)
        # A folder that is there stays: it may be a mount point, or someone's working directory.
        existed = path.exists()
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary(path / "draft" if existed else path) as draft:
            draft.mkdir()
            yield draft
            files = sorted(draft.iterdir(), key=lambda file: file.name == CONFIG)
            for file in files:
                with file.open("r+b") as written:
                    os.fsync(written.fileno())
            _check_free(path)
            if existed:
                for file in files:  # config.json is last, since nothing loads without it
                    file.rename(path / file.name)
            else:
                draft.rename(path)
    except OSError as error:
        raise ModelError(f"Cannot write to {path}: {error.strerror or error}.") from error


def _check_free(path: Path) -> None:
    empty = path.is_dir() and all(TEMPORARY.fullmatch(entry.name) for entry in path.iterdir())
    if path.exists() and not empty:
        problem = "is not empty" if path.is_dir() else "is a file"
        raise ModelError(f"{path} {problem}, and was left as it is. Give a new or empty folder.")
