"""The processes of one run: several under torchrun, otherwise just this one."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self, TypeVar

import torch
import torch.distributed as dist
from torch import Tensor

from hanyeong.errors import HanyeongError

Result = TypeVar("Result")
PATIENCE = timedelta(hours=6)  # the others wait while the first reads a large corpus


@dataclass(frozen=True)
class Cluster:
    rank: int = 0
    size: int = 1

    @classmethod
    @contextmanager
    def join(cls, device: torch.device) -> Iterator[Self]:
        if int(os.environ.get("WORLD_SIZE", "1")) == 1:
            yield cls()
            return
        ours = not dist.is_initialized()
        if ours:  # decisions travel as CPU tensors, so that they never stall a GPU
            backend = "cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo"
            dist.init_process_group(backend, timeout=PATIENCE)
        try:
            yield cls(dist.get_rank(), dist.get_world_size())
        finally:
            if ours:
                dist.destroy_process_group()

    @property
    def leads(self) -> bool:
        """Only the first process reports, validates and writes."""
        return self.rank == 0

    def from_leader(self, work: Callable[[], Result]) -> Result:
        """The leader does the work, and everyone gets its result or its error."""
        if self.size == 1:
            return work()
        outcome: list[Any] = [None]
        if self.leads:
            try:
                outcome = [work()]
            except HanyeongError as error:
                outcome = [error]
        dist.broadcast_object_list(outcome, device=torch.device("cpu"))
        if isinstance(outcome[0], HanyeongError):
            raise outcome[0]
        result: Result = outcome[0]
        return result

    def sum(self, value: Tensor) -> Tensor:
        if self.size > 1:
            dist.all_reduce(value)
        return value

    def largest(self, *values: float) -> list[float]:
        """Of each value, the largest that any process has."""
        if self.size == 1:
            return list(values)
        tensor = torch.tensor(values, dtype=torch.float64)
        dist.all_reduce(tensor, dist.ReduceOp.MAX)
        return tensor.tolist()
