"""A Marian checkpoint in transformers' format, made into an ordinary model folder."""

import json
import re
from pathlib import Path
from statistics import fmean
from typing import Any, cast, get_args

from hanyeong.config import Architecture, Direction, Settings
from hanyeong.errors import ModelError, SettingsError
from hanyeong.events import Listener, Progress
from hanyeong.files import write_file
from hanyeong.store.folder import CONFIG, MARIAN_ENTRIES, MARIAN_MODELS, WEIGHTS, ModelFolder, read
from hanyeong.store.importing import Fetch
from hanyeong.text.marian import MarianTokenizer

MAX_LENGTH = 256  # tokens; a translation may be twice that, and opus-mt has 512 positions
MOST_MISSING = 0.2  # share of pieces; a sound vocabulary lacks a few rare ones
_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "swish": "swish", "silu": "swish"}
_LANGUAGES = {"kor": "ko", "kor_hang": "ko", "korean": "ko", "eng": "en", "english": "en"}
_PAIR_IN_NAME = re.compile(
    r"(?<![a-z])(?:(kor?)[-_2](eng?)|(eng?)[-_2](kor?))(?![a-z])"
    r"|opus-mt-(?:tc-(?:bible-)?(?:big|base)-)?([a-z]{2,3})-([a-z]{2,3})$"
)


