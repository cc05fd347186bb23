"""What the user asked of a run, and whether a folder holds that same run."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, get_args

from hanyeong.budget import Budget, Stopwatch
from hanyeong.config import Direction
from hanyeong.corpus import Split
from hanyeong.errors import ModelError, SettingsError
from hanyeong.events import Listener
from hanyeong.store.folder import WEIGHTS, ModelFolder, read
from hanyeong.store.record import Base


@dataclass(frozen=True)
class Request:
    read: Callable[[Path], Split]  # the corpus, given a scratch folder
    path: Path
    direction: Direction
    budget: Budget | None
    preset: str
    fixed: Mapping[str, Any]  # the settings that are not left to the recipe
    base: ModelFolder | None
    save_every: int | None
    progress: Listener
    stopwatch: Stopwatch

    def __post_init__(self) -> None:
        if self.direction not in get_args(Direction):
            raise SettingsError(f"The direction must be ko-en or en-ko, not {self.direction!r}.")
        if self.save_every is not None and self.save_every < 1:
            raise SettingsError(f"--save-every must be 1 or more, not {self.save_every}.")
        if not (base := self.base):
            return
        if self.path.resolve() == base.path.resolve():
            raise SettingsError(f"Fine-tuning leaves {base.path} as it is. Give -o another folder.")
        if self.direction != base.direction:
            raise SettingsError(f"{base.path} translates {base.direction}, not {self.direction}.")
        for key, value in base.inherited().items():
            if self.fixed.get(key, value) != value:
                raise SettingsError(
                    f"Fine-tuning keeps the shape and subwords of {base.path}, whose {key} is "
                    f"{value}. Do not set it to {self.fixed[key]}."
                )

    @cached_property
    def start(self) -> Base | None:
        """What a folder remembers of the model that fine-tuning starts from."""
        if not self.base:
            return None
        digest = hashlib.sha256(read(self.base.path / WEIGHTS)).hexdigest()
        return Base(self.base.path.resolve().name, digest)

    def check_same_settings(self, folder: ModelFolder) -> None:
        stored = asdict(folder.architecture) | asdict(folder.settings)
        differences = [
            f"{key} was {stored[key]} and is now {self.fixed.get(key, 'not set')}"
            for key in {**folder.run.requested, **self.fixed}
            if self.fixed.get(key) != stored[key]
        ]
        if self.direction != folder.direction:
            differences.append(f"the direction was {folder.direction} and is now {self.direction}")
        then, now = folder.run.base, self.start
        if (then and then.sha256) != (now and now.sha256):
            name = then.name if then else "not set"
            differences.append(f"--from gives other weights (it was {name})")
        if differences:
            raise self._another_run(differences)

    def check_same_data(self, folder: ModelFolder, split: Split) -> None:
        if split.fingerprint == folder.run.fingerprint:
            return
        then, now = folder.run.corpus or {}, split.summary
        differences = [
            f"the {part} data had {then.get(key, 0):,} pairs and now has {now[key]:,}"
            for key, part in {"train": "training", "valid": "validation", "test": "test"}.items()
            if then.get(key) != now[key]
        ]
        raise self._another_run(
            differences or ["the data has as many pairs, with other text or order"]
        )

    def _another_run(self, differences: list[str]) -> ModelError:
        return ModelError(
            f"{self.path} holds another run, and was left as it is: {'; '.join(differences)}. "
            "Repeat its command to resume it, or give -o a new folder."
        )
