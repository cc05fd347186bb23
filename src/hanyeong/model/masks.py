"""Who may look at whom. In every mask, True means "may attend".

Masks broadcast to the attention scores, (batch, heads, queries, keys). A Transformer has four:

    causal              causal_mask(length)     a target token sees no later one
    source padding      padding_mask(source)    a source token sees no padding
    target to source    padding_mask(source)    nor does a target token, in the source
    target              target_mask(target)     causal, and no padding
"""

import torch
from torch import Tensor

from hanyeong.text.tokenizer import PAD


def padding_mask(tokens: Tensor) -> Tensor:
    """(batch, keys) -> (batch, 1, 1, keys)"""
    return (tokens != PAD)[:, None, None, :]


def causal_mask(length: int, *, device: torch.device | None = None) -> Tensor:
    """(queries, keys): the lower triangle."""
    return torch.ones(length, length, dtype=torch.bool, device=device).tril()


def target_mask(target: Tensor, *, start: int = 0) -> Tensor:
    """(batch, target) -> (batch, 1, queries, target), for the queries from `start` on."""
    return padding_mask(target) & causal_mask(target.size(1), device=target.device)[start:]
