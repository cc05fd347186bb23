"""From a corpus to a folder that is ready to train: held-out pairs, subwords and token arrays."""

import math
import re
import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import torch

from hanyeong.budget import Budget, format_duration
from hanyeong.config import PRESET_EPOCHS, Settings
from hanyeong.corpus import Pair, Split
from hanyeong.devices import describe, gpu_flops, has_fast_bfloat16, memory_of
from hanyeong.errors import SettingsError
from hanyeong.evaluation.overlap import remember
from hanyeong.events import Listener, Notice, Progress
from hanyeong.store.exporting import refusals
from hanyeong.store.folder import CONFIG, DATA, SEEN, ModelFolder
from hanyeong.store.importing.bert import Encoder
from hanyeong.store.lock import has_progress
from hanyeong.store.opening import open_encoder
from hanyeong.store.record import Run
from hanyeong.store.seen import Seen
from hanyeong.store.tensors import Array
from hanyeong.tables.writing import writing
from hanyeong.text.morphemes import learn_morphemes
from hanyeong.text.scripts import LANGUAGE_NAMES
from hanyeong.text.tokenizer import Tokenizer
from hanyeong.training import recipe
from hanyeong.training.checkpoints import Checkpoints
from hanyeong.training.marking import Marker
from hanyeong.training.request import Request
from hanyeong.training.scoring import seen_in
from hanyeong.training.tokens import TokenPairs

BYTES_PER_PARAMETER = 16  # a weight, its gradient and two moments
WORKLOAD_SAMPLE = 2000  # pairs that show the recipe what the corpus is like
SUBWORD_SAMPLE = 200_000  # pairs; more would change few merges, and take much longer
NOUN_SAMPLE = 10_000  # pairs in which nouns' translations are looked for, to put slots in


@dataclass(frozen=True)
class Prepared:
    folder: ModelFolder
    budget: Budget
    valid: list[Pair]
    test: list[Pair]
    weights: Mapping[str, Array]  # those that a new run does not draw at random
    finished: bool = False  # the run had ended before, and there is nothing more to do


def check_memory(request: Request, device: torch.device) -> None:
    """Refuse an impossible model before reading the corpus, by planning for a tiny one."""
    size = _plan(request, recipe.Workload(100, 40, device.type)).parameters
    needed, memory = size * BYTES_PER_PARAMETER, memory_of(device)
    if memory and needed > memory:
        raise SettingsError(
            f"Training {size:,} parameters takes over {needed / 1e9:,.0f} GB, and {device} has "
            f"{memory / 1e9:.0f} GB. Lower width, feed_forward, vocab_size or the layers."
        )


def prepare(request: Request, scratch: Path, device: torch.device, ranks: int) -> Prepared:
    """Start a run in the request's folder, or take up the one that is there."""
    path, progress = request.path, request.progress
    folder = ModelFolder.read(path) if (path / CONFIG).exists() else None
    resuming = folder and (has_progress(path) or folder.run.result)
    if folder and resuming:
        request.check_same_settings(folder)
    split = request.read(scratch)
    work, weights = _workload(split, request, device, ranks), dict[str, Array]()
    if folder and resuming:
        request.check_same_data(folder, split)
        budget = request.budget or folder.run.budget
        assert budget, "a folder that was trained in has a budget"
        has_weights = Checkpoints(folder, None, progress).restore_best_weights()
        if has_weights and folder.run.result and not _extends(budget, folder.run):
            return Prepared(folder, budget, split.valid, split.test, {}, finished=True)
    else:
        encoder = open_encoder(request.encoder, progress=progress) if request.encoder else None
        plan = _plan(request, work, encoder)
        (folder, weights), budget = _create(request, split, plan, encoder), plan.budget
    _announce(recipe.Plan(folder.architecture, folder.settings, work, budget), request, device)
    if not (resuming and TokenPairs.open(path / DATA)):
        _write_data(folder, split, request)
    if not resuming:
        _write_seen(folder, request.base)
    return Prepared(folder, budget, split.valid, split.test, weights)


def _extends(budget: Budget, run: Run) -> bool:
    same_unit = run.budget and run.budget.unit == budget.unit
    done = run.budget.amount if run.budget and same_unit else getattr(run.result, budget.unit)
    return budget.amount > done


