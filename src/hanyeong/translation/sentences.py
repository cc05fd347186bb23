"""A text as the sentences that the model translates, and what stays as it is between them."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hanyeong.text.literals import Finder, find_literals
from hanyeong.text.marks import TAGS
from hanyeong.text.scripts import EMOJI, HANGUL, LETTER, Language, language_of
from hanyeong.text.sentences import LINE_END, split_sentences
from hanyeong.text.tokenizer import Tokenizer
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.slots import HOLE, Template

_EMOJI = re.compile(EMOJI)
_CAPITALS = re.compile(r"[A-Z]+(?:['’][A-Z]+)?")
_LONGEST_TOKEN = 64  # characters, at the very most: a longer text need not be encoded to be refused


class Sentence(NamedTuple):
    template: Template
    model_input: str  # with the stand-ins, and the tag of the style
    stand_ins: tuple[str, ...]
    style: str | None
    is_cut: bool  # it is one part of a sentence that was too long


@dataclass(frozen=True)
class Splitter:
    tokenizer: Tokenizer
    find_identifiers: Finder
    language: Language
    max_length: int
    has_slots: bool
    glossary: Glossary | None = None
    style: str | None = None

    def split(self, text: str) -> Iterator[Sentence | str]:
        for line in LINE_END.split(text):
            if not (self.glossary or LETTER.search(line)):
                yield line
                continue
            pieces = split_sentences(unicodedata.normalize("NFC", line))
            # Korean text quotes whole English sentences, which need no translating.
            quoting = self.language == "ko" and len(pieces) > 1 and HANGUL.search(line)
            for index, piece in enumerate(pieces):
                if index % 2 or (quoting and language_of(piece) == "en"):
                    yield piece
                else:
                    yield from self._sentence(piece)

    def _sentence(self, text: str) -> Iterator[Sentence | str]:
        before, words, after = _strip(text)
        template = Template.of(words, self.glossary)
        if self.has_slots:
            template = template.hide_identifiers(self.find_identifiers)
        if not LETTER.search(template.text):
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
            yield sentence if LETTER.search(part.text) else part.filled()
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


def _strip(text: str) -> tuple[str, str, str]:
    """The spaces and emoji before a sentence, the sentence, and those after it."""
    start, end = len(text) - len(text.lstrip()), len(text.rstrip())
    spans = [] if text.isascii() else find_literals(text)
    emoji = [(a, b) for a, b in spans if _EMOJI.match(text, a) and not text[a].isascii()]
    if emoji and emoji[-1][1] == end:
        end = len(text[: emoji[-1][0]].rstrip())
    if emoji and emoji[0][0] == start and text[emoji[0][1] :][:1].isspace():
        start = len(text) - len(text[emoji[0][1] :].lstrip())
    return text[:start], text[start:end], text[max(start, end) :]
