"""A translation memory: approved translations, which are used instead of the model's.

index.py    finds the entries of one corpus
reuse.py    fits an entry to a text that has other numbers or placeholders
"""

import threading
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from hanyeong.config import Direction
from hanyeong.corpus import Sources
from hanyeong.corpus.reader import read_approved
from hanyeong.corpus.review import WHERE_TO_CORRECT
from hanyeong.corpus.sources import Location, is_plain_text, locate, versions
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.tables.file import File
from hanyeong.text.normalize import normalize
from hanyeong.text.scripts import Language
from hanyeong.translation.memory.index import Entry, Index
from hanyeong.translation.memory.reuse import exchange, has_same_values, lost_placeholders, pattern

EXCHANGED = 0.99  # the confidence of a reused entry, which a review lists before the exact ones
MIN_SIMILARITY = 60  # percent, of a near match


class Match(NamedTuple):
    source: str  # the text that was looked up
    text: str
    confidence: float
    warnings: tuple[Notice, ...]


class NearMatch(NamedTuple):
    source: str  # of the entry
    text: str
    similarity: int  # percent


class Memory:
    """The pairs of some corpora, of which a later one wins. Any thread may use it."""

    def __init__(
        self,
        corpora: Sources,
        direction: Direction,
        encoding: str | None = None,
        progress: Listener = ignore,
    ) -> None:
        self.locations, self.direction = locate(corpora), direction
        self._language: Language = "en" if direction == "ko-en" else "ko"
        self._encoding = encoding
        self._groups = list(_groups(self.locations))
        self._states = [versions(group) for group in self._groups]
        self._indexes = [self._open(n, progress) for n in range(len(self._groups))]
        self._lock = threading.Lock()

    def refresh(self, progress: Listener = ignore) -> None:
        """Read again each corpus whose files have changed. One that is now unreadable is kept."""
        with self._lock:
            for number, group in enumerate(self._groups):
                if (state := versions(group)) != self._states[number]:
                    self._states[number] = state
                    try:
                        self._indexes[number] = self._open(number, progress)
                    except CorpusError as error:  # perhaps it is being saved right now
                        message = f"The memory keeps its earlier entries. {error}"
                        progress(Notice("memory", message, warning=True))

    def find(self, text: str) -> Match | None:
        """The approved translation of `text`, or else one that differs only in its variables."""
        if not (wanted := normalize(text)):
            return None
        best = None
        for index in reversed(self._indexes):
            for entry in index.exact(wanted) or index.with_pattern(pattern(wanted)):
                if entry.source != wanted and not has_same_values(entry.source, wanted):
                    entry = entry._replace(confidence=min(entry.confidence, EXCHANGED))
                if best and best.confidence >= entry.confidence:
                    continue
                if found := exchange(entry.source, entry.translation, wanted, self._language):
                    best = Match(text, found, entry.confidence, _warnings(wanted, found))
            if best and best.confidence == 1:
                break
        return best

    def nearest(self, text: str) -> NearMatch | None:
        """The entry whose source is most like `text`, by their edit distance in characters."""
        from rapidfuzz import fuzz, process

        text = normalize(text)
        entries = [
            entry
            for index in reversed(self._indexes)
            for entry in index.exact(text) or index.sharing_words(text)
        ]
        sources = [entry.source for entry in entries]
        best = process.extractOne(text, sources, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY)
        return NearMatch(best[0], entries[best[2]].translation, int(best[1])) if best else None

    def _open(self, number: int, progress: Listener) -> Index:
        group = self._groups[number]
        names = [each.resolve() if isinstance(each, Path) else each for each in group]

        def read() -> Iterator[Entry]:
            for ko, en in read_approved(group, self._encoding, progress):
                yield Entry(ko, en) if self.direction == "ko-en" else Entry(en, ko)

        index = Index((names, self.direction, self._encoding), self._states[number], read)
        if index.is_empty():  # any other corpus without pairs is an error
            message = f"{group[0]} has no corrections yet. {WHERE_TO_CORRECT}"
            progress(Notice("memory", message, warning=True))
        return index


def _groups(locations: list[Location]) -> Iterator[list[Location]]:
    """Each corpus has an index of its own, so that a few corrections are read in a moment."""
    for are_sides, run in groupby(locations, _may_be_one_side):
        group = list(run)
        yield from [group] if are_sides else ([location] for location in group)


def _may_be_one_side(location: Location) -> bool:
    """Whether it is a text file, such as memory.ko, which is read together with memory.en."""
    is_file = isinstance(location, Path) and location.is_file()
    return is_file and is_plain_text(File.on_disk(Path(location), str(location)))


def _warnings(source: str, translation: str) -> tuple[Notice, ...]:
    fault = "The approved translation leaves out {}."
    return tuple(
        Notice("literal", fault.format(text), True, {"text": text, "fault": "missing"})
        for text in dict.fromkeys(lost_placeholders(source, translation))
    )
