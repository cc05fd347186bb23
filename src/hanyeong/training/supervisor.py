"""What happens between steps: watching the loss, reporting, validating, saving, and stopping."""

import math
import time
from collections import deque

import torch
from torch import Tensor

from hanyeong.config import Settings
from hanyeong.errors import TrainingError
from hanyeong.events import Listener, Notice, Progress, Validation
from hanyeong.training.keeper import Keeper, diverged
from hanyeong.training.state import Clock
from hanyeong.training.validation import Validator

MOST_SKIPPED_IN_A_ROW = 10
WINDOW = 20  # steps behind each reported loss and speed; a GPU's losses are read this often
BEAM_COST = 2.0  # the time that testing takes, over that of validating on as much text
ENDING_SECONDS = 4.0  # for saving, scoring and leaving Python


class Supervisor:
    def __init__(
        self,
        settings: Settings,
        clock: Clock,
        validator: Validator,
        keeper: Keeper,
        test_characters: int,
        progress: Listener,
    ) -> None:
        self.settings, self.clock, self.state = settings, clock, clock.state
        self.validator, self.keeper, self.progress = validator, keeper, progress
        self._test_ratio = test_characters / sum(len(source) for source, _ in validator.pairs)
        self._unread: list[tuple[Tensor, int]] = []  # each step's loss and tokens
        self._window: deque[tuple[float, int]] = deque(maxlen=WINDOW)
        self._marks = deque([(time.monotonic(), self.state.tokens)], maxlen=WINDOW)
        clock.start_loop()

    def note(self, loss: Tensor, tokens: int, rate: float) -> None:
        """A step was taken."""
        state = self.state
        state.tokens += tokens
        self._unread.append((loss, tokens))
        if not (loss.is_cpu or state.step == 1 or state.step % WINDOW == 0):
            return
        self._read_losses()
        self.clock.tick()
        self._marks.append((time.monotonic(), state.tokens))
        speed = (state.tokens - self._marks[0][1]) / (self._marks[-1][0] - self._marks[0][0] + 1e-9)
        mean = sum(w[0] for w in self._window) / max(sum(w[1] for w in self._window), 1)
        self.clock.reserve = self._ending_seconds(tokens / speed, speed)
        if (spent := self.clock.spent()) < 1 or state.step == 1:
            detail = f"step {state.step:,}, loss {mean:.2f}, {speed:,.0f} tokens/s"
            self.progress(Progress("Training", spent, 1, detail, self.clock.estimate()))
        if state.step % WINDOW == 0:
            self.keeper.log(
                "train",
                loss=mean,
                learning_rate=rate,
                tokens_per_second=speed,
                epochs=state.epochs,
                seconds=state.seconds,
            )

    def review(self) -> float:
        """Validate or save if it is time to. Returns the share of the budget spent; 1 ends it."""
        state, count = self.state, self.settings.validations
        self.clock.tick()
        spent = self.clock.spent()
        due = int(spent * count + 1e-9) > int(state.validated_at * count + 1e-9) or spent >= 1
        if due and state.step > state.validated_step:
            self.validate(spent)
        elif self.keeper.save_is_due():
            self._save()
        if 0 < self.settings.patience <= state.stale:
            message = f"Stopping early: {state.stale} validations in a row brought no improvement."
            self.progress(Notice("early-stop", message))
            spent = 1.0
        if spent >= 1:
            self.progress(Progress("Training", 1, 1))
            self.keeper.check_saved()
        return spent

    def validate(self, spent: float) -> None:
        state = self.state
        self._read_losses()
        loss, chrf, samples = self.validator.validate()
        if not math.isfinite(loss):
            raise TrainingError(diverged("The validation loss is not finite", state))
        best = chrf > state.best_chrf or (chrf == state.best_chrf and loss < state.best_loss)
        if best:
            state.best_step, state.best_chrf = state.step, chrf
        state.stale = 0 if best or loss < state.best_loss else state.stale + 1
        state.best_loss = min(state.best_loss, loss)
        trained = state.recent_loss / state.recent_tokens if state.recent_tokens else None
        state.recent_loss, state.recent_tokens = 0.0, 0
        state.validated_step, state.validated_at = state.step, spent
        self.clock.tick()
        self.keeper.log(
            "validation", loss=loss, chrf=chrf, epochs=state.epochs, seconds=state.seconds
        )
        self._save()
        self._marks.clear()
        self._marks.append((time.monotonic(), state.tokens))
        self.progress(Validation(state.step, state.epochs, trained, loss, chrf, best, samples))

    def pause(self) -> None:
        self.keeper.log("stop")
        if self._save():
            message = f"Stopped and saved at step {self.state.step:,}. The same command resumes."
            self.progress(Notice("stopped", message))

    def _ending_seconds(self, step_seconds: float, tokens_per_second: float) -> float:
        """For a step under way, the last validation, the length penalty, and a test if not huge."""
        guess = 2 * len(self.validator.tokens.target.ids) / tokens_per_second
        validation = guess if self.validator.seconds is None else self.validator.seconds
        test = validation * BEAM_COST * self._test_ratio
        budget = self.clock.budget
        if budget.unit == "seconds":
            test = min(test, budget.amount / 4) if test < budget.amount / 2 else 0
        return step_seconds + 2 * validation + test + ENDING_SECONDS

    def _save(self) -> bool:
        self._read_losses()
        self.clock.tick()
        return self.keeper.save()

    def _read_losses(self) -> None:
        state, unread, self._unread = self.state, self._unread, []
        losses = torch.stack([loss for loss, _ in unread]).tolist() if unread else []
        for loss, (_, tokens) in zip(losses, unread, strict=True):
            if math.isfinite(loss):
                state.skipped_in_a_row = 0
                state.recent_loss += loss
                state.recent_tokens += tokens
                self._window.append((loss, tokens))
                continue
            state.skipped += 1
            state.skipped_in_a_row += 1
            self.keeper.log("skip", skipped=state.skipped)
            if state.skipped_in_a_row >= MOST_SKIPPED_IN_A_ROW:
                symptom = f"The loss was not finite {state.skipped_in_a_row} times in a row"
                raise TrainingError(diverged(symptom, state))
