"""From a MODEL, as the user names it, to a model folder.

A pretrained model is converted once, into the user's cache. After that it needs neither torch nor
the network.
"""

import json
import os
import re
from pathlib import Path

from hanyeong.config import DIRECTIONS
from hanyeong.errors import ModelError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath, cache_key, remove, user_cache
from hanyeong.store.atomic import atomic_folder
from hanyeong.store.folder import CONFIG, FORMAT_VERSION, READY, ModelFolder
from hanyeong.store.importing import convert
from hanyeong.store.importing.bert import ENCODERS, Encoder
from hanyeong.store.importing.checkpoint import Checkpoint

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_CONVERSION = 2  # raise it when a converter's result changes, so that older copies are made again


def open_model(name: StrPath, *, progress: Listener = ignore) -> ModelFolder:
    """`name` is a model folder, a ready model, or a pretrained model's folder or hub name."""
    path = Path(name)
    if name in DIRECTIONS and not path.is_dir():
        path = READY / name
    elif _is_pretrained(path):
        files = [(file.name, file.stat()) for file in sorted(path.iterdir()) if file.is_file()]
        state = [(n, s.st_size, s.st_mtime_ns) for n, s in files if not n.startswith(".")]
        copy = _cached(path.resolve(), state, path.resolve().name)
        if not (copy / CONFIG).is_file():
            _convert(Checkpoint.in_folder(path), copy, progress)
        path = copy
    elif _is_on_hub(name):
        copy = _cached(path.as_posix(), "hub", path.name)
        if not (copy / CONFIG).is_file():
            _convert(_checkpoint(path, progress), copy, progress)
        path = copy
    folder = ModelFolder.read(path)
    if folder.run.imported:
        for code, message in folder.run.imported.warnings.items():
            progress(Notice(code, message, warning=True))
    return folder


def open_encoder(name: str, *, progress: Listener = ignore) -> Encoder:
    """`name` is `multilingual`, or a pretrained encoder's folder or name on the hub."""
    name = name if Path(name).is_dir() else ENCODERS.get(name, name)
    if not (Path(name).is_dir() or _is_on_hub(name)):
        raise ModelError(f"There is no encoder {name}. Give multilingual, a hub name or a folder.")
    return Encoder.of(_checkpoint(Path(name), progress))


def _checkpoint(path: Path, progress: Listener) -> Checkpoint:
    if path.is_dir():
        return Checkpoint.in_folder(path)
    from hanyeong.store.importing.hub import hub_checkpoint

    return hub_checkpoint(path.as_posix(), progress)


def _is_on_hub(name: StrPath) -> bool:
    """Beside a folder named models, models/typo is a mistaken path, and is not sent to the hub."""
    looks_so = _HUB_NAME.fullmatch(os.fspath(name).replace(os.sep, "/"))
    return bool(looks_so) and not Path(name).parent.exists()


def _is_pretrained(path: Path) -> bool:
    try:
        config = json.loads((path / CONFIG).read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(config, dict) and "model_type" in config and "format_version" not in config


def _cached(origin: object, state: object, name: str) -> Path:
    """It ends in the model's name, since a fine-tuned model records its base by that."""

    version = FORMAT_VERSION, _CONVERSION, state
    return user_cache() / "imported" / cache_key(str(origin), 12) / cache_key(version, 12) / name


def _convert(checkpoint: Checkpoint, copy: Path, progress: Listener) -> None:
    try:
        with atomic_folder(copy) as draft:
            convert(checkpoint, draft, progress)
    except ModelError:
        if not (copy / CONFIG).is_file():  # else another process has just done the same
            raise
    for version in copy.parent.parent.iterdir():
        if version != copy.parent:  # made from files that have changed since
            remove(version)
    progress(Notice("imported", f"Converted {checkpoint.name}. Later starts will use {copy}."))
