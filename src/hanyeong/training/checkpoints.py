"""Checkpoints: one safetensors file each, written whole or not at all. The last two are kept."""

import json
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from hanyeong.errors import ModelError, TrainingError
from hanyeong.events import Listener, Notice
from hanyeong.files import write_file
from hanyeong.store.folder import CHECKPOINTS, WEIGHTS, ModelFolder
from hanyeong.training.batches import Batch
from hanyeong.training.log import DiskGuard

KEEP = 2
SECONDS_BETWEEN_SAVES = 300

Tensors = dict[str, Tensor]


@dataclass
class State:
    """With the optimizer's tensors, all that a run needs to go on. Checkpoints hold it as JSON."""

    step: int = 0
    epoch: int = 0  # with `index`, the next batch
    index: int = 0
    epochs: float = 0.0  # passes over the corpus, the current one's share included
    also: dict[str, tuple[int, int]] = field(default_factory=dict)  # by origin: epoch and index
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

    def position(self, origin: int) -> tuple[int, int]:
        """The epoch and the index of an origin's next batch."""
        return self.also.get(str(origin), (0, 0)) if origin else (self.epoch, self.index)

    def advance(self, batch: Batch) -> None:
        self.step += 1
        self.tokens += batch.tokens
        if batch.origin:
            self.also[str(batch.origin)] = batch.epoch, batch.index + 1
        else:
            self.epoch, self.index = batch.epoch, batch.index + 1
            self.epochs = self.epoch + self.index / batch.count

    def record_validation(self, loss: float, chrf: float, spent: float) -> bool:
        """Tells whether these weights are the best yet."""
        best = chrf > self.best_chrf or (chrf == self.best_chrf and loss < self.best_loss)
        if best:
            self.best_step, self.best_chrf = self.step, chrf
        self.stale = 0 if best or loss < self.best_loss else self.stale + 1
        self.best_loss = min(self.best_loss, loss)
        self.recent_loss, self.recent_tokens = 0.0, 0
        self.validated_step, self.validated_at = self.step, spent
        return best


class Checkpoints:
    """A run's checkpoints, and its best weights."""

    def __init__(self, folder: ModelFolder, every: int | None, progress: Listener) -> None:
        self._folder, self._every, self._progress = folder, every, progress
        self._directory, self._weights = folder.path / CHECKPOINTS, folder.path / WEIGHTS
        self._guard = DiskGuard(progress)
        self._saved_at, self._saved_step = time.monotonic(), 0
        self._unsaved_best: bytes | None = None

    def resume(self) -> tuple[State, Tensors]:
        """The newest checkpoint that is whole, or a new run's state."""
        state, tensors = next(self._undamaged(), (State(), {}))
        if tensors:
            self._progress(Notice("resume", f"Resuming from step {state.step}."))
        elif self._weights.exists():
            raise ModelError(
                f"{self._folder.path} has a model, but no checkpoint to go on from. "
                f"Train on from it with --from {self._folder.path} and another -o."
            )
        if not _has_weights(self._folder):  # so the next validation finds new best weights
            state.best_step, state.best_chrf, state.validated_step = -1, -1.0, -1
        self._saved_step = state.step
        return state, tensors

    def restore_best_weights(self) -> bool:
        """Restore the best weights if their file is missing or damaged. False if they are gone."""
        if _has_weights(self._folder):
            return True
        saved = list(self._undamaged())
        lost = f"{self._weights} is missing or damaged"
        if not saved:
            raise ModelError(
                f"{lost}, and no checkpoint is left to restore it from. The weights are gone: "
                "copy them back, or give -o a new folder."
            )
        best_step = saved[0][0].best_step
        for state, tensors in saved:
            if state.step == best_step:
                write_file(self._weights, safetensors.torch.save(weights_in(tensors)))
                message = f"{lost}. It was restored from the checkpoint of step {best_step:,}."
                self._progress(Notice("weights-restored", message, warning=True))
                return True
        if best_step >= 0:  # else the run was stopped before it had any
            message = (
                f"{lost}, and the best weights, of step {best_step:,}, are gone. "
                f"The run goes on from those of step {saved[0][0].step:,}."
            )
            self._progress(Notice("weights-lost", message, warning=True))
        return False

    def is_due(self, state: State) -> bool:
        if state.step == self._saved_step:
            return False
        if self._every:
            return state.step % self._every == 0
        return time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES

    def save(self, state: State, tensors: Tensors) -> bool:
        """Write a checkpoint, then the weights if they are the best yet. Tells whether it could."""
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise TrainingError(diverged("The weights are no longer finite", state))
        contents = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
        contents["state"] = torch.tensor([*json.dumps(asdict(state)).encode()], dtype=torch.uint8)
        contents["checksum"] = torch.tensor(_checksum(contents))
        path, saved = self._directory / f"step-{state.step:09}.safetensors", False
        with self._guard(self._directory):
            self._directory.mkdir(exist_ok=True)
            write_file(path, safetensors.torch.save(contents))
            saved, paths = True, self._newest_first()
            # Any later one is damaged, or we would have resumed from it.
            for other in set(paths) - set(paths[paths.index(path) :][:KEEP]):
                other.unlink()
        self.save_best(state, contents)
        self._saved_at, self._saved_step = time.monotonic(), state.step
        return saved

    def save_best(self, state: State, tensors: Tensors) -> None:
        if state.best_step == state.step:
            self._unsaved_best = safetensors.torch.save(weights_in(tensors))
        if self._unsaved_best:
            with self._guard(self._weights):
                write_file(self._weights, self._unsaved_best)
                self._unsaved_best = None

    def check_saved(self) -> None:
        if self._unsaved_best:
            raise TrainingError(
                f"The best weights could not be written to {self._folder.path}. "
                "Make room there, and run the same command again."
            )

    def _newest_first(self) -> list[Path]:
        return sorted(self._directory.glob("step-*.safetensors"), reverse=True)

    def _undamaged(self) -> Iterator[tuple[State, Tensors]]:
        for path in self._newest_first():
            with suppress(OSError, KeyError, safetensors.SafetensorError):
                tensors = safetensors.torch.load(path.read_bytes())
                if int(tensors.pop("checksum")) == _checksum(tensors):
                    yield State(**json.loads(tensors.pop("state").numpy().tobytes())), tensors
                    continue
            message = f"{path} is damaged or cut off, and is not used."
            self._progress(Notice("bad-checkpoint", message, warning=True))


def weights_in(tensors: Tensors) -> Tensors:
    """The model's part of a checkpoint, by the parameters' names."""
    return {k.removeprefix("weight/"): v for k, v in tensors.items() if k.startswith("weight/")}


def diverged(symptom: str, state: State) -> str:
    return (
        f"{symptom} at step {state.step:,}, so training stopped, and nothing of that was saved. "
        "Start a new run with a lower learning_rate, or with precision=float32."
    )


def _has_weights(folder: ModelFolder) -> bool:
    with suppress(ModelError):
        return bool(folder.weights())
    return False


def _checksum(tensors: Mapping[str, Tensor]) -> int:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].numpy().tobytes(), zlib.crc32(name.encode(), checksum))
    return checksum