def _workload(split: Split, request: Request, device: torch.device, ranks: int) -> recipe.Workload:
    sample = list(split.sample(WORKLOAD_SAMPLE))
    return recipe.Workload(
        pairs=split.train_count,
        characters=fmean(len(pair.en) for pair in sample),
        device=device.type,
        cores=torch.get_num_threads() if device.type == "cpu" else 1,
        ranks=ranks,
        flops=gpu_flops(device) if device.type == "cuda" else None,
        bfloat16=has_fast_bfloat16(device),
        mixed_in=len(split.train) - split.train_count,
        own_share=1 - sum(request.shares),
        copying=fmean(bool(re.search("[A-Za-z]{2}", pair.ko)) for pair in sample),
    )


def _plan(request: Request, work: recipe.Workload, encoder: Encoder | None = None) -> recipe.Plan:
    fixed, base, epochs = request.fixed, request.base, PRESET_EPOCHS.get(request.preset)
    if base:
        fixed = {"max_length": base.settings.max_length, **fixed, **base.inherited()}
        if request.start and request.start.ancestor:
            fixed = {**recipe.IMPORTED, **fixed}
    if encoder:
        layers = math.ceil(encoder.layers * recipe.ENCODER_DEPTH)
        fixed = {"encoder_layers": layers, **fixed, "pretrained": encoder.shape}
    budget = request.budget or (Budget(epochs, "epochs") if epochs else None)
    plan = recipe.choose(fixed, work, budget, fine_tuning=base is not None)
    if encoder and plan.shape.encoder_layers > encoder.layers:
        raise SettingsError(f"That encoder has only {encoder.layers} layers. Lower encoder_layers.")
    if plan.shape.pretrained and plan.settings.max_length > plan.shape.pretrained.positions:
        most = plan.shape.pretrained.positions
        raise SettingsError(f"That encoder reads at most {most} tokens. Set max_length={most}.")
    if plan.settings.lexicon and (plan.shape.shared_vocab or plan.shape.pretrained or base):
        raise SettingsError("lexicon is for a new model with a vocabulary for each language.")
    return plan


def _create(
    request: Request, split: Split, plan: recipe.Plan, encoder: Encoder | None
) -> tuple[ModelFolder, dict[str, Array]]:
    """A new run's folder, and the weights that it starts from."""
    run = Run(dict(request.fixed), request.start, plan.budget, split.fingerprint, split.summary)
    run.shares, run.encoder = request.shares, request.encoder_name
    source, target = request.direction.split("-")
    weights: dict[str, Array] = {}
    if base := request.base:
        tokenizers, weights = base.tokenizers(), base.weights()
        run.length_penalty, run.encoder = base.run.length_penalty, base.run.encoder
        run.confidence = base.run.confidence
    else:
        # Each corpus has its share of the sample, as it will have of the steps.
        shares = enumerate([1 - sum(request.shares), *request.shares])
        sample = [e for n, share in shares for e in split.sample(round(share * SUBWORD_SAMPLE), n)]
        texts = {"ko": [pair.ko for pair in sample], "en": [pair.en for pair in sample]}
        settings = plan.settings

        def learn(size: int, *languages: str) -> Tokenizer:
            chosen = {language: texts[language] for language in languages}
            return _learn_subwords(chosen, size, settings, request.progress)

        if plan.shape.shared_vocab:
            tokenizers = (both := learn(settings.vocab_size, "ko", "en")), both
        elif encoder:
            pretrained, weights = encoder.convert(plan.shape.encoder_layers, texts[source])
            tokenizers = pretrained, learn(settings.vocab_size, target)
        else:
            source_size = settings.source_vocab_size or settings.vocab_size
            tokenizers = learn(source_size, source), learn(settings.vocab_size, target)
    shape = replace(plan.shape, source_vocab=len(tokenizers[0]), target_vocab=len(tokenizers[1]))
    sides = {source: tokenizers[0], target: tokenizers[1]}
    folder = ModelFolder.create(request.path, request.direction, shape, plan.settings, sides, run)
    return folder, weights


def _learn_subwords(
    texts: Mapping[str, list[str]], size: int, settings: Settings, progress: Listener
) -> Tokenizer:
    """One vocabulary for the texts of one language, or of both."""
    progress(Progress("Learning subwords", 0))
    learn = learn_morphemes if settings.morphemes and "en" not in texts else Tokenizer.learn
    joined = [text for side in texts.values() for text in side]
    tokenizer = learn(joined, size=size, min_frequency=settings.min_frequency)
    progress(Progress("Learning subwords", 1, 1))
    names = " and ".join(name for language, name in LANGUAGE_NAMES.items() if language in texts)
    found = f"Subwords for {names}: {len(tokenizer):,}"
    if len(tokenizer) < size:
        progress(Notice("vocabulary-shrunk", f"{found}, as the corpus is too small for {size:,}."))
    else:
        progress(Notice("vocabulary", f"{found}."))
    return tokenizer


