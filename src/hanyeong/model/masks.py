"""Who may look at whom. In every mask, True means "may attend".

A Transformer has four. Here they are for a source of 2 tokens and a target of 3, both padded to 4.
Each row is a query and each column a key.

    causal         source padding    target to source    target
    ■ · · ·        ■ ■ · ·           ■ ■ · ·             ■ · · ·
    ■ ■ · ·        ■ ■ · ·           ■ ■ · ·             ■ ■ · ·
    ■ ■ ■ ·        ■ ■ · ·           ■ ■ · ·             ■ ■ ■ ·
    ■ ■ ■ ■        ■ ■ · ·           ■ ■ · ·             ■ ■ ■ ·

The middle two are both `padding_mask(source)`: its one row broadcasts over any queries, as every
mask does to the attention scores, (batch, heads, queries, keys).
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
