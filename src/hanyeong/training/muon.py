"""Muon: momentum, with each matrix's update made (nearly) orthogonal.

A gradient matrix is dominated by a few directions. Setting all its singular values to about 1
lets the rare directions learn as fast as the common ones. `torch.optim.Muon` does this a matrix
at a time in bfloat16, which most CPUs only emulate; here equal shapes go as one batch.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

import torch
from torch import Tensor

MOMENTUM = 0.9
# Each triple is an odd polynomial a*s + b*s^3 + c*s^5 that pushes singular values s towards 1.
# The first is the minimax fit to 1 on [0.02, 1], and each next one on the range that it is left.
NEWTON_SCHULZ = [(7.7115, -22.1156, 16.25), (3.1934, -2.3511, 0.4794), (2.2132, -1.5687, 0.3966)]


def orthogonalize(matrices: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """(count, rows, columns) -> the same shape, with singular values near 1."""
    tall = matrices.size(1) > matrices.size(2)
    x = matrices.mT if tall else matrices  # x @ x.mT is then the smaller square
    x = (x / (torch.linalg.matrix_norm(x, keepdim=True) + 1e-7)).to(dtype)
    for a, b, c in NEWTON_SCHULZ:
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return (x.mT if tall else x).to(matrices.dtype)


class Muon:
    def __init__(
        self,
        matrices: Mapping[Tensor, float],
        weight_decay: float,
        dtype: torch.dtype,
        threads: int,
    ) -> None:
        """Each matrix comes with its share of the learning rate.

        Matrices of one shape are updated together, in a group for each thread.
        """
        self._rate_shares = matrices
        self.weight_decay = weight_decay
        self._dtype = dtype if dtype == torch.bfloat16 else torch.float32  # float16 would overflow
        by_shape = defaultdict(list)
        for matrix, rate_share in matrices.items():
            by_shape[matrix.shape, rate_share].append(matrix)
        groups = [alike[start::threads] for alike in by_shape.values() for start in range(threads)]
        self._groups = [(group, torch.zeros_like(torch.stack(group))) for group in groups if group]
        self.momentum = {  # views of the groups' stacks
            matrix: stack[i] for group, stack in self._groups for i, matrix in enumerate(group)
        }

    def updates(self, rate: float, valid: Tensor) -> list[Callable[[], None]]:
        """A step, as independent jobs. `valid` is 1, or 0 to change nothing."""
        return [partial(self._update, *group, rate, valid) for group in self._groups]

    @torch.no_grad()
    def _update(self, matrices: list[Tensor], momentum: Tensor, rate: float, valid: Tensor) -> None:
        grads = torch.stack([m.grad for m in matrices if m.grad is not None]).nan_to_num_(0, 0, 0)
        momentum.lerp_(grads, valid * (1 - MOMENTUM))
        direction = orthogonalize(grads.lerp_(momentum, MOMENTUM), self._dtype)  # after Nesterov
        # This size matches AdamW's updates, so that one learning rate serves both.
        size = 0.2 * max(matrices[0].shape) ** 0.5
        change = torch.stack(matrices).mul_(self.weight_decay).add_(direction, alpha=size)
        change.mul_(valid * rate * self._rate_shares[matrices[0]])
        torch._foreach_sub_(matrices, change.unbind())
