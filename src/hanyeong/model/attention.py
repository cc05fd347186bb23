"""Attention: each token asks a question (its query), matches it against what every token offers
(their keys), and takes a weighted mean of what they hold (their values)."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hanyeong.config import Architecture
from hanyeong.model.cache import KeyValues
from hanyeong.model.positions import rotate


def attend(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Scaled dot-product attention, spelled out. Returns the mixed values and the weights."""
    # A sum of head_size products grows like sqrt(head_size); unscaled, softmax would saturate.
    scores = queries @ keys.mT / math.sqrt(queries.size(-1))  # (batch, heads, queries, keys)
    if mask is not None:
        scores = scores.masked_fill(~mask, -math.inf)  # softmax turns -inf into a weight of 0
    weights = scores.softmax(dim=-1)
    return weights @ values, weights  # (batch, heads, queries, head_size)


def fused_attend(queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None) -> Tensor:
    """The same mixed values as attend() gives, from one kernel that keeps no weights."""
    if not (queries.is_cpu and torch.is_autocast_enabled("cpu")):
        return F.scaled_dot_product_attention(queries, keys, values, mask)
    with torch.autocast("cpu", enabled=False):  # the CPU's 16-bit kernel is ten times slower
        return F.scaled_dot_product_attention(queries.float(), keys.float(), values.float(), mask)


class MultiHeadAttention(nn.Module):
    """Several attentions side by side, each on its own slice of the width."""

    def __init__(self, shape: Architecture, *, context_width: int | None = None) -> None:
        super().__init__()
        self.heads = shape.heads
        self.record: list[Tensor] | None = None  # a list put here gets each call's weights
        self.query = nn.Linear(shape.width, shape.width, shape.bias)
        self.key = nn.Linear(context_width or shape.width, shape.width, shape.bias)
        self.value = nn.Linear(context_width or shape.width, shape.width, shape.bias)
        self.output = nn.Linear(shape.width, shape.width, shape.bias)

    def forward(
        self,
        x: Tensor,  # (batch, queries, width)
        context: Tensor | None,  # (batch, keys, width), or None if the cache has all of it
        mask: Tensor | None = None,
        *,
        rotary: Tensor | None = None,  # the tokens' positions, in self-attention that rotates
        cache: KeyValues | None = None,
    ) -> Tensor:
        cache = cache or KeyValues()
        queries = self.split_heads(self.query(x), rotary)
        if context is not None:
            keys = self.split_heads(self.key(context), rotary)
            cache.extend(keys, self.split_heads(self.value(context)))
        assert cache.seen, "attention needs a context or a filled cache"

        if self.record is None:
            mixed = fused_attend(queries, *cache.seen, mask)
        else:
            mixed, weights = attend(queries, *cache.seen, mask)
            self.record.append(weights)
        output: Tensor = self.output(mixed.transpose(1, 2).flatten(2))  # (batch, queries, width)
        return output

    def split_heads(self, x: Tensor, rotary: Tensor | None = None) -> Tensor:
        """(batch, length, width) -> (batch, heads, length, head_size)"""
        x = torch.unflatten(x, -1, (self.heads, -1)).transpose(1, 2)
        return x if rotary is None else rotate(x, rotary)
