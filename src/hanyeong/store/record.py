"""What config.json records of a run: what was asked for, on what data, and how it ended."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from hanyeong.budget import Budget

FEWEST_TO_SCORE = 10  # test pairs; a score on fewer is mostly chance, and is not shown


@dataclass(frozen=True)
class Base:
    """The model that fine-tuning started from."""

    name: str
    sha256: str  # of its weights
    ancestor: str | None = None  # the imported model that it is, or descends from
    licence: str | None = None  # of the ready model that it is, or descends from


@dataclass(frozen=True)
class Imported:
    """The pretrained model that this folder was converted from."""

    name: str
    warnings: Mapping[str, str]  # by notice code; they are repeated at every start


@dataclass(frozen=True)
class StoredScores:
    bleu: float
    chrf: float
    pairs: int
    signatures: Mapping[str, str]
    overlap: int | None = None


@dataclass(frozen=True)
class Result:
    steps: int
    epochs: float
    seconds: float
    tokens: int
    valid_chrf: float
    test: StoredScores | None  # None if the time ran out first
    best_step: int | None = None  # 0 if fine-tuning kept the starting weights


@dataclass
class Run:
    """Changing a field changes nothing on disk until `ModelFolder.save`."""

    requested: Mapping[str, Any] = field(default_factory=dict)  # the settings that the user fixed
    base: Base | None = None
    budget: Budget | None = None
    fingerprint: str | None = None  # of the training, validation and test pairs
    corpus: Mapping[str, Any] | None = None  # the corpus reader's summary
    before: StoredScores | None = None  # the base's test scores
    result: Result | None = None  # None until the run has finished
    marks: Mapping[str, int] = field(default_factory=dict)  # slots and tags seen in training
    length_penalty: float = 1.0
    confidence: Mapping[str, float] = field(default_factory=dict)  # the fitted weights, by feature
    imported: Imported | None = None
    shares: Sequence[float] = ()  # of the steps, for each corpus that is mixed in
    encoder: str | None = None  # the name of the pretrained encoder

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Run":
        run: Run = _parse(Run, data)
        return run

    def to_json(self) -> dict[str, Any]:
        optional = ("marks", "confidence", "imported", "shares", "encoder")
        return {key: value for key, value in asdict(self).items() if value or key not in optional}


_RECORDS = {"base": Base, "budget": Budget, "result": Result, "imported": Imported}
_RECORDS |= {"before": StoredScores, "test": StoredScores}


def _parse(record: Any, data: Mapping[str, Any]) -> Any:
    values = {each.name: data[each.name] for each in fields(record) if each.name in data}
    nested = {key: _parse(_RECORDS[key], values[key]) for key in _RECORDS if values.get(key)}
    return record(**values | nested)
