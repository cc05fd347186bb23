"""Reusing an approved translation for a text that differs only in its variables.

A variable is a number, a placeholder, an address or a tag: what a translator copies as it is.
"""

import re
from collections import Counter, defaultdict
from itertools import count
from typing import NamedTuple

from hanyeong.text.icu import ARGUMENT
from hanyeong.text.literals import find_literals
from hanyeong.text.marks import SLOTS
from hanyeong.text.particles import agree
from hanyeong.text.scripts import Language

# Not the digits of a name such as mp3, and not 2nd, whose ending depends on the number.
_NUMBER = re.compile(r"(?<![A-Za-z_\d])\d++(?:[.,]\d++)*+(?!st\b|nd\b|rd\b|th\b)")
# The markup that a document's reader finds, and `find_literals` does not.
_MARKUP = re.compile(
    r"<code>[^<]*+</code>|&#?\w++;|\*\*|\[(?=[^\[\]]++\]\([^()\s]*+\))|\]\([^()\s]*+\)"
)
_ICU = re.compile(ARGUMENT)  # its branches are translated, so it is not copied
_PRINTF = re.compile(r"%(?:\d+\$)?([-+#,\d.]*+[lz]*+[sSdifuxXegcr@])")
_NUMBER_HOLE, _OTHER_HOLE = SLOTS[:2]  # normalized text never holds these


class Variable(NamedTuple):
    start: int
    end: int
    text: str
    is_number: bool
    name: str  # the same in a translation: the text, except that the second %s is %2$s


def variables(text: str) -> list[Variable]:
    spans = [(*match.span(), False) for match in _MARKUP.finditer(text)]
    spans += [(start, end, False) for start, end in find_literals(text)]
    spans += [(*match.span(), True) for match in _NUMBER.finditer(text)]
    found, done, positions = [], 0, count(1)
    for start, end, is_number in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start < done:
            continue
        done, name = end, text[start:end]
        if "$" not in name and (argument := _PRINTF.fullmatch(name)):
            name = f"%{next(positions)}${argument[1]}"
        if not _ICU.fullmatch(name):
            found.append(Variable(start, end, text[start:end], is_number, name))
    return found


def pattern(text: str) -> str:
    """What is the same in two texts that differ only in their variables."""
    pieces, done = [], 0
    for variable in variables(text):
        pieces += [text[done : variable.start], _NUMBER_HOLE if variable.is_number else _OTHER_HOLE]
        done = variable.end
    return "".join([*pieces, text[done:]])


def exchange(source: str, translation: str, text: str, language: Language) -> str | None:
    """`translation` of `source`, with the variables of `text`. None where that would be a guess.

    `source` and `text` have the same pattern. `language` is that of the translation.
    """
    old, given, places = variables(source), variables(text), variables(translation)
    values: defaultdict[str, list[Variable]] = defaultdict(list)
    for before, after in zip(old, given, strict=True):
        values[before.name].append(after)
    changed = {a.name for a, b in zip(old, given, strict=True) if a.text != b.text}
    unnumbered = [(a.name in changed) for a, b in zip(old, given, strict=True) if b.name != b.text]
    if len(unnumbered) > 1 and any(unnumbered):  # %s and %d cannot follow another word order
        return None
    uses = Counter(place.name for place in places)
    for name in changed:
        if uses[name] != len(values[name]):  # 3월 is March, in which there is no 3 to exchange
            return None
        numbers = {value.text for value in values[name] if value.is_number}
        if len(numbers) > 1:  # "2 of 2" does not tell which number goes where
            return None
        if numbers and language == "en" and "1" in (name, *numbers):  # 1 file, but 2 files
            return None

    places = [place for place in places if place.name in changed]
    starts = [*(place.start for place in places), len(translation)]
    pieces = [translation[: starts[0]]]
    for place, end in zip(places, starts[1:], strict=True):
        new, following = values[place.name].pop(0).text, translation[place.end : end]
        pieces += [new, agree(new, following) if language == "ko" else following]
    return "".join(pieces)


def lost_placeholders(source: str, translation: str) -> list[str]:
    """Those that a program would miss. A translator may well replace an address or a number."""
    kept = {variable.name for variable in variables(translation)}
    lost = (each.text for each in variables(source) if each.name not in kept)
    return [text for text in lost if text[0] in "%{$" and text != "%%"]
