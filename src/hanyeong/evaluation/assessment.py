"""Scores on a test set, with bootstrap intervals and significance tests (Koehn, 2004).

The bootstrap's draws and formulas are sacreBLEU's. It holds all draws at once, which takes
gigabytes on a large test set; here they are made one at a time.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanyeong.evaluation.metrics import LengthScores, Matches
from hanyeong.translation.results import Translation

LENGTHS = (1, 6, 11, 21, 41)  # the least number of source words in each group
DRAWS, SEED = 1000, 12345
FEW_PAIRS = 50  # below this many pairs, bootstrap intervals are unreliable


class Scored(NamedTuple):
    source: str
    translation: str
    reference: str
    chrf: float


class Assessment:
    def __init__(
        self,
        translations: Sequence[Translation],
        references: Sequence[str],
        language: str,
        *,
        overlap: int | None = None,
    ) -> None:
        self.translations, self._references = translations, references
        self._matches = Matches([t.text for t in translations], references, language)
        self._draws = _resample(self._matches)
        codes = (code for t in translations for code in sorted({w.code for w in t.warnings}))
        self.scores = replace(
            self._matches.scores(),
            overlap=overlap,
            intervals={name: _interval(draws) for name, draws in self._draws.items()},
            by_length=self._by_length(),
            warnings=dict(Counter(codes).most_common()),
        )

    def p_values(self, other: "Assessment") -> dict[str, float]:
        """For each metric, how often two equally good models would be this far apart."""
        values = {}
        for name, draws in self._draws.items():
            gap = abs(getattr(self.scores, name) - getattr(other.scores, name))
            gaps = np.abs(draws - other._draws[name])
            # sacreBLEU counts only larger gaps, and so finds a model significantly unlike itself.
            values[name] = (int((gaps - gaps.mean() >= gap).sum()) + 1) / (DRAWS + 1)
        return values

    def extremes(self, count: int) -> tuple[list[Scored], list[Scored]]:
        """The best translations, and the worst. Of equal scores, the longer reference is first."""
        rows = zip(self.translations, self._references, self._matches.sentence_chrf(), strict=True)
        scored = dict.fromkeys(Scored(t.source, t.text, ref, chrf) for t, ref, chrf in rows)
        ranked = sorted(scored, key=lambda each: (-each.chrf, -len(each.reference)))
        best = ranked[: min(count, (len(ranked) + 1) // 2)]
        return best, ranked[len(best) :][::-1][:count]

    def _by_length(self) -> tuple[LengthScores, ...]:
        words = np.array([max(len(t.source.split()), 1) for t in self.translations])
        longest, groups = int(words.max()), []
        for least, above in zip(LENGTHS, (*LENGTHS[1:], longest + 1), strict=True):
            if (chosen := (least <= words) & (words < above)).any():
                values = self._matches.weighted(chosen)
                groups.append(LengthScores(least, above - 1, int(chosen.sum()), **values))
        return tuple(groups)


def _resample(matches: Matches) -> dict[str, NDArray[np.float64]]:
    """Each metric on test sets drawn from this one with replacement, the same for every model."""
    rng, size = np.random.default_rng(SEED), matches.pairs
    draws = [
        matches.weighted(np.bincount(rng.choice(size, size), minlength=size)) for _ in range(DRAWS)
    ]
    return {name: np.array([draw[name] for draw in draws]) for name in draws[0]}


def _interval(draws: NDArray[np.float64]) -> tuple[float, float]:
    """The middle 95%."""
    ordered, tail = np.sort(draws), round(0.025 * DRAWS)
    return float(ordered[tail]), float(ordered[-tail - 1])
