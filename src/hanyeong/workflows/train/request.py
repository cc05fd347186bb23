"""What the user asked of a run, and what the run gives back."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hanyeong.budget import Budget
from hanyeong.config import Direction
from hanyeong.corpus import Sources
from hanyeong.evaluation.metrics import Scores
from hanyeong.events import Listener
from hanyeong.store.folder import ModelFolder


@dataclass(frozen=True)
class Request:
    corpus: Sources
    reading: Mapping[str, Any]  # the other arguments of split_corpus
    path: Path
    direction: Direction
    budget: Budget | None
    preset: str
    fixed: Mapping[str, Any]  # the settings that are not left to the recipe
    base: ModelFolder | None
    save_every: int | None
    device: str
    progress: Listener
    started: float  # by time.monotonic()


@dataclass(frozen=True)
class TrainResult:
    folder: Path
    steps: int
    valid_chrf: float  # of the weights that were kept, by greedy search
    test: Scores | None  # None if the time ran out first
    before: Scores | None  # the starting model's test scores, in fine-tuning

    @classmethod
    def of(cls, folder: ModelFolder) -> Self:
        result = folder.run["result"]
        test, before = (Scores(**s) if s else None for s in (result["test"], folder.run["before"]))
        return cls(folder.path, result["steps"], result["valid_chrf"], test, before)
