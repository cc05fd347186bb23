"""Everything that the loop writes. A full disk is reason for a warning, not for losing the run."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hanyeong.errors import TrainingError
from hanyeong.events import Listener, Notice
from hanyeong.files import write_file
from hanyeong.store.folder import CHECKPOINTS, WEIGHTS
from hanyeong.store.weights import serialize
from hanyeong.training import checkpoints
from hanyeong.training.learner import Learner
from hanyeong.training.log import Log
from hanyeong.training.state import State

SECONDS_BETWEEN_SAVES = 300


class Keeper:
    def __init__(
        self, folder: Path, learner: Learner, state: State, every: int | None, progress: Listener
    ) -> None:
        self._folder, self._learner, self._state = folder, learner, state
        self._every, self._progress = every, progress
        self._log = Log(folder, state.step if state.step or state.validated_step == 0 else -1)
        self._saved_at, self._saved_step = time.monotonic(), state.step
        self._unsaved_best: bytes | None = None
        self._failing: set[str] = set()
        if state.best_step == state.step:  # a kill may have come between the checkpoint and these
            self._save_best()

    def log(self, event: str, **values: float) -> None:
        with self._guard("the log"):
            self._log.write(event, self._state.step, **values)

    def save_is_due(self) -> bool:
        if self._state.step == self._saved_step:
            return False
        if self._every:
            return self._state.step % self._every == 0
        return time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES

    def save(self) -> bool:
        """Write a checkpoint, then the weights if they are the best yet. Tells whether it could."""
        tensors = self._learner.state()
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise TrainingError(diverged("The weights are no longer finite", self._state))
        with self._guard("a checkpoint"):
            checkpoints.save(self._folder / CHECKPOINTS, self._state, tensors)
        self._save_best()
        self._saved_at, self._saved_step = time.monotonic(), self._state.step
        return "a checkpoint" not in self._failing

    def check_saved(self) -> None:
        if self._unsaved_best:
            raise TrainingError(
                f"The best weights could not be written to {self._folder}. "
                "Make room there, and run the same command again."
            )

    def close(self) -> None:
        with self._guard("the log"):
            self._log.close()

    def _save_best(self) -> None:
        if self._state.best_step == self._state.step:
            self._unsaved_best = serialize(self._learner.model)
        if self._unsaved_best:
            with self._guard("the best weights"):
                write_file(self._folder / WEIGHTS, self._unsaved_best)
                self._unsaved_best = None

    @contextmanager
    def _guard(self, what: str) -> Iterator[None]:
        try:
            yield
            self._failing.discard(what)
        except OSError as error:
            if what not in self._failing:
                message = (
                    f"Cannot write {what} to {self._folder}: {error.strerror}. "
                    "Training goes on, and what was saved before is intact."
                )
                self._progress(Notice("save-failed", message, warning=True))
            self._failing.add(what)


def diverged(symptom: str, state: State) -> str:
    return (
        f"{symptom} at step {state.step:,}, so training stopped, and nothing of that was saved. "
        "Start a new run with a lower learning_rate, or with precision=float32."
    )
