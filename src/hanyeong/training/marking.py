"""Teaching slots and speech levels, by writing marks into a part of the training pairs.

    `size`가 3이면 -> [slot 4]가 3이면        If `size` is 3 -> If [slot 4] is 3
    I go. -> I go.[polite]                 가요.

A slot takes the place of a span that both sides share, so the model learns to carry it to the
right place without knowing what it stands for.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from hanyeong.config import Direction, Settings
from hanyeong.corpus import Pair
from hanyeong.text.endings import speech_level
from hanyeong.text.literals import Span, find_literals, identifier_finder
from hanyeong.text.marks import SLOTS, TAGS
from hanyeong.text.particles import split_particle
from hanyeong.text.tokenizer import Tokenizer

_LATIN_WORD = re.compile(r"\w+(?:[./-]\w+)*(?:\(\))?", re.ASCII)
_HANGUL_WORD = re.compile("[가-힣]+")
_LEAST_DICE, _LEAST_COUNT = 0.5, 3  # for two words to count as translations of each other
_HIDDEN_SHARE = 0.85  # the rest keeps up copying letter by letter, for an exported model's sake


class Marker:
    def __init__(
        self, sample: list[Pair], direction: Direction, settings: Settings, source: Tokenizer
    ) -> None:
        self._find_identifiers = identifier_finder(source)
        self.seen: Counter[str] = Counter()  # pairs with "slots", and with each level's tag
        self._settings, self._to_korean = settings, direction == "en-ko"
        self._nouns = noun_translations(sample) if settings.slot_share else {}
        self._random = random.Random(settings.seed)

    def __call__(self, pair: Pair) -> Pair:
        ko, en = self._with_slots(pair) if self._settings.slot_share else pair
        tagged = self._to_korean and self._random.random() < self._settings.style_share
        if tagged and (level := speech_level(pair.ko)):
            self.seen[level] += 1
            en += TAGS[level]
        return Pair(ko, en)

    def _with_slots(self, pair: Pair) -> Pair:
        spans = list(self._hidden(pair)) if self._random.random() < _HIDDEN_SHARE else []
        if self._random.random() < self._settings.slot_share:  # these stand for glossary terms
            words = list(self._shared_words(pair))
            spans += self._random.sample(words, self._random.randint(bool(words), len(words)))
        chosen: list[tuple[Span, Span]] = []
        for span in spans:
            if len(chosen) < len(SLOTS) and all(_apart(span, other) for other in chosen):
                chosen.append(span)
        if not chosen:
            return pair
        self.seen["slots"] += 1
        slots = self._random.sample(SLOTS, len(chosen))  # at random, so that each gets practice
        ko, en = zip(*chosen, strict=True)
        return Pair(_replaced(pair.ko, ko, slots), _replaced(pair.en, en, slots))

    def _hidden(self, pair: Pair) -> Iterator[tuple[Span, Span]]:
        """What the translator would hide of the source, where the target has it as often."""
        source, target = pair[::-1] if self._to_korean else pair
        places = defaultdict(list)
        for start, end in [*find_literals(source), *self._find_identifiers(source)]:
            places[source[start:end]].append((start, end))
        for text, spans in places.items():
            copies = _copies(text, target)
            if len(copies) == len(spans):
                sides = (copies, spans) if self._to_korean else (spans, copies)
                yield from zip(*sides, strict=True)

    def _shared_words(self, pair: Pair) -> Iterator[tuple[Span, Span]]:
        """Names and numbers that are copied, and nouns beside their usual translation."""
        english = _unique(pair.en, (word.span() for word in _LATIN_WORD.finditer(pair.en)))
        copied = (word.span() for word in _LATIN_WORD.finditer(pair.ko))
        stems = (
            (word.start(), word.start() + len(split_particle(word[0])[0]))
            for word in _HANGUL_WORD.finditer(pair.ko)
        )
        for word, span in _unique(pair.ko, [*copied, *stems]).items():
            if other := english.get(self._nouns.get(word, word)):
                yield span, other


def noun_translations(pairs: list[Pair]) -> dict[str, str]:
    """For Korean words that take particles: the English word that comes and goes with each."""
    words = [[split_particle(word) for word in _HANGUL_WORD.findall(pair.ko)] for pair in pairs]
    # 을 and 는 end verbs as well; these particles follow only nouns.
    nouns = {stem for row in words for stem, end in row if end in ("이", "가", "를", "에", "의")}
    korean, english, both = Counter[str](), Counter[str](), Counter[tuple[str, str]]()
    for row, pair in zip(words, pairs, strict=True):
        stems = sorted({stem for stem, _ in row} & nouns)
        others = sorted({word for word in _LATIN_WORD.findall(pair.en) if len(word) > 2})
        korean.update(stems)
        english.update(others)
        both.update(product(stems, others))
    dice = (
        (2 * count / (korean[ko] + english[en]), ko, en)
        for (ko, en), count in both.items()
        if count >= _LEAST_COUNT
    )
    return {ko: en for _, ko, en in sorted(each for each in dice if each[0] >= _LEAST_DICE)}


def _unique(text: str, spans: Iterable[Span]) -> dict[str, Span]:
    """By their text. Of two alike, nobody could say which belongs to which."""
    found = [(text[start:end], (start, end)) for start, end in spans]
    counts = Counter(word for word, _ in found)
    return {word: span for word, span in found if counts[word] == 1}


def _copies(word: str, text: str) -> list[Span]:
    """Where `word` stands in `text`, and not as a part of a longer Latin word."""
    spans, end = [], 0
    while (start := text.find(word, end)) >= 0:
        end = start + len(word)
        if not _LATIN_WORD.search(text[max(start - 1, 0) : start] + text[end : end + 1]):
            spans.append((start, end))
    return spans


def _apart(one: tuple[Span, Span], other: tuple[Span, Span]) -> bool:
    return all(a[1] <= b[0] or b[1] <= a[0] for a, b in zip(one, other, strict=True))


def _replaced(text: str, spans: Iterable[Span], slots: list[str]) -> str:
    for (start, end), slot in sorted(zip(spans, slots, strict=True), reverse=True):
        text = text[:start] + slot + text[end:]
    return text
