"""Finding a marked phrase again in its sentence's translation."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from hanyeong.text.particles import is_particle

Range = tuple[int, int]

_REACH = 600  # characters from where a phrase is expected; the bound keeps the time linear
_MIN_SIMILARITY = 0.5  # Dice's coefficient over pairs of letters
_WORD = re.compile(r"\w+(?:['’.,]\w+)*|[^\w\s!-/:-@\[-`{-~‘-”…]")
_PUNCTUATION = " .,!?:;…\"'“”‘’"
_SYLLABLES = re.compile(r"[가-힣]{1,12}\b")


class Phrase(NamedTuple):
    source: str
    translation: str
    start: float  # as fractions of the source sentence
    end: float


class Match(NamedTuple):
    range: Range | None  # None if the other phrases left no word for this one
    by_words: bool  # False if only its position was used


def find_phrases(text: str, phrases: list[Phrase], placeholders: Container[str]) -> list[Match]:
    """Where each phrase is in `text`. No two overlap, and none takes another's placeholder."""
    search = _Search(text, placeholders)
    matches = [Match(None, False)] * len(phrases)
    longest_first = sorted(range(len(phrases)), key=lambda index: -len(phrases[index].translation))
    for find in (search.exact, search.similar, search.by_position):
        for index in longest_first:
            if matches[index].range is None and (found := find(phrases[index])):
                search.take(found)
                matches[index] = Match(found, find != search.by_position)
    return matches


class _Search:
    def __init__(self, text: str, placeholders: Container[str]) -> None:
        self._text, self._placeholders = _lower(text), placeholders
        self._taken = bytearray(len(text))

    def take(self, found: Range) -> None:
        self._taken[found[0] : found[1]] = b"\1" * (found[1] - found[0])

    def exact(self, phrase: Phrase) -> Range | None:
        text, (low, high) = self._text, self._window(phrase)
        for wanted in filter(None, map(_lower, _spellings(phrase))):
            found, start = [], low - 1
            while (start := text.find(wanted, start + 1, high)) >= 0:
                end = start + len(wanted)
                whole = self._is_edge(start) and (self._is_edge(end) or self._is_particle(end))
                if whole and self._is_free((start, end), phrase):
                    found.append((start, end))
            if found:
                return min(found, key=lambda each: self._distance(each, phrase))
        return None

    def similar(self, phrase: Phrase) -> Range | None:
        translation = _lower(phrase.translation)
        words = _WORD.findall(translation)
        wanted = Counter(pair for word in words for pair in _pairs(word))
        lengths = {max(1, len(words) + more) for more in (-2, -1, 0, 1, 2)}
        lengths |= {max(1, round(len(words) * share)) for share in (0.8, 1.25)}
        scored = (
            (score, -self._distance(found, phrase), found)
            for run in self._runs(phrase)
            for length in lengths
            for score, found in _slide(run, length, wanted)
            if score >= _MIN_SIMILARITY
        )
        if (best := max(scored, default=None)) is None:
            return None
        start, end = best[2]
        for cut in range(max(start + 1, end - 8), end):  # a particle stays outside the phrase
            if self._text[cut - 1] == words[-1][-1] and is_particle(self._text[cut:end]):
                return start, cut
        stop = self._text[end : end + 1]
        closes = stop == phrase.source[-1] and stop in _PUNCTUATION and not self._taken[end]
        return start, end + closes

    def by_position(self, phrase: Phrase) -> Range | None:
        words = [(run, word) for run in self._runs(phrase) for word in run]
        if not words:
            return None
        run, nearest = min(words, key=lambda each: self._distance(each[1].span(), phrase))
        start, end = phrase.start * len(self._text), phrase.end * len(self._text)
        chosen = [word for word in run if word is nearest or start <= sum(word.span()) / 2 <= end]
        return chosen[0].start(), chosen[-1].end()

    def _window(self, phrase: Phrase) -> Range:
        start, end = (int(share * len(self._text)) for share in (phrase.start, phrase.end))
        return max(0, start - _REACH), min(len(self._text), end + _REACH)

    def _runs(self, phrase: Phrase) -> list[list[re.Match[str]]]:
        """The runs of words that no other phrase has taken."""
        runs: list[list[re.Match[str]]] = [[]]
        for word in _WORD.finditer(self._text, *self._window(phrase)):
            if not (self._is_free(word.span(), phrase) and all(map(self._is_edge, word.span()))):
                runs.append([])
            elif runs[-1] and 1 in self._taken[runs[-1][-1].end() : word.start()]:
                runs.append([word])
            else:
                runs[-1].append(word)
        return runs

    def _is_free(self, found: Range, phrase: Phrase) -> bool:
        # A placeholder from outside the phrase may be a link, and links cannot be nested.
        return 1 not in self._taken[found[0] : found[1]] and all(
            char in phrase.source
            for char in self._text[found[0] : found[1]]
            if char in self._placeholders
        )

    def _is_edge(self, index: int) -> bool:
        return not (0 < index < len(self._text) and self._text[index - 1 : index + 1].isalnum())

    def _is_particle(self, index: int) -> bool:
        rest = _SYLLABLES.match(self._text, index)
        return rest is not None and is_particle(rest[0])

    def _distance(self, found: Range, phrase: Phrase) -> float:
        return abs(sum(found) - (phrase.start + phrase.end) * len(self._text))


def _spellings(phrase: Phrase) -> Iterator[str]:
    """A model may add a full stop to a phrase, and may leave a name as it is."""
    extra = "".join(set(_PUNCTUATION) - {phrase.source[0], phrase.source[-1]})
    yield phrase.translation.strip(extra)
    yield phrase.translation.strip(_PUNCTUATION)
    yield phrase.source


def _slide(
    words: list[re.Match[str]], length: int, wanted: Counter[str]
) -> Iterator[tuple[float, Range]]:
    """The similarity to `wanted` of each run of `length` words."""
    pairs = [_pairs(word[0]) for word in words]
    missing, shared, total = wanted.copy(), 0, wanted.total()
    for last, word in enumerate(words):
        total += len(pairs[last])
        for pair in pairs[last]:
            shared += missing[pair] > 0
            missing[pair] -= 1
        if (first := last - length + 1) >= 0:
            yield 2 * shared / total, (words[first].start(), word.end())
            total -= len(pairs[first])
            for pair in pairs[first]:
                missing[pair] += 1
                shared -= missing[pair] > 0


def _pairs(word: str) -> list[str]:
    return [first + second for first, second in zip(f" {word}", word, strict=False)]


def _lower(text: str) -> str:
    return "".join(char.lower()[0] for char in text)  # İ would become two characters
