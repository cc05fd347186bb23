"""How much a run may train: seconds, epochs or steps."""

import re
import threading
import time
from dataclasses import dataclass
from typing import Literal, Self

from hanyeong.errors import SettingsError

_SECONDS_IN = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_TERM = r"\s*(\d+(?:\.\d+)?)\s*(d(?:ays?)?|h(?:ours?)?|m(?:in(?:utes?)?)?|s(?:ec(?:onds?)?)?)\s*"
SUSPENDED_AFTER = 3.0  # seconds in which no thread of the process ran


@dataclass(frozen=True)
class Budget:
    """The total for a run, over all its resumes."""

    amount: float
    unit: Literal["seconds", "epochs", "steps"]

    @classmethod
    def parse(cls, time: str | float | None, epochs: int | None, steps: int | None) -> Self | None:
        seconds = parse_duration(time) if isinstance(time, str) else time
        match seconds, epochs, steps:
            case None, None, None:
                return None
            case int() | float() as amount, None, None if 0 < amount < float("inf"):
                return cls(amount, "seconds")
            case None, int(amount), None if amount > 0:
                return cls(amount, "epochs")
            case None, None, int(amount) if amount > 0:
                return cls(amount, "steps")
        raise SettingsError(
            "Give just one of --time, --epochs and --steps, and make it above zero."
        )

    def __str__(self) -> str:
        if self.unit == "seconds":
            return format_duration(self.amount)
        return f"{self.amount:,} {self.unit[:-1] if self.amount == 1 else self.unit}"


class Stopwatch:
    """Seconds since it was made, less those for which the process was suspended, as by Ctrl-Z.

    While it is open, a thread reads it every second. So a long gap between two readings, with no
    processor time to explain it, shows that nothing ran.
    """

    def __init__(self) -> None:
        self._seconds, self._last = 0.0, (time.monotonic(), time.process_time())
        self._lock, self._closed = threading.Lock(), threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._keep_reading, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()

    def seconds(self) -> float:
        with self._lock:
            (wall, busy), self._last = self._last, (time.monotonic(), time.process_time())
            wall, busy = self._last[0] - wall, self._last[1] - busy
            self._seconds += busy if wall > busy + SUSPENDED_AFTER else wall
            return self._seconds

    def _keep_reading(self) -> None:
        while not self._closed.wait(1):
            self.seconds()


def parse_duration(text: str) -> float:
    if not re.fullmatch(f"(?:{_TERM})+", text.lower()):
        raise SettingsError(f"Cannot read the time {text!r}. Write it like 90s, 10m, 1h30m or 2d.")
    terms = re.findall(_TERM, text.lower())
    return sum(float(number) * _SECONDS_IN[unit[0]] for number, unit in terms)


def format_duration(seconds: float) -> str:
    """The two largest units, as `parse_duration` reads them: 45s, 9m 58s, 2h."""
    rest, terms = max(round(seconds), 0), list[tuple[int, str]]()
    for unit, size in _SECONDS_IN.items():
        count, rest = divmod(rest, size)
        if count or terms:
            terms.append((count, unit))
    return " ".join(f"{count}{unit}" for count, unit in terms[:2] if count) or "0s"
