"""All that one model's translations of a test set tell."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hanyeong.evaluation.bootstrap import interval, p_value, resample
from hanyeong.evaluation.metrics import LengthScores, Matches
from hanyeong.translation.results import Translation

LENGTHS = (1, 6, 11, 21, 41)  # the least number of source words in each group


class Example(NamedTuple):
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
        self._draws = resample(self._matches)
        codes = (code for t in translations for code in sorted({w.code for w in t.warnings}))
        self.scores = replace(
            self._matches.scores(),
            overlap=overlap,
            intervals={name: interval(draws) for name, draws in self._draws.items()},
            by_length=self._by_length(),
            warnings=dict(Counter(codes).most_common()),
        )

    def p_values(self, other: "Assessment") -> dict[str, float]:
        """For each metric, by the paired bootstrap. `other` is of the same pairs."""
        return {
            name: p_value(
                draws, other._draws[name], getattr(self.scores, name) - getattr(other.scores, name)
            )
            for name, draws in self._draws.items()
        }

    def extremes(self, count: int) -> tuple[list[Example], list[Example]]:
        """The best translations, and the worst. Among equals, a longer one shows more."""
        rows = zip(self.translations, self._references, self._matches.sentence_chrf(), strict=True)
        examples = dict.fromkeys(Example(t.source, t.text, ref, chrf) for t, ref, chrf in rows)
        ranked = sorted(examples, key=lambda example: (-example.chrf, -len(example.reference)))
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
