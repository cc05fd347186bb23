"""The end of a run: fit the length penalty and score the test pairs, as far as time allows."""

import math
import time
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from hanyeong.evaluation.assessment import Assessment
from hanyeong.evaluation.metrics import chrf
from hanyeong.events import Event, Listener, Notice, Progress, ignore
from hanyeong.store.folder import DATA, ModelFolder
from hanyeong.translation.engines import load_engine
from hanyeong.translation.translator import Translator
from hanyeong.workflows.train.prepare import Prepared

_STORED = ("bleu", "chrf", "pairs", "signatures", "overlap")
_PENALTIES, _PENALTY_PAIRS = (1.0, 2.0, 3.0), 250


class _OutOfTimeError(Exception):
    pass


def _watch(task: str, seconds: float, progress: Listener) -> Listener:
    """A listener that ends the translating once the time is up."""
    deadline = time.monotonic() + seconds

    def watch(event: Event) -> None:
        if isinstance(event, Progress) and event.done != event.total:
            if time.monotonic() > deadline:
                raise _OutOfTimeError
            progress(Progress(task, event.done, event.total))

    return watch


def score_in_time(
    folder: ModelFolder, run: Prepared, device: str, seconds: float, progress: Listener
) -> Assessment | None:
    """`folder` is the run's own, or the one that it starts from."""
    watch = _watch("Testing", seconds, progress)
    # Loading builds the fast engine's files, which are wanted however little time is left.
    translator = Translator(folder, load_engine(folder, "auto", device, progress))
    sources, references = zip(*map(folder.oriented, run.test), strict=True)
    try:
        watch(Progress("Testing", 0, len(sources)))
        translations = translator.translate(sources, progress=watch)
    except _OutOfTimeError:
        command = f"hanyeong evaluate {folder.path} {run.folder.path / DATA / 'test.tsv'}"
        progress(Notice("not-tested", f"There was no time to test. Run: {command}", warning=True))
        return None
    finally:
        progress(Progress("Testing", 1, 1))
    return Assessment(translations, references, folder.languages[1])


def fit_length_penalty(run: Prepared, device: str, seconds: float) -> float:
    """A briefly trained model leaves things out, and a higher penalty counters that.

    It is raised while that helps on validation pairs, until the output is as long as theirs.
    """
    pairs = run.valid[:: math.ceil(len(run.valid) / _PENALTY_PAIRS)]
    if len(pairs) < _PENALTY_PAIRS / 3:
        return _PENALTIES[0]  # so few would choose by chance
    watch = _watch("Fitting", seconds, ignore)
    translator = Translator.load(run.folder.path, device=device)
    sources, references = zip(*map(run.folder.oriented, pairs), strict=True)
    scores = {_PENALTIES[0]: 0.0}
    with suppress(_OutOfTimeError):
        for penalty in _PENALTIES:
            results = translator.translate(sources, length_penalty=penalty, progress=watch)
            texts = [result.text for result in results]
            if sum(map(len, texts)) > sum(map(len, references)):
                break
            scores[penalty] = chrf(texts, references)
    return max(scores, key=scores.__getitem__)


def stored(test: Assessment | None) -> dict[str, Any] | None:
    """What config.json keeps of the scores. The rest is in the report."""
    if test is None:
        return None
    return {key: value for key, value in asdict(test.scores).items() if key in _STORED}
