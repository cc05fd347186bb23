"""How much of a score is the luck of the test set: bootstrap resampling (Koehn, 2004).

The draws and formulas are sacreBLEU's. It holds all draws at once, which takes gigabytes on a large
test set; here they are made one at a time.
"""

import numpy as np
from numpy.typing import NDArray

from hanyeong.evaluation.metrics import Matches

DRAWS, SEED = 1000, 12345

Draws = NDArray[np.float64]  # a metric's value on each draw


def resample(matches: Matches) -> dict[str, Draws]:
    """Score test sets drawn from this one with replacement. Every model gets the same ones."""
    rng, size = np.random.default_rng(SEED), matches.pairs
    draws = [
        matches.weighted(np.bincount(rng.choice(size, size), minlength=size)) for _ in range(DRAWS)
    ]
    return {name: np.array([draw[name] for draw in draws]) for name in draws[0]}


def interval(draws: Draws) -> tuple[float, float]:
    """The middle 95%."""
    ordered, tail = np.sort(draws), len(draws) // 40
    return float(ordered[tail]), float(ordered[-tail - 1])


def p_value(ours: Draws, theirs: Draws, gap: float) -> float:
    """How often two equally good models would be `gap` or more apart."""
    gaps = np.abs(ours - theirs)
    # sacreBLEU counts only larger gaps, and so finds a model significantly unlike itself.
    as_large = int((gaps - gaps.mean() >= abs(gap)).sum())
    return (as_large + 1) / (len(gaps) + 1)
