"""Faults that show in a sentence and its translation, with no model and no reference."""

import re
import unicodedata
from collections import Counter
from decimal import Decimal
from itertools import groupby, pairwise
from operator import eq

from hanyeong.events import Notice
from hanyeong.text.endings import speech_level
from hanyeong.text.literals import without_literals
from hanyeong.text.normalize import match_key
from hanyeong.text.numbers import Number, find_numbers, may_have_numbers
from hanyeong.text.particles import CASE_PARTICLES
from hanyeong.text.scripts import HANGUL, LANGUAGE_NAMES, LATIN, LETTER, Language

# Lengths are in UTF-8 bytes, by which a Korean sentence and its English are about as long.
MIN_LENGTH, MIN_RATIO = 40, 0.35
MAX_PERIOD = 12  # words in the phrase that a loop repeats
MIN_PHRASE_REPEATS, MIN_WORD_REPEATS = 3, 4  # times in a row that make a loop
MAX_UNIT, MIN_UNIT_REPEATS = 8, 8  # for a loop inside a word: its letters, and times in a row
LONG_WORD = 16  # characters. A shorter word is not searched for a loop.
MAX_LISTED = 5  # numbers in one warning

# Telling languages apart.
LATIN_PER_SYLLABLE, LATIN_PER_FOREIGN = 2, 3  # Latin letters that one other letter outweighs
ENGLISH_PER_PARTICLE = 3  # English function words that one Korean particle outweighs
ENDING_WEIGHT = 2  # a Korean sentence ending counts as so many particles
MIN_FOREIGN, MIN_HANGUL = 2, 3  # letters, for a text to be in their language
MIN_FUNCTION_WORDS, MIN_PROSE_WORDS = 2, 3  # for a text to be English
SCRIPT_SAMPLE = 50  # letters that are looked up to name a script

_FOREIGN = re.compile(r"[^\W\d_\x00-\u036f\u1e00-\u1eff가-힣ㄱ-ㅣ\u1100-\u11ff]")
_PROSE = re.compile(r"(?<!\S)[a-z]{2,}+[,.!?]?(?!\S)|^[A-Z][a-z]++[.!?]$")  # not names or code
_ENGLISH_GRAMMAR = re.compile(
    r"\b(?:the|an?|is|are|was|do|does|to|of|in|it|you|I|what|how|this|that)\b"
)
_KOREAN_GRAMMAR = re.compile(rf"(?:{CASE_PARTICLES})(?!\w)")
_LOOP_IN_WORD = re.compile(rf"([^\W\d_]{{1,{MAX_UNIT}}}?)\1{{{MIN_UNIT_REPEATS - 1}}}")
_STUTTER = re.compile(r"([^\W\d_]{2,8}|[가-힣])(?: ?\1){2}")  # three times in a row
_WORD = re.compile(r"\w+")


def check(source: str, translation: str, direction: str) -> list[Notice]:
    """The warnings for one sentence. If it is in the wrong language or copied, only that one."""
    language: Language = "ko" if direction == "ko-en" else "en"
    source, translation = without_literals(source), without_literals(translation)
    if warnings := check_language(source, language):
        return warnings
    if _is_copy(source, translation, language):
        return [Notice("copy", "The text came back untranslated.", warning=True)]
    if lost := _lost_numbers(source, translation, language):
        numbers, more = ", ".join(lost[:MAX_LISTED]), len(lost[MAX_LISTED:])
        listing = f"{numbers} and {more:,} more" if more else numbers
        message = f"The translation changes or leaves out {listing}."
        warnings.append(Notice("number", message, True, {"numbers": numbers, "more": more}))
    if phrase := _loop(source, translation):
        message = f'The translation keeps repeating "{phrase}".'
        warnings.append(Notice("loop", message, True, {"phrase": phrase}))
    if _is_too_short(source, translation):
        message = "The translation is far shorter than the text: part may be missing."
        warnings.append(Notice("too-short", message, True))
    return warnings


def check_language(text: str, language: Language) -> list[Notice]:
    """The warning for a text, without its literals, that is not in `language`."""
    if not (other := _other_language(text, language)):
        return []
    expected = LANGUAGE_NAMES[language]
    message = f"The text looks like {other}, but this model translates from {expected}."
    return [Notice("wrong-language", message, True, {"found": other, "expected": expected})]


def has_words(text: str, language: Language) -> bool:
    """Whether there is anything to translate. A Korean sentence's Latin names are not English."""
    if language == "ko":
        return bool(HANGUL.search(text))
    is_korean = _KOREAN_GRAMMAR.search(text) and _is_korean(text) and not _PROSE.search(text)
    return bool(LATIN.search(text)) and not is_korean


