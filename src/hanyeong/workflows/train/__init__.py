"""`hanyeong.train`: check the request (here), prepare the folder (prepare.py), and run (run.py)."""

from collections.abc import Mapping
from pathlib import Path
from time import monotonic
from typing import Any, cast, get_args

from hanyeong.budget import Budget
from hanyeong.config import Direction, requested_settings
from hanyeong.corpus import Sources
from hanyeong.corpus.pairs import Column, Where
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import ModelFolder
from hanyeong.workflows.train.request import Request, TrainResult

__all__ = ["TrainResult", "train"]


def train(
    corpus: Sources,
    model: StrPath,
    *,
    direction: str | None = None,
    valid: Sources = (),
    test: Sources = (),
    time: str | float | None = None,
    epochs: int | None = None,
    steps: int | None = None,
    preset: str = "auto",
    base: StrPath | None = None,
    save_every: int | None = None,
    config: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
    device: str = "auto",
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    clean: bool = True,
    progress: Listener = ignore,
) -> TrainResult:
    """Train a translator on `corpus` into the folder `model`, or resume the run that is there.

    `time` is seconds or text such as "10m", and bounds the whole call. `base` is a model to
    fine-tune. `direction` is that model's, or else "ko-en". `settings` overrides the TOML file
    `config`, which overrides `preset`; whatever is left is fitted to the corpus and the budget.
    """
    started = monotonic()
    overrides = {**(settings or {}), **({} if seed is None else {"seed": seed})}
    fixed = requested_settings(preset, None if config is None else Path(config), overrides)
    start = None if base is None else ModelFolder.open(base, progress=progress)
    direction = direction or (start.direction if start else "ko-en")
    if direction not in get_args(Direction):
        raise SettingsError(f"The direction must be ko-en or en-ko, not {direction!r}.")
    if save_every is not None and save_every < 1:
        raise SettingsError(f"--save-every must be 1 or more, not {save_every}.")
    if start:
        _check_base(start, Path(model), direction, fixed)
    request = Request(
        corpus=corpus,
        reading={"valid": valid, "test": test, "ko": ko, "en": en, "where": where, "clean": clean},
        path=Path(model),
        direction=cast(Direction, direction),
        budget=Budget.parse(time, epochs, steps),
        preset=preset,
        fixed=fixed,
        base=start,
        save_every=save_every,
        device=device,
        progress=progress,
        started=started,
    )
    # Imported late: torch takes seconds to load, and they count against the time.
    from hanyeong.workflows.train.run import run

    return run(request)


def _check_base(base: ModelFolder, output: Path, direction: str, fixed: Mapping[str, Any]) -> None:
    if output.resolve() == base.path.resolve():
        raise SettingsError(f"Fine-tuning leaves {base.path} as it is. Give -o another folder.")
    if direction != base.direction:
        raise SettingsError(f"{base.path} translates {base.direction}, not {direction}.")
    for key, value in base.inherited().items():
        if fixed.get(key, value) != value:
            raise SettingsError(
                f"Fine-tuning keeps the shape and subwords of {base.path}, whose {key} is {value}. "
                f"Do not set it to {fixed[key]}."
            )
