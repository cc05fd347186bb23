"""Fitting an English term into a sentence that the model wrote without seeing it.

Korean seldom marks the plural, and the model has already chosen the words around the term. So the
term's number is decided from both the Korean and the English beside it. These are rules of thumb.
"""

import re
from typing import NamedTuple

from hanyeong.text.english import article, plural, plural_verb
from hanyeong.text.numerals import CARDINALS, NATIVE, NATIVE_TENS
from hanyeong.text.particles import is_particle


class Context(NamedTuple):
    """The text on each side of a term."""

    before: str
    after: str


_MARKS = "\"'“”‘’*_`\ufffc"  # what may touch a term: quotes, emphasis, and the hole of a tag

_NUMERAL = rf"(?:[\d수십백천몇]|여러|{'|'.join([*NATIVE, *NATIVE_TENS])})+"
_COUNT = rf"{_NUMERAL}여? ?(?:개|명|가지|마리|권|잔|병|장|대|곳|군데|채|척|편|켤레|건)"
_COUNT_AFTER = re.compile(rf"[을를이가은는]? {_COUNT}| 중")  # 사과 세 개, 파일 중 하나
_COUNT_BEFORE = re.compile(  # with two more modifiers at most
    rf"(?<!\w)(?:{_COUNT}(?: 이[상하])?의?|(?!\d){_NUMERAL}"
    "|수?많은|모든|다양한|[다복]수의|이러한|이런)"
    r"(?: \S*[^\s을를이가에서고,.]){0,2} $"
)
_KOREAN_THAT = re.compile(r"(?<!\w)(?:그|저|해당) $")
_NEXT_WORD = re.compile(r"[ -][\w\ufffc]")
_SUBJECT = re.compile("들?[이가은는도]")

_FUNCTION_WORDS = (
    "a|an|the|of|in|on|at|to|for|from|by|with|as|into|about|and|or|but|if|when|that|which|who|than"
    "|not|is|are|was|were|be|has|have|had|do|does|can|will|may|must|should|i|you|he|she|we|they|it"
)
# Two adjectives or nouns at most. A word in -s is more likely a verb, or a noun of its own.
_MODIFIERS = rf"(?:(?!(?:{_FUNCTION_WORDS}) )[\w-]*(?:[^\Ws]|ss|us|\ufffc) ){{0,2}}"
_NUMBERS = "|".join(word for word, value in CARDINALS.items() if value > 1)
_MANY = f"these|those|many|several|multiple|various|numerous|few|{_NUMBERS}"
_PLURAL_WORD = re.compile(rf"(?i)(?<![\w-])(?:{_MANY}) $")
_PLURAL_PHRASE = re.compile(
    rf"(?i)(?<![\w.-])(?:{_MANY}|all(?: of)?|both|or more|(?!1 )\d[\d,]*"
    rf"|(?:lots?|(?<=a )number|variety|couple|one|each|any|some) of) (?:the )?{_MODIFIERS}$"
)
_SINGULAR_PHRASE = re.compile(rf"(?i)(?<![\w-])(?:an?|each|every|one|1|another) {_MODIFIERS}$")
_PHRASE_END = re.compile(rf"\s*(?:$|[^\w\s\ufffc-]|(?:{_FUNCTION_WORDS})\b)")
_PLURAL_ENDING = re.compile(r"e?s\b")
_ARTICLE = re.compile(rf"(?:(?<![\w'’/-])an?|^An?|(?<=[\"“])An?) (?=[(\[{_MARKS}]*$)")
_THIS, _THAT = (re.compile(rf"(?<=\b[Tt]h){end}(?= [{_MARKS}]*$)") for end in ("is", "at"))
_THERE_IS = re.compile(rf"(?<=\b[Tt]here)('s| is| was)(?= {_MODIFIERS}[{_MARKS}]*$)")
_CLAUSE_START = re.compile(
    r"(?i)(?:^|[,;:] |\b(?:if|when|while|because|since|that|and|but|so|until|unless|whether) )"
    rf"(?:all )?(?:the |these |those |its |his |(?:{_MANY}) )?{_MODIFIERS}[{_MARKS}]*$"
)
_VERB = re.compile(  # in the singular. A word before "are" is a noun.
    rf"^([{_MARKS}]* (?:also |always |often |never |only |usually )?+)"
    r"([a-z]+s(?:n['’]t)?)\b(?! (?:are|were|have)\b)"
)
_RELATIVE_VERB = re.compile(rf"^([{_MARKS}]* (?:that|which|who) )(is|was|has|does)\b")


def with_article(before: str, word: str) -> str:
    """`before`, with an a or an at its end in the form that fits `word`."""
    if not ((match := _ARTICLE.search(before)) and (form := article(word.lstrip(_MARKS)))):
        return before
    return f"{before[: match.start() + 1]}{form[1:]} {before[match.end() :]}"


def with_number(term: str, korean: Context, english: Context) -> tuple[str, Context]:
    """The term in the number that it needs, and its English context made to agree."""
    korean = Context(korean.before.rstrip(_MARKS), korean.after.lstrip(_MARKS))
    form = plural(term)
    if form == term:
        return term, english
    if ending := _PLURAL_ENDING.match(english.after):  # the model wrote X1s
        return form, Context(english.before, english.after[ending.end() :])
    if not _is_plural(korean, english):
        return term, english
    before, after = _plural_before(english.before, korean), english.after
    if _SUBJECT.match(korean.after) and _CLAUSE_START.search(before):
        after = _VERB.sub(lambda match: match[1] + plural_verb(match[2]), after)
    after = _RELATIVE_VERB.sub(lambda match: match[1] + plural_verb(match[2]), after)
    if form.endswith("s"):
        after = re.sub(r"^(['’])s\b", r"\1", after)
    return form, Context(before, after)


def _is_plural(korean: Context, english: Context) -> bool:
    particles = re.split("[^가-힣]", korean.after)[0]
    is_marked = particles.startswith("들") and is_particle(particles)
    is_counted = _COUNT_AFTER.match(korean.after)
    if _NEXT_WORD.match(korean.after) and not is_counted:
        return False  # 필드 이름: it qualifies the next noun
    if particles.endswith("의") and not _PHRASE_END.match(english.after):
        return False  # 필드들의 값 became "field values"
    before = english.before.rstrip(_MARKS)
    if _PLURAL_WORD.search(before):
        return True
    if _PLURAL_PHRASE.search(before):
        return bool(is_marked or is_counted or _COUNT_BEFORE.search(korean.before))
    return is_marked and bool(_ARTICLE.search(before) or not _SINGULAR_PHRASE.search(before))


def _plural_before(before: str, korean: Context) -> str:
    before = _ARTICLE.sub(lambda match: "The " if match[0][0] == "A" else "", before)
    before = _THIS.sub("ese", before)
    if _KOREAN_THAT.search(korean.before):  # else "that" may begin a clause
        before = _THAT.sub("ose", before)
    return _THERE_IS.sub(lambda verb: " were" if verb[0] == " was" else " are", before)
