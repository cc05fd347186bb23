"""How long a corpus's sentences are, in words and in a model's subwords."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from hanyeong.corpus.pairs import Pair

PERCENTILES = {"p5": 5, "p25": 25, "median": 50, "p75": 75, "p95": 95, "p99": 99, "max": 100}
BINS = (1, 3, 6, 11, 16, 21, 31, 51, 101)  # the least number of words in each bar of the histogram


class Tokenizer(Protocol):
    def encode_batch(self, texts: list[str], /) -> list[list[int]]: ...

    def pieces(self, text: str, /) -> list[str]: ...


@dataclass(frozen=True)
class Subwords:
    """What a model would make of a corpus."""

    tokenizers: Mapping[str, Tokenizer]  # for "ko" and "en"
    max_length: int  # counting the start and end tokens


def _counters() -> dict[str, Counter[int]]:
    return {language: Counter() for language in Pair._fields}


@dataclass
class Lengths:
    """For each language, how many sentences have each length. It does not grow with the corpus."""

    words: dict[str, Counter[int]] = field(default_factory=_counters)
    subwords: dict[str, Counter[int]] = field(default_factory=_counters)
    over_limit: int = 0  # pairs

    @staticmethod
    def of(pairs: list[Pair], model: Subwords | None) -> "Lengths":
        lengths = Lengths()
        longer_side = np.zeros(len(pairs), dtype=int)
        for side, language in enumerate(Pair._fields):
            texts = [pair[side] for pair in pairs]
            lengths.words[language].update([text.count(" ") + 1 for text in texts])
            if model and texts:
                counts = [len(ids) for ids in model.tokenizers[language].encode_batch(texts)]
                lengths.subwords[language].update(counts)
                longer_side = np.maximum(longer_side, counts)
        if model:
            lengths.over_limit = int((longer_side + 2 > model.max_length).sum())
        return lengths

    def add(self, other: "Lengths") -> None:
        for language in Pair._fields:
            self.words[language].update(other.words[language])
            self.subwords[language].update(other.subwords[language])
        self.over_limit += other.over_limit

    def describe(self) -> dict[str, Any]:
        description: dict[str, Any] = {}
        if pairs := self.words["ko"].total():
            description["words"] = {side: _percentiles(n) for side, n in self.words.items()}
            description["histogram"] = _histogram(self.words)
        if self.subwords["ko"]:
            description["subwords"] = {side: _percentiles(n) for side, n in self.subwords.items()}
            description["over_limit"] = {"pairs": self.over_limit, "share": self.over_limit / pairs}
        return description


def _percentiles(counts: Counter[int]) -> dict[str, int]:
    lengths = sorted(counts)
    reached = 100 * np.cumsum([counts[length] for length in lengths])
    return {
        name: lengths[reached.searchsorted(percent * counts.total())]
        for name, percent in PERCENTILES.items()
    }


def _histogram(words: dict[str, Counter[int]]) -> list[dict[str, int]]:
    longest = max(max(counts) for counts in words.values())
    bars = []
    for least, above in zip(BINS, (*BINS[1:], longest + 1), strict=True):
        if least <= longest:
            heights = {
                side: sum(count for length, count in counts.items() if least <= length < above)
                for side, counts in words.items()
            }
            bars.append({"from": least, "to": above - 1, **heights})
    return bars
