"""`hanyeong.train`: prepare the folder, train, test, and write down the result."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, cast

import numpy as np

from hanyeong.budget import Budget, Stopwatch, format_duration
from hanyeong.config import Direction, requested_settings
from hanyeong.corpus import Column, Source, Sources, Split, Where, split_corpus
from hanyeong.errors import TrainingError
from hanyeong.evaluation.assessment import Assessment
from hanyeong.evaluation.metrics import Scores
from hanyeong.events import Event, Listener, Notice, Sample, Validation, ignore
from hanyeong.files import StrPath, write_file
from hanyeong.store.folder import CARD, DATA, ModelFolder
from hanyeong.store.lock import lock_folder
from hanyeong.store.opening import open_model
from hanyeong.store.record import Result, StoredScores
from hanyeong.training.log import DiskGuard, read_curve
from hanyeong.training.request import Request, parse_also
from hanyeong.training.scoring import fit_decoding, score_in_time
from hanyeong.translation.engines import load_engine
from hanyeong.translation.translator import Translator

if TYPE_CHECKING:
    from hanyeong.training.trainer import Trainer

REPORT = "report.html"


@dataclass(frozen=True)
class TrainResult:
    folder: Path
    steps: int
    valid_chrf: float  # of the weights that were kept, by greedy search
    test: Scores | None  # None if the time ran out first
    before: Scores | None  # the starting model's test scores, in fine-tuning
    improved: bool = True  # False if fine-tuning kept the starting weights

    @classmethod
    def of(cls, folder: ModelFolder) -> Self:
        result, before = folder.run.result, folder.run.before
        assert result, "the run has finished"
        test, start = (Scores(**asdict(each)) if each else None for each in (result.test, before))
        return cls(folder.path, result.steps, result.valid_chrf, test, start, result.best_step != 0)


def train(
    corpus: Sources,
    model: StrPath,
    *,
    direction: str | None = None,
    valid: Sources = (),
    test: Sources = (),
    time: str | float | None = None,
    epochs: int | None = None,
    steps: int | None = None,
    preset: str = "auto",
    base: StrPath | None = None,
    encoder: StrPath | None = None,
    also: Sources | Mapping[Source, float] = (),
    save_every: int | None = None,
    config: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
    device: str = "auto",
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    clean: bool = True,
    encoding: str | None = None,
    progress: Listener = ignore,
) -> TrainResult:
    """Train a translator on `corpus` into the folder `model`, or resume the run that is there.

    `time` is seconds or text such as "10m", and bounds the whole call. `base` is a model to
    fine-tune. `direction` is that model's, or else "ko-en". `settings` overrides the TOML file
    `config`, which overrides `preset`; whatever is left is fitted to the corpus and the budget.
    `encoder` is a pretrained encoder to start from, and `also` names corpora to mix in.
    """
    mixed_in, shares = parse_also(also)

    def read(scratch: Path) -> Split:
        return split_corpus(
            corpus,
            valid=valid,
            test=test,
            also=mixed_in,
            scratch=scratch,
            ko=ko,
            en=en,
            where=where,
            clean=clean,
            encoding=encoding,
            progress=progress,
        )

    with Stopwatch() as stopwatch:
        overrides = {**(settings or {}), **({} if seed is None else {"seed": seed})}
        fixed = requested_settings(preset, None if config is None else Path(config), overrides)
        start = None if base is None else open_model(base, progress=progress)
        request = Request(
            read=read,
            path=Path(model),
            direction=cast(Direction, direction or (start.direction if start else "ko-en")),
            budget=Budget.parse(time, epochs, steps),
            preset=preset,
            fixed=fixed,
            base=start,
            shares=shares,
            encoder=None if encoder is None else str(encoder),
            save_every=save_every,
            progress=progress,
            stopwatch=stopwatch,
        )
        return _run(request, device)


def _run(request: Request, device_name: str) -> TrainResult:
    # These import torch, which takes seconds. No other command should wait for it.
    from hanyeong.devices import choose_device
    from hanyeong.training.cluster import Cluster
    from hanyeong.training.preparation import Prepared, check_memory, prepare
    from hanyeong.training.trainer import Trainer

    device = choose_device(device_name, request.progress)
    check_memory(request, device)
    with Cluster.join(device) as cluster, ExitStack() as held:
        request = request if cluster.leads else replace(request, progress=ignore)

        def lock_and_prepare() -> Prepared:
            scratch = held.enter_context(lock_folder(request.path))
            return prepare(request, scratch, device, cluster.size)

        prepared = cluster.from_leader(lock_and_prepare)
        if prepared.finished:
            message = (
                f"The run in {request.path} has already finished. "
                "A larger --time, --epochs or --steps extends it."
            )
            request.progress(Notice("finished", message))
            return TrainResult.of(prepared.folder)
        trainer = Trainer(request, prepared, device, cluster)
        report = _Report(trainer)
        if cluster.leads:
            _begin(trainer, request.base)
            trainer.progress = report
            report.write()
        try:
            trainer.train()
        except TrainingError as error:
            if cluster.leads:
                report.stop(str(error))
            raise
        return cluster.from_leader(lambda: _finish(trainer, report))


def _begin(trainer: "Trainer", base: ModelFolder | None) -> None:
    """Record that the run is under way. In fine-tuning, the starting model is tested first."""
    run, deadline = trainer.folder.run, trainer.deadline
    if base and trainer.state.step == 0:
        translator, seconds = _translator(trainer, base), deadline.seconds_left() / 4
        run.before = _stored(_test(trainer, translator, base, seconds))
    budget, left = deadline.budget, deadline.seconds_left()
    if left < (budget.amount - trainer.state.seconds) / 2:
        message = (
            f"Preparing has left only {format_duration(left)} of the {budget} for training. "
            "The same command with a larger --time will go on from where this one ends."
        )
        trainer.progress(Notice("little-time", message, warning=True))
    if run.result:  # an extended run has its patience back
        trainer.state.stale = 0
    run.budget, run.result = budget, None
    trainer.folder.save()


def _finish(trainer: "Trainer", report: "_Report") -> TrainResult:
    from hanyeong.report.pages import model_card

    folder, state, deadline = trainer.folder, trainer.state, trainer.deadline
    if state.skipped:
        message = f"{state.skipped:,} steps were skipped because their loss was not finite."
        trainer.progress(Notice("skipped-steps", message, warning=True))
    if state.best_step == 0:
        message = (
            "Fine-tuning never beat the starting model on the validation pairs, so this model "
            "has the starting weights, unchanged. Try more pairs, more time or a lower "
            "learning_rate."
        )
        trainer.progress(Notice("no-gain", message, warning=True))
    translator = _translator(trainer, folder)
    valid, seconds = trainer.prepared.valid, deadline.seconds_left() / 3
    fitted = state.best_step and fit_decoding(folder.run, translator, valid, seconds)
    penalty = folder.run.length_penalty
    how = "fitted on the validation pairs" if fitted else "as it was"
    trainer.progress(Notice("length-penalty", f"Length penalty: {penalty:g}, {how}."))
    test = _test(trainer, translator, folder, deadline.seconds_to_test())
    folder.run.result = Result(
        state.step,
        state.epochs,
        deadline.seconds(),
        state.tokens,
        state.best_chrf,
        _stored(test),
        state.best_step,
    )
    write_file(folder.path / CARD, model_card(folder))
    report.write(test)
    folder.save()  # last, since it marks the run as finished
    return TrainResult.of(folder)


def _translator(trainer: "Trainer", folder: ModelFolder) -> Translator:
    return Translator(folder, load_engine(folder, "auto", str(trainer.device), trainer.progress))


def _test(
    trainer: "Trainer", translator: Translator, folder: ModelFolder, seconds: float
) -> Assessment | None:
    pairs, penalty = trainer.prepared.test, folder.run.length_penalty
    if test := score_in_time(translator, pairs, penalty, seconds, trainer.progress):
        return test
    command = f"hanyeong evaluate {folder.path} {trainer.folder.path / DATA / 'test.tsv'}"
    trainer.progress(Notice("not-tested", f"There was no time to test. Run: {command}", True))
    return None


def _stored(test: Assessment | None) -> StoredScores | None:
    """What config.json keeps of the scores. The rest is in the report."""
    if test is None:
        return None
    scores = test.scores
    return StoredScores(scores.bleu, scores.chrf, scores.pairs, scores.signatures, scores.overlap)


class _Report:
    """A listener that passes events on, and rewrites report.html at each validation or stop."""

    def __init__(self, trainer: "Trainer") -> None:
        self._trainer, self._progress = trainer, trainer.progress
        self._guard = DiskGuard(trainer.progress)
        self._samples: tuple[Sample, ...] = ()
        self._stopped = ""

    def __call__(self, event: Event) -> None:
        if isinstance(event, Validation):
            self._samples = event.samples
            self.write()
        elif isinstance(event, Notice) and event.code in ("stopped", "early-stop"):
            self.stop(event.message)
        self._progress(event)

    def stop(self, reason: str) -> None:
        self._stopped = reason
        self.write()

    def write(self, test: Assessment | None = None) -> None:
        from hanyeong.report.pages import run_page

        folder, pairs = self._trainer.folder, self._trainer.pairs
        own, (source, target) = pairs.rows_of(0), folder.languages
        lengths = {  # without the start and end tokens
            source: pairs.source.lengths[own] - len(folder.tokenizer(source).start) - 1,
            target: pairs.target.lengths[own] - 2,
        }
        with self._guard(folder.path / REPORT):
            page = run_page(
                folder,
                parameters=self._trainer.size,
                lengths={name: np.bincount(each).tolist() for name, each in lengths.items()},
                log=read_curve(folder.path),
                samples=self._samples,
                test=test,
                stopped=self._stopped,
            )
            write_file(folder.path / REPORT, page)
