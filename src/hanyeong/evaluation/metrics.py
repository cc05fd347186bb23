"""BLEU and chrF, by sacreBLEU, on text as people read it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

# sacreBLEU is imported where it is used: it takes longer to load than all of --help.

TITLES = {"chrf": "chrF", "bleu": "BLEU"}


@dataclass(frozen=True)
class LengthScores:
    """Of the pairs whose source has from `least` to `most` words."""

    least: int
    most: int
    pairs: int
    bleu: float
    chrf: float


@dataclass(frozen=True)
class Comparison:
    """Another model, or file of translations, on the same pairs."""

    model: str
    scores: "Scores"
    p_values: Mapping[str, float]  # by metric, from the paired bootstrap


@dataclass(frozen=True)
class Scores:
    bleu: float
    chrf: float
    pairs: int
    signatures: Mapping[str, str]  # two scores are comparable only if these are equal
    overlap: int | None = None  # pairs with a sentence that was trained on, if that is known
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # 95%, by metric
    by_length: tuple[LengthScores, ...] = ()
    warnings: Mapping[str, int] = field(default_factory=dict)  # the pairs that got each code
    against: Comparison | None = None

    def __str__(self) -> str:
        return f"chrF {self.chrf:.1f}, BLEU {self.bleu:.1f} on {self.pairs:,} pairs"


class Matches:
    """The n-grams that each translation shares with its reference, counted once.

    Both metrics depend only on the sums of these counts, so any choice of pairs is cheap to score.
    """

    def __init__(self, translations: Sequence[str], references: Sequence[str], language: str):
        from sacrebleu import BLEU, CHRF

        # The language picks BLEU's tokenizer. Korean needs morphemes: 학교에 and 학교로 share one.
        self._metrics = {"bleu": BLEU(trg_lang=language, force=True), "chrf": CHRF()}
        self._counts = {  # (pairs, counts); floats, for a fast product
            name: np.array(metric._extract_corpus_statistics(translations, [references]), float)
            for name, metric in self._metrics.items()
        }
        self.pairs = len(references)

    def scores(self) -> Scores:
        signatures = {name: str(metric.get_signature()) for name, metric in self._metrics.items()}
        values = self.weighted(np.ones(self.pairs))
        return Scores(values["bleu"], values["chrf"], self.pairs, signatures)

    def weighted(self, times: NDArray[Any]) -> dict[str, float]:
        """Each metric, on a test set that has pair i `times[i]` times."""
        return {name: self._value(name, times @ counts) for name, counts in self._counts.items()}

    def sentence_chrf(self) -> list[float]:
        return [self._value("chrf", row) for row in self._counts["chrf"]]

    def _value(self, name: str, sums: NDArray[Any]) -> float:
        return float(self._metrics[name]._compute_score_from_stats(sums.astype(int).tolist()).score)


def score(translations: Sequence[str], references: Sequence[str], language: str) -> Scores:
    return Matches(translations, references, language).scores()


def chrf(translations: Sequence[str], references: Sequence[str]) -> float:
    from sacrebleu import CHRF

    return float(CHRF().corpus_score(translations, [references]).score)
