"""Where a training step's time goes on the CPU: arithmetic against the peak, threads, and padding.

    python benchmarks/speed.py CORPORA

CORPORA holds technical/ and everyday/. It calls the trainer's internals, to time the steps alone.
"""

import argparse
import itertools
import time
from dataclasses import replace
from pathlib import Path

import torch
import torch.nn.functional as F
from common import header, read_pairs, row

from hanyeong.config import PRESETS, build
from hanyeong.model import Transformer
from hanyeong.text.tokenizer import PAD, Tokenizer
from hanyeong.training.batches import batches
from hanyeong.training.cluster import Cluster
from hanyeong.training.loss import Objective
from hanyeong.training.optimizer import Optimizer
from hanyeong.training.tokens import TokenPairs
from hanyeong.training.workers import workers_for


def peak_flops():
    """The best of many large float32 products, on every core."""
    matrix, times = torch.randn(1536, 1536), []
    for _ in range(20):
        started = time.perf_counter()
        matrix @ matrix
        times.append(time.perf_counter() - started)
    return 2 * 1536**3 / min(times)


def useful_flops(model, batch):
    """Of the linear layers and the output, on real tokens: no padding, attention or optimizer."""
    linear = {
        n: m.weight.numel() for n, m in model.named_modules() if isinstance(m, torch.nn.Linear)
    }
    on_source = sum(
        size
        for name, size in linear.items()
        if name.startswith("encoder")
        or name.endswith(("cross_attention.key", "cross_attention.value"))
    )
    on_target = sum(linear.values()) - on_source + model.target_embedding.weight.numel()
    source_tokens = sum(int((part.source != PAD).sum()) for part in batch.parts)
    return 6 * (on_source * source_tokens + on_target * batch.tokens)


def padded(batch, length):
    def pad(tokens):
        return F.pad(tokens, (0, length - tokens.size(1)), value=PAD)

    return replace(
        batch, parts=[replace(p, source=pad(p.source), target=pad(p.target)) for p in batch.parts]
    )


def encoded(files, values):
    pairs = [pair for file in files for pair in read_pairs(file)][::3]
    shape, settings = build(values)
    groups = (
        [[t for pair in pairs for t in pair]] if shape.shared_vocab else zip(*pairs, strict=True)
    )
    tokenizers = [Tokenizer.learn(texts, size=settings.vocab_size) for texts in groups]
    return TokenPairs.encode(pairs, (tokenizers[0], tokenizers[-1]), settings.max_length)[0]


def measure(label, pairs, values, steps, peak, pad_to=None):
    shape, settings = build(values)
    model = Transformer(shape)
    chosen = list(itertools.islice(batches(pairs, settings), steps + 1))
    warm_up, *timed = [padded(batch, pad_to) for batch in chosen] if pad_to else chosen
    objective = Objective(model, settings.label_smoothing)
    with workers_for(objective, settings, torch.device("cpu"), Cluster()) as workers:
        optimizer = Optimizer(model, settings, workers)

        def step(batch):
            model.zero_grad()
            optimizer.step(workers.backward(batch.parts, optimizer.scale / batch.tokens), 1e-4)

        step(warm_up)
        started = time.perf_counter()
        for batch in timed:
            step(batch)
        seconds = time.perf_counter() - started
    flops = sum(useful_flops(model, batch) for batch in timed) / seconds
    speed = sum(batch.tokens for batch in timed) / seconds
    row(label, f"{speed:,.0f}", f"{flops / 1e9:.0f}", f"{flops / peak:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    corpora = parser.parse_args().corpora
    cores, peak = torch.get_num_threads(), peak_flops()
    header("Step", "Real target tokens/s", "Useful GFLOP/s", "Share of the peak")
    row("A large matrix product", "", f"{peak / 1e9:.0f}", "100%")

    small = {"batch_size": 1400, "batch_parts": cores}
    pairs = encoded([corpora / "technical/train.tsv"], small)
    measure("Width 128, a part of the batch for each core", pairs, small, 40, peak)
    measure("The same with AdamW", pairs, small | {"optimizer": "adamw"}, 40, peak)
    measure(
        "Width 128, the cores sharing each operation", pairs, small | {"batch_parts": 1}, 40, peak
    )

    classic = PRESETS["classic"] | {
        "source_vocab": 20000,
        "target_vocab": 20000,
        "batch_parts": cores,
    }
    pairs = encoded(sorted(corpora.glob("everyday/train*.tsv")), classic)
    measure("`classic`, bucketed", pairs, classic, 4, peak)
    measure("`classic`, padded to 32", pairs, classic, 4, peak, pad_to=32)


if __name__ == "__main__":
    main()