class Checkpoint:
    """Making one reads and checks the small files, so that no weights are fetched in vain."""

    def __init__(self, name: str, fetch: Fetch) -> None:
        self.name, self._fetch = name, fetch
        self.config = self._json(CONFIG)
        if (kind := self.config.get("model_type")) != "marian":
            raise ModelError(
                f"{name} is a model of the type {kind!r}, and only Marian models can be imported. "
                "Give one such as Helsinki-NLP/opus-mt-ko-en, or a folder that hanyeong trained."
            )
        options = self._json("tokenizer_config.json") if fetch("tokenizer_config.json") else {}
        self.separate = bool(options.get("separate_vocabs"))
        try:
            self.source, self.target = self._tokenizer(0), self._tokenizer(1)
            self.shape = self._shape()
        except (KeyError, TypeError, ValueError, SettingsError) as error:
            raise self.refusal(f"its {CONFIG} or vocabulary is unsound ({error!r})") from error
        self.direction = self._direction(options)

    def convert(self, path: Path, progress: Listener) -> None:
        file = self._fetch(WEIGHTS) or self._file("pytorch_model.bin", f"{WEIGHTS} or ")
        progress(Progress("Converting", 0))
        from hanyeong.store.importing.marian_weights import (
            converted,  # late, since torch takes seconds
        )

        shape, weights = converted(self, file)
        write_file(path / WEIGHTS, weights)
        settings = Settings(
            vocab_size=max(len(self.source), len(self.target)),
            max_length=min(MAX_LENGTH, self.config.get("max_position_embeddings", MAX_LENGTH)),
        )
        tokenizers = dict(zip(self.direction.split("-"), (self.source, self.target), strict=True))
        run = dict.fromkeys(["base", "budget", "fingerprint", "corpus", "before", "result"]) | {
            "requested": {},
            "imported": {"name": self.name, "warnings": self._warnings()},
        }
        ModelFolder.create(path, self.direction, shape, settings, tokenizers, run)
        progress(Progress("Converting", 1, 1))

    def refusal(self, reason: str) -> ModelError:
        return ModelError(f"Cannot import {self.name}: {reason}.")

    def _file(self, name: str, alternative: str = "") -> Path:
        if path := self._fetch(name):
            return path
        raise self.refusal(f"it has no {alternative}{name}. Download the whole model again")

    def _json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(read(self._file(name))))
        except (ValueError, TypeError) as error:
            raise self.refusal(f"its {name} is damaged ({error}). Download it again") from error

    def _tokenizer(self, side: int) -> MarianTokenizer:
        config, name = self.config, MARIAN_ENTRIES[side if self.separate else 0]
        entries, size, eos = self._json(name), config["vocab_size"], config["eos_token_id"]
        if side and not config.get("share_encoder_decoder_embeddings", True):
            size = config.get("decoder_vocab_size") or size
        numbering = {
            "pad": entries.get("<pad>", config["pad_token_id"]),  # the config has only one side's
            "eos": eos[0] if isinstance(eos, list) and len(eos) == 1 else eos,
            "unk": entries["<unk>"],
        }
        in_range = all(0 <= id < size for id in (*entries.values(), *numbering.values()))
        if not in_range or entries.get("</s>", numbering["eos"]) != numbering["eos"]:
            raise self.refusal(f"the ids in its {name} do not fit its {CONFIG}")
        model, listed = read(self._file(MARIAN_MODELS[side])), read(self._file(name))
        try:
            if not model:
                raise RuntimeError("empty")
            return MarianTokenizer(model, listed, numbering | {"size": size})
        except RuntimeError as error:
            raise self.refusal(
                f"its {MARIAN_MODELS[side]} is damaged. Download it again"
            ) from error

    def _shape(self) -> Architecture:
        config = self.config
        for part in ("attention_heads", "ffn_dim"):
            if config[f"encoder_{part}"] != config[f"decoder_{part}"]:
                raise self.refusal(f"its encoder_{part} and decoder_{part} differ")
        if (activation := config["activation_function"]) not in _ACTIVATIONS:
            known = ", ".join(_ACTIVATIONS)
            raise self.refusal(f"its activation_function, {activation}, is none of {known}")
        return Architecture(
            source_vocab=len(self.source),
            target_vocab=len(self.target),
            shared_vocab=False,  # until the weights say otherwise
            width=config["d_model"],
            heads=config["encoder_attention_heads"],
            feed_forward=config["encoder_ffn_dim"],
            encoder_layers=config["encoder_layers"],
            decoder_layers=config["decoder_layers"],
            activation=cast(Any, _ACTIVATIONS[activation]),
            norm="post",
            positions="sinusoidal",
            bias=True,
            output_bias=True,
            dropout=float(config.get("dropout", 0.1)),
        )

    def _direction(self, options: dict[str, Any]) -> Direction:
        """By the tokenizer's settings, else by the name, else by which side is cut as Hangul."""
        pair = [options.get("source_lang"), options.get("target_lang")]
        if not all(pair) and (found := _PAIR_IN_NAME.search(Path(self.name).name.lower())):
            pair = [language for language in found.groups() if language]
        if not all(pair):
            pair = [_language(tokenizer) for tokenizer in (self.source, self.target)]
            if set(pair) != {"ko", "en"}:
                raise self.refusal(
                    "it does not seem to translate between Korean and English. If it does, set "
                    'source_lang and target_lang to "ko" or "en" in its tokenizer_config.json'
                )
        direction = "-".join(_LANGUAGES.get(code, code) for code in (str(p).lower() for p in pair))
        if direction not in get_args(Direction):
            raise self.refusal(
                f"it translates {pair[0]} to {pair[1]}. Give a model from Korean to English, or "
                "from English to Korean"
            )
        return cast(Direction, direction)

    def _warnings(self) -> dict[str, str]:
        warnings: dict[str, str] = {}
        for file, tokenizer in zip(MARIAN_MODELS, (self.source, self.target), strict=True):
            pieces = tokenizer.own_pieces()
            missing = len(set(pieces) - set(tokenizer.vocabulary()))
            if missing > MOST_MISSING * len(pieces) and not warnings:
                warnings["faulty-vocabulary"] = (
                    f"The vocabulary of {self.name} lacks {missing:,} of the {len(pieces):,} "
                    f"pieces in its {file}, so expect nonsense. The opus-mt-tc-big models for "
                    "Korean are known for this fault. Choose another model."
                )
        if tags := [piece for piece in self.source.vocabulary() if re.fullmatch(">>.+<<", piece)]:
            warnings["language-tag"] = (
                f"{self.name} may need a language tag at the start of each sentence: "
                f"{', '.join(tags[:5])}{', ...' * (len(tags) > 5)}"
            )
        return warnings


def _language(tokenizer: MarianTokenizer) -> str | None:
    words = [piece for piece in tokenizer.own_pieces() if any(char.isalpha() for char in piece)]
    if words and fmean(bool(re.search("[가-힣]", word)) for word in words) > 0.3:
        return "ko"
    return "en" if words and fmean(word.lstrip("▁").isascii() for word in words) > 0.9 else None
