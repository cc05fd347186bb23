"""Scoring a run's test pairs as `translate` would, unless that would overrun its time."""

import time
from dataclasses import asdict
from typing import Any

from hanyeong.evaluation.assessment import Assessment
from hanyeong.events import Event, Listener, Notice, Progress
from hanyeong.store.folder import DATA, ModelFolder
from hanyeong.translation.translator import Translator
from hanyeong.workflows.train.prepare import Prepared

_STORED = ("bleu", "chrf", "pairs", "signatures", "overlap")


class _OutOfTimeError(Exception):
    pass


def score_in_time(
    folder: ModelFolder, run: Prepared, device: str, seconds: float, progress: Listener
) -> Assessment | None:
    """`folder` is the run's own, or the one that it starts from."""
    deadline = time.monotonic() + seconds

    def watch(event: Event) -> None:
        if isinstance(event, Progress) and event.done != event.total:
            if time.monotonic() > deadline:
                raise _OutOfTimeError
            progress(Progress("Testing", event.done, event.total))

    # Loading builds the fast engine's files, which are wanted however little time is left.
    translator = Translator.load(folder.path, device=device, progress=progress)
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


def stored(test: Assessment | None) -> dict[str, Any] | None:
    """What config.json keeps of the scores. The rest is in the report."""
    if test is None:
        return None
    return {key: value for key, value in asdict(test.scores).items() if key in _STORED}
