"""Where a run stands, and how much of its budget that is."""

import time
from dataclasses import dataclass

from hanyeong.budget import Budget


@dataclass
class State:
    """With the learner's tensors, all that a run needs to go on. Checkpoints hold it as JSON."""

    step: int = 0
    epoch: int = 0  # with `index`, the next batch
    index: int = 0
    epochs: float = 0.0  # passes over the corpus, the current one's share included
    tokens: int = 0
    seconds: float = 0.0  # of every command so far, from its start
    loop_seconds: float = 0.0  # the part of that spent in the training loop
    skipped: int = 0
    skipped_in_a_row: int = 0
    recent_loss: float = 0.0  # summed since the last validation, over `recent_tokens`
    recent_tokens: int = 0
    validated_step: int = -1
    validated_at: float = 0.0  # the share of the budget that was spent then
    best_step: int = -1
    best_chrf: float = -1.0
    best_loss: float = 1e9
    stale: int = 0  # validations in a row that improved neither the loss nor chrF

    def advance(self, epoch: int, index: int, count: int) -> None:
        """Batch `index` of the `count` in `epoch` has been learned from."""
        self.step += 1
        self.epoch, self.index, self.epochs = epoch, index + 1, epoch + (index + 1) / count


class Clock:
    """Measures a run against its budget. Only a budget of seconds makes anything depend on time."""

    def __init__(self, budget: Budget, state: State, started: float) -> None:
        self.budget, self.state = budget, state
        self._origin = started - state.seconds
        self._last = time.monotonic()
        self.reserve = 0.0  # seconds kept back for the last validation and the test

    def start_loop(self) -> None:
        self._last = time.monotonic()

    def tick(self) -> None:
        now = time.monotonic()
        self.state.loop_seconds += now - self._last
        self.state.seconds, self._last = now - self._origin, now

    def seconds_left(self) -> float:
        """Until the whole command has to end."""
        if self.budget.unit != "seconds":
            return float("inf")
        return self.budget.amount - (time.monotonic() - self._origin)

    def spent(self) -> float:
        """From 0 to 1."""
        state = self.state
        if self.budget.unit != "seconds":
            done = state.step if self.budget.unit == "steps" else state.epochs
            return min(done / self.budget.amount, 1.0)
        if state.step == 0:  # however late it is, a run takes one step
            return 0.0
        left = self.seconds_left() - self.reserve
        return state.loop_seconds / (state.loop_seconds + left) if left > 0 else 1.0

    def estimate(self) -> float | None:
        """Seconds until the command ends."""
        if self.budget.unit == "seconds":
            return self.seconds_left()
        spent = self.spent()
        return self.state.loop_seconds * (1 - spent) / spent + self.reserve if spent else None
