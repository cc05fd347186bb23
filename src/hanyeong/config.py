"""Every setting of a model and its training, the presets, and the checks on both."""

import difflib
import math
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, cast, get_args

from hanyeong.errors import CorpusError, SettingsError
from hanyeong.text.encoding import decode

Direction = Literal["ko-en", "en-ko"]
DIRECTIONS: tuple[Direction, ...] = get_args(Direction)
BFLOAT16_FROM_WIDTH = 96  # on a CPU; in a narrower model, converting costs what it saves


@dataclass(frozen=True, kw_only=True)
class Pretrained:
    """The shape of a pretrained encoder of the BERT family."""

    width: int
    heads: int
    feed_forward: int
    positions: int  # each has a learned vector
    norm_epsilon: float


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The shape of a Transformer."""

    source_vocab: int = 4000
    target_vocab: int = 4000
    shared_vocab: bool = True  # one vocabulary and one embedding for both languages
    width: int = 128
    heads: int = 4
    feed_forward: int = 384
    encoder_layers: int = 3
    decoder_layers: int = 2
    activation: Literal["relu", "gelu", "swish", "swiglu"] = "swiglu"
    norm: Literal["pre", "post"] = "pre"
    positions: Literal["rotary", "sinusoidal"] = "rotary"
    bias: bool = False
    output_bias: bool = False
    dropout: float = 0.0
    pretrained: Pretrained | None = None  # then the fields above, but for layers, are the decoder's

    @property
    def encoder(self) -> "Architecture":
        """The shape that the encoder's layers have."""
        if not (bert := self.pretrained):
            return self
        return replace(
            self,
            width=bert.width,
            heads=bert.heads,
            feed_forward=bert.feed_forward,
            activation="gelu",
            norm="post",
            positions="sinusoidal",  # in that they are added to the embeddings
            bias=True,
            dropout=0.0,
        )

    @property
    def norm_epsilon(self) -> float:
        """One for the whole model, since CTranslate2 has only one."""
        return self.pretrained.norm_epsilon if self.pretrained else 1e-5

    def __post_init__(self) -> None:
        if isinstance(stored := cast(object, self.pretrained), dict):  # as config.json has it
            object.__setattr__(self, "pretrained", Pretrained(**stored))
        if self.pretrained and self.shared_vocab:
            raise SettingsError("A pretrained encoder has its own subwords. Drop shared_vocab.")
        if self.width % self.heads:
            raise SettingsError(
                f"A width of {self.width} cannot be split among {self.heads} heads. "
                "Make width a multiple of heads."
            )
        paired = self.width // self.heads if self.positions == "rotary" else self.width
        if paired % 2:
            name = "width / heads" if self.positions == "rotary" else "width"
            raise SettingsError(
                f"{self.positions.capitalize()} positions take dimensions in pairs, "
                f"so {name} must be even, and it is {paired}."
            )
        if self.shared_vocab and self.source_vocab != self.target_vocab:
            raise SettingsError("With shared_vocab, source_vocab and target_vocab must be equal.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How a model is trained. `training/recipe.py` fits these defaults to the corpus and budget."""

    vocab_size: int = 4000
    source_vocab_size: int = 0  # 0 leaves it at vocab_size
    morphemes: bool = False  # Korean subwords follow morphemes, if Korean has its own
    lexicon: bool = False  # source vectors are built on those of their translations
    min_frequency: int = 3
    max_length: int = 200  # tokens, with [SOS] and [EOS]; longer pairs are set aside
    batch_size: int = 1600
    batch_unit: Literal["tokens", "sentences"] = "tokens"
    batch_parts: int = 1  # a batch is computed in parts, side by side or one after another
    optimizer: Literal["muon", "adamw"] = "muon"
    learning_rate: float = 0.007
    trained_layers: int = 0  # at the top of a pretrained encoder; those below are frozen
    schedule: Literal["trapezoid", "cosine", "classic"] = "trapezoid"
    warmup: float = 0.05  # below 1 a share of the budget, else a number of steps
    weight_decay: float = 0.05
    label_smoothing: float = 0.1
    clip_norm: float = 1.0
    precision: Literal["auto", "float32", "bfloat16", "float16"] = "auto"
    slot_share: float = 0.35  # of the pairs get slots, where they have a span to put one in
    style_share: float = 0.5  # of the Korean targets are tagged with their speech level
    validations: int = 6
    valid_pairs: int = 1000
    patience: int = 8
    seed: int = 32


# A preset fixes some settings; the recipe chooses the others.
PRESETS: dict[str, dict[str, Any]] = {
    "auto": {},
    "portable": {  # what transformers' stock classes can express
        "shared_vocab": True,
        "activation": "relu",
        "norm": "pre",
        "positions": "sinusoidal",
        "bias": True,
    },
    "classic": {
        "shared_vocab": False,
        "width": 512,
        "heads": 8,
        "feed_forward": 2048,
        "encoder_layers": 6,
        "decoder_layers": 6,
        "activation": "relu",
        "norm": "post",
        "positions": "sinusoidal",
        "bias": True,
        "output_bias": False,
        "dropout": 0.1,
        "vocab_size": 20000,
        "morphemes": False,
        "lexicon": False,
        "max_length": 32,
        "batch_size": 64,
        "batch_unit": "sentences",
        "optimizer": "adamw",
        "learning_rate": 1.0,
        "schedule": "classic",
        "warmup": 4000,
        "weight_decay": 0.0,
        "slot_share": 0.0,
        "style_share": 0.0,
    },
}
PRESET_EPOCHS = {"classic": 15}

# What --set takes. The two vocabulary sizes follow from the tokenizers.
KEYS: dict[str, Any] = {
    field.name: field.type
    for field in (*fields(Architecture), *fields(Settings))
    if field.name not in ("source_vocab", "target_vocab", "pretrained")
}
_SHARES = {"dropout", "label_smoothing", "slot_share", "style_share"}
_LEAST = {"vocab_size": 300, "max_length": 3} | dict.fromkeys(
    [
        *_SHARES,
        "warmup",
        "weight_decay",
        "clip_norm",
        "patience",
        "seed",
        "source_vocab_size",
        "trained_layers",
    ],
    0,
)


def requested_settings(
    preset: str, file: Path | None, overrides: Mapping[str, object]
) -> dict[str, Any]:
    """What the user fixed, checked and typed: the preset, under the file, under the overrides."""
    if preset not in PRESETS:
        raise SettingsError(f"There is no preset {preset!r}. Choose {', '.join(PRESETS)}.")
    from_file = _read_toml(file) if file else {}
    given = {**PRESETS[preset], **from_file, **overrides}
    return {key: _checked(key, value) for key, value in given.items()}


def build(values: Mapping[str, Any]) -> tuple[Architecture, Settings]:
    """Sort flat values into the two classes."""
    shape = {field.name for field in fields(Architecture)}
    return (
        Architecture(**{key: value for key, value in values.items() if key in shape}),
        Settings(**{key: value for key, value in values.items() if key not in shape}),
    )


def check_device(name: str) -> None:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise SettingsError(f"There is no device {name!r}. Choose auto, cpu, cuda, cuda:N or mps.")


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(decode(path.read_bytes(), str(path)))
        return {key: _checked(key, value) for key, value in values.items()}
    except OSError as error:
        raise SettingsError(f"Cannot read the settings file {path}: {error.strerror}.") from error
    except CorpusError as error:
        raise SettingsError(f"{path} is not UTF-8, as TOML must be. Save it again.") from error
    except (tomllib.TOMLDecodeError, SettingsError) as error:
        raise SettingsError(f"In {path}: {error}") from error


def _checked(key: str, value: object) -> Any:
    """`value`, which may be text from a command line, as the type that `key` has."""
    if key not in KEYS:
        close = difflib.get_close_matches(key, KEYS, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"The settings are: {', '.join(KEYS)}."
        raise SettingsError(f"There is no setting {key!r}. {hint}")
    kind, text = KEYS[key], str(value).lower()
    if kind not in (int, float):
        choices = {"true": True, "false": False} if kind is bool else {c: c for c in get_args(kind)}
        if text not in choices:
            raise SettingsError(f"{key} must be {' or '.join(choices)}, not {value!r}.")
        return choices[text]
    try:
        number = kind(text)
    except ValueError:
        number = math.nan
    limit = 1 if key in _SHARES else 2**63
    if not ((number >= _LEAST[key] if key in _LEAST else number > 0) and number < limit):
        noun = "a whole number" if kind is int else "a number"
        bounds = f"of {_LEAST[key]} or more" if key in _LEAST else "above 0"
        bounds += ", below 1" if limit == 1 else ""
        raise SettingsError(f"{key} must be {noun} {bounds}, not {value!r}.")
    return number
