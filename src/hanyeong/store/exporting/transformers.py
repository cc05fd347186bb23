"""A folder that transformers' stock Auto classes load."""

import json
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from hanyeong.store.exporting.subwords import Numbering, subwords_of
from hanyeong.store.folder import CONFIG, WEIGHTS, ModelFolder
from hanyeong.store.tensors import Array, interleaving, pack, sinusoids, to_theirs
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK

_NEVER = -1e4  # a bias that rules a token out, and that 16 bits still hold
# The stock model type and class that put the norm where ours is.
_CLASSES = {
    "pre": ("pegasus", "PegasusForConditionalGeneration"),
    "post": ("marian", "MarianMTModel"),
}
_EXAMPLE = """\
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

folder = "."  # this folder
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForSeq2SeqLM.from_pretrained(folder)

inputs = tokenizer([SENTENCE], return_tensors="pt", padding=True)
print(tokenizer.batch_decode(model.generate(**inputs), skip_special_tokens=True)[0])
"""


class TransformersExport:
    unscored: tuple[int, ...] = (PAD, SOS, UNK)  # an imported model has one row for the first two
    example = _EXAMPLE

    def __init__(self, folder: ModelFolder, path: Path) -> None:
        self.packages = ["transformers", "torch", subwords_of(folder).package]
        numbering = _write(folder, path)
        self._theirs = numbering.target
        self._source_ids, self._target_ids = (
            {theirs: ours for ours, theirs in enumerate(ids)}
            for ids in (numbering.source, numbering.target)
        )
        with _quiet(), torch.random.fork_rng(devices=[]):
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(path)
            self._model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(path)
        for tensor in self._model.state_dict(keep_vars=True).values():
            tensor.data = tensor.data.clone()  # Windows cannot move a file that is still mapped

    def encode(self, text: str) -> list[int]:
        return [self._source_ids.get(id, -1) for id in self._tokenizer(text).input_ids]

    def greedy(self, text: str, limit: int) -> list[int]:
        with _quiet():
            [output] = self._model.generate(**self._inputs(text), num_beams=1, max_length=limit + 1)
        tokens = [self._target_ids.get(id, UNK) for id in output[1:].tolist()]
        return tokens[:-1] if tokens[-1] == EOS else tokens

    def beam(self, text: str, limit: int) -> tuple[list[int], float]:
        options = {"max_length": limit + 1, "output_scores": True, "return_dict_in_generate": True}
        with _quiet():
            output = self._model.generate(**self._inputs(text), **options)
        tokens = [self._target_ids.get(id, UNK) for id in output.sequences[0, 1:].tolist()]
        return tokens, float(output.sequences_scores[0])

    @torch.no_grad()
    def log_probs(self, text: str, target: list[int]) -> list[float]:
        ids = torch.tensor([self._theirs[id] for id in (SOS, *target, EOS)])
        [logits] = self._model(**self._inputs(text), decoder_input_ids=ids[None, :-1]).logits
        logits[:, [self._theirs[id] for id in self.unscored]] = -math.inf
        return list(logits.log_softmax(dim=-1).gather(1, ids[1:, None])[:, 0].tolist())

    def _inputs(self, text: str) -> Any:
        return self._tokenizer([text], return_tensors="pt")


def _write(folder: ModelFolder, path: Path) -> Numbering:
    numbering, options = subwords_of(folder).for_transformers(folder, path)
    shape, target = folder.architecture, numbering.target
    source_size, target_size = max(numbering.source) + 1, max(target) + 1
    if numbering.one_table:
        source_size = target_size = max(source_size, target_size)
    positions = max(512, 2 * folder.settings.max_length + 2)
    tensors = _tensors(folder, numbering, (source_size, target_size), positions)
    (path / WEIGHTS).write_bytes(pack(tensors, {"format": "pt"}))

    kind, model_class = _CLASSES[shape.norm]
    ids = {
        "pad_token_id": target[PAD],
        "decoder_start_token_id": target[SOS],
        "eos_token_id": target[EOS],
        "forced_eos_token_id": None,
    }
    config: dict[str, Any] = ids | {
        "model_type": kind,
        "architectures": [model_class],
        "vocab_size": source_size,
        "d_model": shape.width,
        "encoder_layers": shape.encoder_layers,
        "decoder_layers": shape.decoder_layers,
        "encoder_attention_heads": shape.heads,
        "decoder_attention_heads": shape.heads,
        "encoder_ffn_dim": shape.feed_forward,
        "decoder_ffn_dim": shape.feed_forward,
        "activation_function": shape.activation,
        "dropout": shape.dropout,
        "scale_embedding": True,
        "max_position_embeddings": positions,
    }
    if shape.norm == "post":  # only this class can have two vocabularies
        config["decoder_vocab_size"] = target_size
        config["share_encoder_decoder_embeddings"] = numbering.one_table
        if target[PAD] >= source_size:  # this id has to be a row of both embeddings
            config["pad_token_id"] = numbering.source[PAD]
    search = ids | {
        "num_beams": 4,
        "length_penalty": folder.run.length_penalty,
        "early_stopping": True,  # as ours stops; else a high penalty would draw the search out
        "renormalize_logits": True,
        "max_length": 2 * folder.settings.max_length + 1,
        "suppress_tokens": sorted({target[id] for id in (PAD, SOS, UNK)}),
    }
    options |= {
        "model_input_names": ["input_ids", "attention_mask"],
        "model_max_length": positions,
        "split_special_tokens": True,  # so that a text with "[EOS]" in it stays text
        "clean_up_tokenization_spaces": False,
    }
    files = {CONFIG: config, "generation_config.json": search, "tokenizer_config.json": options}
    for name, content in files.items():
        (path / name).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
    return numbering


def _tensors(
    folder: ModelFolder, numbering: Numbering, sizes: tuple[int, int], positions: int
) -> dict[str, Array]:
    ours, shape = folder.weights(), folder.architecture
    order, tensors = interleaving(shape.width).argsort(), to_theirs(ours, shape)

    def place(rows: Array, ids: list[int], table: Array) -> Array:
        table[ids[PAD]] = rows[PAD]
        table[ids[SOS:]] = rows[SOS:]  # where the two share an id, the decoder needs our SOS row
        return table

    source, target = (np.zeros((size, shape.width), np.float32) for size in sizes)
    source = target if numbering.one_table else source
    embedding = ours["target_embedding.weight"]
    place(ours.get("source_embedding.weight", embedding)[:, order], numbering.source, source)
    place(embedding[:, order], numbering.target, target)
    if numbering.one_table:
        tensors["model.shared.weight"] = target
    for stack, table in {"encoder": source, "decoder": target}.items():
        if not numbering.one_table:
            tensors[f"model.{stack}.embed_tokens.weight"] = table
        if shape.norm == "pre":  # the other class makes this table when it loads
            table = sinusoids(positions, shape.width)
            tensors[f"model.{stack}.embed_positions.weight"] = table[:, order]
    bias = ours.get("output_bias", np.zeros(shape.target_vocab))
    ruled_out = np.full(len(target), _NEVER, np.float32)
    tensors["final_logits_bias"] = place(bias, numbering.target, ruled_out)[None]
    return tensors


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers prints bars and advice, and this library prints nothing."""
    logging: Any = transformers.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
