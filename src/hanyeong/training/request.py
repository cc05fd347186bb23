"""What the user asked of a run, and whether a folder holds that same run."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from hanyeong.budget import Budget, Stopwatch
from hanyeong.config import DIRECTIONS, Direction
from hanyeong.corpus import Source, Sources, Split
from hanyeong.errors import ModelError, SettingsError
from hanyeong.events import Listener
from hanyeong.store.folder import WEIGHTS, ModelFolder, read
from hanyeong.store.importing.bert import ENCODERS
from hanyeong.store.record import Base

MIXED_IN = 0.5  # the share of the steps for the corpora of --also, if none is given


@dataclass(frozen=True)
class Request:
    read: Callable[[Path], Split]  # the corpus, given a scratch folder
    path: Path
    direction: Direction
    budget: Budget | None
    preset: str
    fixed: Mapping[str, Any]  # the settings that are not left to the recipe
    base: ModelFolder | None
    shares: Sequence[float]  # of the corpora that are mixed in
    encoder: str | None
    save_every: int | None
    progress: Listener
    stopwatch: Stopwatch

    def __post_init__(self) -> None:
        if self.direction not in DIRECTIONS:
            raise SettingsError(f"The direction must be ko-en or en-ko, not {self.direction!r}.")
        if self.save_every is not None and self.save_every < 1:
            raise SettingsError(f"--save-every must be 1 or more, not {self.save_every}.")
        if not (base := self.base):
            return
        if self.encoder:
            raise SettingsError("Fine-tuning keeps the model's encoder. Give --from or --encoder.")
        if self.path.resolve() == base.path.resolve():
            raise SettingsError(f"Fine-tuning leaves {base.path} as it is. Give -o another folder.")
        if base.is_ready and self.path.resolve() == Path(base.direction).resolve():
            raise SettingsError(
                f"A folder named {base.direction} would hide the ready model, and the run could "
                "not resume. Give -o another name."
            )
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
        run = self.base.run
        ancestor = run.base.ancestor if run.base else None
        ancestor = Path(run.imported.name).name if run.imported else ancestor
        return Base(self.base.path.resolve().name, digest, ancestor, self.base.licence)

    @property
    def encoder_name(self) -> str | None:
        """Without the folders above it, which a shared model should not tell."""
        return self.encoder and Path(ENCODERS.get(self.encoder, self.encoder)).resolve().name

    def check_same_settings(self, folder: ModelFolder) -> None:
        stored = asdict(folder.architecture) | asdict(folder.settings)
        differences = [
            f"{key} was {stored[key]} and is now {self.fixed.get(key, 'not set')}"
            for key in {**folder.run.requested, **self.fixed}
            if self.fixed.get(key) != stored[key]
        ]
        if self.direction != folder.direction:
            differences.append(f"the direction was {folder.direction} and is now {self.direction}")
        for flag, before, given in [
            ("the shares of --also were", [*folder.run.shares], [*self.shares]),
            ("--encoder was", folder.run.encoder, self.encoder_name),
        ]:
            if before != given:
                differences.append(f"{flag} {before or 'not set'}, and now {given or 'not set'}")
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


def parse_also(also: Sources | Mapping[Source, float]) -> tuple[list[Source], list[float]]:
    """The corpora to mix in, and their shares. Each is CORPUS or CORPUS=SHARE."""
    if isinstance(also, Mapping):
        given: list[tuple[Source, float | None]] = list(also.items())
    else:
        given = [
            _with_share(each) for each in ([also] if isinstance(also, str | PathLike) else also)
        ]
    fixed = [share for _, share in given if share is not None]
    if not (all(share > 0 for share in fixed) and sum(fixed) < 1):
        raise SettingsError(
            "The shares of --also must be above 0, and below 1 together, as in --also more.tsv=0.3"
        )
    each = (1 - sum(fixed)) * MIXED_IN / max(len(given) - len(fixed), 1)
    return [source for source, _ in given], [share or round(each, 6) for _, share in given]


def _with_share(source: Source) -> tuple[Source, float | None]:
    if isinstance(source, str) and not Path(source).exists():
        found = re.fullmatch(r"(.+)=(-?\d*\.?\d+)(%?)", source)
        if found and not re.search(r"://.*[?&]\w+$", found[1]):  # else it is a URL's own query
            return found[1], float(found[2]) / (100 if found[3] else 1)
    return source, None
