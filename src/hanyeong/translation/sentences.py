"""A text as the sentences that the model translates, and what stays as it is between them."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from hanyeong.text.icu import replace_branches
from hanyeong.text.literals import Finder, find_literals
from hanyeong.text.marks import TAGS
from hanyeong.text.scripts import LETTER, Language
from hanyeong.text.sentences import split_sentences
from hanyeong.text.structure import split_fields, split_labels, strip_marks
from hanyeong.text.tokenizer import Tokenizer
from hanyeong.translation.checks import has_words
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.memory import Match
from hanyeong.translation.slots import HOLE, Template

_CAPITALS = re.compile(r"[A-Z]+(?:['’][A-Z]+)?")
_LONGEST_TOKEN = 64  # characters, at the very most: a longer text need not be encoded to be refused


class Sentence(NamedTuple):
    template: Template
    model_input: str  # with the stand-ins, and the tag of the style
    stand_ins: tuple[str, ...]
    style: str | None
    is_cut: bool  # it is one part of a sentence that was too long


class Layout(NamedTuple):
    """A text in pieces. An ICU argument is a literal of its sentence, and has texts of its own."""

    pieces: list[Sentence | Match | str]
    branches: dict[str, "Layout"]

    def parts(self) -> Iterator[Sentence | Match]:
        """What is translated, by the model or from the memory."""
        yield from (piece for piece in self.pieces if not isinstance(piece, str))
        for branch in self.branches.values():
            yield from branch.parts()

    def sentences(self) -> Iterator[Sentence]:
        return (part for part in self.parts() if isinstance(part, Sentence))

    def join(self, translation: Callable[[Sentence | Match], str]) -> str:
        text = "".join(p if isinstance(p, str) else translation(p) for p in self.pieces)
        joined = {branch: layout.join(translation) for branch, layout in self.branches.items()}
        return _with_branches(text, lambda branch: joined.get(branch, branch)) if joined else text


@dataclass(frozen=True)
class Splitter:
    tokenizer: Tokenizer
    find_identifiers: Finder
    language: Language
    max_length: int
    has_slots: bool
    glossary: Glossary | None = None
    style: str | None = None
    memory: Callable[[str], Match | None] | None = None

    def split(self, text: str) -> Layout:
        """The memory is asked for the whole text, and then for ever smaller parts of it."""
        if not (whole := self._approved(text)):
            return self._layout(text)
        # A whole match is one line. Where each line has its own match, the line breaks can stay.
        if not text.strip().isprintable() and len(list((layout := self._layout(text)).parts())) > 1:
            return Layout(whole, {}) if any(layout.sentences()) else layout
        return Layout(whole, {})

    def _approved(self, text: str) -> list[Sentence | Match | str]:
        """The memory's match with the spaces around it, or nothing."""
        if not (self.memory and (match := self.memory(text.strip()))):
            return []
        before, _, after = text.partition(match.source)
        return [before, match, after]

    def _layout(self, text: str) -> Layout:
        branches = {}

        def split_branch(branch: str) -> str:
            branches[branch] = self.split(branch)
            return branch

        if self.glossary or LETTER.search(text):
            text = unicodedata.normalize("NFC", text)
        if "{" in text:
            _with_branches(text, split_branch)
        return Layout(list(self._pieces(text)), branches)

    def _pieces(self, text: str) -> Iterator[Sentence | Match | str]:
        for field, border in _pairs(split_fields(text)):
            yield from self._approved(field) or self._field(field)
            yield border

    def _field(self, text: str) -> Iterator[Sentence | Match | str]:
        for marks, words in _pairs(split_labels(text)):
            yield marks
            yield from self._approved(words) or self._sentences(words)

    def _sentences(self, text: str) -> Iterator[Sentence | Match | str]:
        for sentence, gap in _pairs(split_sentences(text)):
            yield from self._approved(sentence) or self._sentence(sentence)
            yield gap

    def _sentence(self, text: str) -> Iterator[Sentence | Match | str]:
        before, words, after = strip_marks(text)
        if approved := self._approved(words):
            yield from [before, *approved, after]
            return
        template = Template.of(words, self.glossary)
        if self.has_slots:
            template = template.hide_identifiers(self.find_identifiers)
        if not has_words(template.text, self.language):
            has_terms = any(fill.kind == "term" for fill in template.fills)
            yield before + template.filled() + after if has_terms else text
            return
        yield before
        parts = list(template.cut(self._fits))
        for index, part in enumerate(parts):
            if index:
                yield " "
            stand_ins = part.stand_ins(self.has_slots)
            model_input = Template(self._sentence_case(part.text)).filled(stand_ins)
            model_input += TAGS[self.style] if self.style else ""
            sentence = Sentence(part, model_input, stand_ins, self.style, is_cut=len(parts) > 1)
            yield sentence if has_words(part.text, self.language) else part.filled()
        yield after

    def _fits(self, text: str) -> bool:
        room = self.max_length - (3 if self.style else 2)  # for [SOS], [EOS] and the tag
        if len(text.encode()) < room:  # a token is at least a byte
            return True
        widest = text.replace(HOLE, "X9")  # no stand-in is longer
        return len(text) < _LONGEST_TOKEN * room and len(self.tokenizer.encode(widest)) <= room

    def _sentence_case(self, text: str) -> str:
        """DO NOT OPEN -> Do not open. A word that the subwords know best in capitals stays so."""
        if not text.isupper() or not all(map(str.isascii, LETTER.findall(text))):
            return text
        among_words = len(_CAPITALS.findall(text)) > 1

        def lower(match: re.Match[str]) -> str:
            word = match[0]
            upper_tokens, lower_tokens = map(len, self.tokenizer.encode_batch([word, word.lower()]))
            if lower_tokens > upper_tokens or (lower_tokens == upper_tokens and not among_words):
                return word
            leads = re.match("I(?![A-Z])", word) or not LETTER.search(text, 0, match.start())
            return word.capitalize() if leads else word.lower()

        return _CAPITALS.sub(lower, text)


def _pairs(pieces: list[str]) -> Iterator[tuple[str, str]]:
    return zip_longest(pieces[::2], pieces[1::2], fillvalue="")


def _with_branches(text: str, replace: Callable[[str], str]) -> str:
    pieces, place = [], 0
    for start, end in find_literals(text):
        pieces += [text[place:start], replace_branches(text[start:end], replace)]
        place = end
    return "".join([*pieces, text[place:]])
