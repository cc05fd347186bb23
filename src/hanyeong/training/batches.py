"""Batches: sentences of like length together, so that little is padding, in a shuffled order.

A step's batch has several parts, or micro-batches, each of its own length. Threads or GPUs take one
each.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from hanyeong.config import Settings
from hanyeong.training.tokens import Ints, TokenPairs

FADE_FROM, FADE_TO = 0.6, 0.9  # the shares of the budget between which mixed-in corpora fade
LEFT_AT_THE_END = 0.25  # of their share, so that the last steps do not undo what they taught
GOLDEN_RATIO = (1 + 5**0.5) / 2  # the fractions of its multiples fill 0 to 1 evenly


@dataclass(frozen=True)
class MicroBatch:
    source: Tensor  # (batch, source)
    target: Tensor  # (batch, target)
    seed: int  # of its dropout, so that it does not matter who computes the part
    states: Tensor | None = None  # (batch, source, width): see frozen.py

    @classmethod
    def of(cls, pairs: TokenPairs, rows: Ints, seed: int = 0) -> Self:
        source, target = pairs.source.padded(rows), pairs.target.padded(rows)
        states = None
        if pairs.states is not None:
            states = torch.from_numpy(pairs.states[pairs.source.places(rows)]).float()
        return cls(torch.from_numpy(source), torch.from_numpy(target), seed, states)

    def on(self, device: torch.device) -> tuple[Tensor, Tensor]:
        if device.type == "cuda":  # from pinned memory, the host need not wait for the copy
            source, target = self.source.pin_memory(), self.target.pin_memory()
            return source.to(device, non_blocking=True), target.to(device, non_blocking=True)
        return self.source.to(device), self.target.to(device)


@dataclass(frozen=True)
class Batch:
    parts: list[MicroBatch]
    tokens: int  # to predict, in all the parts
    epoch: int
    index: int  # within the epoch
    count: int  # of batches in the epoch
    origin: int  # 0 for the user's corpus, n for the n-th that is mixed in


def buckets(
    pairs: TokenPairs, size: int, by_tokens: bool, rng: np.random.Generator, origin: int = 0
) -> list[Ints]:
    """An origin's rows, in groups of `size` sentences, or of `size` tokens on the longer side."""
    source, target = pairs.source.lengths, pairs.target.lengths
    longer = np.maximum(source, target)
    order = rng.permutation(pairs.rows_of(origin))  # equal lengths meet new neighbours each epoch
    order = order[np.lexsort(((source - target)[order], longer[order]))]
    groups, end = [], len(order)
    while end > 0:  # from the longest down: a group's last row sets its width
        rows = max(size // int(longer[order[end - 1]]), 1) if by_tokens else size
        groups.append(order[max(end - rows, 0) : end])
        end -= rows
    return [groups[index] for index in rng.permutation(len(groups))]


def batches(
    pairs: TokenPairs,
    settings: Settings,
    epoch: int = 0,
    start: int = 0,
    *,
    origin: int = 0,
    at_least: int = 1,
) -> Iterator[Batch]:
    """Epoch after epoch, from batch `start` of `epoch`. They depend on the seed and nothing else.

    `at_least` cuts the same batches into more parts, for a run resumed on more GPUs.
    """
    parts = settings.batch_parts
    size, cuts = max(settings.batch_size // parts, 1), math.ceil(at_least / parts)
    while True:
        rng = np.random.default_rng([settings.seed, epoch])
        groups = buckets(pairs, size, settings.batch_unit == "tokens", rng, origin)
        count, seed = math.ceil(len(groups) / parts), int(rng.integers(2**62))
        for index in range(start, count):
            chosen = groups[index * parts : (index + 1) * parts]
            pieces = [rows for group in chosen for rows in np.array_split(group, cuts) if len(rows)]
            first = seed + index * parts * cuts
            tokens = sum(int(pairs.target.lengths[rows].sum()) - len(rows) for rows in pieces)
            made = [MicroBatch.of(pairs, rows, first + n) for n, rows in enumerate(pieces)]
            yield Batch(made, tokens, epoch, index, count, origin)
        epoch, start = epoch + 1, 0


def next_origin(shares: Sequence[float], step: int, spent: float) -> int:
    """Whose turn it is. Each mixed-in corpus has its share of the steps, less toward the end."""
    fade = np.interp(spent, [FADE_FROM, FADE_TO], [1, LEFT_AT_THE_END])
    bounds = fade * np.cumsum([0, *shares])
    origin = int(np.searchsorted(bounds, (step + 1) * GOLDEN_RATIO % 1))
    return origin if origin <= len(shares) else 0
