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
from hanyeong.evaluation.assessment import FEW_PAIRS, Assessment
from hanyeong.evaluation.metrics import Comparison, Scores
from hanyeong.evaluation.outside import TranslationFile, is_file, oriented
from hanyeong.evaluation.overlap import count_seen
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath, check_output, user_output
from hanyeong.store.folder import ModelFolder
from hanyeong.store.opening import open_model
from hanyeong.translation.engines import load_engine
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.memory import Memory
from hanyeong.translation.options import DecodeKeywords, DecodeOptions
from hanyeong.translation.translator import Translator


def evaluate(
    model: StrPath,
    corpus: Sources,
    *,
    against: StrPath | None = None,
    output: StrPath | None = None,
    sources: StrPath | None = None,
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

    `against` is a second model, which gets the same pairs and options. Either may instead be a text
    file of translations, a line for each pair. `output` is a file for `model`'s translations, and
    `sources` one for the lines that were translated. The options are `Translator.translate`'s.
    """
    decoding = DecodeOptions(n_best=1, **options)
    names = [model] if against is None else [model, against]
    opened = [Path(n) if is_file(n) else open_model(n, progress=progress) for n in names]
    _check_request(opened, corpus, decoding, output, sources)
    test_set = read_corpus(
        corpus, ko=ko, en=en, where=where, encoding=encoding, clean=False, progress=progress
    )
    pairs = list(test_set)
    systems = [
        TranslationFile.read(each, pairs, encoding, progress) if isinstance(each, Path) else each
        for each in opened
    ]
    direction = systems[0].direction
    if systems[-1].direction != direction:
        raise SettingsError(
            f"{model} is {direction}, and {against} is {systems[-1].direction}. "
            "Give --against a model or translations of the same direction."
        )
    texts, references = oriented(pairs, direction)

    def assess(system: ModelFolder | TranslationFile, name: StrPath) -> Assessment:
        if isinstance(system, TranslationFile):
            return Assessment(system.translations, references, direction[3:])
        translator = Translator(system, load_engine(system, engine, device, progress))
        if seen := count_seen(system.path, pairs):
            found = f"{seen:,} of the {len(pairs):,} pairs have a sentence that {name}"
            progress(Notice("overlap", f"{found} was trained on, so it scores too high.", True))
        prepared = translator.prepare(decoding, progress, encoding)
        translations = translator.translate_texts(texts, prepared, progress)
        return Assessment(translations, references, direction[3:], overlap=seen)

    if sources is not None:
        with user_output(Path(sources), "--sources") as listing:
            listing.writelines(f"{text}\n".encode() for text in texts)
        progress(Notice("written", f"Wrote {len(texts):,} source lines to {sources}."))
    # The file is opened first, so that a bad place wastes no work.
    with nullcontext() if output is None else user_output(Path(output)) as file:
        ours = assess(systems[0], model)
        if file:
            file.writelines(f"{translation.text}\n".encode() for translation in ours.translations)
    if len(pairs) < FEW_PAIRS:
        message = f"With under {FEW_PAIRS} pairs, trust neither intervals nor p-values."
        progress(Notice("few-pairs", message, warning=True))
    if against is None:
        return ours.scores
    theirs = assess(systems[1], against)
    comparison = Comparison(os.fspath(against), theirs.scores, ours.p_values(theirs))
    return replace(ours.scores, against=comparison)


def _check_request(
    systems: list[ModelFolder | Path],
    corpus: Sources,
    decoding: DecodeOptions,
    output: StrPath | None,
    sources: StrPath | None,
) -> None:
    """Refuse options that would do nothing, and outputs that would replace an input."""
    if output is not None and isinstance(systems[0], Path):
        raise SettingsError(f"-o keeps the first model's translations, and {systems[0]} is a file.")
    if all(isinstance(each, Path) for each in systems):
        for name, default in vars(DecodeOptions()).items():
            if getattr(decoding, name) != default:
                flag = f"--{name.replace('_', '-')}"
                raise SettingsError(f"{flag} needs a model. A file is scored as it is.")
    if output and sources and Path(output).resolve() == Path(sources).resolve():
        raise SettingsError(f"-o and --sources both name {output}. Name two files.")
    inputs: list[object] = [each if isinstance(each, Path) else each.path for each in systems]
    for files in (corpus, decoding.glossary, decoding.memory):
        if files is not None and not isinstance(files, Mapping | Glossary | Memory):
            inputs += locate(files)
    check_output(output, inputs)
    check_output(sources, inputs, "--sources")