def _write_data(folder: ModelFolder, split: Split, request: Request) -> None:
    data, limit, progress = folder.path / DATA, folder.settings.max_length, request.progress
    shutil.rmtree(data, ignore_errors=True)
    data.mkdir()
    for name, pairs in {"valid.tsv": split.valid, "test.tsv": split.test}.items():
        with writing(data / name, Pair._fields) as write:
            for pair in pairs:
                write(pair)
    remember(folder.path, (Pair(ko, en) for ko, en, _ in split.train))
    tokenizers, marker = folder.tokenizers(), None
    if tokenizers[0].has_marks:
        sample = [Pair(ko, en) for ko, en, _ in split.sample(NOUN_SAMPLE)]
        marker = Marker(sample, folder.direction, folder.settings, tokenizers[0])
    oriented = (
        (*folder.oriented(marker(Pair(ko, en)) if marker else (ko, en)), origin)
        for ko, en, origin in split.train
    )
    for done in TokenPairs.write(data, oriented, tokenizers, limit):
        progress(Progress("Encoding", done, len(split.train)))
    tokens = TokenPairs.open(data)
    over = f"over max_length, {limit} tokens"
    if not (tokens and all(len(tokens.rows_of(n)) for n in range(1 + len(request.shares)))):
        which = " of one corpus" if request.shares else ""
        raise SettingsError(f"Every training pair{which} is {over}. Raise it with --set.")
    lengths = (
        f"{language} {side.lengths.mean() - 2:.1f} on average and {side.lengths.max() - 2} at most"
        for language, side in zip(folder.languages, (tokens.source, tokens.target), strict=True)
    )
    progress(Notice("lengths", f"Tokens in a sentence: {', '.join(lengths)}."))
    if count := len(split.train) - len(tokens):
        much = count > len(split.train) / 10
        progress(Notice("too-long", f"Set aside {count:,} training pairs {over}.", warning=much))
    if marker and not folder.run.marks:
        inherited = Counter(request.base.run.marks if request.base else {})
        folder.run.marks = dict(marker.seen + inherited)
        folder.save()


def _write_seen(folder: ModelFolder, base: ModelFolder | None) -> None:
    """Only if we know all the text that the model has learned from."""
    earlier = Seen.read(base) if base else None
    if folder.architecture.pretrained or (base and not earlier):
        (folder.path / SEEN).unlink(missing_ok=True)
    else:
        (seen_in(folder) | earlier if earlier else seen_in(folder)).save(folder)


def _announce(plan: recipe.Plan, request: Request, device: torch.device) -> None:
    shape, settings, budget, progress = plan.shape, plan.settings, plan.budget, request.progress
    message = (
        f"Recipe: width {shape.width}, {shape.heads} heads, {shape.encoder_layers}+"
        f"{shape.decoder_layers} layers, dropout {shape.dropout:g}; {settings.optimizer} at "
        f"{settings.learning_rate:g} on the {settings.schedule} schedule, in batches of "
        f"{settings.batch_size:,} {settings.batch_unit}."
    )
    progress(Notice("recipe", message))

    exports = [
        f"{name}: no, because of {' and '.join(reasons)}" if reasons else f"{name}: yes"
        for name, reasons in refusals(shape).items()
    ]
    could_be_portable = any(refusals(shape).values()) and not (shape.pretrained or request.base)
    remedy = " --preset portable allows both." if could_be_portable else ""
    progress(Notice("exports", f"Export to {'; to '.join(exports)}.{remedy}"))

    where, duration = describe(device), "ending within that time"
    if plan.work.ranks > 1:
        where += f" in each of {plan.work.ranks} processes"
    if budget.unit != "seconds":
        duration = f"in all roughly {format_duration(float(f'{max(plan.seconds, 10):.1g}'))}"
    message = f"Training {request.direction} for {budget} on {where}, {duration}."
    progress(Notice("budget", message))
    if plan.epochs < 1:
        message = (
            f"This budget covers only about {plan.epochs:.0%} of one pass over the corpus, so "
            "the model will not see every pair. Give it more if you can."
        )
        progress(Notice("under-one-epoch", message, warning=True))
