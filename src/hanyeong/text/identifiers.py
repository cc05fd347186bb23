"""Names that a translation copies letter for letter, such as os.path, MAX_SIZE and Hettinger."""

import re
from collections.abc import Callable
from functools import lru_cache

from hanyeong.text.scripts import HANGUL
from hanyeong.text.tokenizer import Tokenizer

_WORD = re.compile(r"(?<![\wÀ-ɏ.])[A-Za-z_]\w*+(?:[./-]\w++)*+(?![À-ɏ])(?:\(\))?", re.ASCII)
_IN_ENGLISH = re.compile(r"_|\(\)|\w\w\.[a-z]\w")  # not e.g., Ph.D or YouTube, which is 유튜브
_IN_KOREAN = re.compile(r"_|\(\)|\w\w\.|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w\w\d")
_RARE = 3  # subwords; a model makes slips in spelling out so many

Finder = Callable[[str], list[tuple[int, int]]]


def identifier_finder(tokenizer: Tokenizer) -> Finder:
    """Finds the spans of code names and, in Korean, of any rare word in Latin letters."""

    @lru_cache(maxsize=2**14)
    def is_copied(word: str) -> bool:
        return bool(_IN_KOREAN.search(word)) or len(tokenizer.encode(word)) >= _RARE

    def find(text: str) -> list[tuple[int, int]]:
        wanted = is_copied if HANGUL.search(text) else _IN_ENGLISH.search
        return [word.span() for word in _WORD.finditer(text) if wanted(word[0])]

    return find
