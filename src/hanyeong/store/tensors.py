"""Our weights without torch: their names and sizes, their storage, and their names in transformers.

There, the position vectors have all the sines and then all the cosines, where ours alternate.
Nothing else in a Transformer cares which of its `width` dimensions is which, so reordering them in
every weight turns one kind of model into the other, exactly.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from hanyeong.config import Architecture

Array = NDArray[Any]
_SCALE = ".scale"


class Link(NamedTuple):
    ours: str
    theirs: str
    size: tuple[int, ...]
    axis: int | None  # the one that runs along the model's width, if any does


def links(shape: Architecture) -> Iterator[Link]:
    """Every weight but the embeddings and the output bias. Every layer has a bias here."""
    width, hidden = shape.width, shape.feed_forward

    def reader(ours: str, theirs: str, outputs: int) -> Iterator[Link]:
        yield Link(f"{ours}.weight", f"{theirs}.weight", (outputs, width), 1)
        yield Link(f"{ours}.bias", f"{theirs}.bias", (outputs,), None)

    def writer(ours: str, theirs: str, *inputs: int) -> Iterator[Link]:  # a norm has no inputs
        yield Link(f"{ours}.weight", f"{theirs}.weight", (width, *inputs), 0)
        yield Link(f"{ours}.bias", f"{theirs}.bias", (width,), 0)

    for stack, layers in {"encoder": shape.encoder_layers, "decoder": shape.decoder_layers}.items():
        kinds = {"self": "self_attn"} | ({"cross": "encoder_attn"} if stack == "decoder" else {})
        for index in range(layers):
            ours, theirs = f"{stack}.{index}", f"model.{stack}.layers.{index}"
            for kind, name in kinds.items():
                attention, attn = f"{ours}.{kind}_attention", f"{theirs}.{name}"
                for part in ("query", "key", "value"):
                    yield from reader(f"{attention}.{part}", f"{attn}.{part[0]}_proj", width)
                yield from writer(f"{attention}.output", f"{attn}.out_proj", width)
                yield from writer(f"{ours}.{kind}_residual.norm", f"{attn}_layer_norm")
            if shape.activation == "swiglu":  # transformers' classes have no gate
                yield from reader(f"{ours}.feed_forward.gate", "", hidden)
            yield from reader(f"{ours}.feed_forward.up", f"{theirs}.fc1", hidden)
            yield from writer(f"{ours}.feed_forward.down", f"{theirs}.fc2", hidden)
            yield from writer(f"{ours}.feed_residual.norm", f"{theirs}.final_layer_norm")
        if shape.norm == "pre":
            yield from writer(f"{stack}_norm", f"model.{stack}.layer_norm")


def sizes(shape: Architecture) -> dict[str, tuple[int, ...]]:
    """The size of each parameter of `Transformer(shape)`."""
    found = {
        link.ours: link.size
        for link in links(shape)
        if shape.bias or link.ours.endswith((".weight", "norm.bias"))
    }
    found["target_embedding.weight"] = (shape.target_vocab, shape.width)
    if not shape.shared_vocab:
        found["source_embedding.weight"] = (shape.source_vocab, shape.encoder.width)
    if bert := shape.pretrained:
        encoder = {link.ours: link.size for link in links(shape.encoder)}
        found = {name: size for name, size in found.items() if not name.startswith("encoder")}
        found |= {name: size for name, size in encoder.items() if name.startswith("encoder")}
        for name in found:
            if name.endswith(("cross_attention.key.weight", "cross_attention.value.weight")):
                found[name] = (shape.width, bert.width)
        found["source_positions.weight"] = (bert.positions, bert.width)
        found |= dict.fromkeys(["source_norm.weight", "source_norm.bias"], (bert.width,))
    if shape.output_bias:
        found["output_bias"] = (shape.target_vocab,)
    return found


def sinusoids(length: int, width: int) -> Array:
    """(length, width): the model's position vectors, rounded to float32 at the same steps."""
    exponents = np.arange(0, width, 2, dtype=np.float32) / np.float32(width)
    frequencies = (10000 ** -exponents.astype(np.float64)).astype(np.float32)
    angles = np.arange(length, dtype=np.float32)[:, None] * frequencies
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(length, width)


def interleaving(width: int) -> Array:
    """For each of our dimensions, theirs: 0, width / 2, 1, width / 2 + 1..."""
    return np.arange(width).reshape(2, -1).T.flatten()


def to_ours(theirs: Mapping[str, Array], shape: Architecture) -> dict[str, Array]:
    order = interleaving(shape.width)
    return {link.ours: _reordered(theirs[link.theirs], link, order) for link in links(shape)}


def to_theirs(ours: Mapping[str, Array], shape: Architecture) -> dict[str, Array]:
    """Their layers always have biases, so a model without any gets zeros."""
    order = interleaving(shape.width).argsort()
    return {
        link.theirs: _reordered(ours.get(link.ours, np.zeros(link.size, np.float32)), link, order)
        for link in links(shape)
    }


def pack(tensors: Mapping[str, Array], metadata: dict[str, str] | None = None) -> bytes:
    """As safetensors, which takes an array's memory as it lies, whatever its strides."""
    contiguous = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    return safetensors.numpy.save(contiguous, metadata)


def quantized(weights: Mapping[str, Array]) -> dict[str, Array]:
    """A quarter of the size: each row of a matrix as whole numbers up to 127, times a scale."""
    stored = dict(weights)
    for name, weight in weights.items():
        if weight.ndim == 2:
            scale = np.abs(weight).max(axis=1, keepdims=True).clip(min=1e-12) / 127
            stored |= {name: np.rint(weight / scale).astype(np.int8), name + _SCALE: scale}
    return stored


def as_float32(stored: Mapping[str, Array]) -> dict[str, Array]:
    """The weights, however they are stored."""
    weights = {name: each.astype(np.float32, copy=False) for name, each in stored.items()}
    for name in stored:
        if name + _SCALE in stored:
            weights[name] *= weights.pop(name + _SCALE)  # in the copy that astype made
    return weights


def _reordered(tensor: Array, link: Link, order: Array) -> Array:
    return tensor if link.axis is None else tensor.take(order, link.axis)
