"""Terms that must be translated in one way, and finding them in a sentence."""

import re
from collections.abc import Iterator, Mapping
from typing import Self

from hanyeong.corpus import Sources
from hanyeong.corpus.reader import read_terms
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.text.literals import find_literals
from hanyeong.text.normalize import normalize
from hanyeong.text.particles import follows
from hanyeong.text.scripts import Language, is_syllable

# A word, which e-mail, don't and C++ each are; or one sign.
_TOKEN = re.compile(r"(?i:(?:e|re|co|non|pre|un)-)?\w+(?:(?:\+\+|#|['’]t\b)[가-힣]*)?|\S")
_PLURALS = [  # each ending, and the singular's
    (re.compile(r"(?:(?<=\w\w[^s])|(?<=[A-Z]{2}))s$"), ""),
    (re.compile("(?:(?<=[sxzo])|(?<=[cs]h))es$"), ""),
    (re.compile("ies$"), "y"),
]
_NO_PLURALS = frozenset(("news", "goods", "does", "means", "hers", "ours", "yours"))
_LONGEST_SUFFIX = 13  # syllables of 님 and particles
MAX_TERM = 500  # characters, since storing a term's prefixes takes quadratic memory
_MAX_LISTED = 5  # conflicts in the warning


class Glossary:
    """Source terms with their translations. `language` is that of the source terms.

    A term in lower case matches in any case. One such as Apple or US needs its capitals.
    """

    def __init__(self, terms: Mapping[str, str], language: Language) -> None:
        self.language = language
        self._entries: dict[str, dict[str, str]] = {}  # by key, each spelling with its target
        self._prefixes: set[str] = set()  # of the keys that are longer than a token
        self._heads: set[str] = set()  # each term's first two letters, to skip most words quickly
        for source, target in terms.items():
            if not (isinstance(source, str) and isinstance(target, str)):
                raise SettingsError(f"The glossary entry {source!r}: {target!r} is not text.")
            if not (normalize(source) and normalize(target)):
                raise SettingsError(
                    f"The glossary entry {source!r}: {target!r} has an empty side. "
                    "To keep a term as it is, give it on both sides."
                )
            if len(source) > MAX_TERM:
                raise SettingsError(
                    f"The glossary term that begins {source[:30]!r} has {len(source):,} "
                    f"characters. The limit is {MAX_TERM}."
                )
            self._add(normalize(source), normalize(target))
        self._size = len(terms)

    def __len__(self) -> int:
        return self._size

    @classmethod
    def read(
        cls, file: Sources, direction: str, encoding: str | None = None, progress: Listener = ignore
    ) -> Self:
        """The pairs of any corpus, uncleaned. Of two translations of a term, the first holds."""
        terms: dict[str, str] = {}
        conflicts: dict[str, str] = {}
        for pair in read_terms(file, encoding=encoding, progress=progress):
            source, target = (pair.ko, pair.en) if direction == "ko-en" else (pair.en, pair.ko)
            if terms.setdefault(source, target) != target:
                conflicts.setdefault(source, f'"{source}" is "{terms[source]}", not "{target}"')
        if conflicts:
            listing = "; ".join(list(conflicts.values())[:_MAX_LISTED])
            if len(conflicts) > _MAX_LISTED:
                listing += f"; and {len(conflicts) - _MAX_LISTED:,} more"
            message = f"The glossary's entries conflict, so the first holds: {listing}."
            progress(Notice("glossary-conflict", message, warning=True))
        return cls(terms, "ko" if direction == "ko-en" else "en")

    def updated(self, terms: Mapping[str, str]) -> Self:
        """A copy with more terms, which win over its own."""
        new = type(self)(terms, self.language)
        shared = {key: self._entries.get(key, {}) | entry for key, entry in new._entries.items()}
        new._entries = self._entries | shared
        new._prefixes |= self._prefixes
        new._heads |= self._heads
        new._size += self._size
        return new

    def find(self, text: str) -> list[tuple[int, int, str]]:
        """The start, end and translation of each term, in order. Of two that overlap, the longer.

        A span takes in an English plural ending, but no 's and no particle. Literals hold no terms.
        """
        if not (candidates := list(self._candidates(text))):
            return []
        taken = bytearray(len(text))
        for start, end in find_literals(text):
            taken[start:end] = b"\1" * (end - start)
        found = []
        for start, end, target in sorted(candidates, key=lambda each: each[0] - each[1]):
            if 1 not in taken[start:end]:
                taken[start:end] = b"\1" * (end - start)
                found.append((start, end, target))
        return sorted(found)

    def _add(self, source: str, target: str) -> None:
        spellings = {source}
        if " " in source:  # 인공 지능 is also written 인공지능, and real time real-time
            spellings.add(source.replace(" ", "" if self.language == "ko" else "-"))
        for spelling in spellings:
            entry = self._entries.setdefault(_key(spelling), {})
            if spelling == source or spelling not in entry:
                entry[spelling] = target
            ends = [token.end() for token in _TOKEN.finditer(spelling)]
            self._heads.add(spelling[: min(2, ends[0])].lower())
            self._prefixes.update(_key(spelling[:end]) for end in ends[:-1])

    def _candidates(self, text: str) -> Iterator[tuple[int, int, str]]:
        tokens = list(_TOKEN.finditer(text))
        for first, opening in enumerate(tokens):
            head = opening[0][:2].lower()
            if head not in self._heads and head[0] not in self._heads:
                continue
            phrase = ""
            for index in range(first, len(tokens)):
                token = tokens[index]
                if index > first and token.start() > tokens[index - 1].end():
                    phrase += " "
                for word, cut in self._forms(token[0]):
                    target = self._target(phrase + word)
                    if target and (not cut or _is_suffix(phrase + word, token[0][-cut:])):
                        yield opening.start(), token.end() - cut, target
                        break
                phrase += token[0]
                if _key(phrase) not in self._prefixes:
                    break

    def _forms(self, word: str) -> Iterator[tuple[str, int]]:
        """Each form that a glossary may list the word in, with the length of its particles."""
        yield word, 0
        for cut in range(1, min(len(word), _LONGEST_SUFFIX + 1)):
            if not is_syllable(word[-cut]):
                break
            yield word[:-cut], cut
        if self.language == "en" and word[-1] in "sS" and word.lower() not in _NO_PLURALS:
            for ending, singular in _PLURALS:
                if match := ending.search(word.lower() if word.isupper() else word):
                    stem = word[: match.start()]
                    yield stem + (singular.upper() if word.isupper() else singular), 0

    def _target(self, written: str) -> str | None:
        if not (entry := self._entries.get(_key(written))):
            return None
        if written in entry:
            return entry[written]
        fitting = (target for term, target in entry.items() if self._allows(term, written))
        return next(fitting, None)

    def _allows(self, term: str, written: str) -> bool:
        """Whether `written`, which differs from `term` in case at most, is that term."""
        if self.language == "ko" or not term[0].isupper():
            return True
        return all(b.isupper() for a, b in zip(term, written, strict=False) if a.isupper())


def _key(text: str) -> str:
    return text.lower().replace("’", "'")


def _is_suffix(term: str, rest: str) -> bool:
    if rest[0] in "님씨" and len(term) > 1:
        return len(rest) == 1 or follows(term + rest[0], rest[1:])
    return follows(term, rest)
