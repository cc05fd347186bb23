"""When a run ends: once its budget is spent, or on a signal."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from hanyeong.budget import Budget, Stopwatch
from hanyeong.training.checkpoints import State

LEAVING_SECONDS = 3.0  # for the scores and the report, and for Python to start and to end
SAVING_SECONDS = 1.0
SLOWEST_FIRST = 3.0  # how many times its guess a first validation is believed
TEST_COST = 1.0  # beam search on the fast engine, over a validation of as much text
_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Deadline:
    """Measures a run against its budget, and keeps time back for the run's end.

    Only a budget of seconds makes anything depend on the clock. `validation_tokens` counts the
    targets of a validation, and `test_size` is the test set's size over a validation's.
    """

    def __init__(
        self,
        budget: Budget,
        state: State,
        stopwatch: Stopwatch,
        validation_tokens: int,
        test_size: float,
    ) -> None:
        self.budget, self._state, self._stopwatch = budget, state, stopwatch
        self._validation_tokens, self._test_size = validation_tokens, test_size
        self._earlier = state.seconds  # of the commands before this one
        self._validations: list[float] = []  # the seconds that each took
        self._spent = self._last = 0.0

    def start(self) -> None:
        """The loop begins. A resumed run goes on from its share of the time in the loop."""
        self._last, state = self.seconds(), self._state
        left = max(self.seconds_left() - self._reserve(), 0)
        self._spent = state.loop_seconds / (state.loop_seconds + left) if state.step else 0.0
        state.validated_at = min(state.validated_at, self.spent())  # the budget may have grown

    def seconds(self) -> float:
        """That the run has taken, over all its commands."""
        return self._earlier + self._stopwatch.seconds()

    def seconds_left(self) -> float:
        """Until the whole command has to end."""
        timed = self.budget.unit == "seconds"
        return self.budget.amount - self.seconds() if timed else float("inf")

    def seconds_to_test(self) -> float:
        return self.seconds_left() - LEAVING_SECONDS

    def spent(self) -> float:
        """The share of the budget, from 0 to 1. It also brings the state's seconds up to date."""
        state, now = self._state, self.seconds()
        passed, self._last = now - self._last, now
        state.seconds, state.loop_seconds = now, state.loop_seconds + passed
        if self.budget.unit != "seconds":
            done = state.step if self.budget.unit == "steps" else state.epochs
            return min(done / self.budget.amount, 1.0)
        if state.step == 0:  # however late it is, a run takes one step
            return 0.0
        # A new forecast changes how fast the share grows, so the learning rate never jumps.
        left = self.seconds_left() - self._reserve()
        self._spent = 1 - (1 - self._spent) * left / (left + passed) if left > 0 else 1.0
        return self._spent

    def forecast(self) -> float | None:
        """Seconds until the command ends."""
        if self.budget.unit == "seconds":
            return self.seconds_left()
        spent = self.spent()
        return self._state.loop_seconds * (1 - spent) / spent + self._reserve() if spent else None

    @contextmanager
    def validating(self) -> Iterator[None]:
        began = self.seconds()
        yield
        self._validations.append(self.seconds() - began)
        spent = self._spent
        self.spent()
        self._spent = spent  # the schedule goes on from where it was, only faster

    def _reserve(self) -> float:
        """Seconds for a step under way, the last validation, the length penalty and the test."""
        state = self._state
        stepping = max(state.loop_seconds - sum(self._validations), 0)
        guess = 2 * self._validation_tokens * stepping / max(state.tokens, 1)
        # One slow validation says little about the next, so the quicker of the last two counts.
        known = [SLOWEST_FIRST * guess, *self._validations]
        validation = min(known[-2:]) if self._validations else guess
        test = validation * TEST_COST * self._test_size
        if self.budget.unit == "seconds":  # a huge test set is left to `evaluate`
            test = min(test, self.budget.amount / 4) if test < self.budget.amount / 2 else 0
        step = stepping / max(state.step, 1)
        return step + 2 * validation + test + SAVING_SECONDS + LEAVING_SECONDS


@contextmanager
def deferred_signals() -> Iterator[list[int]]:
    """Ctrl-C, SIGTERM and SIGHUP go into a list, so that the run can end its step and be saved.

    On leaving, the first of them takes its usual course.
    """
    received: list[int] = []
    in_main = threading.current_thread() is threading.main_thread()  # only it may handle signals
    before = {number: signal.getsignal(number) for number in _SIGNALS if in_main}
    before = {n: handler for n, handler in before.items() if handler not in (None, signal.SIG_IGN)}
    for number in before:
        signal.signal(number, lambda number, _: received.append(number))
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    if received:
        signal.raise_signal(received[0])
        raise KeyboardInterrupt  # the caller's own handler returned, but the run is over
