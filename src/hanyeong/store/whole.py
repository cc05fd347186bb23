"""Writing a folder whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hanyeong.errors import ModelError
from hanyeong.files import PARTIAL


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Gives a temporary folder, whose files become those of `path`, which is new or empty."""
    try:
        _check_free(path)
        # A folder that is there stays: it may be a mount point, or someone's working directory.
        existed = path.exists()
        draft = (path if existed else path.parent) / f".{secrets.token_hex(4)}{PARTIAL}"
        draft.mkdir(parents=True)
        try:
            yield draft
            files = sorted(draft.iterdir(), key=lambda file: file.name == "config.json")
            for file in files:
                with file.open("r+b") as written:
                    os.fsync(written.fileno())
            _check_free(path)
            if existed:
                for file in files:  # config.json last: nothing loads without it
                    file.rename(path / file.name)
            else:
                draft.rename(path)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise ModelError(f"Cannot write to {path}: {error.strerror or error}.") from error


def _check_free(path: Path) -> None:
    if path.is_dir() and all(entry.name.endswith(PARTIAL) for entry in path.iterdir()):
        return
    if path.exists():
        problem = "is not empty" if path.is_dir() else "is a file"
        raise ModelError(f"{path} {problem}, and was left as it is. Give a new or empty folder.")
