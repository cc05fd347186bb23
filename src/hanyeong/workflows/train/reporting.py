"""Keeping report.html current. It only reads the run, and its failure is only a warning."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from hanyeong.evaluation.assessment import Assessment
from hanyeong.events import Event, Listener, Notice, Sample, Validation
from hanyeong.files import write_file
from hanyeong.report.run_page import run_page
from hanyeong.store.folder import METRICS, ModelFolder
from hanyeong.training.tokens import TokenPairs

REPORT = "report.html"
MOST_POINTS = 400  # on a curve, which is about as many pixels wide


class Reporter:
    """A listener that passes events on, and rewrites the report at each validation."""

    def __init__(
        self, folder: ModelFolder, pairs: TokenPairs, parameters: int, progress: Listener
    ) -> None:
        self._folder, self._parameters, self._progress = folder, parameters, progress
        source, target = folder.languages
        self._lengths = {  # without the start and end tokens
            source: np.bincount(pairs.source.lengths)[len(folder.tokenizer(source).start) + 1 :],
            target: np.bincount(pairs.target.lengths)[2:],
        }
        self._samples: tuple[Sample, ...] = ()
        self._failing = False

    def __call__(self, event: Event) -> None:
        if isinstance(event, Validation):
            self._samples = event.samples
            self.write(self._folder)
        self._progress(event)

    def write(self, folder: ModelFolder, test: Assessment | None = None) -> None:
        path = folder.path / REPORT
        try:
            page = run_page(
                folder,
                parameters=self._parameters,
                lengths={language: counts.tolist() for language, counts in self._lengths.items()},
                log=_read_log(folder.path / METRICS),
                samples=self._samples,
                test=test,
            )
            write_file(path, page)
            self._failing = False
        except OSError as error:
            if not self._failing:
                message = f"Cannot write {path}: {error.strerror}. The model does not need it."
                self._progress(Notice("save-failed", message, warning=True))
            self._failing = True


def _read_log(path: Path) -> list[dict[str, Any]]:
    """Every validation, and an even choice of the steps, so that a long run costs no more."""
    lines = path.read_bytes().splitlines() if path.exists() else []
    steps = [line for line in lines if b'"train"' in line]
    steps = steps[:: -(len(steps) // MOST_POINTS + 1)][::-1]  # from the end, to keep the newest
    log = []
    for line in steps + [line for line in lines if b'"validation"' in line]:
        with suppress(ValueError):  # a full disk may have cut a line off
            log.append(json.loads(line))
    return log
