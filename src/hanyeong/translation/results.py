"""What a search finds, and what a translator returns."""

from dataclasses import dataclass
from typing import NamedTuple

from hanyeong.events import Notice


class Hypothesis(NamedTuple):
    tokens: list[int]  # without [SOS] and [EOS]
    score: float
    ended: bool  # False if it ran into the length limit


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float


@dataclass(frozen=True)
class Translation:
    source: str
    text: str
    score: float  # log-probability / length ** length_penalty; 0 if there was nothing to translate
    alternatives: tuple[Alternative, ...] = ()  # the runners-up, best first
    warnings: tuple[Notice, ...] = ()
