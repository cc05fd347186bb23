import itertools
import math

import pytest
import torch
from helpers import MODERN, PAPER, random_model, sentences

from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.search import beam_search, greedy_search


@torch.no_grad()
def uncached_score(model, source, tokens, penalty):
    logits = model(source, torch.tensor([[SOS, *tokens[:-1]]]))[0]
    logits[:, [PAD, SOS, UNK]] = -math.inf
    return logits.log_softmax(-1)[range(len(tokens)), tokens].sum().item() / len(tokens) ** penalty


@pytest.mark.parametrize("penalty", [0.0, 0.6, 1.0])
@pytest.mark.parametrize("kind", [MODERN, PAPER])
def test_a_wide_beam_equals_exhaustive_search(kind, penalty):
    model, source, words = random_model(vocab=7, **kind), sentences(3, vocab=7), [4, 5, 6]
    every = [[*start, EOS] for n in range(3) for start in itertools.product(words, repeat=n)]
    every += [list(tokens) for tokens in itertools.product(words, repeat=3)]  # ended by the limit
    expected = sorted(((uncached_score(model, source, t, penalty), t) for t in every), reverse=True)

    (found,) = beam_search(model, source, torch.tensor([3]), beam=64, penalty=penalty)
    assert [h.tokens + [EOS] * h.ended for h in found] == [tokens for _, tokens in expected]
    assert [h.score for h in found] == pytest.approx([score for score, _ in expected], abs=1e-4)


def test_greedy_search_is_a_beam_of_one():
    model, source = random_model(vocab=8), sentences(5, 1, 3, 7, vocab=8)
    limits = torch.tensor([9, 4, 6, 12])
    greedy, beam = greedy_search(model, source, limits), beam_search(model, source, limits, beam=1)
    assert [h.tokens for (h,) in greedy] == [h.tokens for (h,) in beam]
    assert [h.score for (h,) in greedy] == pytest.approx([h.score for (h,) in beam], abs=1e-5)


@pytest.mark.parametrize("beam", [1, 3])
def test_a_sentence_gets_the_same_result_alone_and_in_a_batch(beam):
    model, source = random_model(vocab=8), sentences(5, 1, 3, 7, vocab=8)
    limits = torch.tensor([9, 4, 6, 12])
    together = beam_search(model, source, limits, beam=beam)
    for row, limit, found in zip(source, limits, together, strict=True):
        (alone,) = beam_search(model, row[row != PAD][None], limit[None], beam=beam)
        assert [h.tokens for h in alone] == [h.tokens for h in found]
        assert all(len(h.tokens) <= limit for h in found)


def test_a_larger_batch_waits_for_the_device_no_more_often(monkeypatch):
    waits = []
    for name in ("tolist", "nonzero", "item", "__int__", "__float__", "__index__", "__bool__"):
        read = getattr(torch.Tensor, name)
        monkeypatch.setattr(
            torch.Tensor, name, lambda *a, read=read, **k: waits.append(1) or read(*a, **k)
        )

    def count(copies):
        model, source = random_model(vocab=8), sentences(5, vocab=8).repeat(copies, 1)
        waits.clear()
        beam_search(model, source, torch.full((copies,), 9), beam=3)
        greedy_search(model, source, torch.full((copies,), 9))
        return len(waits)

    assert count(8) == count(1) > 0
