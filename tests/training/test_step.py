"""The parts of one training step, each against a plain reference."""

import copy
import itertools
import math
import sys

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from helpers import TINY, random_model

import hanyeong
from hanyeong.config import PRESETS, Settings, build
from hanyeong.errors import TrainingError
from hanyeong.text.tokenizer import PAD
from hanyeong.training import loss
from hanyeong.training.batches import batches
from hanyeong.training.muon import orthogonalize
from hanyeong.training.optimizer import Optimizer, learning_rate
from hanyeong.training.tokens import Sentences, TokenPairs
from hanyeong.training.trainer import Trainer
from hanyeong.training.workers import Threads, Worker

CPU = torch.device("cpu")


def random_pairs(count, longest=30):
    rng = np.random.default_rng(0)
    lengths = rng.integers(2, longest, count)
    sides = (lengths, np.maximum(lengths + rng.integers(-3, 4, count), 1))
    return TokenPairs(*(Sentences.of([rng.integers(4, 20, n).tolist() for n in s]) for s in sides))


def first_batch(parts=3):
    return next(batches(random_pairs(60), Settings(batch_size=240, batch_parts=parts)))


@pytest.mark.parametrize("smoothing", [0.0, 0.1])
def test_the_chunked_loss_and_its_gradients_match_pytorchs(smoothing, monkeypatch):
    monkeypatch.setattr(loss, "CPU_CHUNK", 1)
    x, weight = (
        torch.randn(300, 8).double().requires_grad_(),
        torch.randn(11, 8).double().requires_grad_(),
    )
    wanted = torch.randint(0, 11, (300,))
    ours = loss.cross_entropy(x, weight, wanted, smoothing) / 7
    theirs = (
        F.cross_entropy(
            x @ weight.T, wanted, ignore_index=PAD, reduction="sum", label_smoothing=smoothing
        )
        / 7
    )
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each, (x, weight)) for each in (ours, theirs)))


def test_every_product_of_the_loss_suits_tensor_cores():
    x, weight, bias = (torch.randn(size, requires_grad=True) for size in [(16, 8), (11, 8), (11,)])
    with torch.profiler.profile(record_shapes=True) as profile:
        loss.cross_entropy(x, weight, torch.ones(16).long(), 0.1, bias).backward()
    products = [each for each in profile.events() if each.name in ("aten::mm", "aten::addmm")]
    assert len(products) == 3
    assert all(side % 8 == 0 for each in products for shape in each.input_shapes for side in shape)


@pytest.mark.parametrize("shape", [(3, 32, 96), (3, 96, 32)])
def test_orthogonalizing_approaches_the_svds_answer(shape):
    torch.manual_seed(0)
    matrices = torch.randn(shape) * 40
    u, _, vh = torch.linalg.svd(matrices, full_matrices=False)
    assert torch.linalg.matrix_norm(orthogonalize(matrices) - u @ vh, ord=2).max() < 0.35


def test_the_classic_schedule_is_the_papers_formula():
    _, settings = build(PRESETS["classic"])
    for step in (1, 100, 4000, 50_000):
        expected = 512**-0.5 * min(step**-0.5, step * 4000**-1.5)
        assert learning_rate(settings, 512, step, 0.3) == pytest.approx(expected)


@pytest.mark.parametrize("schedule", ["trapezoid", "cosine"])
def test_budget_schedules_rise_then_fall_to_nothing(schedule):
    settings = Settings(schedule=schedule, learning_rate=1.0)
    rates = [learning_rate(settings, 128, n + 1, n / 100) for n in range(101)]
    peak = rates.index(max(rates))
    assert 0 < rates[0] < 0.1 < 0.9 < rates[peak] <= 1
    assert rates[peak:] == sorted(rates[peak:], reverse=True)
    assert rates[-1] == pytest.approx(0)


def test_an_epoch_has_every_pair_once_shuffled_and_with_little_padding():
    pairs, settings = random_pairs(5000), Settings(batch_size=800, batch_parts=2)
    stream = itertools.takewhile(lambda batch: batch.epoch < 2, batches(pairs, settings))
    first, second = (
        [p for b in group for p in b.parts]
        for _, group in itertools.groupby(stream, lambda b: b.epoch)
    )

    def rows(parts):
        return [tuple(row[row != PAD].tolist()) for part in parts for row in part.source]

    everything = pairs.source.padded(np.arange(5000))
    assert (
        sorted(rows(first))
        == sorted(rows(second))
        == sorted(tuple(r[r != PAD]) for r in everything)
    )
    assert rows(first) != rows(second)
    widths = [part.source.size(1) for part in first]
    assert sorted(widths) != widths != sorted(widths, reverse=True)
    tensors = [tensor for part in first for tensor in (part.source, part.target)]
    assert max(tensor.numel() for tensor in tensors) <= 400
    assert sum((t == PAD).sum() for t in tensors) < 0.05 * sum(t.numel() for t in tensors)


def test_batches_can_count_sentences():
    stream = batches(
        random_pairs(640), Settings(batch_size=64, batch_unit="sentences", batch_parts=2)
    )
    assert {sum(len(p.source) for p in batch.parts) for batch in itertools.islice(stream, 10)} == {
        64
    }


