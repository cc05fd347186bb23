"""One corpus as an SQLite file in the user's cache, so that only the first start has to read it."""

import hashlib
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

from hanyeong.files import temporary, user_cache
from hanyeong.text.normalize import normalize
from hanyeong.translation.memory.reuse import pattern

VERSION = 1  # raise it when the tables or `pattern` change
MAX_TRIED = 20  # entries with one pattern, of which a text may reuse one
MAX_WORDS, MAX_HITS, MAX_CANDIDATES = 24, 200, 50  # these bound the search for a near match

_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE entries (source TEXT, translation TEXT, exact INTEGER, pattern INTEGER);
    CREATE VIRTUAL TABLE words USING fts5 (source, content = '', detail = none, columnsize = 0);
"""
_INDEXES = """
    CREATE INDEX by_exact ON entries (exact);
    CREATE INDEX by_pattern ON entries (pattern);
    INSERT INTO words (rowid, source) SELECT rowid, source FROM entries WHERE exact IS NOT NULL;
"""
_WORD = re.compile(r"[^\W_]+")
_TAG = re.compile(r"</?([A-Za-z\d][\w:.-]*+)(?:\s[^<>]*+)?(?<!/)>")


class Entry(NamedTuple):
    source: str
    translation: str


class Index:
    """Any thread may use it. Each search gives the latest entries first."""

    def __init__(self, name: object, state: object, read: Callable[[], Iterable[Entry]]) -> None:
        """`read` is called only if the cache has no index of this `name` in this `state`."""
        path = user_cache() / "memories" / f"{_digest(name)}-{_digest((VERSION, state))}.sqlite"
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

    def exact(self, text: str) -> list[Entry]:
        return self._entries("exact = ? AND source = ?", _key(text), text, limit=1)

    def with_pattern(self, wanted: str) -> Iterator[Entry]:
        found = self._entries("pattern = ?", _key(wanted), limit=MAX_TRIED)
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
        query = f"SELECT source, translation FROM entries WHERE {condition} ORDER BY rowid DESC"
        with self._lock:
            rows = self._database.execute(f"{query} LIMIT ?", (*values, limit))
            return [Entry(*row) for row in rows]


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
    database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?)", _rows(entries))
    database.executescript(_INDEXES)


def _rows(entries: Iterable[Entry]) -> Iterator[tuple[str, str, int | None, int]]:
    """An entry's parts have no exact key, so that they never win over a whole entry."""
    for entry in entries:
        for source, translation in _parts(entry):
            yield source, translation, None, _key(pattern(source))
        source, translation = map(normalize, entry)
        yield source, translation, _key(source), _key(pattern(source))


def _parts(entry: Entry) -> Iterator[Entry]:
    """The segments that a document may make of an entry: its lines, and its text without tags."""
    sources, translations = (text.split("\n") for text in entry)
    lines = [entry]
    if len(sources) == len(translations) > 1:
        lines = list(map(Entry, sources, translations))
    for line in lines:
        for part in dict.fromkeys([Entry(*map(_without_tags, line)), line]):
            if part != entry and all(part := Entry(*map(normalize, part))):
                yield part


def _without_tags(text: str) -> str:
    """A tag that has no partner stands for a word, and stays. So does code."""
    if "</" not in text:
        return text
    closed = {tag[1] for tag in _TAG.finditer(text) if tag[0].startswith("</")} - {"code"}
    return _TAG.sub(lambda tag: "" if tag[1] in closed else tag[0], text)


def _key(text: str) -> int:
    return zlib.crc32(text.encode())


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
