"""The lexicon's counts against a plain IBM model 1, and its updates against autograd."""

import copy
from collections import Counter, defaultdict

import numpy as np
import pytest
import torch
from helpers import random_model

from hanyeong.config import Settings
from hanyeong.training import lexicon
from hanyeong.training.batches import batches
from hanyeong.training.loss import Objective
from hanyeong.training.optimizer import Optimizer
from hanyeong.training.tokens import Sentences, TokenPairs
from hanyeong.training.workers import Worker

RNG = np.random.default_rng(0)
SOURCES = [RNG.integers(4, 20, RNG.integers(1, 6)).tolist() for _ in range(200)]
TARGETS = [[23 - id for id in reversed(ids)] for ids in SOURCES]
PAIRS = TokenPairs(Sentences.of(SOURCES), Sentences.of(TARGETS))


def ibm_model_1(givens, others):
    probability = defaultdict(lambda: 1.0)
    for _ in range(lexicon.ROUNDS):
        counts, totals = Counter(), Counter()
        for given, other in zip(givens, others, strict=True):
            for word in other:
                whole = sum(probability[each, word] for each in given)
                for each in given:
                    counts[each, word] += probability[each, word] / whole
                    totals[each] += probability[each, word] / whole
        probability = {key: count / totals[key[0]] for key, count in counts.items()}
    return counts


def test_the_counts_are_those_of_ibm_model_1_in_both_directions(monkeypatch):
    monkeypatch.setattr(lexicon, "LINKS_AT_ONCE", 300)
    there, back = ibm_model_1(SOURCES, TARGETS), ibm_model_1(TARGETS, SOURCES)
    sources, targets, counts = lexicon._expected_counts(PAIRS, 20)
    expected = {(s, t): (count * back[t, s]) ** 0.5 for (s, t), count in there.items()}
    found = {(s, t): count for s, t, count in zip(sources, targets, counts, strict=True)}
    assert found == pytest.approx(expected)


def test_each_word_finds_its_translation():
    found = lexicon.Lexicon.learn(random_model(shared_vocab=False), PAIRS)
    assert found.ids[4:, 0].tolist() == [23 - id for id in range(4, 20)]
    assert found.weights[4:, 0].min() > 0.9
    assert found.weights[:4].sum() == 0


def test_steps_equal_those_of_a_model_that_computes_the_sum_itself():
    model = random_model(shared_vocab=False).double().train()
    reference = copy.deepcopy(model)
    settings = Settings(optimizer="adamw", batch_size=100, clip_norm=0.1)

    def trainer(model):
        worker = Worker(Objective(model, 0.1), torch.device("cpu"), torch.float32)
        return worker, Optimizer(model, settings, worker)

    ours, theirs = trainer(model), trainer(reference)
    found = ours[1].lexicon = lexicon.Lexicon.learn(model, PAIRS)
    table = torch.zeros(20, 20).scatter_add(1, found.ids, found.weights.float()).double()

    def summed():
        return reference.source_embedding.weight + table @ reference.target_embedding.weight

    reference.source_embedding.forward = lambda tokens: summed()[tokens]
    for _, batch in zip(range(3), batches(PAIRS, settings), strict=False):
        for worker, optimizer in (ours, theirs):
            optimizer.model.zero_grad()
            optimizer.step(worker.backward(batch.parts, torch.tensor(1 / batch.tokens)), 0.01)
    torch.testing.assert_close(model.source_embedding.weight, summed())
    torch.testing.assert_close(model.target_embedding.weight, reference.target_embedding.weight)
