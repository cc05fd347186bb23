"""Dropout that is cheap on a CPU, and repeatable when several threads train at once."""

from contextvars import ContextVar
from functools import cache

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

_bits: ContextVar[np.random.BitGenerator] = ContextVar("dropout_bits")  # one for each thread


def seed_dropout(seed: int, device: torch.device) -> None:
    """Fix the dropout of the calling thread's next passes."""
    if device.type == "cpu":
        _bits.set(np.random.SFC64(seed))
    else:
        torch.get_device_module(device).manual_seed(seed)


class Dropout(nn.Module):
    """In training, zero a share of the values and scale up the rest, so that their mean holds."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or self.rate == 0:
            return x
        bits = _bits.get(None)
        if bits is None or not x.is_cpu:
            return F.dropout(x, self.rate)
        # A draw for each value is slow. One draw picks a stretch of a long mask that is made once.
        size = max(2 ** x.numel().bit_length(), 2**20)
        start = int(bits.random_raw()) % size
        return x * _long_mask(2 * size, self.rate, x.dtype)[start : start + x.numel()].view(x.shape)


@cache
def _long_mask(size: int, rate: float, dtype: torch.dtype) -> Tensor:
    kept = np.random.default_rng(0).random(size, np.float32) >= rate
    return torch.from_numpy(kept).to(dtype) / (1 - rate)
