"""From a corpus to a folder that is ready to train: held-out pairs, subwords and token arrays."""

import shutil
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import torch

from hanyeong.budget import Budget
from hanyeong.config import Architecture, Settings
from hanyeong.corpus import Pair, Split, split_corpus
from hanyeong.errors import SettingsError
from hanyeong.evaluation.overlap import remember
from hanyeong.events import Listener, Notice, Progress
from hanyeong.store.claim import has_progress
from hanyeong.store.folder import CONFIG, DATA, ModelFolder
from hanyeong.tables.writing import writing
from hanyeong.text.tokenizer import Tokenizer
from hanyeong.training.marking import Marker
from hanyeong.training.recipe import Workload
from hanyeong.training.tokens import TokenPairs
from hanyeong.workflows.train import plan
from hanyeong.workflows.train.request import Request

SUBWORD_SAMPLE = 200_000  # pairs; more would change few merges, and take much longer
NOUN_SAMPLE = 10_000  # pairs in which nouns' translations are looked for, to put slots in


@dataclass(frozen=True)
class Prepared:
    folder: ModelFolder
    valid: list[Pair]
    test: list[Pair]
    finished: bool  # the run had ended before, and its budget has not grown


def prepare(request: Request, scratch: Path, device: torch.device, ranks: int) -> Prepared:
    progress = request.progress
    resuming = (request.path / CONFIG).exists() and has_progress(request.path)
    if resuming:
        folder = ModelFolder.open(request.path)
        plan.check_same_settings(request, folder)
    split = split_corpus(request.corpus, scratch=scratch, progress=progress, **request.reading)
    work = plan.workload(split, device, ranks)
    if resuming:
        plan.check_same_data(split, folder)
        budget = request.budget or Budget(**folder.run["budget"])
        if folder.run["result"] and not _extends(budget, folder):
            return Prepared(folder, split.valid, split.test, finished=True)
        folder = replace(folder, run={**folder.run, "budget": asdict(budget)})
    else:
        folder = _start(request, split, work)
    for notice in plan.announcement(folder, work, device):
        progress(notice)
    if not (resuming and TokenPairs.open(folder.path / DATA)):
        folder = _write_data(folder, split, request)
    return Prepared(folder, split.valid, split.test, finished=False)


def _extends(budget: Budget, folder: ModelFolder) -> bool:
    before = Budget(**folder.run["budget"])
    done = before.amount if before.unit == budget.unit else folder.run["result"][budget.unit]
    return bool(budget.amount > done)


def _start(request: Request, split: Split, work: Workload) -> ModelFolder:
    chosen = plan.choose(request, work)
    shape, settings = chosen.shape, chosen.settings
    if base := request.base:
        tokenizers = {language: base.tokenizer(language) for language in base.languages}
    else:
        tokenizers = _learn_subwords(split, shape, settings, request.progress)
    source, target = (len(tokenizers[language]) for language in request.direction.split("-"))
    shape = replace(shape, source_vocab=source, target_vocab=target)
    run = plan.identity(request) | {
        "budget": asdict(chosen.budget),
        "fingerprint": split.fingerprint,
        "corpus": split.summary,
        "before": None,
        "result": None,
    }
    return ModelFolder.create(request.path, request.direction, shape, settings, tokenizers, run)


def _learn_subwords(
    split: Split, shape: Architecture, settings: Settings, progress: Listener
) -> dict[str, Tokenizer]:
    sample = list(split.sample(SUBWORD_SAMPLE))
    korean, english = [pair.ko for pair in sample], [pair.en for pair in sample]

    def learn(texts: list[str], name: str) -> Tokenizer:
        progress(Progress("Learning subwords", 0))
        size = settings.vocab_size
        tokenizer = Tokenizer.learn(texts, size=size, min_frequency=settings.min_frequency)
        progress(Progress("Learning subwords", 1, 1))
        found = f"Subwords for {name}: {len(tokenizer):,}"
        if len(tokenizer) < size:
            progress(
                Notice("vocabulary-shrunk", f"{found}, as the corpus is too small for {size:,}.")
            )
        else:
            progress(Notice("vocabulary", f"{found}."))
        return tokenizer

    if shape.shared_vocab:
        return dict.fromkeys(["ko", "en"], learn(korean + english, "both languages"))
    return {"ko": learn(korean, "Korean"), "en": learn(english, "English")}


def _write_data(folder: ModelFolder, split: Split, request: Request) -> ModelFolder:
    data, limit, progress = folder.path / DATA, folder.settings.max_length, request.progress
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir()
    for name, pairs in {"valid.tsv": split.valid, "test.tsv": split.test}.items():
        with writing(data / name, Pair._fields) as write:
            for pair in pairs:
                write(pair)
    remember(folder.path, (Pair(e.ko, e.en) for e in split.train))
    training: Iterable[Pair] = (Pair(e.ko, e.en) for e in split.train)
    tokenizers, marker = folder.tokenizers(), None
    if tokenizers[0].has_marks:
        sample = [Pair(e.ko, e.en) for e in split.sample(NOUN_SAMPLE)]
        marker = Marker(sample, folder.direction, folder.settings, tokenizers[0])
        training = map(marker, training)
    for done in TokenPairs.write(data, map(folder.oriented, training), tokenizers, limit):
        progress(Progress("Encoding", done, split.train_count))
    tokens = TokenPairs.open(data)
    over = f"over max_length, {limit} tokens"
    if not tokens:
        raise SettingsError(f"Every training pair is {over}. Raise it with --set.")
    lengths = (
        f"{language} {side.lengths.mean() - 2:.1f} on average and {side.lengths.max() - 2} at most"
        for language, side in zip(folder.languages, (tokens.source, tokens.target), strict=True)
    )
    progress(Notice("lengths", f"Tokens in a sentence: {', '.join(lengths)}."))
    if count := split.train_count - len(tokens):
        much = count > split.train_count / 10
        progress(Notice("too-long", f"Set aside {count:,} training pairs {over}.", warning=much))
    if not marker or "marks" in folder.run:
        return folder
    inherited = Counter(request.base.run.get("marks", {}) if request.base else {})
    return folder.updated(marks=dict(marker.seen + inherited))
