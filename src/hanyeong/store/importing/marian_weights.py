"""A Marian checkpoint's tensors, renamed, renumbered and reordered for our Transformer."""

import io
import math
from dataclasses import replace
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from hanyeong.config import Architecture
from hanyeong.model import sinusoids
from hanyeong.store.folder import WEIGHTS, read
from hanyeong.store.importing.marian import Checkpoint
from hanyeong.store.tensors import interleaving, links, to_ours
from hanyeong.text.tokenizer import SOS


def converted(checkpoint: Checkpoint, file: Path) -> tuple[Architecture, bytes]:
    """The model's shape, and its weights as safetensors."""
    theirs, shape, config = _load(checkpoint, file), checkpoint.shape, checkpoint.config
    order = interleaving(shape.width)

    def tensor(size: tuple[int, ...], *names: str) -> Tensor:
        """Tied weights are saved under any one of their names."""
        found = next((theirs[name] for name in names if name in theirs), None)
        if found is None or found.shape != size:
            raise checkpoint.refusal(f"its {file.name} has no {names[0]} of the size {size}")
        return found

    for link in links(shape):
        tensor(link.size, link.theirs)
    rows = [side.numbering["size"] for side in (checkpoint.source, checkpoint.target)]
    tables = [f"model.{stack}.embed_tokens.weight" for stack in ("encoder", "decoder")]
    tied = ["model.shared.weight", "lm_head.weight"]
    one_table = config.get("share_encoder_decoder_embeddings", True)
    source = tensor((rows[0], shape.width), tables[0], *([*tied, tables[1]] if one_table else []))
    target = tensor((rows[1], shape.width), tables[1], *tied, *(tables[:1] if one_table else []))
    if not torch.equal(theirs.get("lm_head.weight", target), target):
        raise checkpoint.refusal("its output layer is not tied to its embedding")
    for name, table in theirs.items():
        if name.endswith("embed_positions.weight"):
            expected = sinusoids(torch.arange(len(table)), shape.width)
            if not torch.allclose(table[:, order], expected, atol=1e-2):  # it may be 16-bit
                raise checkpoint.refusal("its positions are not Marian's sinusoids")
    theirs.setdefault("final_logits_bias", torch.zeros(1, rows[1]))

    target_ids = list(checkpoint.target.marian_ids)
    if (start := config.get("decoder_start_token_id")) is not None:
        if start not in range(rows[1]):
            raise checkpoint.refusal(f"its decoder_start_token_id, {start}, is no token's id")
        target_ids[SOS] = start
    ours = to_ours(theirs, shape)
    ours["output_bias"] = tensor((1, rows[1]), "final_logits_bias")[0, target_ids]
    scale = 1.0
    if not config.get("scale_embedding"):
        # Ours always scales its embedding up. So store it scaled down, and have the last norm
        # make that good to the output layer, which uses it too.
        scale = math.sqrt(shape.width)
        for part in ("weight", "bias"):
            ours[f"decoder.{shape.decoder_layers - 1}.feed_residual.norm.{part}"] *= scale
    shared = not checkpoint.separate and torch.equal(source, target)
    ours["target_embedding.weight"] = target[target_ids][:, order] / scale
    if not shared:
        ours["source_embedding.weight"] = source[checkpoint.source.marian_ids][:, order] / scale
    weights = safetensors.torch.save({name: tensor.contiguous() for name, tensor in ours.items()})
    return replace(shape, shared_vocab=shared), weights


def _load(checkpoint: Checkpoint, file: Path) -> dict[str, Tensor]:
    data = read(file)
    try:
        if file.name == WEIGHTS:
            tensors = safetensors.torch.load(data)
        else:  # a pickle, of which only plain tensors are taken: no code in it runs
            tensors = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
        return {name: tensor.detach().float() for name, tensor in tensors.items()}
    except Exception as error:  # a damaged pickle raises nearly anything
        raise checkpoint.refusal(
            f"its {file.name} is damaged, cut off, or holds more than tensors. Download it again"
        ) from error
