"""One corpus as an SQLite file in the user's cache, so that only the first start has to read it."""

import os
import re
import sqlite3
import threading
import weakref
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from hanyeong.files import cache_key, temporary, user_cache
from hanyeong.text.normalize import normalize
from hanyeong.text.sentences import split_sentences
from hanyeong.translation.memory.reuse import pattern, without_tags

VERSION = 4  # raise it when the tables, their rows or `pattern` change
BY_POSITION = 0.95  # the confidence of a sentence that was cut from a longer entry
MAX_TRIED = 20  # entries with one pattern, of which a text may reuse one
MAX_WORDS, MAX_HITS, MAX_CANDIDATES = 24, 200, 50  # these bound the search for a near match

_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE entries (source TEXT, translation TEXT, confidence REAL, exact INT, pattern INT);
    CREATE VIRTUAL TABLE words USING fts5 (source, content = '', detail = none, columnsize = 0);
"""
_INDEXES = """
    CREATE INDEX by_exact ON entries (exact);
    CREATE INDEX by_pattern ON entries (pattern);
    INSERT INTO words (rowid, source) SELECT rowid, source FROM entries WHERE exact IS NOT NULL;
"""
_WORD = re.compile(r"[^\W_]+")


class Entry(NamedTuple):
    source: str
    translation: str
    confidence: float = 1.0


class Index:
    """Any thread may use it. Each search gives the latest entries first."""

    def __init__(self, name: object, state: object, read: Callable[[], Iterable[Entry]]) -> None:
        """`read` is called only if the cache has no index of this `name` in this `state`."""
        folder = user_cache() / "memories"
        path = folder / f"{cache_key(name)}-{cache_key((VERSION, state))}.sqlite"
        try:
            self._database = _open(path)
        except sqlite3.Error:  # it is missing or damaged
            try:
                _write(path, read())
                self._database = _open(path)
            except (OSError, sqlite3.Error):  # the cache is read-only or full
                self._database = sqlite3.connect(":memory:", check_same_thread=False)
                _fill(self._database, read())
        self._lock = threading.Lock()
        weakref.finalize(self, self._database.close)

    def is_empty(self) -> bool:
        return not self._entries("TRUE", limit=1)

    def exact(self, text: str) -> list[Entry]:
        return self._entries("exact = ? AND source = ?", _key(text), text, limit=1)

    def with_pattern(self, wanted: str) -> Iterator[Entry]:
        """A pattern without a word, such as that of a lone number, says nothing about a text."""
        limit = MAX_TRIED if _WORD.search(wanted) else 0
        found = self._entries("pattern = ?", _key(wanted), limit=limit)
        return (entry for entry in found if pattern(entry.source) == wanted)

    def sharing_words(self, text: str) -> list[Entry]:
        """The entries that have the most of the text's rare words."""
        words = [f'"{word}"' for word in dict.fromkeys(_WORD.findall(text.lower()))][:MAX_WORDS]
        hits = {word: self._hits(word) for word in words}
        # A common word says little alone, but it may be rare together with its neighbour.
        common = [word for word in words if len(hits[word]) == MAX_HITS]
        votes: Counter[int] = Counter()
        for rows in [*hits.values(), *(self._hits(f"{a} {b}") for a, b in pairwise(common))]:
            votes.update(dict.fromkeys(rows, 1 if len(rows) == MAX_HITS else 3))
        best = [row for row, _ in votes.most_common(MAX_CANDIDATES)]
        return self._entries(f"rowid IN ({','.join('?' * len(best))})", *best, limit=len(best))

    def _hits(self, words: str) -> list[int]:
        query = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?"
        with self._lock:
            return [row for (row,) in self._database.execute(query, (words, MAX_HITS))]

    def _entries(self, condition: str, *values: str | int, limit: int) -> list[Entry]:
        query = f"SELECT * FROM entries WHERE {condition} ORDER BY rowid DESC LIMIT ?"
        with self._lock:
            return [Entry(*row[:3]) for row in self._database.execute(query, (*values, limit))]


def _open(path: Path) -> sqlite3.Connection:
    # The file never changes, so SQLite needs none of the locks that a network drive may lack.
    address = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
    database = sqlite3.connect(address, uri=True, check_same_thread=False)
    try:
        database.execute("SELECT * FROM entries LIMIT 1").fetchall()
    except sqlite3.Error:
        database.close()
        raise
    return database


def _write(path: Path, entries: Iterable[Entry]) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds the user's text
    with temporary(path) as partial:
        with closing(sqlite3.connect(partial)) as database:
            _fill(database, entries)
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        for outdated in path.parent.glob(f"{path.stem.partition('-')[0]}-*.sqlite"):
            with suppress(OSError):  # Windows cannot remove one that is still open
                outdated.unlink()
        partial.replace(path)


def _fill(database: sqlite3.Connection, entries: Iterable[Entry]) -> None:
    database.executescript(_TABLES)
    database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", _rows(entries))
    database.executescript(_INDEXES)


def _rows(entries: Iterable[Entry]) -> Iterator[tuple[str, str, float, int | None, int]]:
    """An entry's parts have no exact key, so that they never win over a whole entry."""
    for entry in entries:
        source, translation = normalize(entry.source), normalize(entry.translation)
        for part in dict.fromkeys(_parts(entry)):
            if all(part) and part.source != source:
                yield *part, None, _key(pattern(part.source))
        yield source, translation, 1.0, _key(source), _key(pattern(source))


def _parts(entry: Entry) -> Iterator[Entry]:
    """What a document may make of an entry: its lines, also without tags, and its sentences."""
    lines = _aligned(entry.source.split("\n"), entry.translation.split("\n"))
    for line in lines or [(entry.source, entry.translation)]:
        yield Entry(normalize(line[0]), normalize(line[1]))
        source, translation = (normalize(without_tags(text)) for text in line)
        yield Entry(source, translation)
        if len(sentences := split_sentences(source)[::2]) > 1:
            for pair in _aligned(sentences, split_sentences(translation)[::2]):
                yield Entry(*pair, BY_POSITION)


def _aligned(sources: list[str], translations: list[str]) -> list[tuple[str, str]]:
    is_even = len(sources) == len(translations)
    return list(zip(sources, translations, strict=True)) if is_even else []


def _key(text: str) -> int:
    return zlib.crc32(text.encode())