def stutters(source: str, translation: str) -> bool:
    """Whether a subword is repeated, as in "golflflf". So is "ha ha ha", so this is no warning."""
    return bool(_STUTTER.search(translation)) and not _STUTTER.search(source)


def _other_language(text: str, expected: Language) -> str | None:
    if expected == "en" and text.isascii():
        return None
    foreign = _FOREIGN.findall(text)
    is_foreign = LATIN_PER_FOREIGN * len(foreign) > len(LATIN.findall(text))
    if is_foreign and len(foreign) >= MIN_FOREIGN and not _has_korean(text):
        scripts = [unicodedata.name(letter, "?").split()[0] for letter in foreign[:SCRIPT_SAMPLE]]
        if "HIRAGANA" in scripts or "KATAKANA" in scripts:
            return "Japanese"
        return "Chinese" if scripts[0] == "CJK" else "another language"
    if expected == "en":
        return "Korean" if _is_korean(text) else None
    if HANGUL.search(text):
        is_english = _has_english(text) and not _is_korean(text)
    else:
        is_english = bool(_PROSE.search(text)) or _has_english(text.lower())
    return "English" if is_english else None


def _has_english(text: str) -> bool:
    return len(_ENGLISH_GRAMMAR.findall(text)) >= MIN_FUNCTION_WORDS


def _has_korean(text: str) -> bool:
    """Korean may be mostly Hanja, but its particles and endings are always Hangul."""
    return bool(_KOREAN_GRAMMAR.search(text)) or len(HANGUL.findall(text)) >= MIN_HANGUL


def _is_korean(text: str) -> bool:
    """Whether the sentence is Korean, however many names it has, and does not just quote some."""
    if not (hangul := len(HANGUL.findall(text))):
        return False
    if LATIN_PER_SYLLABLE * hangul > len(LATIN.findall(text)):
        return True
    signs = len(_KOREAN_GRAMMAR.findall(text)) + ENDING_WEIGHT * bool(speech_level(text))
    return ENGLISH_PER_PARTICLE * signs > len(_ENGLISH_GRAMMAR.findall(text))


def _is_copy(source: str, translation: str, language: Language) -> bool:
    if language == "ko":
        return not translation.isascii() and bool(HANGUL.search(source)) and _is_korean(translation)
    if HANGUL.search(translation) or not _PROSE.search(source):
        return False
    is_english = len(_PROSE.findall(translation)) >= MIN_PROSE_WORDS
    return is_english or match_key(source) == match_key(translation)


def _lost_numbers(source: str, translation: str, language: Language) -> list[str]:
    if not may_have_numbers(source, language):
        return []
    numbers = find_numbers(source, language)
    if not (given := [n for n in numbers if n.required or n.text.lower() in ("1", "one", "한")]):
        return []
    found = find_numbers(translation, "en" if language == "ko" else "ko")
    given_values, found_values = _tally(numbers), _tally(found)
    lost = [n for n in given if n.required and not any(v in found_values for v in n.values)]
    # If the translation has a new number, count the mentions too: 10 to 10 is not 10 to 11.
    if not lost and any(n.required and not any(v in given_values for v in n.values) for n in found):
        lost = [n for n in given if all(found_values[v] < given_values[v] for v in n.values)]
    return list(dict.fromkeys(number.text for number in lost))


def _tally(numbers: list[Number]) -> Counter[Decimal]:
    return Counter(value for number in numbers for value in number.values)


def _loop(source: str, translation: str) -> str | None:
    """What the translation repeats over and over, if the source does not."""
    words = translation.lower().split()
    for loop in (_LOOP_IN_WORD.search(word) for word in words if len(word) >= LONG_WORD):
        if loop and loop[0] not in source.lower():  # hahahaha...
            return loop[1]
    if len(set(pairs := list(pairwise(words)))) == len(pairs):  # as in most sentences
        return None
    times, phrase = _most_repeated(translation)
    enough = MIN_PHRASE_REPEATS if " " in phrase else MIN_WORD_REPEATS
    if times >= enough and times > _most_repeated(source)[0] + 1:
        return phrase
    return None


def _most_repeated(text: str) -> tuple[int, str]:
    """The phrase that stands the most times in a row, with that count."""
    words = _WORD.findall(text.lower())
    best = (1, "")
    for period in range(1, MAX_PERIOD + 1):
        place = 0
        for same, run in groupby(map(eq, words, words[period:])):
            length = len(list(run))
            if same and length // period + 1 > best[0]:
                best = (length // period + 1, " ".join(words[place : place + period]))
            place += length
    return best


def _is_too_short(source: str, translation: str) -> bool:
    if not _WORD.search(translation):
        return bool(LETTER.search(source))
    length, translated = (len(text.encode(errors="replace")) for text in (source, translation))
    return length >= MIN_LENGTH and translated < MIN_RATIO * length
