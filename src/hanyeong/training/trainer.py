"""The training loop: take a batch and learn from it, until the budget is spent."""

import math
import time
from collections import deque

import torch
from torch import Tensor

from hanyeong.devices import choose_dtype
from hanyeong.errors import ModelError, TrainingError
from hanyeong.events import Notice, Progress, Validation
from hanyeong.model import Transformer
from hanyeong.store.folder import DATA
from hanyeong.training.batches import Batch, batches, next_origin
from hanyeong.training.checkpoints import Checkpoints, diverged, weights_in
from hanyeong.training.cluster import Cluster
from hanyeong.training.deadline import Deadline, deferred_signals
from hanyeong.training.frozen import freeze, with_states
from hanyeong.training.lexicon import Lexicon
from hanyeong.training.log import Log
from hanyeong.training.loss import Objective
from hanyeong.training.optimizer import Optimizer, learning_rate
from hanyeong.training.preparation import Prepared
from hanyeong.training.request import Request
from hanyeong.training.tokens import TokenPairs
from hanyeong.training.validation import Validator
from hanyeong.training.workers import Worker, workers_for

MOST_SKIPPED_IN_A_ROW = 10
WINDOW = 20  # steps behind each reported loss and speed; a GPU's losses are read this often


class Trainer:
    def __init__(
        self, request: Request, prepared: Prepared, device: torch.device, cluster: Cluster
    ) -> None:
        """Build the model, and find where the run stands."""
        folder = prepared.folder
        self.folder, self.settings, self.progress = folder, folder.settings, request.progress
        self.prepared, self.device, self.cluster = prepared, device, cluster
        if not (pairs := TokenPairs.open(folder.path / DATA)):
            raise ModelError(f"This host does not see {folder.path}. All hosts must share it.")
        self.pairs = pairs
        self.checkpoints = Checkpoints(folder, request.save_every, self.progress)
        self.state, self._restored = self.checkpoints.resume()
        self.model = self._build_model()
        self.size = sum(parameter.numel() for parameter in self.model.parameters())
        self.progress(Notice("parameters", f"The model has {self.size:,} parameters."))
        self.validator = Validator(folder, self.model, prepared.valid, self.progress)
        if folder.architecture.pretrained and device.type == "cpu" and cluster.size == 1:
            dtype = choose_dtype(self.settings.precision, device, self.model.shape.encoder.width)
            self.pairs = with_states(pairs, self.model, folder.path / DATA, dtype, self.progress)
        tokens = len(self.validator.tokens.target.ids)
        test_size = self.validator.relative_size(prepared.test)
        self.deadline = Deadline(prepared.budget, self.state, request.stopwatch, tokens, test_size)
        self._unread: list[tuple[Tensor, int]] = []  # each step's loss and tokens
        self._losses: deque[tuple[float, int]] = deque(maxlen=WINDOW)
        self._times: deque[tuple[float, int]] = deque(maxlen=WINDOW)  # with the tokens so far

    def train(self) -> None:
        state, settings, cluster = self.state, self.settings, self.cluster
        objective = Objective(self.model, settings.label_smoothing).train()
        shares = self.folder.run.shares
        streams = [
            batches(self.pairs, settings, *state.position(n), origin=n, at_least=cluster.size)
            for n in range(1 + len(shares))
        ]
        with workers_for(objective, settings, self.device, cluster) as workers:
            self._begin(workers)
            with deferred_signals() as signals:
                while True:
                    spent = self._validate_or_save() if cluster.leads else 0.0
                    spent, signal = cluster.largest(spent, signals[0] if signals else 0)
                    if signal:
                        signals.append(int(signal))
                        self._pause()
                    if signal or spent >= 1:
                        break
                    batch = next(streams[next_origin(shares, state.step, spent)])
                    rate = learning_rate(settings, self.model.shape.width, state.step + 1, spent)
                    loss = self.step(batch, rate)
                    state.advance(batch)
                    if cluster.leads:
                        self._report(loss, batch.tokens, rate)

    def step(self, batch: Batch, rate: float) -> Tensor:
        """Returns the batch's summed loss, or NaN if the step was skipped as not finite."""
        self.model.zero_grad()
        loss = self.workers.backward(batch.parts, self.optimizer.scale / batch.tokens)
        return self.optimizer.step(loss, rate)

    def _build_model(self) -> Transformer:
        """With a checkpoint's weights, or else with random ones under any that were given."""
        with torch.random.fork_rng(devices=[]):  # the caller's random state stays as it is
            torch.default_generator.manual_seed(self.settings.seed)
            model = Transformer(self.folder.architecture)
        given = {name: torch.from_numpy(each) for name, each in self.prepared.weights.items()}
        model.load_state_dict(weights_in(self._restored) or given, strict=False)
        if not self._restored:
            used = torch.from_numpy(self.pairs.target.distinct())
            model.limit_output(used, keep=self.folder.run.base is not None)
        if model.shape.pretrained:
            freeze(model, self.settings.trained_layers)
        return model

    def _begin(self, workers: Worker) -> None:
        self.workers, self.optimizer = workers, Optimizer(self.model, self.settings, workers)
        self.optimizer.restore(self._restored)
        state, restored, self._restored = self.state, self._restored, {}
        if self.settings.lexicon and not restored:
            self.optimizer.lexicon = Lexicon.learn(self.model, self.pairs)
        if self.cluster.leads:
            self.log = Log(self.folder.path, state.step if restored else -1, self.progress)
            self.checkpoints.save_best(state, restored)  # a kill may have prevented it
            self.deadline.start()
            self._times.append((time.monotonic(), state.tokens))
            if self.folder.run.base and not restored:
                self._validate(0.0)  # the starting weights stay until they are beaten

    def _validate_or_save(self) -> float:
        """Do whichever is due. Returns the share of the budget that is spent; 1 ends the run."""
        state, count = self.state, self.settings.validations
        spent = self.deadline.spent()
        due = int(spent * count + 1e-9) > int(state.validated_at * count + 1e-9) or spent >= 1
        if due and state.step > state.validated_step:
            self._validate(spent)
        elif self.checkpoints.is_due(state):
            self._save()
        if 0 < self.settings.patience <= state.stale:
            message = f"Stopping early: {state.stale} validations in a row brought no improvement."
            self.progress(Notice("early-stop", message))
            spent = 1.0
        if spent >= 1:
            self.progress(Progress("Training", 1, 1))
            self.checkpoints.check_saved()
        return spent

    def _validate(self, spent: float) -> None:
        state = self.state
        self._read_losses()
        with self.deadline.validating():
            loss, chrf, samples = self.validator.validate()
        if not math.isfinite(loss):
            raise TrainingError(diverged("The validation loss is not finite", state))
        trained = state.recent_loss / state.recent_tokens if state.recent_tokens else None
        best = state.record_validation(loss, chrf, spent)
        self._log("validation", loss=loss, chrf=chrf)
        self._save()
        self._times.clear()  # the speed is that of the steps alone
        self._times.append((time.monotonic(), state.tokens))
        self.progress(Validation(state.step, state.epochs, trained, loss, chrf, best, samples))

    def _save(self) -> bool:
        self._read_losses()
        return self.checkpoints.save(self.state, self.optimizer.state())

    def _pause(self) -> None:
        if self.cluster.leads:
            self.log.write("stop", self.state.step)
            if self._save():
                message = f"Stopped and saved at step {self.state.step:,}."
                self.progress(Notice("stopped", f"{message} The same command resumes."))

    def _report(self, loss: Tensor, tokens: int, rate: float) -> None:
        state = self.state
        self._unread.append((loss, tokens))
        if not (loss.is_cpu or state.step == 1 or state.step % WINDOW == 0):
            return  # reading a loss would make the host wait for the GPU
        self._read_losses()
        self._times.append((time.monotonic(), state.tokens))
        (then, tokens_then), (now, _) = self._times[0], self._times[-1]
        speed = (state.tokens - tokens_then) / (now - then + 1e-9)
        mean = sum(w[0] for w in self._losses) / max(sum(w[1] for w in self._losses), 1)
        if (spent := self.deadline.spent()) < 1 or state.step == 1:
            detail = f"step {state.step:,}, loss {mean:.2f}, {speed:,.0f} tokens/s"
            self.progress(Progress("Training", spent, 1, detail, self.deadline.forecast()))
        if state.step % WINDOW == 0:
            self._log("train", loss=mean, learning_rate=rate, tokens_per_second=speed)

    def _log(self, event: str, **values: float) -> None:
        state = self.state
        self.log.write(event, state.step, **values, epochs=state.epochs, seconds=state.seconds)

    def _read_losses(self) -> None:
        state, unread, self._unread = self.state, self._unread, []
        losses = torch.stack([loss for loss, _ in unread]).tolist() if unread else []
        for loss, (_, tokens) in zip(losses, unread, strict=True):
            if math.isfinite(loss):
                state.skipped_in_a_row = 0
                state.recent_loss += loss
                state.recent_tokens += tokens
                self._losses.append((loss, tokens))
                continue
            state.skipped += 1
            state.skipped_in_a_row += 1
            self.log.write("skip", state.step, skipped=state.skipped)
            if state.skipped_in_a_row >= MOST_SKIPPED_IN_A_ROW:
                symptom = f"The loss was not finite {state.skipped_in_a_row} times in a row"
                raise TrainingError(diverged(symptom, state))
