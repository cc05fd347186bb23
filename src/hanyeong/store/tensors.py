"""Our layers' weights beside those of transformers' Marian and Pegasus, which name them alike.

Their position vectors have all the sines and then all the cosines, where ours alternate. Nothing
else in a Transformer cares which of its `width` dimensions is which, so reordering them in every
weight turns one kind of model into the other, exactly.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import torch
from torch import Tensor

from hanyeong.config import Architecture


class Link(NamedTuple):
    ours: str
    theirs: str
    size: tuple[int, ...]
    axis: int | None  # the one that runs along the model's width, if any does


def interleaving(width: int) -> Tensor:
    """For each of our dimensions, theirs: 0, width / 2, 1, width / 2 + 1..."""
    return torch.arange(width).view(2, -1).T.flatten()


def links(shape: Architecture) -> Iterator[Link]:
    """Every weight but the embeddings and the output bias."""
    width = shape.width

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
                attention = f"{ours}.{kind}_attention"
                for part in ("query", "key", "value"):
                    yield from reader(
                        f"{attention}.{part}", f"{theirs}.{name}.{part[0]}_proj", width
                    )
                yield from writer(f"{attention}.output", f"{theirs}.{name}.out_proj", width)
                yield from writer(f"{ours}.{kind}_residual.norm", f"{theirs}.{name}_layer_norm")
            yield from reader(f"{ours}.feed_forward.up", f"{theirs}.fc1", shape.feed_forward)
            yield from writer(f"{ours}.feed_forward.down", f"{theirs}.fc2", shape.feed_forward)
            yield from writer(f"{ours}.feed_residual.norm", f"{theirs}.final_layer_norm")
        if shape.norm == "pre":
            yield from writer(f"{stack}_norm", f"model.{stack}.layer_norm")


def to_ours(theirs: Mapping[str, Tensor], shape: Architecture) -> dict[str, Tensor]:
    order = interleaving(shape.width)
    return {link.ours: _reordered(theirs[link.theirs], link, order) for link in links(shape)}


def to_theirs(ours: Mapping[str, Tensor], shape: Architecture) -> dict[str, Tensor]:
    """Their layers always have biases, so a model without any gets zeros."""
    order = interleaving(shape.width).argsort()
    return {
        link.theirs: _reordered(ours[link.ours], link, order)
        if link.ours in ours
        else torch.zeros(link.size)
        for link in links(shape)
    }


def _reordered(tensor: Tensor, link: Link, order: Tensor) -> Tensor:
    return tensor.clone() if link.axis is None else tensor.index_select(link.axis, order)
