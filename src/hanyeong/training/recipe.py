"""Fits the settings that the user left open to the corpus, the device and the budget.

The reasoning is about tokens. How many the budget pays for decides how large a model can learn
from them, and how often it will see each one decides how hard it must be kept from memorizing.
docs/benchmarks.md has the runs behind the choices.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from hanyeong.budget import Budget
from hanyeong.config import BFLOAT16_FROM_WIDTH, Architecture, Settings, build

# Width, encoder layers, decoder layers. Decoding costs more than encoding, and needs less depth.
SHAPES = [
    (64, 2, 1),
    (96, 3, 2),
    (128, 3, 2),
    (160, 4, 2),
    (192, 5, 2),
    (256, 6, 3),
    (384, 6, 3),
    (512, 6, 4),
]
# Nominal rates of useful arithmetic. Nothing is timed, so the same command makes the same choice.
FLOPS = {"cpu": 35e9, "mps": 1e12, "cuda": 15e12}  # of a core, or of a modest GPU
BFLOAT16_GAIN = 2.0  # on a CPU that has it
OPERATIONS = 6  # that a parameter costs a token: 2 forward and 4 backward
CHARACTERS_IN_A_TOKEN = 3.6  # of English
FASTEST_GPU_PART = 0.03  # seconds: launching the kernels takes this long, however small they are
DEFAULT_MINUTES = {"cpu": [1, 2, 5, 10, 20, 30, 60], "gpu": [1, 2, 5, 10, 20, 30, 60, 120, 240]}
DEFAULT_EPOCHS = 10
MUCH_COPYING = 0.25  # from here one vocabulary for both languages beats one for each
DROPOUT_PAST_EPOCHS = (6, 12, 20)  # each adds 0.1
ENCODER_DEPTH = 2 / 3  # of a pretrained encoder's layers; its top ones serve its own task
# What a model of 1.7 million parameters needs to see. A larger one needs more for each parameter.
TOKENS_PER_PARAMETER, AT_PARAMETERS = 2.5, 1.7e6
PRIOR_GAIN = 2.5  # with a lexicon or a pretrained encoder, a token teaches this much more
# More parameters for each token of the corpus would only memorize it. A tiny model always may.
PARAMETERS_PER_TOKEN, TINY_MODEL = 6, 1.6e6
BASE_RATES = {"muon": 0.01, "adamw": 0.003}  # up to width 128 and 1,000 steps
SMALLEST_PART = 200  # tokens; below that, Python's own time dominates
LARGEST_PART = {"cpu": 2000, "gpu": 12_500}
LARGEST_BATCH = 25_000  # tokens, for each process
# A large model that AdamW trained for days has much to lose. These are the customary settings.
IMPORTED = {"optimizer": "adamw", "learning_rate": 5e-5, "dropout": 0.1, "weight_decay": 0.0}


@dataclass(frozen=True)
class Workload:
    pairs: int
    characters: float  # in an English sentence, on average
    device: str  # cpu, cuda or mps
    cores: int = 1  # that one process computes on; 1 for a GPU
    ranks: int = 1
    copying: float = 0.0  # the share of Korean sentences with a word in Latin letters
    bfloat16: bool = False  # the device is a CPU that has it
    mixed_in: int = 0  # pairs beside the user's own
    own_share: float = 1.0  # of the steps
    flops: float | None = None  # of this GPU, where it is known

    @property
    def kind(self) -> str:
        return "cpu" if self.device == "cpu" else "gpu"

    @property
    def pair_tokens(self) -> float:
        return self.characters / CHARACTERS_IN_A_TOKEN + 2

    @property
    def tokens(self) -> float:
        """On one side of the corpus, about."""
        return self.pairs * self.pair_tokens

    @property
    def all_tokens(self) -> float:
        return (self.pairs + self.mixed_in) * self.pair_tokens


@dataclass(frozen=True)
class Plan:
    """A run as it would go with these settings, by estimate."""

    shape: Architecture
    settings: Settings
    work: Workload
    budget: Budget

    @property
    def parameters(self) -> int:
        """Those that cost arithmetic: not the norms, the biases or a separate source embedding."""
        shape = self.shape
        layers = self.settings.trained_layers if shape.pretrained else shape.encoder_layers
        cross_attention = 2 * shape.width * (shape.width + shape.encoder.width)
        decoder = shape.decoder_layers * (_layer_size(shape) + cross_attention)
        return layers * _layer_size(shape.encoder) + decoder + shape.width * shape.target_vocab

    @property
    def batch_tokens(self) -> float:
        by_tokens = self.settings.batch_unit == "tokens"
        return self.settings.batch_size * (1 if by_tokens else self.work.pair_tokens)

    @property
    def top_speed(self) -> float:
        """Tokens a second, if only arithmetic took time."""
        work = self.work
        flops = (work.flops or FLOPS[work.device]) * math.pow(work.cores, 0.9) * work.ranks
        if work.bfloat16 and self.settings.precision in ("auto", "bfloat16"):
            flops *= BFLOAT16_GAIN if self.shape.width >= BFLOAT16_FROM_WIDTH else 1
        return flops / (OPERATIONS * self.parameters)

    @property
    def gpu_tokens(self) -> float:
        """How many the GPUs can take at once, in the time that their kernels need to launch."""
        return min(self.top_speed * FASTEST_GPU_PART, LARGEST_PART["gpu"] * self.work.ranks)

    @property
    def tokens_per_second(self) -> float:
        if self.work.device == "cpu":
            return self.top_speed
        return min(self.batch_tokens, self.gpu_tokens) / FASTEST_GPU_PART

    @property
    def tokens(self) -> float:
        """That the whole run sees."""
        each = {
            "seconds": self.tokens_per_second,
            "epochs": self.work.tokens / self.work.own_share,
            "steps": self.batch_tokens,
        }
        return self.budget.amount * each[self.budget.unit]

    @property
    def epochs(self) -> float:
        return self.tokens * self.work.own_share / self.work.tokens

    @property
    def seconds(self) -> float:
        return self.tokens / self.tokens_per_second

    @property
    def affordable(self) -> bool:
        # Judged with its full vocabulary, or a smaller corpus could get a larger model.
        shape = self.shape
        vocab = max(shape.target_vocab, _full_vocab(shape.width, shape.shared_vocab))
        full = replace(self, shape=replace(shape, source_vocab=vocab, target_vocab=vocab))
        size = full.parameters
        tokens = full.tokens * (PRIOR_GAIN if self.settings.lexicon or shape.pretrained else 1)
        learnable = tokens >= TOKENS_PER_PARAMETER * size * math.sqrt(size / AT_PARAMETERS)
        fed = self.parameters <= max(PARAMETERS_PER_TOKEN * self.work.all_tokens, TINY_MODEL)
        # Without a time limit, cap the width at 256 on a CPU.
        capped = self.budget.unit != "seconds" and self.work.device == "cpu"
        return learnable and fed and not (capped and self.shape.width > 256)


def choose(
    fixed: Mapping[str, Any], work: Workload, budget: Budget | None, *, fine_tuning: bool = False
) -> Plan:
    """The largest shape that the budget can train and the corpus can feed, with its settings.

    Without a budget: the first round time that is enough for ten epochs, or else the longest.
    """
    minutes = DEFAULT_MINUTES[work.kind]
    for each in [budget] if budget else [Budget(60 * m, "seconds") for m in minutes]:
        plan, *larger = (_sized(rung, fixed, work, each) for rung in SHAPES)
        plan = [plan, *(other for other in larger if other.affordable)][-1]
        if plan.epochs >= DEFAULT_EPOCHS:
            break
    chosen = vars(plan.shape) | vars(plan.settings) | _tuning(plan, fine_tuning)
    return Plan(*build(chosen | dict(fixed)), work, plan.budget)


def _sized(
    rung: tuple[int, int, int], fixed: Mapping[str, Any], work: Workload, budget: Budget
) -> Plan:
    """One of SHAPES, fitted to whatever is fixed, with its vocabulary and batch."""
    step = 2 * fixed.get("heads", 1)
    width = fixed.get("width", math.ceil(rung[0] / step) * step)
    head_sizes = [size for size in range(2, min(width, 256) + 1, 2) if width % size == 0] or [width]
    head_size = min(head_sizes, key=lambda size: abs(size - (32 if width < 256 else 64)))
    shared = fixed.get("shared_vocab", work.copying >= MUCH_COPYING and not fixed.get("pretrained"))
    # A wider model affords more subwords, if the corpus has enough examples of each.
    vocab = min(_full_vocab(width, shared), _rounded(8 * work.all_tokens**0.5, 500, 2000))
    # A source vocabulary costs no arithmetic, so only the corpus limits it.
    source_vocab = min(_rounded(12 * work.all_tokens**0.5, 500, 2000), 32_000)
    own_source = not (shared or fixed.get("pretrained"))
    values = {
        "shared_vocab": shared,
        "output_bias": shared,
        "source_vocab_size": source_vocab if own_source and "vocab_size" not in fixed else 0,
        "morphemes": not shared,
        "lexicon": own_source,
        "width": width,
        "heads": width // head_size,
        "feed_forward": (3 if fixed.get("activation", "swiglu") == "swiglu" else 4) * width,
        "encoder_layers": rung[1],
        "decoder_layers": rung[2],
        **dict.fromkeys(
            ["vocab_size", "source_vocab", "target_vocab"], fixed.get("vocab_size", vocab)
        ),
    }
    plan = Plan(*build(values | dict(fixed)), work, budget)
    smallest = 400.0 if work.device == "cpu" else 4000
    if work.device != "cpu" and budget.unit == "seconds":  # a smaller batch would be no faster
        smallest = max(smallest, plan.gpu_tokens)
    # A longer run averages over larger batches. The batch and the tokens seen depend on each other.
    for _ in range(0 if "batch_size" in fixed else 4):
        wanted = max(0.65 * plan.tokens**0.5, smallest)
        tokens = _rounded(min(wanted, work.tokens / 8, LARGEST_BATCH * work.ranks), 100, 400)
        size = (
            tokens if plan.settings.batch_unit == "tokens" else math.ceil(tokens / work.pair_tokens)
        )
        plan = replace(plan, settings=replace(plan.settings, batch_size=size))
    return plan


def _layer_size(shape: Architecture) -> int:
    """The parameters of a self-attention and a feed-forward block."""
    feed_forward = (3 if shape.activation == "swiglu" else 2) * shape.feed_forward
    return shape.width * (4 * shape.width + feed_forward)


def _full_vocab(width: int, shared: bool) -> int:
    return _rounded((42 if shared else 32) * width * max(width / 256, 1), 500, 2000)


def _tuning(plan: Plan, fine_tuning: bool) -> dict[str, Any]:
    work, budget, batch = plan.work, plan.budget, plan.batch_tokens
    # A wider model and a longer run both want smaller steps. So does one with knowledge to keep.
    rate = BASE_RATES[plan.settings.optimizer]
    rate *= min(128 / plan.shape.width, 1) ** 0.5 * min(1000 * batch / plan.tokens, 1) ** 0.25
    # Each core gets a part, unless that leaves the parts too small.
    workers = work.ranks * max(min(work.cores, 8, int(batch / work.ranks) // SMALLEST_PART), 1)
    each_epoch = budget.unit == "epochs" and 4 <= budget.amount <= 30
    # About one validation in 100 seconds, and fewer in a long run.
    spread = _rounded(min(plan.seconds / 100, plan.seconds**0.5 / 4, 40), 1, 2)
    validations = int(budget.amount) if each_epoch else spread
    values = {
        "learning_rate": float(f"{rate / (2 if fine_tuning else 1):.2g}"),
        "batch_parts": workers * math.ceil(batch / workers / LARGEST_PART[work.kind]),
        "dropout": sum(plan.epochs > limit for limit in DROPOUT_PAST_EPOCHS) / 10,
        "validations": validations,
        "lexicon": plan.settings.lexicon and not fine_tuning,
    }
    if plan.settings.schedule == "classic":  # there the rate is a factor of the paper's formula
        values |= {"learning_rate": 1.0, "warmup": 4000}
    if budget.unit == "seconds":  # all the validations together take a few percent of the time
        pairs = plan.epochs * work.pairs / max(validations, 4) / 100
        values["valid_pairs"] = min(_rounded(pairs, 50, 50), 1000)
    return values


def _rounded(value: float, step: int, least: int) -> int:
    return max(round(value / step) * step, least)
