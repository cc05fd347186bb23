"""Names from code, such as os.path and MAX_SIZE, which a translation copies letter for letter."""

import re

from hanyeong.text.scripts import HANGUL

_WORD = re.compile(r"(?<![\w.])[A-Za-z_]\w*+(?:\.\w++)*+(?:\(\))?", re.ASCII)
_IN_ENGLISH = re.compile(r"_|\(\)|\w\w\.[a-z]\w")  # not e.g., Ph.D or YouTube, which is 유튜브
_IN_KOREAN = re.compile(r"_|\(\)|\w\w\.|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w\w\d")


def find_identifiers(text: str) -> list[tuple[int, int]]:
    sign = _IN_KOREAN if HANGUL.search(text) else _IN_ENGLISH
    if not sign.search(text):
        return []
    return [word.span() for word in _WORD.finditer(text) if sign.search(word[0])]
