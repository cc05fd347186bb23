"""A bounded queue in front of one thread, which merges the requests that wait into batches.

Nothing waits for a batch to fill: a lone request starts at once, and those that arrive meanwhile
make the next batch. So batches grow with the load.
"""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from hanyeong.server import limits
from hanyeong.server.refusals import Refusal

Result = TypeVar("Result")
Task = Callable[[list[str]], list[Result]]  # a result for each text


@dataclass(eq=False)
class _Job(Generic[Result]):
    task: Task[Result]
    texts: list[str]
    characters: int
    future: Future[list[Result]] = field(default_factory=Future)


class Batcher(Generic[Result]):
    def __init__(self, batch_size: int, capacity: int) -> None:
        self._batch_size, self._capacity = batch_size, capacity
        self._waiting: list[_Job[Result]] = []
        self._idle = True
        self._lock = threading.Lock()
        self._thread = ThreadPoolExecutor(1, "hanyeong")

    async def run(self, task: Task[Result], texts: list[str]) -> list[Result]:
        """The task's results for the texts. Requests whose tasks are equal may share a call."""
        job = _Job(task, texts, sum(map(len, texts)))
        with self._lock:
            characters = job.characters + sum(other.characters for other in self._waiting)
            if len(self._waiting) >= self._capacity or characters > limits.WAITING_CHARACTERS:
                raise Refusal("busy", "The server is busy. Try again shortly.")
            self._waiting.append(job)
            if self._idle:
                self._idle = False
                self._thread.submit(self._drain)
        return await asyncio.wrap_future(job.future)

    def _drain(self) -> None:
        while batch := self._next_batch():
            if running := [job for job in batch if job.future.set_running_or_notify_cancel()]:
                _run_batch(running)

    def _next_batch(self) -> list[_Job[Result]]:
        """The oldest job, with those of the same task that fit beside it."""
        with self._lock:
            batch: list[_Job[Result]] = []
            texts = characters = 0
            for job in self._waiting:
                if batch and job.task != batch[0].task:
                    continue
                texts, characters = texts + len(job.texts), characters + job.characters
                if batch and (texts > self._batch_size or characters > limits.CHARACTERS):
                    break
                batch.append(job)
            self._waiting = [job for job in self._waiting if job not in batch]
            self._idle = not batch
            return batch


def _run_batch(batch: list[_Job[Result]]) -> None:
    try:
        results = batch[0].task([text for job in batch for text in job.texts])
    except BaseException as error:  # a panic in a Rust library is not an Exception
        if len(batch) == 1:
            batch[0].future.set_exception(error)
        else:  # one request's input must not fail the others
            for job in batch:
                _run_batch([job])
        return
    for job in batch:
        job.future.set_result(results[: len(job.texts)])
        results = results[len(job.texts) :]
