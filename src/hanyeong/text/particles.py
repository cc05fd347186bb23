"""The particles (조사) and copula forms that Korean writes onto a noun."""

import re
import unicodedata
from typing import Literal

from hanyeong.text.scripts import final_consonant, is_syllable

Sound = Literal["vowel", "ㄹ", "consonant"]

_CLOSERS = "\"'”’)]>」』》〉`*_"
CASE_PARTICLES = "[은는이가을를의에로과와]|에서"  # the commonest, which show that a text is Korean
_LONGEST = 12  # syllables in a chain
_INNER = (  # particles that another may follow
    "에게서?|한테서?|에서|에다가?|에|께서?|으?로[서써]?|[와과]|이?랑|하고|보다|처럼|만큼|같이|대로"
    "|만|까지|부터|조차|마저|마다|밖에|뿐|씩|쯤|끼리"
)
_LAST = "[은는이가을를의도엔]|에[선겐]|한텐|으?론|이?(?:나마?|라도|든[지가]?|야말로)"
_COPULA = (
    "이?(?:다|[고며면]|면서|지만?|죠|네|니까?|냐|야|므로|거나|거든|구나|군|던|잖아|란|라(?:고[도는]?|[는면서며])?)"
    "|이(?:어[서도야]|기[도에]?|자|에요)|여[서도야]|[예에]요|입니[다까]|인(?:[데가지]|지[를는도])?|일(?:까|지|수록)?|임[을이에]?"
    "|(?:이었|였)(?:[다고죠던어을음나니냐네]|지만?|습니[다까]|는[데지가]|으[며나면므]로?|다[고는면]|기에?|을까|어[도서])"
)
_CHAIN = re.compile(f"들?(?:{_INNER}){{0,3}}(?:{_LAST}|{_COPULA})?요?")
# Alone, these more often end a noun (바나나, 메시지, 디자인) than follow one.
_AMBIGUOUS = frozenset("나다고며면지네니냐야군던란라인일임요론만든엔")

# (after a consonant, after a vowel)
_PAIRS = [("은", "는"), ("을", "를"), ("과", "와"), ("으로", "로"), ("으론", "론")]
_PAIRS += [("이에요", "예요"), ("이었", "였"), ("이어", "여")]
_PAIRS += [("이" + each, each) for each in "나라란랑든야"]
_NEEDS_I = tuple("다고며면지죠네니냐므거구군던잖")  # 이 may stay after a vowel: 사과이다, 사과다
_BOTH = re.compile(r"(은|는|이|가|을|를|과|와)(?:\((?:은|는|이|가|을|를|과|와)\)|/[는가를와과])")
_FOLLOWING = re.compile(
    rf"([{re.escape(_CLOSERS)}]{{0,4}})"
    rf"(?:{_BOTH.pattern}|\(([으이을은와과])\))?([가-힣]{{0,{_LONGEST}}}+)(?![가-힣])"
)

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


def is_particle(rest: str) -> bool:
    """Whether all of `rest`, the Hangul after a noun, is 들, particles or a form of the copula."""
    return 0 < len(rest) <= _LONGEST and _CHAIN.fullmatch(rest) is not None


def follows(noun: str, rest: str) -> bool:
    """Whether `noun + rest` is likely that noun with particles: 눈이, but not 눈가 or 파일."""
    if not is_particle(rest):
        return False
    if not is_syllable(noun[-1:]):
        return True  # writers disagree on how foreign words end
    if len(noun) == 1 and rest in _AMBIGUOUS:
        return False
    # 이 may stay after a vowel: 사과이었다.
    return _agreeing(noun, rest) == rest or (len(rest) > 1 and rest[0] == "이")


def split_particle(word: str) -> tuple[str, str]:
    """The stem, and the particles after it. With no dictionary, 고양이 gives 고양 and 이."""
    for cut in range(max(1, len(word) - _LONGEST), len(word)):
        stem, rest = word[:cut], word[cut:]
        if is_syllable(stem[-1]) and (rest in _AMBIGUOUS or (cut == 1 and rest in "의도로과")):
            continue
        if follows(stem, rest):
            return stem, rest
    return word, ""


def agree(word: str, following: str) -> str:
    """`following`, the text right after `word`, with its first particle in the form that fits."""
    if not (match := _FOLLOWING.match(following)):
        return following
    closers, first, optional, run = match.groups("")
    rest = run if optional in ("을", "은", "와", "과") else first + optional + run
    if not is_particle(rest) or last_sound(word) is None:
        return following
    return closers + _agreeing(word, rest) + following[match.end() :]


def last_sound(word: str) -> Sound | None:
    """How a word ends when a Korean reads it aloud. None for an emoji, a placeholder or Hanja."""
    word = word[-60:]  # the cuts keep the patterns quick on a long literal
    if not is_syllable(word[-1:]):
        word = _ASIDE.sub("", unicodedata.normalize("NFC", word)).rstrip(_CLOSERS + ".!?")
    if is_syllable(word[-1:]):
        final = final_consonant(word[-1])
        return "ㄹ" if final == "ㄹ" else "consonant" if final else "vowel"
    return next((sound for rule, sound in _RULES if rule.search(word[-24:])), None)


def _agreeing(word: str, rest: str) -> str:
    sound = last_sound(word)
    if rest in ("이", "가"):
        return "가" if sound == "vowel" else "이"
    for closed, opened in _PAIRS:
        if rest.startswith((closed, opened)):
            tail = rest.removeprefix(closed if rest.startswith(closed) else opened)
            is_open = sound == "vowel" or (sound == "ㄹ" and closed[0] == "으")
            return (opened if is_open else closed) + tail
    return "이" + rest if sound != "vowel" and rest.startswith(_NEEDS_I) else rest
