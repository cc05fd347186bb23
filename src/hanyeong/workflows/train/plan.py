"""Deciding what a run will be, or that it is the one already in the folder, and saying so."""

import hashlib
import re
from dataclasses import asdict
from statistics import fmean
from typing import Any

import torch

from hanyeong.budget import Budget, format_duration
from hanyeong.config import PRESET_EPOCHS
from hanyeong.corpus import Split
from hanyeong.devices import describe, memory_of
from hanyeong.errors import ModelError, SettingsError
from hanyeong.events import Notice
from hanyeong.store.exporting import refusals
from hanyeong.store.folder import WEIGHTS, ModelFolder, read
from hanyeong.training import recipe
from hanyeong.workflows.train.request import Request

BYTES_PER_PARAMETER = 16  # a weight, its gradient and two moments


def workload(split: Split, device: torch.device, ranks: int) -> recipe.Workload:
    sample = list(split.sample(2000))
    return recipe.Workload(
        pairs=split.train_count,
        characters=fmean(len(pair.en) for pair in sample),
        device=device.type,
        cores=torch.get_num_threads() if device.type == "cpu" else 1,
        ranks=ranks,
        copying=fmean(bool(re.search("[A-Za-z]{2}", pair.ko)) for pair in sample),
    )


def choose(request: Request, work: recipe.Workload) -> recipe.Plan:
    fixed, base, epochs = request.fixed, request.base, PRESET_EPOCHS.get(request.preset)
    if base:
        fixed = {"max_length": base.settings.max_length, **fixed, **base.inherited()}
        if "imported" in base.run:
            fixed = {**recipe.PRETRAINED, **fixed}
    budget = request.budget or (Budget(epochs, "epochs") if epochs else None)
    return recipe.choose(fixed, work, budget, fine_tuning=base is not None)


def check_shape(request: Request, device: torch.device) -> None:
    """Refuse an impossible model before reading the corpus, by planning for a tiny one."""
    size = choose(request, recipe.Workload(100, 40, device.type)).parameters
    needed, memory = size * BYTES_PER_PARAMETER, memory_of(device)
    if memory and needed > memory:
        raise SettingsError(
            f"Training {size:,} parameters takes over {needed / 1e9:,.0f} GB, and {device} has "
            f"{memory / 1e9:.0f} GB. Lower width, feed_forward, vocab_size or the layers."
        )


def identity(request: Request) -> dict[str, Any]:
    """What a folder remembers of the request, beside the data and the budget."""
    base = request.base and {
        "name": request.base.path.resolve().name,
        "sha256": hashlib.sha256(read(request.base.path / WEIGHTS)).hexdigest(),
    }
    return {"requested": dict(request.fixed), "base": base}


def check_same_settings(request: Request, folder: ModelFolder) -> None:
    stored = asdict(folder.architecture) | asdict(folder.settings)
    differences = [
        f"{key} was {stored[key]} and is now {request.fixed.get(key, 'not set')}"
        for key in {**folder.run["requested"], **request.fixed}
        if request.fixed.get(key) != stored[key]
    ]
    if request.direction != folder.direction:
        differences.append(f"the direction was {folder.direction} and is now {request.direction}")
    then, now = folder.run["base"], identity(request)["base"]
    if (then and then["sha256"]) != (now and now["sha256"]):
        differences.append(
            f"--from gives other weights (it was {then['name'] if then else 'not set'})"
        )
    if differences:
        raise _another_run(folder, differences)


def check_same_data(split: Split, folder: ModelFolder) -> None:
    if split.fingerprint == folder.run["fingerprint"]:
        return
    then, now = folder.run["corpus"], split.summary
    differences = [
        f"the {part} data had {then[key]:,} pairs and now has {now[key]:,}"
        for key, part in {"train": "training", "valid": "validation", "test": "test"}.items()
        if then[key] != now[key]
    ]
    raise _another_run(
        folder, differences or ["the data has as many pairs, with other text or order"]
    )


def announcement(folder: ModelFolder, work: recipe.Workload, device: torch.device) -> list[Notice]:
    shape, settings, budget = folder.architecture, folder.settings, Budget(**folder.run["budget"])
    where = describe(device) + f" in each of {work.ranks} processes" * (work.ranks > 1)
    duration = "ending within that time"
    if budget.unit != "seconds":
        seconds = recipe.Plan(shape, settings, work, budget).seconds
        duration = f"in all roughly {format_duration(float(f'{max(seconds, 10):.1g}'))}"
    choice = (
        f"Recipe: width {shape.width}, {shape.heads} heads, {shape.encoder_layers}+"
        f"{shape.decoder_layers} layers, dropout {shape.dropout:g}; {settings.optimizer} at "
        f"{settings.learning_rate:g} on the {settings.schedule} schedule, in batches of "
        f"{settings.batch_size:,} {settings.batch_unit}."
    )
    plan = f"Training {folder.direction} for {budget} on {where}, {duration}."
    exports = [
        f"{name}: no, because of {' and '.join(reasons)}" if reasons else f"{name}: yes"
        for name, reasons in refusals(shape).items()
    ]
    remedy = " --preset portable allows both." * any(refusals(shape).values())
    return [
        Notice("recipe", choice),
        Notice("exports", f"Export to {'; to '.join(exports)}.{remedy}"),
        Notice("budget", plan),
    ]


def _another_run(folder: ModelFolder, differences: list[str]) -> ModelError:
    return ModelError(
        f"{folder.path} holds another run, and was left as it is: {'; '.join(differences)}. "
        "Repeat its command to resume it, or give -o a new folder."
    )
