"""Korean particles and conjugation.

A predicate is a phrase that ends in a dictionary form, such as "학교에 가다". The irregular classes
cover the starter vocabulary, not the whole language.
"""

import re

FORMAL, POLITE, CASUAL, PLAIN = LEVELS = ("합쇼체", "해요체", "해체", "해라체")

VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
FINALS = ("", *"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ")
CONTRACTIONS = dict(zip("ㅏㅓㅐㅔㅕㅗㅜㅣㅚ", "ㅏㅓㅐㅔㅕㅘㅝㅕㅙ", strict=True))
AFTER_VOWEL = {"은": "는", "이": "가", "을": "를", "과": "와", "이랑": "랑", "으로": "로"}

REGULAR_B = ("입", "잡", "좁")
IRREGULAR_D = ("듣", "걷", "묻")
IRREGULAR_S = ("짓", "낫")
IRREGULAR_H = ("떻", "렇", "갛", "랗", "맣")
OPPOSITES = {"있다": "없다", "알다": "모르다"}


def _vowel(text: str) -> str:
    return VOWELS[(ord(text[-1]) - 0xAC00) // 28 % 21]


def _final(text: str) -> str:
    return FINALS[(ord(text[-1]) - 0xAC00) % 28]


def _respell(text: str, vowel: str = "", final: str = "") -> str:
    """Give the last syllable another vowel, and another final consonant or none."""
    initial = (ord(text[-1]) - 0xAC00) // 588
    medial = VOWELS.index(vowel or _vowel(text))
    return text[:-1] + chr(0xAC00 + initial * 588 + medial * 28 + FINALS.index(final))


def attach_particles(text: str) -> str:
    """Fit each bracketed particle to its noun: "저(은) 책(을)" becomes "저는 책을"."""

    def fit(match: re.Match[str]) -> str:
        noun, particle = match.groups()
        is_open = not _final(noun) or (particle == "으로" and _final(noun) == "ㄹ")
        return noun + (AFTER_VOWEL[particle] if is_open else particle)

    return re.sub(r"(.)\((\w+)\)", fit, text)


def _soften(stem: str) -> str:
    """The stem as it sounds before a vowel: 듣 to 들, 춥 to 추우, 짓 to 지."""
    if stem.endswith(IRREGULAR_D):
        return _respell(stem, final="ㄹ")
    if stem.endswith(IRREGULAR_S + IRREGULAR_H):
        return _respell(stem)
    if _final(stem) == "ㅂ" and not stem.endswith(REGULAR_B):
        return _respell(stem) + "우"
    return stem


def infinitive(predicate: str) -> str:
    """The -아/어 form."""
    stem = predicate[:-1]
    if stem.endswith(("하", *IRREGULAR_H)):
        return _respell(stem, "ㅐ")
    if stem.endswith("돕"):
        return stem[:-1] + "도와"
    soft = _soften(stem)
    if _vowel(soft) == "ㅡ" and not _final(soft):
        before = soft[:-1]
        bright = before[-1:].isalpha() and _vowel(before) in "ㅏㅗ"
        if soft.endswith("르"):
            soft = _respell(before, final="ㄹ") + "르"
        return _respell(soft, "ㅏ" if bright else "ㅓ")
    if not _final(soft) and _vowel(soft) in CONTRACTIONS and not stem.endswith(IRREGULAR_S):
        return _respell(soft, CONTRACTIONS[_vowel(soft)])
    return soft + ("아" if _vowel(soft) in "ㅏㅑㅗ" else "어")


def link(predicate: str, ending: str) -> str:
    """Add an ending that takes 으 after a consonant: 면, 니까, 세요, ㄹ 때, ㄴ, ㅂ시다."""
    stem = predicate[:-1]
    if _final(stem) == "ㄹ":
        base = stem if ending[0] in "면러려" else _respell(stem)
    else:
        base = _soften(stem)
        if _final(base) or stem.endswith(IRREGULAR_S):
            base += "으"
    return _respell(base, final=ending[0]) + ending[1:] if ending[0] in FINALS else base + ending


def past(predicate: str) -> str:
    """The past tense, as a predicate that takes further endings: 가다 to 갔다."""
    return _respell(infinitive(predicate), final="ㅆ") + "다"


def negate(predicate: str, short: bool, word: str = "안") -> str:
    """Negate with 안 or 못 if `short` is set and sounds natural, else with -지."""
    *rest, last = predicate.split()
    if last in OPPOSITES and word == "안":
        return " ".join([*rest, OPPOSITES[last]])
    awkward = last.endswith(("하다", "있다", "나쁘다", "맑다", "흐리다", "아름답다"))
    if short and (not awkward or last in ("하다", "좋아하다", "피곤하다")):
        return " ".join([*rest, word, last])
    return predicate[:-1] + ("지 않다" if word == "안" else "지 못하다")


def conjugate(
    predicate: str, level: str, tense: str = "present", ask: bool = False, adjective: bool = False
) -> str:
    """End a sentence. The tense is present, past, future or progressive."""
    if tense == "future":
        if level == FORMAL:
            return link(predicate, "ㄹ 겁니까" if ask else "ㄹ 겁니다")
        noun = link(predicate, "ㄹ 것" if level == PLAIN and not ask else "ㄹ 거")
        return copula(noun, level, ask=ask)
    if tense == "past":
        predicate = past(predicate)
    elif tense == "progressive":
        predicate = predicate[:-1] + "고 있다"
    stem = predicate[:-1]
    bare = _respell(stem) if _final(stem) == "ㄹ" else stem
    if level == FORMAL:
        bare = bare + "습" if _final(bare) else _respell(bare, final="ㅂ")
        return bare + ("니까" if ask else "니다")
    if level == PLAIN:
        if ask:
            return bare + "니"
        if adjective or tense == "past" or stem.endswith(("있", "없", "싶")):
            return predicate
        return bare + "는다" if _final(bare) else _respell(bare, final="ㄴ") + "다"
    if stem.endswith("아니"):
        return stem + ("에요" if level == POLITE else "야")
    form = stem + "어" if tense == "past" else infinitive(predicate)
    return form + ("요" if level == POLITE else "")


def copula(noun: str, level: str, tense: str = "present", ask: bool = False) -> str:
    """End a sentence with noun + 이다, in the present or the past."""
    closed = bool(_final(noun))
    if tense == "past":
        stem = noun + ("이었" if closed else "였")
        endings = ("습니까", "어요", "어", "니") if ask else ("습니다", "어요", "어", "다")
        return stem + endings[LEVELS.index(level)]
    if level == FORMAL:
        return noun + ("입니까" if ask else "입니다")
    if level == POLITE:
        return noun + ("이에요" if closed else "예요")
    ending = "야" if level == CASUAL else "니" if ask else "다"
    return noun + ("이" if closed else "") + ending


def modifier(predicate: str) -> str:
    """The -는 form that puts a verb before a noun: 읽는, 만드는."""
    stem = predicate[:-1]
    return (_respell(stem) if _final(stem) == "ㄹ" else stem) + "는"
