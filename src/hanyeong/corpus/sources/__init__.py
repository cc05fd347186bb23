"""From what the user named to the files that it holds."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hanyeong.corpus import limits
from hanyeong.corpus.pairs import Sources
from hanyeong.corpus.sources import archives
from hanyeong.corpus.sources.aligned import Unit, pair_up
from hanyeong.corpus.sources.file import File, reading
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice

Location = Path | str  # a str is a URL or the name of an open corpus

STARTER = Path(__file__).parents[2] / "data" / "starter"

_REMOTE = re.compile(r"https?://|opus:", re.IGNORECASE)
# What systems and editors leave beside files: .DS_Store, ._a.tsv, ~$a.xlsx.
_LITTER = re.compile(r"/(\.[^./]|~\$|__MACOSX/)")


def locate(sources: Sources) -> list[Location]:
    """Check that each source exists, without reading or downloading any."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    return [_locate(os.fspath(source)) for source in listed]


def _locate(source: str) -> Location:
    if _REMOTE.match(source):
        from hanyeong.corpus.sources.download import open_corpus

        open_corpus(source)
        return source
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on "~$a.xlsx")
    with reading(source):
        if source == "starter" and not path.exists():
            return STARTER
        if not (source and path.exists()):
            raise CorpusError(f"{source or repr(source)} does not exist. Check the path.")
        if not (path.is_file() or path.is_dir()):
            raise CorpusError(f"{source} is a pipe or a device. Save the corpus to a file first.")
    return path


def find_files(locations: list[Location], progress: Listener) -> Iterator[Unit]:
    """Every file, in a fixed order. One inside an archive can be read until the next is taken."""
    paths = [_local(location, progress) for location in locations]
    wholes = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (keeps links' names)
    namesakes = Counter(path.name for path in set(wholes))
    files: list[File] = []
    for path in wholes:
        name = path.name if namesakes[path.name] == 1 else f"{path.parent.name}/{path.name}"
        files += _folder(path, name, progress) if path.is_dir() else [_file(path, name, named=True)]
    yield from _unpack(files, depth=0)


def _local(location: Location, progress: Listener) -> Path:
    if isinstance(location, Path):
        return location
    from hanyeong.corpus.sources.download import fetch

    return fetch(location, progress)


def _file(path: Path, name: str, named: bool = False) -> File:
    return File.on_disk(path, archives.readable_name(name), named)


def _folder(
    folder: Path, name: str, progress: Listener, above: tuple[Path, ...] = ()
) -> Iterator[File]:
    if folder.resolve() in above:  # a link that leads in a circle
        return
    with reading(name):
        paths = sorted(folder.iterdir(), key=lambda path: archives.readable_name(path.name))
    for path in paths:
        if _LITTER.match(f"/{path.name}/"):
            continue
        if _is_model(path):  # as after `train . -o model`; it has held-out pairs and JSON files
            progress(Notice("skipped", f"Skipped {name}/{path.name}: a model folder."))
        elif path.is_dir():
            yield from _folder(path, f"{name}/{path.name}", progress, (*above, folder.resolve()))
        elif path.is_file():
            yield _file(path, f"{name}/{path.name}")


def _is_model(path: Path) -> bool:
    return os.path.isfile(path / "config.json") and any(path.glob("tokenizer*.json"))  # noqa: PTH113 (never raises)


def _unpack(files: list[File], depth: int) -> Iterator[Unit]:
    for unit in pair_up([archives.decompressed(file) for file in files]):
        file = unit[0]
        if file.suffix not in archives.SUFFIXES:
            yield unit
            continue
        if depth == limits.MAX_NESTING:
            raise CorpusError(
                f"{file.name} is nested more than {depth} archives deep. Unpack the outer ones."
            )
        with archives.members(file) as members:
            inside = [each for each in members if not _LITTER.search(each.name, len(file.name))]
            yield from _unpack(inside, depth + 1)
