"""The converter for BERT-family encoders, such as multilingual MiniLM, to start a model from."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hanyeong.config import Pretrained
from hanyeong.store.importing.checkpoint import Checkpoint
from hanyeong.store.tensors import Array
from hanyeong.text.marks import MARKS
from hanyeong.text.scripts import HANGUL
from hanyeong.text.tokenizer import CONTROLS, UNK, Tokenizer

ENCODERS = {"multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"}
FIRST_POSITION = {"bert": 0, "xlm-roberta": 2}  # by model_type
COMMON_LATIN = 12_000  # the likeliest pieces in Latin letters stay, whatever the corpus has
UNLIKELY = -1000.0  # a score that keeps a control token's name in a text from becoming the token
_CONTROLS = ["<pad>", "<s>", "</s>", "<unk>"]  # in the order of ours
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]")
_BLOCKS = {
    "self_attention.query": "attention.self.query",
    "self_attention.key": "attention.self.key",
    "self_attention.value": "attention.self.value",
    "self_attention.output": "attention.output.dense",
    "self_residual.norm": "attention.output.LayerNorm",
    "feed_forward.up": "intermediate.dense",
    "feed_forward.down": "output.dense",
    "feed_residual.norm": "output.LayerNorm",
}


@dataclass(frozen=True)
class Encoder:
    shape: Pretrained
    layers: int
    checkpoint: Checkpoint

    @staticmethod
    def of(checkpoint: Checkpoint) -> "Encoder":
        config = checkpoint.config
        if (kind := config.get("model_type")) not in FIRST_POSITION:
            kinds = " or ".join(FIRST_POSITION)
            raise checkpoint.refusal(f"an encoder must be of the type {kinds}, not {kind}")
        positions = config.get("position_embedding_type", "absolute")
        if (config.get("hidden_act"), positions) != ("gelu", "absolute"):
            raise checkpoint.refusal("an encoder must have gelu and absolute positions")
        try:
            shape = Pretrained(
                width=config["hidden_size"],
                heads=config["num_attention_heads"],
                feed_forward=config["intermediate_size"],
                positions=config["max_position_embeddings"] - FIRST_POSITION[kind],
                norm_epsilon=config["layer_norm_eps"],
            )
            return Encoder(shape, config["num_hidden_layers"], checkpoint)
        except KeyError as error:
            raise checkpoint.refusal(f"its config.json has no {error}") from error

    def convert(self, layers: int, texts: Sequence[str]) -> tuple[Tokenizer, dict[str, Array]]:
        """The subwords of Korean, English and `texts`, and the first layers under our names."""
        definition = self.checkpoint.json("tokenizer.json")
        model = definition.get("model", {})
        ids = (
            {piece: id for id, (piece, _) in enumerate(model["vocab"])} if "unk_id" in model else {}
        )
        if not all(name in ids for name in _CONTROLS):
            raise self.checkpoint.refusal("an encoder must have unigram subwords, as XLM-R has")
        controls = [ids[name] for name in _CONTROLS]
        definition |= {"added_tokens": [], "post_processor": None}
        definition |= {"truncation": None, "padding": None}
        kept = sorted(_wanted(definition, texts) - {*controls})
        pieces = [(name, UNLIKELY) for name in CONTROLS] + [(mark, 0.0) for mark in MARKS]
        model |= {"unk_id": UNK, "vocab": pieces + [model["vocab"][id] for id in kept]}
        tokenizer = Tokenizer(json.dumps(definition, ensure_ascii=False))
        try:
            return tokenizer, self._weights(layers, controls, kept)
        except (KeyError, IndexError) as error:
            raise self.checkpoint.refusal(f"its weights do not fit it ({error!r})") from error

    def _weights(self, layers: int, controls: list[int], kept: list[int]) -> dict[str, Array]:
        tensors = self.checkpoint.tensors().items()
        theirs = {re.sub(r"^(bert|roberta)\.", "", name): tensor for name, tensor in tensors}
        words = theirs["embeddings.word_embeddings.weight"]
        # Slots and tags get random vectors, which the layers keep apart like any unlike words.
        size = len(MARKS), self.shape.width
        marks = np.random.default_rng(0).normal(words[kept].mean(0), words[kept].std(0), size)
        table = np.concatenate([words[controls], marks.astype(np.float32), words[kept]])
        positions = theirs["embeddings.position_embeddings.weight"][-self.shape.positions :]
        first_sentence = theirs["embeddings.token_type_embeddings.weight"][0]
        ours = {
            "source_embedding.weight": table,
            "source_positions.weight": positions + first_sentence,
        }
        for part in ("weight", "bias"):
            ours[f"source_norm.{part}"] = theirs[f"embeddings.LayerNorm.{part}"]
            for layer in range(layers):
                for block, name in _BLOCKS.items():
                    ours[f"encoder.{layer}.{block}.{part}"] = theirs[
                        f"encoder.layer.{layer}.{name}.{part}"
                    ]
        return ours


def _wanted(definition: dict[str, Any], texts: Sequence[str]) -> set[int]:
    """The ids to keep. A word whose piece is gone is cut into smaller ones, down to letters."""
    pieces = [piece for piece, _ in definition["model"]["vocab"]]
    used = Tokenizer(json.dumps(definition)).encode_batch(list(texts))
    korean = [id for id, piece in enumerate(pieces) if HANGUL.search(piece)]
    latin = [id for id, piece in enumerate(pieces) if piece.lstrip("▁").isascii()]
    latin.sort(key=lambda id: -definition["model"]["vocab"][id][1])
    signs = [
        id for id, piece in enumerate(pieces) if len(piece) == 1 and not _OTHER_SCRIPT.match(piece)
    ]
    return {*korean, *latin[:COMMON_LATIN], *signs, *(id for ids in used for id in ids)}
