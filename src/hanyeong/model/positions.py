"""Attention ignores order, so the model has to be told where each token stands.

Both ways to tell it treat a pair of dimensions as a clock hand that turns a little with each
position: the first pair fast, the last very slowly.
"""

import torch
from torch import Tensor


def angles(positions: Tensor, size: int) -> Tensor:
    """(length,) -> (length, size / 2): one frequency for each pair of dimensions."""
    frequencies = 10000 ** -(torch.arange(0, size, 2, device=positions.device) / size)
    return positions[:, None] * frequencies


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """(length,) -> (length, width): sine, cosine, sine, cosine... to add to the embeddings."""
    angle = angles(positions, width)
    return torch.stack([angle.sin(), angle.cos()], dim=-1).flatten(-2)


def rotate(x: Tensor, positions: Tensor) -> Tensor:
    """Rotary positions: turn each pair of dimensions of x, (..., length, head_size), by its angle.

    When queries and keys are both turned, their product depends only on their signed offset.
    A pair is read as a complex number, since multiplying complex numbers adds their angles.
    """
    angle = angles(positions, x.size(-1))
    pairs = torch.view_as_complex(torch.unflatten(x.float(), -1, (-1, 2)))
    turned = pairs * torch.complex(angle.cos(), angle.sin())
    return torch.view_as_real(turned).flatten(-2).to(x.dtype)
