"""Pairs kept on disk between two passes, with only their hashes in memory."""

from array import array
from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from hanyeong.corpus.hashes import Hashes, Mask, sentence_hashes
from hanyeong.corpus.pairs import Pair
from hanyeong.errors import CorpusError


def as_lines(pairs: list[Pair]) -> bytes:
    """Normalized text holds no tab and no line break, so it needs no quoting."""
    return "".join([f"{ko}\t{en}\n" for ko, en in pairs]).encode()


class Spool:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._ko, self._en = array("q"), array("q")  # they grow in place, unlike numpy's
        self._write(b"", "wb")

    def add(self, pairs: list[Pair]) -> None:
        self._write(as_lines(pairs), "ab")
        self._ko.frombytes(sentence_hashes(pair.ko for pair in pairs).tobytes())
        self._en.frombytes(sentence_hashes(pair.en for pair in pairs).tobytes())

    def hashes(self) -> tuple[Hashes, Hashes]:
        """Those of the Korean and of the English sentences. Nothing can be added after this."""
        return np.frombuffer(self._ko, np.int64), np.frombuffer(self._en, np.int64)

    def _write(self, content: bytes, mode: str) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open(mode) as file:
                file.write(content)
        except OSError as error:
            raise CorpusError(
                f"{self.path} cannot be written ({error.strerror}). "
                "Its disk needs room for a copy of the corpus's text."
            ) from None


class Selection:
    """The pairs of a spool that a mask picks. It can be iterated any number of times."""

    def __init__(self, path: Path, mask: Mask) -> None:
        self.path, self.mask = path, mask

    def lines(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from compress(file, self.mask.tobytes())

    def __iter__(self) -> Iterator[Pair]:
        for line in self.lines():
            yield Pair(*line[:-1].decode().split("\t"))

    def __len__(self) -> int:
        return int(self.mask.sum())

    def sample(self, count: int) -> "Selection":
        """At most `count` of the pairs, evenly spaced."""
        places = np.flatnonzero(self.mask)
        if len(places) <= count:
            return self
        mask = np.zeros_like(self.mask)
        mask[places[np.arange(count) * len(places) // max(count, 1)]] = True
        return Selection(self.path, mask)
