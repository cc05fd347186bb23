"""Reusing an approved translation for a text that differs only in its variables.

A variable is what a translator copies as it is: a number, a placeholder, an address, a tag, a name
from a program, or in Korean any word in Latin letters.
"""

import re
from collections import Counter, defaultdict
from itertools import count
from typing import Literal, NamedTuple

from hanyeong.text.agreement import with_article
from hanyeong.text.icu import ARGUMENT
from hanyeong.text.literals import find_literals
from hanyeong.text.marks import SLOTS
from hanyeong.text.particles import agree
from hanyeong.text.scripts import HANGUL, Language

Kind = Literal["number", "tag", "other"]  # a tag stands around words, and the others for a word

# Not the digits of a name such as mp3, and not 2nd, whose ending depends on the number.
_NUMBER = re.compile(r"(?<![A-Za-z_\d])(?<!\d[.,])\d++(?:[.,]\d++)*+(?!st\b|nd\b|rd\b|th\b)")
_LATIN = "A-Za-z_À-ÖØ-öø-ɏ"
_WORD = re.compile(rf"[{_LATIN}][{_LATIN}\d]*+(?:\.[{_LATIN}\d]++)*+")
_IDENTIFIER = re.compile(r"_|\w\w\.\w|[a-z][A-Z]")
_CODE = re.compile(r"<code>[^<]*+</code>|&#?\w++;")  # what `find_literals` does not take whole
_MARKDOWN = re.compile(r"\*\*|\[(?=[^\[\]]++\]\([^()\s]*+\))|\]\([^()\s]*+\)")
_TAG = re.compile(r"<(/?)([A-Za-z\d][\w:.-]*+)(?:\s[^<>]*+)?(?<!/)>")
_ICU = re.compile(ARGUMENT)  # its branches are translated, so it is not copied
_PRINTF = re.compile(r"%(?:\d+\$)?([-+#,\d.]*+[lz]*+[sSdifuxXegcr@])")
_HOLES = {"number": SLOTS[0], "tag": SLOTS[1], "other": SLOTS[2]}  # normalized text has none
_WORD_IN_CLAUSE = re.compile(r"[^,.:;!?]{0,80}?[A-Za-z]")


class Variable(NamedTuple):
    start: int
    end: int
    text: str
    kind: Kind
    name: str  # the same in a translation: the text, except that the second %s is %2$s


def variables(text: str, every_word: bool = False) -> list[Variable]:
    every_word = every_word or bool(HANGUL.search(text))
    spans: list[tuple[int, int, Kind]] = [(*tag.span(), "tag") for tag in _paired_tags(text)]
    spans += [(*match.span(), "tag") for match in _MARKDOWN.finditer(text)]
    spans += [(*match.span(), "other") for match in _CODE.finditer(text)]
    spans += [(*span, "other") for span in find_literals(text)]
    spans += [(*match.span(), "number") for match in _NUMBER.finditer(text)]
    if every_word or _IDENTIFIER.search(text):
        words = (w for w in _WORD.finditer(text) if every_word or _IDENTIFIER.search(w[0]))
        spans += [(*word.span(), "other") for word in words]
    found, done, positions = [], 0, count(1)
    for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start < done:
            continue
        done, name = end, text[start:end]
        if "$" not in name and (argument := _PRINTF.fullmatch(name)):
            name = f"%{next(positions)}${argument[1]}"
        if not _ICU.fullmatch(name):
            found.append(Variable(start, end, text[start:end], kind, name))
    return found


def _paired_tags(text: str) -> list[re.Match[str]]:
    """A tag that has no partner stands for a word. So does code."""
    tags = list(_TAG.finditer(text)) if "</" in text else []
    closed = {tag[2] for tag in tags if tag[1]} - {"code"}
    return [tag for tag in tags if tag[2] in closed]


def without_tags(text: str) -> str:
    starts = {tag.start() for tag in _paired_tags(text)}
    return _TAG.sub(lambda tag: "" if tag.start() in starts else tag[0], text) if starts else text


def _cut(text: str, found: list[Variable]) -> list[str]:
    """The text before, between and after its variables."""
    edges = [0, *(edge for each in found for edge in (each.start, each.end)), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]


def pattern(text: str) -> str:
    """What is the same in two texts that differ only in their variables, as 3을 and 2를 do."""
    if not (found := variables(text)):
        return text
    first, *rest = _cut(text, found)
    pairs = zip(found, rest, strict=True)
    return first + "".join(_HOLES[each.kind] + agree("곳", after) for each, after in pairs)


def has_same_values(source: str, text: str) -> bool:
    """Whether two texts of one pattern differ at most in how they write tags and arguments."""
    pairs = zip(variables(source), variables(text), strict=True)
    return all(old.kind == "tag" or old.name == new.name for old, new in pairs)


def exchange(source: str, translation: str, text: str, language: Language) -> str | None:
    """`translation` of `source`, with the variables of `text`. None where that would be a guess.

    `source` and `text` have the same pattern. `language` is that of the translation.
    """
    pairs = list(zip(variables(source), variables(text), strict=True))
    changed = {old.name for old, new in pairs if (old.text, old.name) != (new.text, new.name)}
    unnumbered = [old.name in changed for old, new in pairs if new.name != new.text]
    if len(unnumbered) > 1 and any(unnumbered):  # %s and %d cannot follow another word order
        return None
    values: defaultdict[str, list[Variable]] = defaultdict(list)
    for old, new in reversed(pairs):
        values[old.name].append(new)
    places = variables(translation, every_word=True)
    places = [place for place in places if place.name in changed or place.kind == "tag"]
    uses = Counter(place.name for place in places)
    for name in changed:
        if uses[name] != len(values[name]):  # 3월 is March, in which there is no 3 to exchange
            return None
        if len({value.text for value in values[name] if value.kind != "tag"}) > 1:
            return None  # "2 of 2" does not tell which number goes where

    first, *rest = _cut(translation, places)
    pieces, word = [first], ""  # the new word that the next particle has to agree with
    for place, after in zip(places, rest, strict=True):
        value = values[place.name].pop().text if place.name in changed else place.text
        if place.kind != "tag":
            may_be_count = language == "en" and "1" in (place.text, value)
            if may_be_count and _WORD_IN_CLAUSE.match(translation, place.end):
                return None  # 1 file is, but 2 files are
            pieces[-1], word = with_article(pieces[-1], value), value
        pieces += [value, agree(word, after)]
        word = "" if after else word
    return "".join(pieces)


def lost_placeholders(source: str, translation: str) -> list[str]:
    """Those that a program would miss. A translator may well replace an address or a number."""
    kept = {variable.name for variable in variables(translation)}
    lost = (each.text for each in variables(source) if each.name not in kept)
    return [text for text in lost if text[0] in "%{$" and text != "%%"]
