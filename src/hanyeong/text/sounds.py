"""How a word ends when a Korean reads it aloud, be it in Hangul, digits or Latin letters."""

import re
import unicodedata
from typing import Literal

from hanyeong.text.hangul import final_consonant, is_syllable

Sound = Literal["vowel", "ㄹ", "consonant"]

CLOSERS = "\"'”’)]>」』》〉`*_"
_ASIDE = re.compile(r"(?<=\w)\([^()]*\)$")  # 애플(Apple)은 agrees with 애플
# The first that matches the end of the word decides. English words follow the usual loanword
# spellings: a stop after a short vowel becomes a 받침, and any other gains a vowel.
_READINGS: list[tuple[str, Sound | None]] = [
    (r"%[\d$.]*[a-zA-Z]?(?<!%)|%\(\w+\)[a-z]", None),  # a placeholder may stand for anything
    (r"[$€][\d,.]*\d|[%℃°+]|[1-9](,?0){12,15}|\d ?[kcm]?m|\d ?[KMGT]B", "vowel"),
    (r"\d ?[km]?g|[036#]", "consonant"),
    (r"\d ?m?[lL]|[2459]", "vowel"),
    (r"[178]|(?<![A-Za-z])r|[LR]", "ㄹ"),
    (r"[MN]|\b(ZIP|POP|SOAP|NET|PING|BOOK|APP|WEB|MAC)", "consonant"),
    (r"[A-Z]|(?<![A-Za-z])[a-kopqs-z]", "vowel"),
    (r"(?i:(?<![a-z])(bit|set|kit|net|hit|nut|bat|mat|dot|anime)|byte|hub)", "vowel"),
    (r"le?", "ㄹ"),
    (r"[mn]e?|ng|mb|ck|ook|pp|oup|[Pp]od|(?i:(?<![aeiou])[aeiou][bckpt])", "consonant"),
    (r"[aeiou]{2}p|[aeiou]g|q", None),
    (r"[a-z]", "vowel"),
]
_RULES = [(re.compile(f"(?:{pattern})$"), sound) for pattern, sound in _READINGS]


def last_sound(word: str) -> Sound | None:
    """None where it cannot be told, as for an emoji, a placeholder or a Chinese character."""
    word = word[-60:]
    if not is_syllable(word[-1:]):
        word = _ASIDE.sub("", unicodedata.normalize("NFC", word)).rstrip(CLOSERS + ".!?")
    if is_syllable(word[-1:]):
        final = final_consonant(word[-1])
        return "ㄹ" if final == "ㄹ" else "consonant" if final else "vowel"
    return next((sound for rule, sound in _RULES if rule.search(word[-24:])), None)
