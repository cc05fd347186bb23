"""Sets of sentences at 8 bytes each, so that tens of millions fit in memory."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

from hanyeong.text.normalize import match_key

Hashes = NDArray[np.int64]
Mask = NDArray[np.bool_]


def sentence_hashes(sentences: Iterable[str]) -> Hashes:
    """A hash of each sentence's `match_key`, the same in every process and on every machine."""
    digests = (blake2b(match_key(text).encode(), digest_size=8).digest() for text in sentences)
    return np.frombuffer(b"".join(digests), dtype="<i8")


def is_in(hashes: Hashes, ordered: Hashes) -> Mask:
    """`np.isin` for a second array that is already sorted."""
    if not len(ordered):
        return np.zeros(len(hashes), dtype=bool)
    found: Mask = ordered.take(ordered.searchsorted(hashes), mode="clip") == hashes
    return found


class HashSet:
    """Sorted runs that merge as they grow, so that adding n hashes takes about n log n."""

    def __init__(self) -> None:
        self._runs: list[Hashes] = []

    def add(self, hashes: Hashes) -> Mask:
        """Add the hashes, and tell which of them were met here for the first time."""
        run, places = np.unique(hashes, return_index=True)
        for older in self._runs:
            new = ~is_in(run, older)
            run, places = run[new], places[new]
        while self._runs and len(self._runs[-1]) <= 2 * len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")  # merges the two sorted halves in one pass
        self._runs.append(run)
        first = np.zeros(len(hashes), dtype=bool)
        first[places] = True
        return first
