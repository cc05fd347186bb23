"""How requests share a model. Each has a thread, and their sentences take turns in the engine.

Nothing waits for a batch to fill: a lone sentence starts at once, and those that arrive meanwhile
make the next batch. A long request hands in one batch at a time, so long requests alternate.
Short requests have a lane of their own, and wait for no long one.
"""

import asyncio
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextvars import Context, ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from hanyeong.server import limits
from hanyeong.server.refusals import Refusal
from hanyeong.translation.engines import TOKENS_EACH, Engine, batches
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Hypothesis

Result = TypeVar("Result")

SHORT_CHARACTERS = 500  # about a paragraph


@dataclass(eq=False)
class _Caller:
    is_short: bool = False
    has_left: bool = False


_caller = ContextVar[_Caller]("caller")  # whose request this thread works on


class Queue:
    """Takes so many requests at a time, and works on them in threads."""

    def __init__(self, capacity: int, threads: int) -> None:
        self._capacity = capacity
        self._characters: dict[_Caller, int] = {}
        self._threads = ThreadPoolExecutor(threads, "request")

    async def run(self, work: Callable[[], Result], characters: int) -> Result:
        """If this is cancelled, the work ends at its next turn in a `SharedEngine`."""
        total = characters + sum(self._characters.values())
        if len(self._characters) >= self._capacity or total > limits.WAITING_CHARACTERS:
            raise Refusal("busy", "The server is busy. Try again shortly.")
        caller, context = _Caller(is_short=characters <= SHORT_CHARACTERS), Context()
        context.run(_caller.set, caller)
        self._characters[caller] = characters
        try:
            return await asyncio.wrap_future(self._threads.submit(context.run, work))
        finally:
            caller.has_left = True
            del self._characters[caller]


class SharedEngine:
    """An engine for many threads at once."""

    workers = 1  # so that it is called in the request's own thread, with one batch at a time

    def __init__(self, engine: Engine, options: DecodeOptions) -> None:
        self.name, self._workers = engine.name, engine.workers
        self._short, self._long = _Lane(engine, options), _Lane(engine, options)

    def search(
        self, sources: Sequence[list[int]], limits: Sequence[int], beam: int, penalty: float
    ) -> list[list[Hypothesis]]:
        caller = _caller.get(_Caller())
        lane = self._short if caller.is_short else self._long
        turns = []
        for rows in batches(list(map(len, sources)), len(sources), self._workers):
            part = [sources[row] for row in rows], [limits[row] for row in rows]
            turns.append((rows, lane.submit(_Turn(caller, *part, beam, penalty))))
        found = {
            row: each for rows, turn in turns for row, each in zip(rows, turn.result(), strict=True)
        }
        return [found[row] for row in range(len(sources))]


@dataclass(eq=False)
class _Turn:
    caller: _Caller
    sources: list[list[int]]
    limits: list[int]
    beam: int
    penalty: float
    future: Future[list[list[Hypothesis]]] = field(default_factory=Future)


class _Lane:
    """First come, first served, by a thread for each of the engine's workers."""

    def __init__(self, engine: Engine, options: DecodeOptions) -> None:
        self._engine = engine
        self._most_tokens = options.batch_size * options.beam * TOKENS_EACH  # in all the beams
        self._waiting: list[_Turn] = []
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(engine.workers, "engine")

    def submit(self, turn: _Turn) -> Future[list[list[Hypothesis]]]:
        with self._lock:
            self._waiting.append(turn)
        self._threads.submit(self._search_next)
        return turn.future

    def _search_next(self) -> None:
        if not (batch := self._next_batch()):
            return  # an earlier batch took this turn along
        sources = [source for turn in batch for source in turn.sources]
        limits = [limit for turn in batch for limit in turn.limits]
        try:
            found = self._engine.search(sources, limits, batch[0].beam, batch[0].penalty)
        except Exception as error:
            for turn in batch:
                turn.future.set_exception(error)
            return
        for turn in batch:
            turn.future.set_result(found[: len(turn.sources)])
            found = found[len(turn.sources) :]

    def _next_batch(self) -> list[_Turn]:
        """The oldest turn, with those that fit beside it."""
        with self._lock:
            batch: list[_Turn] = []
            waiting, self._waiting = self._waiting, []
            for turn in waiting:
                if turn.caller.has_left:
                    turn.future.set_exception(CancelledError())
                elif not batch or self._fits(turn, batch):
                    batch.append(turn)
                else:
                    self._waiting.append(turn)
            return batch

    def _fits(self, turn: _Turn, batch: list[_Turn]) -> bool:
        if (turn.beam, turn.penalty) != (batch[0].beam, batch[0].penalty):
            return False
        if any(turn.caller is other.caller for other in batch):
            return False  # its sentences were divided so that several workers take them
        lengths = [len(source) for each in (turn, *batch) for source in each.sources]
        return len(lengths) * turn.beam * max(*lengths, TOKENS_EACH) <= self._most_tokens
