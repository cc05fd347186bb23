"""The numbers in a sentence, by value: 3억 5천만 and 350 million are the same."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from hanyeong.text import numerals as words
from hanyeong.text.particles import is_particle
from hanyeong.text.scripts import Language


class Number(NamedTuple):
    text: str
    values: frozenset[Decimal]  # what it may be written as: 3 p.m. is 3 or 15
    required: bool  # False if a good translation may show no number for it, as for "one" or 반


_CONTEXT = 32  # characters on either side of a number that can change how it is read
_FIRST_YEAR, _LAST_YEAR = 1900, 2100  # between them, the 1980s are also the '80s
_HALF_DAY, _DAY = 12, 24  # hours
_DOZEN, _CENTURY = 12, 100
_LARGE_UNIT = {"ko": 10_000, "en": 1000}  # digits are grouped by 만, or by the thousand

_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,8}(?!\d)|\d{1,24})(?:\.\d{1,24})?"
_PARTS = (  # a time, a date or a version
    r"(?P<clock>\d\d?(?::\d\d){1,2}(?!\d)|\d\d?\.\d\d(?=\ ?[ap]\.?m\b))"
    r"|(?P<dotted>\d{1,4}(?:\.\d{1,4}){2,8})"
)
_KOREAN = words.SINO | words.NATIVE | words.NATIVE_TENS
_ENGLISH = words.CARDINALS | words.ORDINALS
_VALUES = _KOREAN | _ENGLISH
_UNITS = words.SINO_UNITS | words.SCALES
_ENGLISH_WORDS = frozenset(map(str.lower, _ENGLISH | words.SCALES | words.MONTHS))
_LETTERS, _DIGIT = re.compile("[a-z]+"), re.compile(r"\d")
_KOREAN_SIGN = re.compile(
    r"\d|\b(?:[두세네열] |열[한두세네]|.[섯곱덟홉흔]|스[물무]|서른|쉰|예순|여든|한 |"
    r"제?.?[십백천만억])"
)
_HOUR = re.compile(r" ?(?:시(?!간)|[ap]\.?m\b|o.clock)", re.IGNORECASE)
_RANGE = re.compile(r" ?(?:[-–~∼]|to|and|or|에서|내지) ?\$?")
_YEAR_BEFORE = re.compile(r"(\d\d)\d\d ?[-–~/]-? ?$")
# Signs and words that make a number negative, and those that only may: 10 minus 5, 5 below par.
_MINUS = re.compile(r"""(?:(?<![^\s(\[=~"'“‘])(?<!\d )[-−–][$₩€£]?|영하 ?)$""")
_MAYBE_MINUS = re.compile(
    r"(?:minus|negative|마이너스|음수|영하 ?[\d.]+도?[~-]) ?\$?$", re.IGNORECASE
)
_BELOW = re.compile(r"(?: degrees?| ?°[CF]?)?(?: Celsius| Fahrenheit)? below( zero| freezing)?")
_COUNTER = re.compile(f" ?(?:{words.COUNTERS})(?:째|간|짜리)?([가-힣]*)")
_MEASURE = re.compile(f"여? ?(?:{words.SINO_COUNTERS})")
_SUFFIX = re.compile(r"[ -]?([A-Za-z]+)")
_AND_A_HALF = re.compile(r"[ -]and[ -]a[ -]half| ?½| 1/2| ?[가-힣]{1,2} 반(?![가-힣])")


def _any(options: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(options, key=len, reverse=True)) + ")"


@cache
def _pattern(language: Language) -> re.Pattern[str]:
    if language == "en":
        ones = _any(word for word, value in _ENGLISH.items() if 0 < value < 10)
        tens = _any(word for word, value in words.CARDINALS.items() if value >= 20)
        small = rf"(?:{tens}[ -]{ones}|{_any(_ENGLISH)})\b"
        scales = rf"(?:[ -]?{_any(words.SCALES)}(?:th)?\b){{1,3}}"
        return re.compile(
            rf"""{_PARTS}|(?P<digits>{_DIGITS}(?:{scales})?)
            |\b(?P<spelled>(?:{small}|(?=[a-z]){scales})
                (?:{scales}
                  |(?<=dred)\ (?:and\ )?{small}(?!\ hundred)
                  |(?<=sand|lion)\ (?:{small}|and\ {small}(?!{scales}))
                ){{0,12}})
            |(?P<word>[a-z]+)""",
            re.VERBOSE | re.IGNORECASE | re.ASCII,
        )
    unit, sino = "(?:[십백천억]|만(?!큼)|조(?![각항건]))", _any(words.SINO)
    ones, tens = _any(words.NATIVE), _any(words.NATIVE_TENS)
    hints = [word for word in words.HINTS if not word.isascii()]
    starts = "".join({word[0] for word in [*_KOREAN, *words.SINO_UNITS, *hints, "제"]})
    return re.compile(
        rf"""(?=[\d{starts}])(?:{_PARTS}
        |(?P<digits>(?<=제)\d{{1,4}}(?=조)|{_DIGITS}
            (?:(?:여?{unit}{{1,3}}|\ [십백천]?[만억](?=\b|여|{words.SINO_COUNTERS}))
               (?:\ ?{_DIGITS}{unit}{{1,3}}){{0,6}}(?:\ ?\d{{1,4}}(?![.,]?\d|[년월일]))?)?)
        |(?<![가-힣])(?:
            (?P<word>{_any(hints)})(?:(?<!\b[반양영])|\b|(?=[에이을은쪽측국]))
            |(?P<native>{tens}\ ?{ones}|{tens}|{ones})
                (?:(?={words.COUNTERS})|(?<![한두세네열쉰])|\b|(?=째))
            |제?(?P<spelled>(?:{sino}?[십백천만억](?:\ (?={sino}?[십백천만]))?){{1,12}}{sino}?
                |{sino}(?=\ ?(?:{words.SINO_COUNTERS}|차)))))""",
        re.VERBOSE,
    )


@cache
def _terms() -> re.Pattern[str]:
    return re.compile(f"{_DIGITS}|{_any(_VALUES | _UNITS)}")


def may_have_numbers(text: str, language: Language) -> bool:
    """A quick test that spares most sentences the search for a required number, or a 1."""
    if language == "ko":
        return bool(_KOREAN_SIGN.search(text))
    spelled = _LETTERS.findall(text.lower())
    return bool(_DIGIT.search(text)) or not _ENGLISH_WORDS.isdisjoint(spelled)


def find_numbers(text: str, language: Language) -> list[Number]:
    matches = [
        match
        for match in _pattern(language).finditer(text)
        if not (word := match["word"]) or word in words.MONTHS or _hint(word)
    ]
    neighbours = zip_longest(matches, matches[1:])
    return [number for match, after in neighbours for number in _read(match, after, language)]


def _hint(word: str) -> frozenset[Decimal] | None:
    return words.HINTS.get(word) or words.HINTS.get(word.lower())


def _read(
    match: re.Match[str], following: re.Match[str] | None, language: Language
) -> Iterator[Number]:
    text, line = match[0], match.string
    after = line[match.end() : match.end() + _CONTEXT]
    before = max(match.start() - _CONTEXT, 0), match.start()
    if match["clock"] or match["dotted"]:
        for place, part in enumerate(map(Decimal, re.split("[:.]", text))):
            values = _hours(part) if match["clock"] and not place else {part}
            yield Number(text, frozenset(values), required=bool(part))
    elif word := match["word"]:
        # "May I" and "March on" open sentences, and April and June are also people.
        is_month = word in words.MONTHS and (match.start() > 0 or word[:2] != "Ma")
        yield Number(word, _hint(word) or frozenset([Decimal(words.MONTHS[word])]), is_month)
    else:
        value = _value(text, language)
        values = {value, *_other_readings(text, value, after, language)}
        if following and _RANGE.fullmatch(line, match.end(), following.start()):
            scales = [_UNITS[t] for t in _terms().findall(following[0].lower()) if t in _UNITS]
            if scales and value < scales[-1]:  # 2~3만, two or three million
                values.add(value * scales[-1])
        year = _YEAR_BEFORE.search(line, *before)
        if year and len(text) == 2:
            values.add(Decimal(year[1]) * _CENTURY + value)  # 1995-96
        required = _is_required(match, value, after, language)
        minus, below = _MINUS.search(line, *before), _BELOW.match(after)
        if minus or (below and below[1]):
            text, values = (minus[0] if minus else "") + text, {-each for each in values}
            required = required or bool(match["digits"])  # -1 is never "a"
        elif below or _MAYBE_MINUS.search(line, *before):
            values.add(-value)
        yield Number(text, frozenset(values), required)


def _value(text: str, language: Language) -> Decimal:
    if text.isdecimal():
        return Decimal(text)
    terms = [
        (Decimal(_VALUES.get(term, _UNITS.get(term, term.replace(",", "")))), term in _UNITS)
        for term in _terms().findall(text.lower())
    ]
    return words.add_up(terms, large=_LARGE_UNIT[language])


def _hours(hour: Decimal) -> set[Decimal]:
    return {hour, (hour + _HALF_DAY) % _DAY} if hour <= _DAY else {hour}


def _other_readings(text: str, value: Decimal, after: str, language: Language) -> Iterator[Decimal]:
    if _HOUR.match(after):
        yield from _hours(value)
    if _FIRST_YEAR <= value < _LAST_YEAR and after.startswith(("년대", "s", "'s", "’s")):
        yield value % _CENTURY
    if _AND_A_HALF.match(after):
        yield value + Decimal("0.5")
    if suffix := _SUFFIX.match(after):  # $5m, two decades
        yield value * words.MULTIPLIERS.get(suffix[1].lower(), 1)
    if len(text) > 1 and text[-1] in "일이조" and not _MEASURE.match(after):
        yield _value(text[:-1], language)  # 이십일 is also 20 days, and 5조 Article 5
    if text.endswith("dozen"):
        yield value / _DOZEN


def _is_required(match: re.Match[str], value: Decimal, after: str, language: Language) -> bool:
    if match["digits"]:
        return value != 1 or after.startswith("월")  # 1 is often "a"
    if language == "en":
        is_name = match.start() > 1 and match[0].istitle()
        is_idiom = match[0].lower() == "second" or after.startswith(("-part", " part"))
        is_both = value == 2 and match.string.endswith(("the ", "The "), 0, match.start())
        return value > 1 and not (is_name or is_idiom or is_both)
    if match["native"]:
        counter = _COUNTER.match(after)  # 네 편, but not 네 편지 or 세대
        is_counted = counter and (not counter[1] or is_particle(counter[1]))
        return bool(is_counted) and value > 1 and (after[0] == " " or len(match[0]) > 1)
    return len(match["spelled"]) > 1 and bool(_MEASURE.match(after))
