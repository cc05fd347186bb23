"""The parts of a Hangul syllable."""

_FINALS = ("", *"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ")


def is_syllable(character: str) -> bool:
    return "가" <= character <= "힣"


def final_consonant(syllable: str) -> str:
    """The 받침: ㄹ for 갈, and "" for 가."""
    return _FINALS[(ord(syllable) - ord("가")) % len(_FINALS)]
