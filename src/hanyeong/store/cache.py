"""The fast engine's files: built from the weights at need, and kept as one zip in cache/."""

import hashlib
import os
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from hanyeong.events import Listener, Progress
from hanyeong.files import replacing, user_cache
from hanyeong.store.ctranslate2 import convert
from hanyeong.store.folder import CACHE, WEIGHTS, ModelFolder

_TASK = "Converting the model for CTranslate2"


def engine_files(folder: ModelFolder, quantization: str, progress: Listener) -> dict[str, bytes]:
    """By name, and as bytes, since native code may not open a Hangul path."""
    key = _key(folder)
    own = folder.path / CACHE / f"{quantization}-{key}.zip"
    # A read-only folder's files go to the user's cache, where its next version replaces them.
    owner = hashlib.sha256(os.fsencode(folder.path.resolve())).hexdigest()[:16]
    places = [own, user_cache() / "engines" / owner / own.name]
    if folder.is_ready:  # nothing is written into the installed package
        places.remove(own)
    for place in places:
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(place) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    progress(Progress(_TASK, 0))
    files = _build(folder, quantization)
    progress(Progress(_TASK, 1, 1))
    if _key(folder) == key:  # else training has replaced the weights meanwhile
        for place in places:
            with suppress(OSError):
                _keep(files, place, outdated=f"{quantization}-*.zip")
                break
    return files


def _key(folder: ModelFolder) -> str:
    """Of everything that the files are made from. It reads content, so it survives a copy."""
    from ctranslate2 import __version__

    checksum = 0
    with suppress(OSError), (folder.path / WEIGHTS).open("rb") as weights:  # _build will say why
        while chunk := weights.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    facts = __version__, folder.architecture, folder.settings.max_length, folder.tokenizer_files
    return hashlib.sha256(repr((checksum, facts)).encode()).hexdigest()[:16]


def _build(folder: ModelFolder, quantization: str) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        convert(folder, Path(scratch), quantization=quantization)
        return {path.name: path.read_bytes() for path in Path(scratch).iterdir()}


def _keep(files: dict[str, bytes], path: Path, outdated: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    for old in path.parent.glob(outdated):
        old.unlink(missing_ok=True)
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
