"""Scoring a run's test pairs, unless that would overrun its time."""

import time

from hanyeong.evaluation.metrics import Scores, score
from hanyeong.events import Event, Listener, Notice, Progress
from hanyeong.model import Transformer
from hanyeong.store.folder import DATA, ModelFolder
from hanyeong.translation.engine import TorchEngine
from hanyeong.translation.translator import Translator
from hanyeong.workflows.train.prepare import Prepared


class _OutOfTimeError(Exception):
    pass


def score_in_time(
    model: Transformer, folder: ModelFolder, run: Prepared, seconds: float, progress: Listener
) -> Scores | None:
    """`model` has the weights of `folder`: the run's own, or those that it starts from."""
    deadline = time.monotonic() + seconds

    def watch(event: Event) -> None:
        if isinstance(event, Progress) and event.done != event.total:
            if time.monotonic() > deadline:
                raise _OutOfTimeError
            progress(Progress("Testing", event.done, event.total))

    translator = Translator(folder, TorchEngine(model.eval()))
    sources, references = zip(*map(folder.oriented, run.test), strict=True)
    try:
        texts = [result.text for result in translator.translate(sources, progress=watch)]
    except _OutOfTimeError:
        command = f"hanyeong evaluate {folder.path} {run.folder.path / DATA / 'test.tsv'}"
        progress(Notice("not-tested", f"There was no time to test. Run: {command}", warning=True))
        return None
    finally:
        progress(Progress("Testing", 1, 1))
    return score(texts, references, folder.languages[1])
