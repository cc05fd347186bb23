"""From next-token probabilities to whole sentences: greedy search and beam search.

The scoring and stopping rules are CTranslate2's. A hypothesis scores its summed log-probability
over length ** penalty, where [EOS] counts. A sentence is done once `beam` hypotheses have ended.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from hanyeong.model import Transformer, padding_mask
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.results import Hypothesis

NEVER = (PAD, SOS, UNK)  # the tokens that no translation has


class Prefixes:
    """Unfinished translations, one a row, and what the decoder has cached about them."""

    def __init__(self, model: Transformer, source: Tensor, never: Sequence[int] = NEVER) -> None:
        self.model = model
        self.never = torch.tensor(never, device=source.device)
        self.memory = model.encode(source)  # (sentences, source, width)
        self.source_mask = padding_mask(source)
        self.tokens = torch.full((len(source), 1), SOS, device=source.device)  # (rows, length)
        self.cache = model.new_cache()

    def log_probs(self) -> Tensor:
        """Of each row's next token: (rows, vocab)."""
        x = self.model.decode(self.tokens, self.memory, self.source_mask, cache=self.cache)
        logits = self.model.logits(x[:, -1])
        return logits.index_fill_(1, self.never, -math.inf).log_softmax(dim=-1)

    def select(self, rows: Tensor, sources: Tensor) -> None:
        """Keep only these rows, and these sources. Each source must keep equally many rows."""
        self.tokens = self.tokens[rows]
        for layer in self.cache:
            layer.target.select(rows)
        if len(sources) < len(self.memory):
            self.memory, self.source_mask = self.memory[sources], self.source_mask[sources]
            for layer in self.cache:
                layer.source.select(sources)

    def append(self, tokens: Tensor) -> None:
        self.tokens = torch.cat([self.tokens, tokens[:, None]], dim=1)

    def finish(
        self, rows: Tensor, last: Tensor, totals: Tensor, penalty: float
    ) -> list[Hypothesis]:
        """End these rows with their last tokens, all at once: each tolist() waits for a GPU."""
        written = torch.cat([self.tokens[rows, 1:], last[:, None]], dim=1)  # (rows, length)
        scores = totals / written.size(1) ** penalty
        return [
            Hypothesis(tokens[:-1] if tokens[-1] == EOS else tokens, score, tokens[-1] == EOS)
            for tokens, score in zip(written.tolist(), scores.tolist(), strict=True)
        ]


@torch.inference_mode()
def greedy_search(
    model: Transformer,
    source: Tensor,
    limits: Tensor,
    *,
    penalty: float = 1.0,
    never: Sequence[int] = NEVER,
) -> list[list[Hypothesis]]:
    """Always take the likeliest next token. `source` is (batch, length), and `limits` (batch,)."""
    prefixes = Prefixes(model, source, never)
    sentences = torch.arange(len(source), device=source.device)  # which one each row translates
    totals = torch.zeros(len(source), device=source.device)  # (rows,): log-probabilities so far
    results: list[list[Hypothesis]] = [[] for _ in source]
    while len(sentences):
        log_probs, tokens = prefixes.log_probs().max(dim=-1)  # both (rows,)
        totals += log_probs
        ends = (tokens == EOS) | (prefixes.tokens.size(1) >= limits[sentences])
        rows = ends.nonzero()[:, 0]
        finished = prefixes.finish(rows, tokens[rows], totals[rows], penalty)
        for sentence, hypothesis in zip(sentences[rows].tolist(), finished, strict=True):
            results[sentence].append(hypothesis)
        prefixes.append(tokens)
        if finished:
            rows = (~ends).nonzero()[:, 0]
            prefixes.select(rows, rows)
            sentences, totals = sentences[rows], totals[rows]
    return results


@torch.inference_mode()
def beam_search(
    model: Transformer,
    source: Tensor,
    limits: Tensor,
    *,
    beam: int,
    penalty: float = 1.0,
    never: Sequence[int] = NEVER,
) -> list[list[Hypothesis]]:
    """Keep the `beam` likeliest prefixes of each sentence. Returns its hypotheses, best first."""
    prefixes = Prefixes(model, source, never)
    sentences = torch.arange(len(source), device=source.device)  # (count,): the unfinished ones
    totals = torch.zeros(len(source), 1, device=source.device)  # (count, width): log-probabilities
    results: list[list[Hypothesis]] = [[] for _ in source]
    while len(sentences):
        count, width = totals.shape  # the width is 1 at the first step, and then `beam`
        candidates = prefixes.log_probs().view(count, width, -1).add_(totals[:, :, None])
        vocab = candidates.size(-1)  # of (count, width, vocab)
        # Twice the beam: even if `beam` candidates end here, as many are left to go on.
        scores, choices = candidates.flatten(1).topk(min(2 * beam, width * vocab))
        tokens = choices % vocab  # (count, 2 * beam), like `scores`, `parents` and `ends`
        parents = choices // vocab + width * torch.arange(count, device=source.device)[:, None]

        at_limit = prefixes.tokens.size(1) >= limits[sentences]  # (count,)
        ends = ((tokens == EOS) | at_limit[:, None]) & scores.isfinite()
        i, k = ends[:, :beam].nonzero(as_tuple=True)  # which sentences end, and which candidates
        finished = prefixes.finish(parents[i, k], tokens[i, k], scores[i, k], penalty)
        for sentence, hypothesis in zip(sentences[i].tolist(), finished, strict=True):
            results[sentence].append(hypothesis)

        lacking = torch.tensor([len(results[s]) < beam for s in sentences.tolist()])
        going = (lacking.to(source.device) & ~at_limit).nonzero()[:, 0]
        totals, best = scores.masked_fill(ends, -math.inf)[going].topk(min(beam, scores.size(1)))
        rows = parents[going].gather(1, best).flatten()  # (going * beam,)
        prefixes.select(rows, going)
        prefixes.append(tokens[going].gather(1, best).flatten())
        sentences = sentences[going]
    return [sorted(found, key=lambda hypothesis: -hypothesis.score)[:beam] for found in results]
