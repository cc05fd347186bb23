"""The end of a run: fit the length penalty and score the test pairs, as far as time allows."""

import math
import time
from contextlib import suppress

from hanyeong.corpus import Pair
from hanyeong.evaluation.assessment import Assessment
from hanyeong.evaluation.metrics import chrf
from hanyeong.events import Event, Listener, Progress, ignore
from hanyeong.translation.translator import Translator

PENALTIES = (1.0, 2.0, 3.0)
FEWEST_PAIRS, MOST_PAIRS = 80, 250  # for fitting: fewer would choose by chance


class _OutOfTimeError(Exception):
    pass


def fit_length_penalty(translator: Translator, pairs: list[Pair], seconds: float) -> float | None:
    """A briefly trained model leaves things out, and a higher penalty counters that.

    It is raised while that helps on validation pairs, until the output is as long as theirs.
    None without the pairs or the time for that.
    """
    if len(pairs) < FEWEST_PAIRS:
        return None
    sources, references = _sides(translator, pairs[:: math.ceil(len(pairs) / MOST_PAIRS)])
    watch, scores = _watch("Fitting", seconds, ignore), dict[float, float]()
    with suppress(_OutOfTimeError):
        for penalty in PENALTIES:
            results = translator.translate(sources, length_penalty=penalty, progress=watch)
            texts = [result.text for result in results]
            if scores and sum(map(len, texts)) > sum(map(len, references)):
                break
            scores[penalty] = chrf(texts, references)
    return max(scores, key=scores.__getitem__, default=None)


def score_in_time(
    translator: Translator, pairs: list[Pair], penalty: float, seconds: float, progress: Listener
) -> Assessment | None:
    sources, references = _sides(translator, pairs)
    watch = _watch("Testing", seconds, progress)
    try:
        watch(Progress("Testing", 0, len(sources)))
        translations = translator.translate(sources, length_penalty=penalty, progress=watch)
    except _OutOfTimeError:
        return None
    finally:
        progress(Progress("Testing", 1, 1))
    return Assessment(translations, references, translator.direction[3:])


def _sides(translator: Translator, pairs: list[Pair]) -> tuple[list[str], list[str]]:
    ko, en = [pair.ko for pair in pairs], [pair.en for pair in pairs]
    return (ko, en) if translator.direction == "ko-en" else (en, ko)


def _watch(task: str, seconds: float, progress: Listener) -> Listener:
    """A listener that ends the translating once the time is up."""
    end = time.monotonic() + seconds

    def watch(event: Event) -> None:
        if isinstance(event, Progress) and event.done != event.total:
            if time.monotonic() > end:
                raise _OutOfTimeError
            progress(Progress(task, event.done, event.total))

    return watch
