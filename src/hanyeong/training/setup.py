"""Putting a model on its device, with the workers that suit that device."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from hanyeong.config import Settings
from hanyeong.devices import choose_dtype
from hanyeong.errors import TrainingError
from hanyeong.model import Transformer
from hanyeong.training.cluster import Cluster
from hanyeong.training.learner import Learner
from hanyeong.training.loss import Objective
from hanyeong.training.workers import Ranks, Threads, Worker, cpu_threads


@contextmanager
def learner_for(
    model: Transformer, settings: Settings, device: torch.device, cluster: Cluster
) -> Iterator[Learner]:
    _keep_freed_memory()
    dtype, cores = choose_dtype(settings.precision, device), torch.get_num_threads()
    try:
        objective = Objective(model.to(device), settings.label_smoothing)
        if cluster.size > 1:
            yield Learner(model, settings, Ranks(objective, device, dtype, cluster))
        elif device.type == "cpu":
            count = min(cores, settings.batch_parts)
            # This thread only deals out work: its idle helpers would spin on the workers' cores.
            with cpu_threads(1), Threads(objective, dtype, count, cores // count) as threads:
                yield Learner(model, settings, threads)
        else:
            yield Learner(model, settings, Worker(objective, device, dtype))
    except torch.OutOfMemoryError as error:
        raise TrainingError(
            f"{device} ran out of memory. Use --set batch_size={settings.batch_size // 2}, or "
            f"compute the batch in smaller parts: --set batch_parts={settings.batch_parts * 2}"
        ) from error


def _keep_freed_memory() -> None:
    """Else glibc gives large freed blocks back, and every step has to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, top_pad, mmap_threshold = -1, -2, -3
        for option, size in {trim_threshold: 2**30, top_pad: 2**26, mmap_threshold: 2**25}.items():
            ctypes.CDLL(None).mallopt(option, size)
