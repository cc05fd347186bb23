"""Who computes the parts of a batch. Either way, the summed gradients end up in `.grad`."""

import ctypes
import platform
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from hanyeong.config import Settings
from hanyeong.devices import choose_dtype
from hanyeong.errors import TrainingError
from hanyeong.model.dropout import seed_dropout
from hanyeong.training.batches import MicroBatch
from hanyeong.training.cluster import Cluster
from hanyeong.training.loss import Objective

Job = TypeVar("Job")
Result = TypeVar("Result")


class Worker:
    """One device takes the parts in turn, and their gradients accumulate."""

    count = 1

    def __init__(self, objective: Objective, device: torch.device, dtype: torch.dtype) -> None:
        self.objective: nn.Module = objective
        self.device, self.dtype = device, dtype

    def backward(self, parts: list[MicroBatch], weight: Tensor) -> Tensor:
        """Leave the gradients of `weight * loss` in the model, and return the loss."""
        return torch.stack([self._accumulate(part, weight) for part in parts]).sum()

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
        return [function(job) for job in jobs]

    def _loss(self, part: MicroBatch) -> Tensor:
        seed_dropout(part.seed, self.device)
        mixed = self.dtype != torch.float32
        with torch.autocast(self.device.type, self.dtype) if mixed else nullcontext():
            loss: Tensor = self.objective(*part.on(self.device), part.states)
        return loss

    def _accumulate(self, part: MicroBatch, weight: Tensor) -> Tensor:
        loss = self._loss(part)
        torch.autograd.backward(loss, weight)
        return loss.detach()


class Threads(Worker):
    """CPU cores take a part each. On matrices this small, that beats sharing every operation.

    PyTorch releases the interpreter lock while it computes, so threads run as freely as
    processes would, and they share the weights without copying them.
    """

    def __init__(
        self, objective: Objective, dtype: torch.dtype, count: int, cores_each: int
    ) -> None:
        super().__init__(objective, torch.device("cpu"), dtype)
        self.count = count
        self._parameters = [each for each in objective.parameters() if each.requires_grad]
        self.pool = ThreadPoolExecutor(count, "hanyeong", _use_cores, (cores_each,))

    def backward(self, parts: list[MicroBatch], weight: Tensor) -> Tensor:
        def differentiate(part: MicroBatch) -> tuple[Tensor, tuple[Tensor, ...]]:
            loss = self._loss(part)
            return loss.detach(), torch.autograd.grad(loss, self._parameters, weight)

        losses, (total, *others) = zip(*self.map(differentiate, parts), strict=True)
        for grads in others:  # in a fixed order, so that rounding does not depend on timing
            torch._foreach_add_(total, grads)
        for parameter, grad in zip(self._parameters, total, strict=True):
            parameter.grad = grad.contiguous()  # the fused optimizer ignores strides
        return torch.stack(losses).sum()

    def map(self, function: Callable[[Job], Result], jobs: Iterable[Job]) -> list[Result]:
        return list(self.pool.map(function, jobs))


class Ranks(Worker):
    """Processes under torchrun take every n-th part, and DistributedDataParallel joins them."""

    def __init__(
        self, objective: Objective, device: torch.device, dtype: torch.dtype, cluster: Cluster
    ) -> None:
        super().__init__(objective, device, dtype)
        self.objective = self._parallel = DistributedDataParallel(objective)
        self._cluster = cluster

    def backward(self, parts: list[MicroBatch], weight: Tensor) -> Tensor:
        mine = parts[self._cluster.rank :: self._cluster.size]
        # A rank with nothing to do still has to join the exchange: it repeats a part at weight 0.
        *early, last = mine or parts[:1]
        weight = weight * (self._cluster.size if mine else 0)  # DDP averages, and we want the sum
        with self._parallel.no_sync():
            losses = [self._accumulate(part, weight) for part in early]
        losses.append(self._accumulate(last, weight))
        return self._cluster.sum(torch.stack(losses).sum() * bool(mine))


@contextmanager
def workers_for(
    objective: Objective, settings: Settings, device: torch.device, cluster: Cluster
) -> Iterator[Worker]:
    """Put the model on its device, with the workers that suit that device."""
    _keep_freed_memory()
    dtype = choose_dtype(settings.precision, device, objective.model.shape.width)
    cores = torch.get_num_threads()
    try:
        objective.to(device)
        if cluster.size > 1:
            yield Ranks(objective, device, dtype, cluster)
        elif device.type == "cpu":
            count = min(cores, settings.batch_parts)
            threads = Threads(objective, dtype, count, cores // count)
            # This thread only deals out work: its idle helpers would spin on the workers' cores.
            with cpu_threads(1), threads.pool:
                yield threads
        else:
            yield Worker(objective, device, dtype)
    except torch.OutOfMemoryError as error:
        raise TrainingError(
            f"{device} ran out of memory. Use --set batch_size={settings.batch_size // 2}, or "
            f"compute the batch in smaller parts: --set batch_parts={settings.batch_parts * 2}"
        ) from error


@contextmanager
def cpu_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _use_cores(count: int) -> None:
    torch.get_num_threads()  # a thread's first call takes the process's count, and would undo ours
    torch.set_num_threads(count)


def _keep_freed_memory() -> None:
    """Else glibc gives large freed blocks back, and every step has to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        for option, size in {trim_threshold: 2**30, top_pad: 2**26, mmap_threshold: 2**25}.items():
            ctypes.CDLL(None).mallopt(option, size)
