"""What a search finds, and what a translator returns."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from hanyeong.events import Notice

Origin = Literal["model", "memory"]


class Hypothesis(NamedTuple):
    tokens: list[int]  # without [SOS] and [EOS]
    score: float
    ended: bool  # False if it ran into the length limit


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float
    warnings: tuple[Notice, ...] = ()


@dataclass(frozen=True)
class TranslatedSentence:
    source: str
    text: str
    confidence: float = 1.0
    origin: Origin = "model"


@dataclass(frozen=True)
class Translation:
    source: str
    text: str
    score: float  # log-probability / length ** length_penalty; 0 if there was nothing to translate
    alternatives: tuple[Alternative, ...] = ()  # the runners-up, best first
    warnings: tuple[Notice, ...] = ()
    confidence: float = 1.0  # from 0 to 1: that of its least sure sentence
    origin: Origin = "model"
    sentences: tuple[TranslatedSentence, ...] = ()  # in order, without the marks around them
