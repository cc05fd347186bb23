"""A bilingual lexicon, found by counting, through which the two embeddings learn together.

A source subword that occurs five times cannot learn a useful vector by itself. But counting shows
which target subwords translate it, and their vectors are trained on every step. So each source
vector is the weighted mean of those, plus a part of its own:

    source embedding = own part + lexicon @ target embedding

The model holds only the sum, so that it stays an ordinary Transformer.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from hanyeong.model import Transformer
from hanyeong.training.tokens import Ints, TokenPairs

TRANSLATIONS = 4  # kept for each source subword
ROUNDS = 5
# A link is a source token beside a target token. A corpus with more is sampled evenly.
MOST_LINKS, LINKS_AT_ONCE = 16_000_000, 500_000


class Lexicon:
    def __init__(self, model: Transformer, ids: Tensor, weights: Tensor) -> None:
        """Both are (source_vocab, TRANSLATIONS): target ids, and weights that sum to 1 or are 0."""
        self._source, self._target = model.source_embedding.weight, model.target_embedding.weight
        self.ids, self.weights = ids.to(self._source.device), weights.to(self._source)
        # The same table by target subword, for the gradient's way back.
        targets, order = self.ids.flatten().sort(stable=True)
        starts = torch.searchsorted(targets, torch.arange(len(self._target), device=order.device))
        self._backward = order // TRANSLATIONS, starts, self.weights.flatten()[order]

    @classmethod
    def learn(cls, model: Transformer, pairs: TokenPairs) -> Self:
        """Find the lexicon of `pairs`, and add its part to a new model's source embedding."""
        sources, targets, counts = _expected_counts(pairs, model.shape.target_vocab)
        order = np.lexsort((-counts, sources))
        sources, targets, counts = sources[order], targets[order], counts[order]
        ranks = np.arange(len(sources)) - np.searchsorted(sources, sources)
        best, size = ranks < TRANSLATIONS, (model.shape.source_vocab, TRANSLATIONS)
        ids, weights = np.zeros(size, np.int64), np.zeros(size, np.float32)
        ids[sources[best], ranks[best]] = targets[best]
        weights[sources[best], ranks[best]] = counts[best]
        lexicon = cls(model, torch.from_numpy(ids), F.normalize(torch.from_numpy(weights), p=1))
        lexicon._add(1)
        return lexicon

    @torch.no_grad()
    def share_gradient(self) -> None:
        """The chain rule: a target vector also answers for the source vectors that it is in."""
        rows, starts, weights = self._backward
        assert self._source.grad is not None and self._target.grad is not None
        self._target.grad += F.embedding_bag(
            rows, self._source.grad, starts, mode="sum", per_sample_weights=weights
        )

    @contextmanager
    def own_part_only(self) -> Iterator[None]:
        """For the optimizer's step, after which the sum is made from the new vectors."""
        self._add(-1)
        yield
        self._add(1)

    @torch.no_grad()
    def _add(self, sign: int) -> None:
        target = self._target.detach()
        shared = F.embedding_bag(self.ids, target, mode="sum", per_sample_weights=self.weights)
        self._source.add_(shared, alpha=sign)


def _expected_counts(
    pairs: TokenPairs, target_vocab: int
) -> tuple[Ints, Ints, NDArray[np.float64]]:
    """How often each source subword translates each target subword, by IBM model 1.

    Every token shares one count among the other side's tokens, by the probabilities so far, and
    the counts give the next probabilities. The two directions' counts are then multiplied, since
    each alone lets a rare word explain everything near it.
    """
    sizes = (pairs.source.lengths - 2).astype(np.int64) * (pairs.target.lengths - 2)
    rows = np.arange(0, len(pairs), sizes.sum() // MOST_LINKS + 1)
    chunks = np.array_split(rows, min(sizes[rows].sum() // LINKS_AT_ONCE + 1, len(rows)))
    links = [_links(pairs, chunk, sizes[chunk], target_vocab) for chunk in chunks]
    keys = np.unique(np.concatenate([distinct for distinct, _, _ in links]))
    entries = [np.searchsorted(keys, distinct) for distinct, _, _ in links]
    sources, targets = np.divmod(keys, target_vocab)
    product = np.ones(len(keys))
    for side, given in enumerate((targets, sources)):
        probabilities = np.ones(len(keys))
        for _ in range(ROUNDS):
            counts = np.zeros(len(keys))
            for entry, (_, key, tokens) in zip(entries, links, strict=True):
                shares = probabilities[entry][key]
                shares /= np.bincount(tokens[side], shares)[tokens[side]]
                counts[entry] += np.bincount(key, shares)
            probabilities = counts / np.bincount(given, counts)[given]
        product *= counts
    return sources, targets, np.sqrt(product)


def _links(
    pairs: TokenPairs, rows: Ints, sizes: Ints, target_vocab: int
) -> tuple[Ints, Ints, Ints]:
    """Each source token beside each target token of its pair, but for [SOS] and [EOS].

    Returns the distinct pairs of ids, as source * target_vocab + target; for each link, which of
    them it is; and (2, links), a number for its source token and one for its target token.
    """
    source, target, row = pairs.source, pairs.target, np.repeat(rows, sizes)
    first = np.repeat(sizes.cumsum() - sizes, sizes)  # the first link of the same pair
    left, right = np.divmod(np.arange(len(row)) - first, target.lengths[row] - 2)
    source_ids = source.ids[source.starts[row] + 1 + left].astype(np.int64)
    target_ids = target.ids[target.starts[row] + 1 + right]
    distinct, key = np.unique(source_ids * target_vocab + target_ids, return_inverse=True)
    return distinct, key.astype(np.int32), np.array([first + left, first + right], np.int32)
