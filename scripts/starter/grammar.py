"""What every frame shares: seeded choices, subjects, and one sentence in both languages."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

from activities import ACTIVITIES, Activity
from english import clause
from korean import CASUAL, FORMAL, PLAIN, POLITE, conjugate, negate
from words import PARENTS, YOUNG

T = TypeVar("T")
Pair = tuple[str, str]
Frame = Callable[["Draw"], Pair]

SKIP = ("", "")  # what a frame returns when its choices do not go together
FRAMES: list[tuple[Frame, int]] = []
FAVOURITES = ("학교", "집", "커피", "책", "친구", "밥", "한국어", "영화", "물")


def frame(count: int) -> Callable[[Frame], Frame]:
    """Register a frame that gives the corpus `count` sentences."""

    def register(function: Frame) -> Frame:
        FRAMES.append((function, count))
        return function

    return register


class Draw:
    """The choices behind one sentence, which has one speech level throughout.

    Only `Random.random` is used: it alone gives the same sequence in every Python version.
    """

    def __init__(self, rng: random.Random, level: str = "") -> None:
        self.rng = rng
        self.level = level or self.pick([POLITE] * 8 + [FORMAL] * 5 + [CASUAL] * 4 + [PLAIN] * 3)
        self.polite = self.level in (FORMAL, POLITE)

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self.rng.random() * len(options))]

    def two(self, options: Sequence[T]) -> tuple[T, T]:
        first = self.pick(options)
        return first, self.pick([option for option in options if option != first])

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def activity(self, *tags: str, without: str = "") -> Activity:
        """Pick an activity that has one tag from each argument."""
        options = [a for a in ACTIVITIES if all(map(a.has, tags)) and not a.has(without)]
        return self.pick(options + [a for a in options if a.noun in FAVOURITES or not a.noun])

    def my(self) -> str:
        return "제" if self.polite and self.chance(0.75) else "내"

    def i(self, dropped: float = 0.4) -> Pair:
        if self.chance(dropped):
            return "", "I"
        return "저는" if self.polite and self.chance(0.65) else "나는", "I"

    def you(self) -> Pair:
        return "너는" if not self.polite and self.chance(0.35) else "", "you"

    def other(self, young: bool = False, particle: str = "(은)") -> Pair:
        ko, en = self.pick(YOUNG[:5] + YOUNG + ([] if young else PARENTS * 2))
        if ko.endswith(("친구", "동생")) and self.chance(0.5):
            ko = f"{self.my()} {ko}"
        elif ko == "수진":
            ko = "수진 씨" if self.polite else "수진이"
        return ko + particle, en

    def subject(self, activity: Activity | None = None, ask: bool = False) -> Pair:
        """A dropped subject is "I" in a statement and "you" in a question."""
        if self.chance(0.85 if ask else 0.62):
            return self.you() if ask else self.i()
        if ask:
            return self.pick([("그는", "he"), ("그녀는", "she"), ("민수는", "Minsu")])
        if activity and activity.has("with") and self.chance(0.3):
            return self.pick([("우리는", "we"), ("우리는", "we"), ("그들은", "they")])
        young = activity is None or activity.has("young")
        return self.other(young, "(이)" if activity and self.chance(0.3) else "(은)")

    def end(self, ko: str, tense: str = "present", ask: bool = False, state: bool = False) -> str:
        return conjugate(ko, self.level, tense, ask, state) + ("?" if ask else "")

    def say(
        self,
        subject: Pair,
        ko: str,
        en: str,
        tense: str = "present",
        *,
        negative: bool = False,
        ask: bool = False,
        state: bool = False,
    ) -> Pair:
        """One clause in both languages. `state` marks a Korean adjective."""
        if negative:
            ko = negate(ko, short=self.chance(0.35 if self.level in (FORMAL, PLAIN) else 0.7))
        return (
            f"{subject[0]} {self.end(ko, tense, ask, state or en.startswith('be '))}",
            clause(subject[1], en, tense, negative, ask),
        )

    def do(self, subject: Pair, a: Activity, tense: str, **mood: bool) -> Pair:
        """Say an activity. Its Korean present is a habit if it can be one, else it is under way."""
        if tense == "past" and a.verb[0] == "찾다" and not mood.get("negative"):
            return self.say(subject, a.ko, a.en.replace("look for", "find"), tense, **mood)
        if tense != "present":
            return self.say(subject, a.ko, a.en, tense, **mood)
        if a.has("daily often instant mishap") or (a.has("course") and a.verb[1] == "teach"):
            return self.say(subject, a.ko, a.habit, **mood)
        ko, _ = self.say(subject, a.ko, a.en, **mood)
        return ko, clause(subject[1], a.en, "progressive", **mood)
