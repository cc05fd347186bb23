"""Which pairs are unfit to learn from. Cleaning drops whole pairs, and never edits one."""

from enum import StrEnum

from hanyeong.text.scripts import HANGUL, LETTER, is_mostly_latin

MAX_LENGTH = 2_000  # characters on a side
# English takes about twice the characters of Korean. The slack spares short pairs, which vary most.
MAX_ENGLISH_PER_KOREAN = 6
MAX_KOREAN_PER_ENGLISH = 2
SLACK = 30


class Reason(StrEnum):
    """Why a row gave no pair."""

    NOT_SELECTED = "not selected"
    NO_CORRECTION = "no correction"
    EMPTY = "empty"
    EXTRA_CELLS = "extra cells"
    TOO_LONG = "too long"
    GARBLED = "garbled"
    UNTRANSLATED = "untranslated"
    WRONG_SCRIPT = "wrong script"
    LENGTH_RATIO = "length ratio"
    DUPLICATE = "duplicate"


def fault(ko: str, en: str) -> Reason | None:
    """What is wrong with a pair of normalized, non-empty texts, if anything."""
    ko_length, en_length = len(ko), len(en)
    if ko_length > MAX_LENGTH or en_length > MAX_LENGTH:
        return Reason.TOO_LONG
    if "\ufffd" in ko or "\ufffd" in en:  # left by an earlier program's failed decoding
        return Reason.GARBLED
    if ko == en:
        return Reason.UNTRANSLATED
    if not HANGUL.search(ko) and LETTER.search(ko):
        return Reason.UNTRANSLATED if ko.casefold() == en.casefold() else Reason.WRONG_SCRIPT
    if not is_mostly_latin(en):
        return Reason.WRONG_SCRIPT
    if (
        en_length > MAX_ENGLISH_PER_KOREAN * ko_length + SLACK
        or ko_length > MAX_KOREAN_PER_ENGLISH * en_length + SLACK
    ):
        return Reason.LENGTH_RATIO
    return None
