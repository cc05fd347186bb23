"""A run from start to end: prepare, restore, train, test, and write down the result."""

from contextlib import ExitStack, closing
from dataclasses import asdict, replace

import torch

from hanyeong.budget import Budget, format_duration
from hanyeong.devices import choose_device
from hanyeong.errors import ModelError
from hanyeong.evaluation.assessment import Assessment
from hanyeong.events import Notice, ignore
from hanyeong.files import write_file
from hanyeong.model import Transformer
from hanyeong.report.card import model_card
from hanyeong.store.claim import claim
from hanyeong.store.folder import CARD, CHECKPOINTS, DATA, WEIGHTS, ModelFolder
from hanyeong.store.weights import load_weights
from hanyeong.training import checkpoints
from hanyeong.training.cluster import Cluster
from hanyeong.training.keeper import Keeper
from hanyeong.training.loop import run_loop
from hanyeong.training.loss import limit_output
from hanyeong.training.setup import learner_for
from hanyeong.training.state import Clock, State
from hanyeong.training.supervisor import Supervisor
from hanyeong.training.tokens import TokenPairs
from hanyeong.training.validation import Validator
from hanyeong.workflows.train.plan import check_shape
from hanyeong.workflows.train.prepare import Prepared, prepare
from hanyeong.workflows.train.reporting import Reporter
from hanyeong.workflows.train.request import Request, TrainResult
from hanyeong.workflows.train.scoring import fit_length_penalty, score_in_time, stored

LEAVING_SECONDS = 3.0  # for the scores and the report, and for Python to start and to end


def run(request: Request) -> TrainResult:
    device = choose_device(request.device, request.progress)
    check_shape(request, device)
    with Cluster.join(device) as cluster, ExitStack() as held:
        if not cluster.leads:
            request = replace(request, progress=ignore)

        def claim_and_prepare() -> Prepared:
            return prepare(request, held.enter_context(claim(request.path)), device, cluster.size)

        prepared = cluster.from_leader(claim_and_prepare)
        if prepared.finished:
            message = (
                f"The run in {request.path} has already finished. "
                "A larger --time, --epochs or --steps extends it."
            )
            request.progress(Notice("finished", message))
            return TrainResult.of(prepared.folder)
        job = _Job(request, prepared, device)
        job.train(cluster)
        return cluster.from_leader(job.finish)


class _Job:
    def __init__(self, request: Request, prepared: Prepared, device: torch.device) -> None:
        """Build the model, and find where the run stands."""
        self.request, self.prepared, self.device = request, prepared, device
        self.folder, self.progress = prepared.folder, request.progress
        pairs = TokenPairs.open(self.folder.path / DATA)
        if not pairs:
            raise ModelError(f"This host does not see {self.folder.path}. All hosts must share it.")
        self.pairs = pairs
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.folder.settings.seed)
            self.model = Transformer(self.folder.architecture)
        self.size = sum(parameter.numel() for parameter in self.model.parameters())
        self.progress(Notice("parameters", f"The model has {self.size:,} parameters."))

        found = checkpoints.latest(self.folder.path / CHECKPOINTS, self.progress)
        self.state, self.tensors = found or (State(), {})
        if found:
            self.progress(Notice("resume", f"Resuming from step {self.state.step}."))
        elif (self.folder.path / WEIGHTS).exists():
            raise ModelError(
                f"{self.folder.path} has a model, but no checkpoint to go on from. "
                f"Train on from it with --from {self.folder.path} and another -o."
            )
        elif request.base:
            load_weights(self.model, request.base)
        if not found:
            limit_output(self.model, pairs.target.ids, fresh=not request.base)
        self.clock = Clock(Budget(**self.folder.run["budget"]), self.state, request.started)

    def train(self, cluster: Cluster) -> None:
        folder, state, settings = self.folder, self.state, self.folder.settings
        if cluster.leads:
            valid = [folder.oriented(pair) for pair in self.prepared.valid]
            validator = Validator(folder, self.model, valid, self.progress)
            self._record_start()
        with (
            learner_for(self.model, settings, self.device, cluster) as learner,
            ExitStack() as held,
        ):
            learner.restore(self.tensors)
            self.tensors = {}
            supervisor = None
            if cluster.leads:
                keeper = Keeper(folder.path, learner, state, self.request.save_every, self.progress)
                held.enter_context(closing(keeper))
                self.reporter = Reporter(self.folder, self.pairs, self.size, self.progress)
                self.reporter.write(self.folder)
                test = sum(len(folder.oriented(pair)[0]) for pair in self.prepared.test)
                supervisor = Supervisor(
                    settings, self.clock, validator, keeper, test, self.reporter
                )
                if self.request.base and state.validated_step < 0:
                    supervisor.validate(0.0)  # the starting weights stay until they are beaten
            run_loop(learner, self.pairs, state, cluster, supervisor)

    def finish(self) -> TrainResult:
        state = self.state
        if state.skipped:
            message = f"{state.skipped:,} steps were skipped because their loss was not finite."
            self.progress(Notice("skipped-steps", message, warning=True))
        penalty = fit_length_penalty(self.prepared, str(self.device), self.clock.seconds_left() / 3)
        self.folder = self.folder.updated(length_penalty=penalty)
        test = self._test(self.folder, self.clock.seconds_left() - LEAVING_SECONDS)
        self.clock.tick()
        result = {
            "steps": state.step,
            "epochs": state.epochs,
            "seconds": state.seconds,
            "tokens": state.tokens,
            "valid_chrf": state.best_chrf,
            "test": stored(test),
        }
        folder = replace(self.folder, run={**self.folder.run, "result": result})
        settings = asdict(folder.architecture) | asdict(folder.settings)
        write_file(folder.path / CARD, model_card(folder.direction, settings, folder.run))
        self.reporter.write(folder, test)
        return TrainResult.of(folder.updated())  # last, since it marks the run as finished

    def _test(self, folder: ModelFolder, seconds: float) -> Assessment | None:
        return score_in_time(folder, self.prepared, str(self.device), seconds, self.progress)

    def _record_start(self) -> None:
        """The budget may be new. In fine-tuning, the starting model is tested first."""
        before, base = self.folder.run["before"], self.request.base
        if base and not self.tensors:
            before = stored(self._test(base, self.clock.seconds_left() / 4))
        budget, left = self.clock.budget, self.clock.seconds_left()
        if left < (budget.amount - self.state.seconds) / 2:
            message = (
                f"Preparing has left only {format_duration(left)} of the {budget} for training. "
                "The same command with a larger --time will go on from where this one ends."
            )
            self.progress(Notice("little-time", message, warning=True))
        # An extended run has its patience back, and spreads its validations over the new budget.
        if self.folder.run["result"]:
            self.state.stale = 0
        self.state.validated_at = min(self.state.validated_at, self.clock.spent())
        self.folder = self.folder.updated(before=before, result=None)
