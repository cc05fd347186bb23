"""Dropout that is cheap on a CPU, and repeatable when several threads train at once."""

from contextvars import ContextVar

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
        # PyTorch's CPU generator is slow, and threads share it. Here one draw decides four values.
        draws = bits.random_raw(x.numel() // 4 + 1).view(np.uint16)[: x.numel()]
        factors = (draws >= int(self.rate * 2**16)) * np.float32(1 / (1 - self.rate))
        return x * torch.from_numpy(factors).view(x.shape).to(x.dtype)
