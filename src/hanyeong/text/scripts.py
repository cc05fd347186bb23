"""Telling Korean from English by the letters they are written in."""

import re
from collections.abc import Iterable
from typing import Literal

Language = Literal["ko", "en"]

_HANGUL_LETTERS = "가-힣ㄱ-ㅣ\u1100-\u11ff"
_LATIN_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏ"
HANGUL = re.compile(f"[{_HANGUL_LETTERS}]")
LATIN = re.compile(f"[{_LATIN_LETTERS}]")
LETTER = re.compile(r"[^\W\d_]")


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
