"""A text as the parts that the model translates, and what lies between them and stays as it is."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from hanyeong.text.literals import Finder, find_literals
from hanyeong.text.marks import TAGS
from hanyeong.text.scripts import HANGUL, LETTER, language_of
from hanyeong.text.sentences import LINE_END, split_sentences
from hanyeong.text.tokenizer import Tokenizer
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.slots import HOLE, Template

_EMOJI = re.compile("[^\x00-\x7f\ue000-\uf8ff\U000f0000-\U0010ffff]")  # as a literal's start
_WORD = re.compile(r"[A-Z]+(?:['’][A-Z]+)?")
_LONGEST_TOKEN = 64  # characters, at the very most: a longer text need not be encoded to be refused


@dataclass(frozen=True)
class Part:
    template: Template
    given: str  # to the model, with the stand-ins and the tag
    stand_ins: tuple[str, ...]
    cut: bool  # from a sentence that was too long


@dataclass(frozen=True)
class Splitter:
    tokenizer: Tokenizer
    find_identifiers: Finder
    korean: bool  # the source language
    max_length: int
    has_slots: bool
    glossary: Glossary | None = None
    style: str | None = None

    def split(self, text: str) -> Iterator[Part | str]:
        for line in LINE_END.split(text):
            if not (self.glossary or LETTER.search(line)):
                yield line
                continue
            pieces = split_sentences(unicodedata.normalize("NFC", line))
            # Korean text quotes whole English sentences, which need no translating.
            quoting = self.korean and len(pieces) > 1 and HANGUL.search(line)
            for index, piece in enumerate(pieces):
                stays = index % 2 or (quoting and language_of(piece) == "en")
                yield from [piece] if stays else self._sentence(piece)

    def _sentence(self, text: str) -> Iterator[Part | str]:
        before, sentence, after = _peel(text)
        template = Template.of(sentence, self.glossary)
        template = template.hiding(self.find_identifiers) if self.has_slots else template
        if not LETTER.search(template.text):
            has_terms = any(fill.kind == "term" for fill in template.fills)
            yield before + template.filled() + after if has_terms else text
            return
        yield before
        parts = list(template.cut(self._fits))
        for index, part in enumerate(parts):
            stand_ins = part.stand_ins(self.has_slots)
            given = Template(self._unshouted(part.text)).filled(stand_ins)
            given += TAGS[self.style] if self.style else ""
            yield " " * (index > 0)
            has_words = LETTER.search(part.text)
            yield Part(part, given, stand_ins, len(parts) > 1) if has_words else part.filled()
        yield after

    def _fits(self, text: str) -> bool:
        room = self.max_length - 2 - bool(self.style)
        if len(text.encode()) < room:  # a token is at least a byte
            return True
        widest = text.replace(HOLE, "X9")
        return len(text) < _LONGEST_TOKEN * room and len(self.tokenizer.encode(widest)) <= room

    def _unshouted(self, text: str) -> str:
        """DO NOT OPEN -> Do not open. A word that the subwords know best in capitals stays so."""
        if not text.isupper() or not _is_latin(text):
            return text
        several = len(_WORD.findall(text)) > 1

        def calm(match: re.Match[str]) -> str:
            word = match[0]
            loud, quiet = map(len, self.tokenizer.encode_batch([word, word.lower()]))
            if quiet >= loud + several:
                return word
            leads = re.match("I(?![A-Z])", word) or not LETTER.search(text, 0, match.start())
            return word.capitalize() if leads else word.lower()

        return _WORD.sub(calm, text)


def _is_latin(text: str) -> bool:
    return all(letter.isascii() for letter in LETTER.findall(text))


def _peel(text: str) -> tuple[str, str, str]:
    """The sentence, between the spaces and emoji at its ends. Those are no words of it."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    spans = [] if text.isascii() else find_literals(text)
    emoji = [(a, b) for a, b in spans if _EMOJI.match(text, a)]
    if emoji and emoji[-1][1] == end:
        end = len(text[: emoji[-1][0]].rstrip())
    if emoji and emoji[0][0] == start and text[emoji[0][1] :][:1].isspace():
        start = len(text) - len(text[emoji[0][1] :].lstrip())
    return text[:start], text[start:end], text[max(start, end) :]