def test_threads_and_accumulation_give_the_whole_batchs_gradient():
    model, batch = random_model().train(), first_batch()
    total = sum(
        F.cross_entropy(
            model(p.source, p.target[:, :-1]).mT, p.target[:, 1:], ignore_index=PAD, reduction="sum"
        )
        for p in batch.parts
    )
    expected = torch.autograd.grad(total / batch.tokens, list(model.parameters()))
    objective = loss.Objective(model, 0.0)
    threads = Threads(objective, torch.float32, 2, 1)
    with threads.pool:
        for worker in (Worker(objective, CPU, torch.float32), threads):
            model.zero_grad()
            torch.testing.assert_close(
                worker.backward(batch.parts, torch.tensor(1 / batch.tokens)), total
            )
            torch.testing.assert_close([p.grad for p in model.parameters()], list(expected))


def learner(model, dtype=torch.float32, device=CPU, **settings):
    """A Trainer with only what a step needs."""
    trainer = Trainer.__new__(Trainer)
    trainer.model, trainer.workers = model, Worker(loss.Objective(model, 0.1), device, dtype)
    trainer.optimizer = Optimizer(model, Settings(**settings), trainer.workers)
    return trainer


def test_gradients_are_clipped():
    model = random_model()
    learner(model, clip_norm=0.01).step(first_batch(), 0.0)
    norm = torch.nn.utils.get_total_norm([p.grad for p in model.parameters()])
    assert norm == pytest.approx(0.01, rel=1e-3)


@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_a_step_that_is_not_finite_changes_nothing(optimizer):
    student, batch = learner(random_model(), optimizer=optimizer), first_batch()
    student.step(batch, 0.01)
    before = copy.deepcopy(student.optimizer.state())
    student.workers.objective.register_forward_hook(lambda module, inputs, loss: loss * math.inf)
    assert student.step(batch, 0.01).isnan()
    torch.testing.assert_close(student.optimizer.state(), before, rtol=0, atol=0)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_mixed_precision_gives_nearly_the_same_gradients(dtype):
    grads = []
    for each in (torch.float32, dtype):
        model = random_model()
        learner(model, each, clip_norm=0).step(first_batch(), 0.0)
        grads.append(torch.cat([p.grad.flatten() for p in model.parameters()]))
    assert 0 < (grads[0] - grads[1]).norm() < 0.1 * grads[0].norm()


def test_a_float16_overflow_skips_the_step_and_halves_the_scale():
    student = learner(random_model(), torch.float16)
    student.optimizer.scale = torch.tensor(2.0**40)
    assert student.step(first_batch(), 0.01).isnan()
    assert student.optimizer.scale == 2.0**39


def test_a_step_never_reads_from_its_device(monkeypatch):
    """Tensors on the meta device have no values, so any wait for one raises."""
    meta = torch.device("meta")
    monkeypatch.setattr("hanyeong.training.workers.seed_dropout", lambda seed, device: None)
    adam = sys.modules["torch.optim.adam"]  # it would refuse to fuse on this device
    monkeypatch.setattr(adam, "_device_dtype_check_for_fused", lambda *_, **__: None)
    model = random_model(dropout=0.1).train().to(meta)
    assert learner(model, device=meta).step(first_batch(), 0.01).is_meta


def test_running_out_of_memory_names_the_settings_to_change(corpus, tmp_path, monkeypatch):
    forward = loss.Objective.forward

    def small_device(self, source, target, *states):
        if self.training and max(source.numel(), target.numel()) > 60:
            raise torch.OutOfMemoryError
        return forward(self, source, target, *states)

    monkeypatch.setattr(loss.Objective, "forward", small_device)
    settings = TINY | {"batch_size": 200}
    with pytest.raises(TrainingError, match=r"batch_size=100.*batch_parts=4"):
        hanyeong.train(corpus, tmp_path / "m", steps=2, settings=settings)
    assert hanyeong.train(corpus, tmp_path / "m", steps=2, settings=settings | {"batch_parts": 4})


def test_tokens_that_no_target_has_cost_nothing_and_change_nothing():
    model = random_model(output_bias=True)
    source, target = (
        torch.tensor([[1, 9, 2], [1, 4, 2]]),
        torch.tensor([[1, 7, 12, 2], [1, 5, 2, 0]]),
    )
    model.limit_output(target.flatten()[:-1])
    objective = loss.Objective(model, 0.0)
    results = []
    for training in (True, False):  # only training leaves them out
        value = objective.train(training)(source, target)
        results.append([value, *torch.autograd.grad(value, list(model.parameters()))])
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-4)
    assert objective._writable.tolist() == [0, 1, 2, 5, 7, 12]

    model.output_bias.data[7] = 0.5
    model.limit_output(torch.tensor([9]), keep=True)  # as in fine-tuning
    assert loss.Objective(model, 0.0)._writable.tolist() == [0, 1, 2, 5, 7, 9, 12]
    assert model.output_bias[7] == 0.5
