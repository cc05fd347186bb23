"""The kinds of characters (Hangul, Latin letters, emoji), and the language that they show."""

import re
from collections.abc import Iterable
from typing import Literal

Language = Literal["ko", "en"]
LANGUAGE_NAMES: dict[Language, str] = {"ko": "Korean", "en": "English"}

HANGUL = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]")
LATIN = re.compile("[A-Za-zÀ-ÖØ-öø-ɏ]")
LETTER = re.compile(r"[^\W\d_]")
PRIVATE_USE = "\ue000-\uf8ff\U000f0000-\U000ffffd\U00100000-\U0010fffd"
PICTURES = (
    "\u231a\u231b\u23e9-\u23f3\u23f8-\u23fa\u25fd\u25fe\u2600-\u2775\u2794-\u27bf"
    "\u2b05-\u2b07\u2b1b\u2b1c\u2b50\u2b55\U0001f000-\U0001f0ff\U0001f170-\U0001faff"
)
# A keycap, a picture, or a sign such as © that asks to be drawn as one; then what modifies it.
EMOJI = (
    f"(?:[0-9#*]\ufe0f?\u20e3|[{PICTURES}]|[©®\u203c-\u3299]\ufe0f)"
    f"(?:[\ufe0e\ufe0f\U000e0020-\U000e007f]|\u200d[\u2194\u2195{PICTURES}])*+"
)
_FINALS = ("", *"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ")


def is_syllable(character: str) -> bool:
    return "가" <= character <= "힣"


def final_consonant(syllable: str) -> str:
    """The 받침: ㄹ for 갈, and "" for 가."""
    return _FINALS[(ord(syllable) - ord("가")) % len(_FINALS)]


def language_of(text: str) -> Language | None:
    """Korean if there is any Hangul, since Korean quotes English freely; else English if Latin."""
    if HANGUL.search(text):
        return "ko"
    return "en" if LATIN.search(text) and is_mostly_latin(text) else None


def has_both_languages(texts: Iterable[str]) -> bool:
    return {"ko", "en"} <= set(map(language_of, texts))


def is_mostly_latin(text: str) -> bool:
    """Whether at least half of the letters are Latin. True of a text with no letters."""
    return text.isascii() or 2 * len(LATIN.findall(text)) >= len(LETTER.findall(text))
