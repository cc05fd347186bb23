"""Short sentences that are listed in full rather than left to chance."""

import random
from collections.abc import Iterator

from activities import ACTIVITIES
from english import clause
from grammar import FAVOURITES, Draw, Pair
from korean import LEVELS, negate
from states import ask_with, be
from words import FEELINGS, SKIES, WEATHER

TENSES = ("present", "past", "future")


def every_verb(d: Draw) -> Iterator[Pair]:
    """Each verb in each tense."""
    for verb in dict.fromkeys(a.verb[0] for a in ACTIVITIES):
        for tense in TENSES:
            a = d.pick([a for a in ACTIVITIES if a.verb[0] == verb])
            if tense == "present" and a.has("instant mishap") and not a.has("daily often"):
                time = ("내일", "tomorrow") if a.has("once") else ("가끔", "sometimes")
                korean, _ = d.say(d.i(), f"{time[0]} {a.ko}", a.en)
                if a.has("once"):
                    yield korean, clause("I", f"{a.en} tomorrow", "progressive")
                else:
                    yield korean, "I sometimes " + a.habit.replace("~", "my")
            elif tense == "future" and a.has("mishap"):
                korean = d.end(negate(a.ko, short=True), tense)
                yield korean, clause("I", a.en, tense, negative=True)
            else:
                yield d.do(d.subject(a), a, tense)


def first_tries(d: Draw) -> Iterator[Pair]:
    """The sentences that people are likeliest to type first."""
    for subject in [("", "I"), ("나는", "I")] + [("저는", "I")] * d.polite:
        for a in ACTIVITIES:
            if a.noun in FAVOURITES and a.verb[1] in ("go", "eat", "drink", "read", "study"):
                yield d.do(subject, a, "present")
                yield d.do(subject, a, "past")
        yield be(d, subject, ("학생", "a student"))
        yield d.say(subject, "커피를 좋아하다", "like coffee")
    yield d.say(("", "you"), "커피를 좋아하다", "like coffee", ask=True)
    yield ask_with(d, ("화장실이", "the bathroom"), ("어디", "where"))
    yield ask_with(d, ("이거", "this"), ("얼마", "how much"))
    for ko, en in FEELINGS:
        yield d.say(("", "I"), ko, f"be {en}")
    for ko, en in WEATHER:
        yield d.say(("날씨가", "the weather"), ko, f"be {en}")
        yield d.say(("오늘 날씨가", "the weather"), ko, f"be {en} today")
    for ko, en in SKIES:
        yield d.end(ko), clause("it", en, "progressive")


def basics(rng: random.Random) -> Iterator[Pair]:
    for level in LEVELS:
        yield from every_verb(Draw(rng, level))
        yield from first_tries(Draw(rng, level))
