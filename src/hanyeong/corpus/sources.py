"""From what the user named to the files that it holds."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from hanyeong.corpus import archives
from hanyeong.corpus.alignment import are_parallel
from hanyeong.corpus.download import OPEN_CORPORA, fetch
from hanyeong.corpus.pairs import Sources
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice
from hanyeong.tables.file import File, reading
from hanyeong.text.scripts import Language, has_both_languages, language_of

Location = Path | str  # a str is a URL, or the name of an open corpus to download
Unit = tuple[File] | tuple[File, File]  # one file, or a Korean file and its English one

STARTER = Path(__file__).parents[1] / "data" / "starter"
MAX_NESTING = 4  # archives inside archives

# What systems and editors leave beside files: .DS_Store, ._a.tsv, ~$a.xlsx.
_LITTER = re.compile(r"/(\.[^./]|~\$|__MACOSX/)")
_MODEL_FILE = re.compile(r"tokenizer.*\.json|.+\.(spm|safetensors)")
_TAGS = "ko_kr|en_us|korean|english|kor|eng|ko|kr|en|source|target|src|tgt|trg"
_TAG = re.compile(f"(?<![a-z])({_TAGS})(?![a-z])|한국어|한글|국문|원문|영어|영문|번역문")
_ROLE = re.compile(r"(?<![a-z])(ref|reference|orig|original|trans|translation)(?![a-z])|[-_. ]")


def locate(sources: Sources) -> list[Location]:
    """Check that each source exists, without reading or downloading any."""
    listed = [sources] if isinstance(sources, str | os.PathLike) else sources
    return [_locate(os.fspath(source)) for source in listed]


def _locate(source: str) -> Location:
    if source.lower().startswith(("http://", "https://")) or source.lower() in OPEN_CORPORA:
        return source
    if source.lower().startswith("opus:"):
        raise CorpusError(f"{source} is not known. Give a URL, or {', '.join(OPEN_CORPORA)}.")
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises on "~$a.xlsx")
    with reading(source):
        if source == "starter" and not path.exists():
            return STARTER
        if not (source and path.exists()):
            raise CorpusError(f"{source or repr(source)} does not exist. Check the path.")
        if not (path.is_file() or path.is_dir()):
            raise CorpusError(f"{source} is a pipe or a device. Save the corpus to a file first.")
    return path


def versions(locations: list[Location]) -> list[tuple[str, int, int, int]]:
    """What changes whenever a file among `locations` does. None of them is opened."""
    found = []
    with suppress(CorpusError, OSError):  # reading will report it
        for location in locations:
            for path, name in _walk(location, "") if isinstance(location, Path) else ():
                status = path.stat()
                found.append((name, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return found


def find_files(
    locations: list[Location], encoding: str | None, progress: Listener
) -> Iterator[Unit]:
    """Every file, in a fixed order. One inside an archive can be read until the next is taken."""
    paths = [each if isinstance(each, Path) else fetch(each, progress) for each in locations]
    paths = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (keeps links' names)
    namesakes = Counter(path.name for path in set(paths))
    files: list[File] = []
    for path in paths:
        shown = path.name if namesakes[path.name] == 1 else f"{path.parent.name}/{path.name}"
        name = archives.readable_name(shown)
        found = [replace(File.on_disk(*each), named=path.is_file()) for each in _walk(path, name)]
        files += _without_models(found, progress, but=name)
    yield from _unpack(files, encoding, progress)


def _walk(path: Path, name: str, above: tuple[Path, ...] = ()) -> Iterator[tuple[Path, str]]:
    with reading(name):
        if path.is_file():
            yield path, name
        elif path.is_dir() and path.resolve() not in above:  # a link may lead in a circle
            children = sorted((archives.readable_name(c.name), c) for c in path.iterdir())
            for child_name, child in children:
                if not _LITTER.match(f"/{child_name}/"):
                    yield from _walk(child, f"{name}/{child_name}", (*above, path.resolve()))


def _unpack(
    files: list[File], encoding: str | None, progress: Listener, depth: int = 0
) -> Iterator[Unit]:
    files = [replace(archives.decompressed(f), encoding=encoding, progress=progress) for f in files]
    for unit in _pair_up(files):
        file = unit[0]
        if file.suffix not in archives.SUFFIXES:
            yield unit
        elif depth == MAX_NESTING:
            raise CorpusError(
                f"{file.name} is nested more than {depth} archives deep. Unpack the outer ones."
            )
        else:
            with archives.members(file) as members:
                kept = [each for each in members if not _LITTER.search(each.name, len(file.name))]
                yield from _unpack(_without_models(kept, progress), encoding, progress, depth + 1)


def _without_models(files: list[File], progress: Listener, but: str = "") -> list[File]:
    """A model folder, as after `train . -o model`, holds its test pairs, which are no corpus."""
    paths = [file.name.rpartition("/") for file in files]
    configured = {folder for folder, _, name in paths if name == "config.json" and folder != but}
    models = configured & {folder for folder, _, name in paths if _MODEL_FILE.fullmatch(name)}
    for model in sorted(models):
        progress(Notice("skipped", f"Skipped {model}: a model folder."))
    prefixes = tuple(f"{model}/" for model in models)
    return [file for file in files if not file.name.startswith(prefixes)]


def is_plain_text(file: File) -> bool:
    return file.suffix in ("", ".txt", ".text") or bool(_TAG.fullmatch(file.suffix[1:]))


def _pair_up(files: list[File]) -> list[Unit]:
    """The files in their order, with each Korean text file joined to its English one."""
    english: dict[File, File] = {}
    single = [file for file in files if is_plain_text(file)]
    for key, must_fit in _GROUPINGS:
        groups = defaultdict(list)
        for file in single:
            groups[key(file)].append(file)
        for group in (group for name, group in groups.items() if name and len(group) > 1):
            english |= _match(group, must_fit)
        taken = {*english, *english.values()}
        single = [file for file in single if file not in taken]
    partners = set(english.values())
    return [
        (file, english[file]) if file in english else (file,)
        for file in files
        if file not in partners
    ]


def _untagged(file: File) -> str:
    return "/" + _TAG.sub("", file.name.lower())


def _has_tag(file: File) -> bool:
    return bool(_TAG.search(file.name.rpartition("/")[2].lower()))


# What aligned files may have in common, surest first, and whether their lines must confirm it.
_GROUPINGS: list[tuple[Callable[[File], object], bool]] = [
    (_untagged, False),
    (lambda file: _has_tag(file) and _ROLE.sub("", _untagged(file)), False),
    (lambda file: file.named, False),
    (lambda file: _has_tag(file) and PurePosixPath(file.name).parent, True),
]


def _match(files: list[File], must_fit: bool) -> dict[File, File]:
    """The Korean file and the English file, if there is one of each."""
    found = defaultdict(list)
    for file in files:
        found[_language(_top(file))].append(file)
    if not len(found["ko"]) == len(found["en"]) == 1:
        return {}
    korean, english = found["ko"][0], found["en"][0]
    return {} if must_fit and not are_parallel(_top(korean), _top(english)) else {korean: english}


def _top(file: File) -> list[str]:
    try:
        return [line.strip() for line in islice(file.lines(), 500)]
    except CorpusError:
        if file.named or _has_tag(file):
            raise
        return []


def _language(lines: list[str]) -> Language | None:
    """The language of a file that has only one."""
    lines = [line for line in lines if line]
    if 2 * sum(has_both_languages(line.split("\t")) for line in lines) > len(lines):
        return None
    found = [language_of(line) for line in lines]
    if 2 * found.count("ko") > found.count("en"):
        return "ko"
    return "en" if "en" in found else None
