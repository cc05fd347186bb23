"""A model in the files of a stock transformers class: Pegasus if pre-norm, else Marian."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from hanyeong.model import sinusoids
from hanyeong.store.exporting.tokenizer_files import TARGET, standalone, write_json, write_marian
from hanyeong.store.folder import CONFIG, WEIGHTS, ModelFolder
from hanyeong.store.tensors import interleaving, to_theirs
from hanyeong.store.weights import load_model
from hanyeong.text.marian import MarianTokenizer
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK

_NEVER = -1e4  # a bias that rules a token out, and that 16 bits still hold
_CLASSES = {"pegasus": "PegasusForConditionalGeneration", "marian": "MarianMTModel"}


@dataclass(frozen=True)
class Numbering:
    """The exported id for each of ours."""

    source: list[int]
    target: list[int]
    one_table: bool  # both sides' ids are rows of the same embedding

    @property
    def sizes(self) -> tuple[int, int]:
        source, target = max(self.source) + 1, max(self.target) + 1
        return (max(source, target),) * 2 if self.one_table else (source, target)


def write(folder: ModelFolder, path: Path) -> Numbering:
    numbering = _write_tokenizer(folder, path)
    shape, (source_size, target_size) = folder.architecture, numbering.sizes
    kind, target = "pegasus" if shape.norm == "pre" else "marian", numbering.target
    positions = max(512, 2 * folder.settings.max_length + 2)
    tensors = _tensors(folder, numbering)
    if kind == "pegasus":  # Marian makes this table when it loads
        table = sinusoids(torch.arange(positions), shape.width)
        for stack in ("encoder", "decoder"):
            order = interleaving(shape.width).argsort()
            tensors[f"model.{stack}.embed_positions.weight"] = table[:, order].contiguous()
    (path / WEIGHTS).write_bytes(safetensors.torch.save(tensors, {"format": "pt"}))

    ids = {
        "pad_token_id": target[PAD],
        "decoder_start_token_id": target[SOS],
        "eos_token_id": target[EOS],
        "forced_eos_token_id": None,
    }
    config: dict[str, Any] = ids | {
        "model_type": kind,
        "architectures": [_CLASSES[kind]],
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
    if kind == "marian":
        config["decoder_vocab_size"] = target_size
        config["share_encoder_decoder_embeddings"] = numbering.one_table
        if target[PAD] >= source_size:  # this id has to be a row of both embeddings
            config["pad_token_id"] = numbering.source[PAD]
    write_json(path / CONFIG, config)
    search = {
        "num_beams": 4,
        "max_length": 2 * folder.settings.max_length + 1,
        "suppress_tokens": sorted({target[id] for id in (PAD, SOS, UNK)}),
    }
    write_json(path / "generation_config.json", ids | search)
    return numbering


def _write_tokenizer(folder: ModelFolder, path: Path) -> Numbering:
    (source, target), shared = folder.tokenizers(), folder.architecture.shared_vocab
    options: dict[str, Any] = {
        "model_input_names": ["input_ids", "attention_mask"],
        "model_max_length": max(512, 2 * folder.settings.max_length + 2),
        "split_special_tokens": True,  # so that a text with "[EOS]" in it stays text
        "clean_up_tokenization_spaces": False,
    }
    if isinstance(source, MarianTokenizer) and isinstance(target, MarianTokenizer):
        write_marian(path, source, target)
        names = {id: piece for piece, id in json.loads(source.entries).items()}
        options |= {
            "tokenizer_class": "MarianTokenizer",
            "source_lang": folder.languages[0],
            "target_lang": folder.languages[1],
            "separate_vocabs": source.entries != target.entries,
            "pad_token": names.get(source.numbering["pad"], "<pad>"),
            "eos_token": names.get(source.numbering["eos"], "</s>"),
        }
        numbering = Numbering(source.marian_ids, target.marian_ids, one_table=shared)
    else:
        # A tokenizer has one vocabulary there, so a target's own goes after the source's.
        definition = standalone(source, target=None if shared else target)
        (path / "tokenizer.json").write_text(definition, encoding="utf-8")
        controls, first = source.vocabulary()[: UNK + 1], 0 if shared else len(source)
        roles = ("pad_token", "bos_token", "eos_token", "unk_token")
        options |= dict(zip(roles, controls, strict=True))
        options["tokenizer_class"] = "PreTrainedTokenizerFast"
        if not shared:
            options["additional_special_tokens"] = [TARGET + token for token in controls]
        ids = list(range(len(source))), list(range(first, first + len(target)))
        numbering = Numbering(*ids, one_table=True)
    write_json(path / "tokenizer_config.json", options)
    return numbering


@torch.no_grad()
def _tensors(folder: ModelFolder, numbering: Numbering) -> dict[str, Tensor]:
    model, shape = load_model(folder), folder.architecture
    order = interleaving(shape.width).argsort()
    tensors = to_theirs(dict(model.named_parameters()), shape)

    def place(rows: Tensor, ids: list[int], table: Tensor) -> Tensor:
        table[ids[PAD]] = rows[PAD]
        table[ids[SOS:]] = rows[SOS:]  # Marian's pad row is where its decoder starts: our SOS
        return table

    source, target = (torch.zeros(size, shape.width) for size in numbering.sizes)
    source = target if numbering.one_table else source
    place(model.source_embedding.weight[:, order], numbering.source, source)
    place(model.target_embedding.weight[:, order], numbering.target, target)
    if numbering.one_table:
        tensors["model.shared.weight"] = target
    else:
        tensors["model.encoder.embed_tokens.weight"] = source
        tensors["model.decoder.embed_tokens.weight"] = target
    bias = torch.zeros(shape.target_vocab) if model.output_bias is None else model.output_bias
    ruled_out = torch.full([len(target)], _NEVER)
    tensors["final_logits_bias"] = place(bias, numbering.target, ruled_out)[None]
    return tensors
