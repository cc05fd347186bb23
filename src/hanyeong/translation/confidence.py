"""Confidence: the chrF, from 0 to 1, that a sentence's translation is expected to score.

For Korean it is that chrF's square root, so that one threshold serves both directions. It is a
logistic regression on what the search has found anyway, so it costs the model nothing.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from hanyeong.events import Notice
from hanyeong.store.folder import ModelFolder
from hanyeong.store.seen import JointFinder, Seen
from hanyeong.translation.results import Hypothesis
from hanyeong.translation.slots import Template


class Features(NamedTuple):
    bias: float
    log_probability: float  # of a token, on average
    length: float  # the logarithm of the source's length over a usual one
    shortness: float  # the logarithm of the source's length over the translation's, if it is more
    repeats: float  # the share of the translation's tokens that it had already written
    copied: float  # the share of the translation that is literals and terms
    warned: float  # 1 if a check failed
    unseen: float  # the share of the source's tokens that meet within a word as never in training


# Rounded from fits to the validation pairs of three models.
DEFAULT_WEIGHTS = Features(1.7, 1.6, 0.4, -1.1, -1.4, 1.2, -0.4, -3.0)
# How hard a fit holds each weight to its default. Validation pairs cannot teach the last two: chrF
# hardly notices a wrong number, and they are too like the training pairs to have many unseen words.
STIFFNESS = Features(0.3, 0.3, 0.3, 0.3, 0.3, 0.3, warned=10.0, unseen=10.0)
NEWTON_STEPS = 8
# In UTF-8 bytes. The fit is not followed past these bounds, where validation has few sentences.
SHORTEST, USUAL, LONGEST = 30, 60, 150
LONGEST_COPY = 16  # a long URL does not make the words around it any better


class Estimator:
    def __init__(self, folder: ModelFolder) -> None:
        fitted = folder.run.confidence
        self._weights = [fitted.get(name, each) for name, each in DEFAULT_WEIGHTS._asdict().items()]
        self._target = folder.tokenizers()[1]
        self._seen, self._joints = Seen.read(folder), JointFinder(folder)

    def features(
        self,
        source: Template,
        ids: list[int],  # the source's
        hypothesis: Hypothesis,
        penalty: float,
        warnings: Sequence[Notice],
    ) -> Features:
        tokens, score, ended = hypothesis
        copied = sum(min(len(fill.text), LONGEST_COPY) for fill in source.fills)
        given, written = (
            len(text.encode()) + copied + 3 for text in (source.text, self._target.decode(tokens))
        )
        return Features(
            bias=1.0,
            log_probability=score * (len(tokens) + ended) ** (penalty - 1),
            length=math.log(min(max(given, SHORTEST), LONGEST) / USUAL),
            shortness=max(math.log(given / written), 0.0),
            repeats=1 - len(set(tokens)) / len(tokens) if tokens else 0.0,
            copied=copied / written,
            warned=float(any(warning.code != "style" for warning in warnings)),
            unseen=self._seen.lacks(self._joints(ids)) / (len(ids) + 1) if self._seen else 0.0,
        )

    def confidence(self, features: Features) -> float:
        logit = sum(weight * each for weight, each in zip(self._weights, features, strict=True))
        return (1 + math.tanh(logit / 2)) / 2  # the logistic function, which cannot overflow so


def fit(features: Sequence[Features], chrf: Sequence[float], language: str) -> Mapping[str, float]:
    """The weights by name, by Newton's method. `chrf` is each sentence's, from 0 to 100."""
    x, y = np.array(features), np.array(chrf) / 100  # (sentences, features), (sentences,)
    if language == "ko":  # its characters are syllables, so an equally good sentence shares fewer
        y = np.sqrt(y)
    default, stiffness = np.array(DEFAULT_WEIGHTS), np.diag(STIFFNESS)
    weights = np.zeros_like(default)  # from here the steps do not overshoot
    for _ in range(NEWTON_STEPS):
        expected = (1 + np.tanh(x @ weights / 2)) / 2
        gradient = x.T @ (expected - y) + stiffness @ (weights - default)
        hessian = (x.T * expected * (1 - expected)) @ x + stiffness
        weights -= np.linalg.solve(hessian, gradient)
    return dict(zip(Features._fields, weights.round(3).tolist(), strict=True))
