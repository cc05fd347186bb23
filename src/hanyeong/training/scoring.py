"""The end of a run: fit the length penalty and confidence, and test, as far as time allows."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import or_

from hanyeong.corpus import Pair
from hanyeong.errors import ModelError
from hanyeong.evaluation.assessment import Assessment
from hanyeong.evaluation.metrics import chrf
from hanyeong.events import Event, Listener, Progress, ignore
from hanyeong.store.folder import DATA, ModelFolder
from hanyeong.store.record import Run
from hanyeong.store.seen import Seen
from hanyeong.training.tokens import TokenPairs
from hanyeong.translation import confidence
from hanyeong.translation.choice import Choice
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Translation
from hanyeong.translation.translator import Translator

PENALTIES = (1.0, 2.0, 3.0)
FEWEST_PAIRS, MOST_PAIRS = 80, 250  # for fitting: fewer would choose by chance

Found = list[tuple[Translation, list[Choice]]]


class _OutOfTimeError(Exception):
    pass


def fit_decoding(run: Run, translator: Translator, pairs: list[Pair], seconds: float) -> bool:
    """Set the run's length penalty and confidence, unless the pairs or the time are lacking.

    A briefly trained model leaves things out, and a higher penalty counters that. It is raised
    while that helps on validation pairs, until the output is as long as theirs.
    """
    if len(pairs) < FEWEST_PAIRS:
        return False
    sources, references = _sides(translator, pairs[:: math.ceil(len(pairs) / MOST_PAIRS)])
    watch, tried = _watch("Fitting", seconds, ignore), list[tuple[float, float, Found]]()
    with suppress(_OutOfTimeError):
        for penalty in PENALTIES:
            found = translator.search(sources, DecodeOptions(length_penalty=penalty), watch)
            texts = [result.text for result, _ in found]
            if tried and sum(map(len, texts)) > sum(map(len, references)):
                break
            tried.append((chrf(texts, references), penalty, found))
    if tried:
        _, run.length_penalty, found = max(tried, key=lambda each: each[0])
        _fit_weights(run, translator, found, references)
    return bool(tried)


def fit_confidence(
    folder: ModelFolder, pairs: list[Pair], runs: Sequence[ModelFolder] = ()
) -> None:
    """Fit a finished model's confidence on validation pairs, and store it in its folder.

    `runs` are all the runs that it learned in, from its very start. Their data has the seen words.
    """
    if runs:
        reduce(or_, map(seen_in, runs)).save(folder)
    translator = Translator.load(folder.path)
    sources, references = _sides(translator, pairs)
    _fit_weights(folder.run, translator, translator.search(sources, DecodeOptions()), references)
    folder.save()


def seen_in(folder: ModelFolder) -> Seen:
    """What this run's own pairs hold."""
    if not (pairs := TokenPairs.open(folder.path / DATA)):
        raise ModelError(f"{folder.path / DATA} lacks the run's pairs. A resume writes them again.")
    return Seen.of(folder, pairs.source.ids, pairs.target.ids)


def _fit_weights(run: Run, translator: Translator, found: Found, references: list[str]) -> None:
    """A pair of several sentences does not show which of them earned its score."""
    features, scores = [], []
    for (result, choices), reference in zip(found, references, strict=True):
        if len(choices) == 1 and choices[0].features:
            features.append(choices[0].features)
            scores.append(chrf([result.text], [reference]))
    if features:
        run.confidence = confidence.fit(features, scores, translator.direction[3:])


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
