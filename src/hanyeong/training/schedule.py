"""The learning rate over a run."""

import math

from hanyeong.config import Settings


def learning_rate(settings: Settings, width: int, step: int, spent: float) -> float:
    """The rate of a step, counted from 1, that starts with the share `spent` of the budget gone."""
    warmup = settings.warmup
    if settings.schedule == "classic":  # up in a line, then down as 1 / sqrt(step)
        steps = max(warmup if warmup >= 1 else warmup * step / max(spent, 1e-9), 1)
        return settings.learning_rate * float(width**-0.5 * min(step**-0.5, step * steps**-1.5))
    rise = step / warmup if warmup >= 1 else max(spent, 1e-3) / warmup if warmup else 1
    if settings.schedule == "cosine":
        fall = (1 + math.cos(math.pi * spent)) / 2
    else:  # level for half of the budget, then down in a line
        fall = min(2 * (1 - spent), 1)
    return settings.learning_rate * min(rise, 1) * fall
