"""Whether the lines of two files translate each other, judged by their lengths and marks."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

BLOCK_LINES = 20_000  # searched at once
MAX_SHIFT = 10  # lines
# A shift must save more than MARGIN a line, and EVIDENCE beyond that in all. Both count standard
# deviations of one line's saving, and were set on real corpora.
MARGIN = 0.2
EVIDENCE = 30
MIN_LENGTH = 6  # of the usual Korean line. In a list of words, lengths say nothing.
_MARKS = re.compile(r"[0-9?!:%.]")  # which a translation usually keeps


def first_shifted_line(korean: Iterable[str], english: Iterable[str]) -> int | None:
    pairs, start = zip(korean, english, strict=False), 1
    while block := list(islice(pairs, BLOCK_LINES)):
        if (index := _find_shift(*zip(*block, strict=True))) is not None:
            return start + index
        start += len(block)
    return None


def _find_shift(korean: Sequence[str], english: Sequence[str]) -> int | None:
    """The index of the first line from which the two sides fit better if one of them is moved."""
    if len(korean) < EVIDENCE or np.median([len(line.strip()) for line in korean]) < MIN_LENGTH:
        return None
    ko, en = _features(korean), _features(english)
    aligned = _costs(ko, en)
    found = []
    for shift in range(1, MAX_SHIFT + 1):
        for moved in (_costs(ko[:-shift], en[shift:]), _costs(ko[shift:], en[:-shift])):
            savings = np.append(0, aligned[:-shift] - moved)
            # Their sum falls while the sides are aligned, and climbs from where they part.
            evidence = np.cumsum(savings / max(savings.std(), 0.2) - MARGIN)
            is_sure = evidence - np.minimum.accumulate(evidence) > EVIDENCE
            if is_sure.any():
                found.append(int(savings[: is_sure.argmax()].cumsum().argmin()))
    return min(found, default=None)


def are_parallel(korean: Sequence[str], english: Sequence[str]) -> bool:
    """Whether the two sides grow longer and shorter together, as unrelated texts do not."""
    count = min(len(korean), len(english))
    ko, en = (np.diff(_features(lines[:count])[:, 0]) for lines in (korean, english))
    return count >= 30 and bool(ko @ en > 0.6 * np.linalg.norm(ko) * np.linalg.norm(en))


def _features(lines: Sequence[str]) -> NDArray[np.float64]:
    """(lines, 2): the logarithm of the length, less its mean, and the number of marks."""
    lengths = np.log([len(line) + 1 for line in lines])
    marks = [len(_MARKS.findall(line)) for line in lines]
    return np.column_stack([lengths - lengths.mean(), marks])


def _costs(ko: NDArray[np.float64], en: NDArray[np.float64]) -> NDArray[np.float64]:
    lengths, marks = np.abs(ko - en).T
    costs: NDArray[np.float64] = np.minimum(2 * lengths, 1.5) + 0.5 * (marks > 0)
    return costs
