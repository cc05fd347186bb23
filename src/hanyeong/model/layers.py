"""A layer lets tokens exchange information (attention), then each works on it (feed-forward)."""

from collections.abc import Callable
from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from hanyeong.config import Architecture
from hanyeong.model.attention import MultiHeadAttention
from hanyeong.model.cache import LayerCache
from hanyeong.model.dropout import Dropout

ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": F.relu,
    "gelu": F.gelu,
    "swish": F.silu,
    "swiglu": F.silu,  # a swish that gates a second projection
}


class FeedForward(nn.Module):
    """The same small network at every position: two linear layers, and an activation between."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        gated = shape.activation == "swiglu"
        self.activation = ACTIVATIONS[shape.activation]
        self.up = nn.Linear(shape.width, shape.feed_forward, shape.bias)
        self.gate = nn.Linear(shape.width, shape.feed_forward, shape.bias) if gated else None
        self.dropout = Dropout(shape.dropout)
        self.down = nn.Linear(shape.feed_forward, shape.width, shape.bias)

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.up(x)  # (batch, length, feed_forward)
        hidden = self.activation(self.gate(x)) * hidden if self.gate else self.activation(hidden)
        output: Tensor = self.down(self.dropout(hidden))
        return output


class Residual(nn.Module):
    """Adds a block's output to its input, so that a block only has to learn a correction.

    The paper normalizes after the sum. Normalizing the block's input leaves a clear path from the
    loss to every layer, which lets training start faster.
    """

    __call__: Callable[..., Tensor]  # for the type checker

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.norm_first = shape.norm == "pre"
        self.norm: Callable[[Tensor], Tensor] = nn.LayerNorm(shape.width, shape.norm_epsilon)
        self.dropout: Callable[[Tensor], Tensor] = Dropout(shape.dropout)

    def forward(self, x: Tensor, block: Callable[[Tensor], Tensor]) -> Tensor:
        if self.norm_first:
            return x + self.dropout(block(self.norm(x)))
        return self.norm(x + self.dropout(block(x)))


class EncoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.self_attention, self.self_residual = MultiHeadAttention(shape), Residual(shape)
        self.feed_forward, self.feed_residual = FeedForward(shape), Residual(shape)

    def forward(
        self,
        x: Tensor,  # (batch, source, width)
        source_mask: Tensor,
        *,
        rotary: Tensor | None = None,
    ) -> Tensor:
        x = self.self_residual(x, lambda x: self.self_attention(x, x, source_mask, rotary=rotary))
        return self.feed_residual(x, self.feed_forward)


class DecoderLayer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.self_attention, self.self_residual = MultiHeadAttention(shape), Residual(shape)
        self.cross_attention = MultiHeadAttention(shape, context_width=shape.encoder.width)
        self.cross_residual = Residual(shape)
        self.feed_forward, self.feed_residual = FeedForward(shape), Residual(shape)

    def forward(
        self,
        x: Tensor,  # (batch, target, width)
        memory: Tensor,  # (batch, source, width): the encoder's output
        target_mask: Tensor,
        source_mask: Tensor,
        *,
        rotary: Tensor | None = None,
        cache: LayerCache | None = None,
    ) -> Tensor:
        cache = cache or LayerCache()

        def look_back(x: Tensor) -> Any:
            return self.self_attention(x, x, target_mask, rotary=rotary, cache=cache.target)

        def look_at_source(x: Tensor) -> Any:
            unseen = None if cache.source.seen else memory
            # In a beam search several rows share a source, and ask as one row of more queries.
            queries = x.reshape(len(memory), -1, x.size(-1))
            return self.cross_attention(queries, unseen, source_mask, cache=cache.source).view_as(x)

        x = self.self_residual(x, look_back)
        x = self.cross_residual(x, look_at_source)
        return self.feed_residual(x, self.feed_forward)
