"""What the library tells its caller while it works. It never prints: it calls a `Listener`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Notice:
    """Something that was chosen or found. `message` is for people, and the rest for programs."""

    code: str
    message: str
    warning: bool = False
    fields: Mapping[str, str | int] = field(default_factory=dict, compare=False)  # what it names


@dataclass(frozen=True)
class Progress:
    """How far a long task has come. Its last event has `done == total`."""

    task: str
    done: float
    total: float | None = None  # None while it is unknown
    detail: str = ""
    seconds_left: float | None = None


@dataclass(frozen=True)
class Sample:
    source: str
    translation: str
    reference: str


@dataclass(frozen=True)
class Validation:
    """The model was scored on the validation pairs."""

    step: int
    epochs: float
    training_loss: float | None  # with label smoothing, since the last validation
    loss: float
    chrf: float
    best: bool
    samples: tuple[Sample, ...]


Event = Notice | Progress | Validation
Listener = Callable[[Event], None]


def ignore(event: Event) -> None:
    """The listener of a caller who gave none."""
