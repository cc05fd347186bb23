"""`hanyeong.evaluate`: translate a test set as `translate` would, and score the result."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from hanyeong.corpus import Column, Sources, Where, read_corpus
from hanyeong.corpus.sources import locate
from hanyeong.errors import SettingsError
from hanyeong.evaluation.assessment import Assessment
from hanyeong.evaluation.metrics import Comparison, Scores
from hanyeong.evaluation.overlap import count_seen
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath, check_output, user_output
from hanyeong.store.folder import ModelFolder
from hanyeong.store.opening import open_model
from hanyeong.translation.engines import load_engine
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.options import DecodeKeywords, DecodeOptions
from hanyeong.translation.translator import Translator

FEW_PAIRS = 50  # below this many pairs, bootstrap intervals are unreliable


def evaluate(
    model: StrPath,
    corpus: Sources,
    *,
    against: StrPath | None = None,
    output: StrPath | None = None,
    engine: str = "auto",
    device: str = "auto",
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    encoding: str | None = None,
    progress: Listener = ignore,
    **options: Unpack[DecodeKeywords],
) -> Scores:
    """BLEU and chrF of `model` on every pair of `corpus`, which is not cleaned.

    `against` is a second model, which gets the same pairs and options. `output` is a file for
    `model`'s translations, a line for each pair. The options are those of `Translator.translate`.
    """
    decoding = DecodeOptions(n_best=1, **options)
    folder = open_model(model, progress=progress)
    rival = None if against is None else open_model(against, progress=progress)
    if rival and rival.direction != folder.direction:
        raise SettingsError(
            f"{model} translates {folder.direction} and {against} {rival.direction}. "
            "Give --against a model of the same direction."
        )
    glossary = decoding.glossary
    terms = [] if glossary is None or isinstance(glossary, Mapping | Glossary) else locate(glossary)
    check_output(output, [*locate(corpus), *terms, folder.path, (rival or folder).path])
    test_set = read_corpus(
        corpus, ko=ko, en=en, where=where, encoding=encoding, clean=False, progress=progress
    )
    pairs = list(test_set)
    sources, references = zip(*map(folder.oriented, pairs), strict=True)

    def assess(folder: ModelFolder, name: StrPath) -> Assessment:
        translator = Translator(folder, load_engine(folder, engine, device, progress))
        if seen := count_seen(folder.path, pairs):
            found = f"{seen:,} of the {len(pairs):,} pairs have a sentence that {name}"
            progress(Notice("overlap", f"{found} was trained on, so it scores too high.", True))
        prepared = translator.prepare(decoding, progress, encoding)
        translations = translator.translate_texts(list(sources), prepared, progress)
        return Assessment(translations, references, folder.languages[1], overlap=seen)

    # The file is opened first, so that a bad place wastes no work.
    with nullcontext() if output is None else user_output(Path(output)) as file:
        ours = assess(folder, model)
        if file:
            file.writelines(f"{translation.text}\n".encode() for translation in ours.translations)
    if len(pairs) < FEW_PAIRS:
        message = f"With under {FEW_PAIRS} pairs, trust neither intervals nor p-values."
        progress(Notice("few-pairs", message, warning=True))
    if against is None or rival is None:
        return ours.scores
    theirs = assess(rival, against)
    comparison = Comparison(os.fspath(against), theirs.scores, ours.p_values(theirs))
    return replace(ours.scores, against=comparison)
