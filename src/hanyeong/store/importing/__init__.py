"""Where a pretrained model is found, and where its converted copy is kept.

Nothing here needs torch or the network once that copy exists.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from hanyeong.errors import ModelError
from hanyeong.events import Listener, Notice
from hanyeong.files import StrPath, user_cache
from hanyeong.store.folder import CONFIG, FORMAT_VERSION
from hanyeong.store.whole import whole_folder

Fetch = Callable[[str], Path | None]  # one of a model's files by its name, if it has that file
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def imported(location: StrPath, progress: Listener) -> Path | None:
    """The converted copy of the model at `location`; None if that is no foreign model."""
    path = Path(location)
    if _is_foreign(path):
        files = [(file.name, file.stat()) for file in sorted(path.iterdir()) if file.is_file()]
        state = [(name, s.st_size, s.st_mtime_ns) for name, s in files if not name.startswith(".")]
        copy = _place(path.resolve(), state, path.resolve().name)
        if not (copy / CONFIG).is_file():
            _convert(
                str(path), lambda n: path / n if (path / n).is_file() else None, copy, progress
            )
        return copy
    name = path.as_posix()
    # models/typo beside a folder models is a mistaken path, and is not for the hub to hear of.
    if _HUB_NAME.fullmatch(os.fspath(location).replace(os.sep, "/")) and not path.parent.exists():
        copy = _place(name, "hub", path.name)
        if not (copy / CONFIG).is_file():
            from hanyeong.store.importing.hub import hub_files

            _convert(name, hub_files(name, progress), copy, progress)
        return copy
    return None


def _is_foreign(path: Path) -> bool:
    try:
        config = json.loads((path / CONFIG).read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(config, dict) and "model_type" in config and "format_version" not in config


def _place(origin: object, state: object, name: str) -> Path:
    """The last part is for people, since a fine-tuned model records its base by that name."""

    def key(value: object) -> str:
        return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]

    return user_cache() / "imported" / key(str(origin)) / key((FORMAT_VERSION, state)) / name


def _convert(name: str, fetch: Fetch, copy: Path, progress: Listener) -> None:
    from hanyeong.store.importing.marian import Checkpoint

    checkpoint = Checkpoint(name, fetch)
    try:
        with whole_folder(copy) as draft:
            checkpoint.convert(draft, progress)
    except ModelError:
        if not (copy / CONFIG).is_file():  # else another process has just done the same
            raise
    for version in copy.parent.parent.iterdir():
        if version != copy.parent:  # made from files that have changed since
            shutil.rmtree(version, ignore_errors=True)
    progress(Notice("imported", f"Converted {name}. Later starts will use {copy}."))
