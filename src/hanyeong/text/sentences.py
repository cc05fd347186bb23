"""Cutting Korean or English into lines, sentences and parts of sentences, losing nothing."""

import re
from bisect import bisect_left
from collections.abc import Callable

from hanyeong.text.endings import speech_level
from hanyeong.text.literals import Span, find_literals
from hanyeong.text.scripts import EMOJI, PRIVATE_USE, is_syllable

LINE_END = re.compile(r"(\r\n|\r|\n)")  # not str.splitlines, which also cuts at U+2028 and the like
_BOUNDARIES = [re.compile(pattern) for pattern in (r"[.!?] ", r"[,;:] ", " ")]
_STOPS = ".!?…。！？"
_EMOTICON = rf"\s?(?:{EMOJI}|[ㅋㅎㅠㅜ~]|\^\^|[:;]-?[()D])++(?!\w)"
# A stop, or a Korean word before an emoji; then all that still belongs to the sentence.
_END = re.compile(
    rf"(?:(?P<stop>[{_STOPS}]++)(?P<closers>(?:[\"'”’)\]」』》*_{PRIVATE_USE}]|\[\d{{1,3}}\])*+)"
    rf"|(?<=[가-힣])(?={_EMOTICON}))(?P<emoticon>(?:{_EMOTICON})*+)(?P<gap>\s*+)"
)
_MAY_END = re.compile(rf"[{_STOPS}].|[^ -}}가-힣]|[\^:;]", re.DOTALL)
_SHORT = "{1,160}+"
# A short quotation that the sentence goes on after, or a short aside.
_ENCLOSED = re.compile(
    rf"""(?:(?<!\w)"(?!\s)[^"]{_SHORT}"|(?<!\w)'(?!\s)[^']{_SHORT}'
    |“[^“”]{_SHORT}”|‘[^‘’]{_SHORT}’|「[^「」]{_SHORT}」|『[^『』]{_SHORT}』)
    (?=[가-힣,]|\ (?:[a-z]|(?:이?라[고는며면]|하[고며는]|하면서|[고며])(?![가-힣])))
    |\([^()]{_SHORT}\)""",
    re.VERBOSE,
)
_QUOTATIVE = re.compile(r"(?:이?라(?:고[도는]?|[는며면])|하[고며는]|하면서|[고며])(?![가-힣])")
_LAST_WORD = re.compile(r"[\w.]*+")  # matched on reversed text
_LOWER_CASE = re.compile(r"[a-z]++(?![A-Z])")
_LABEL = re.compile(
    r"\W*(?:\d{1,3}(?:\.\d\d?)*|[A-Za-z]|[IVX]{1,4}|[ivx]{1,4}|[가나다라마바사ㄱ-ㅎ])"
)
_DATE = re.compile(r"\d\. ?\d\d?$")
_DAY = re.compile(r"\d\d?(?:\.|(?=\s*$|[가-힣(]))")
_OPENER = re.compile(
    r"[\"“]?(?:The|A|An|I|He|She|It|We|You|They|Th(?:is|at|ese|ose|ere|en)|But|And|So|However|If|In"
    r"|Wh(?:at|en|ere|y|o)|How|My|His|Her|Our|Their|Please|Do|Let|See|After|Now)[ ,'’]"
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Abbreviations, whose full stop need not end a sentence.
_NEVER_LAST = _words("mr mrs ms dr prof mt messrs vs v e.g i.e cf viz approx")
_TITLES = _words("St Gen Gov Sen Rep Rev Lt Col Capt Sgt Maj Pres Hon Fr Ft")
_BEFORE_NUMBERS = _words(
    "no nos fig figs vol p pp ch sec art eq ver ext tel ca est op "
    "jan feb mar apr jun jul aug sep sept oct nov dec"
)
_SELDOM_LAST = _words("etc inc ltd co corp jr sr bros dept univ ave blvd rd al ph.d ft oz lb lbs")
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|[A-Z]")


def split_sentences(line: str) -> list[str]:
    """Sentence, separator, sentence, and so on, which add up to `line`.

    A separator is whitespace and never empty. Whitespace at an end stays with its sentence.
    """
    if not _MAY_END.search(line):
        return [line]
    ends = [end for end in _END.finditer(line) if end["gap"] and end.end() < len(line)]
    if not ends:
        return [line]
    guarded = [find_literals(line), [match.span() for match in _ENCLOSED.finditer(line)]]
    pieces, start, item = [], 0, 0
    for end in ends:
        if any(_is_inside(end.start("gap"), spans) for spans in guarded):
            continue
        before = line[max(start, end.start() - 40) : end.start()]
        if end[0].rstrip() == "." and (label := _list_label(before, end, item)):
            item = int(label) if label.isdecimal() else 0
        elif _ends_sentence(before, end, line[end.end() : end.end() + 20], line[start]):
            pieces += [line[start : end.start("gap")], end["gap"]]
            start = end.end()
    return [*pieces, line[start:]]


def cut_to_fit(text: str, fits: Callable[[str], bool]) -> list[str]:
    """Halve `text` until each part fits: between sentences, else clauses, else words."""
    if len(text) < 2 or fits(text):
        return [text]
    middle = len(text) // 2
    inner = (len(text) // 8, len(text) * 7 // 8)  # a cut near an end would gain too little
    options = ([match.end() for match in kind.finditer(text, *inner)] for kind in _BOUNDARIES)
    cut = min(next(filter(None, options), [middle]), key=lambda place: abs(place - middle))
    return cut_to_fit(text[:cut].strip(), fits) + cut_to_fit(text[cut:].strip(), fits)


def _is_inside(place: int, spans: list[Span]) -> bool:
    index = bisect_left(spans, (place, 0))
    return index > 0 and place < spans[index - 1][1]


def _last_word(text: str) -> str:
    match = _LAST_WORD.match(text[::-1])
    return match[0][::-1] if match else ""


def _list_label(before: str, end: re.Match[str], item: int) -> str:
    """The number or letter of a list's item, if that is what stands before this full stop."""
    word = _last_word(before)
    if _LABEL.fullmatch(before):
        return word
    if word.isdecimal() and len(word) < 3 and before[: -len(word)].endswith(" "):
        is_next = int(word) == item + 1 and (item > 0 or before.endswith(": 1"))
        if is_next or is_syllable(end.string[end.end()]):
            return word
    return ""


def _ends_sentence(before: str, end: re.Match[str], after: str, first: str) -> bool:
    """`before` and `after` are the text around this end, and `first` began the sentence."""
    stop, word = end["stop"], _last_word(before)
    if not before.strip() or (_QUOTATIVE.match(after) and (end["closers"] or after[0] in "라이")):
        return False
    if not stop or (is_syllable(word[-1:]) and stop.endswith(("..", "…"))):
        return speech_level(word) is not None
    if is_syllable(word[-1:]) or end["emoticon"]:
        return True
    if after[0] in _STOPS:
        return False
    if _LOWER_CASE.match(after) and (first.isupper() or end["closers"] or len(stop) > 1):
        return False  # but a writer who uses no capitals still ends sentences
    if stop != "." or end["closers"]:
        return True
    if word[-1:].isdecimal():
        is_date = _DATE.search(before) or (len(word) == 4 and _DAY.match(after))
        return not is_date or bool(_OPENER.match(after))
    key = word.lower()
    if (key in _NEVER_LAST and word != "V") or (key in _BEFORE_NUMBERS and after[0].isdecimal()):
        return False
    if word in _TITLES or key in _SELDOM_LAST or _INITIALS.fullmatch(word):
        return bool(_OPENER.match(after))
    return True
