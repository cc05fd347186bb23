"""The words for numbers in Korean and English, and how they add up."""

from collections.abc import Iterable
from decimal import Decimal


def _count(words: str, start: int = 1, step: int = 1) -> dict[str, int]:
    """Words in counting order. A slash joins two words for one value."""
    return {
        word: start + step * place
        for place, spellings in enumerate(words.split())
        for word in spellings.split("/")
    }


SINO = _count("일 이 삼 사 오 육 칠 팔 구")
SINO_UNITS = {"십": 10, "백": 100, "천": 1000, "만": 10**4, "억": 10**8, "조": 10**12}
NATIVE = _count("하나/한 둘/두 셋/세 넷/네 다섯 여섯 일곱 여덟 아홉")
NATIVE_TENS = _count("열 스물/스무 서른 마흔 쉰 예순 일흔 여든 아흔", 10, 10)
COUNTERS = (
    "개|명|번|시|살|마리|권|잔|병|장|대|가지|사람|달|"
    "배|곳|군데|차례|채|척|편|켤레|그릇|조각|분|주|곡"
)
SINO_COUNTERS = (
    "원|달러|유로|엔|년|월|일|분|초|개|명|"
    "퍼센트|프로|미터|킬로|층|호|회|인분|주|세기|번|단계|등분|계절"
)

CARDINALS = _count(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen",
    start=0,
) | _count("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10)
ORDINALS = _count(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
) | _count("twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth", 20, 10)
SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6}
SCALES |= {"billion": 10**9, "trillion": 10**12}
MULTIPLIERS = {"k": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9, "tn": 10**12}
MULTIPLIERS |= {"decade": 10, "decades": 10, "century": 100, "centuries": 100}
MONTHS = _count("January February March April May June July August September October November")
MONTHS |= {"December": 12}

# Words that may stand for a value in the other language, but need not.
_HALF, _QUARTER = ("0.5", 2, 6, 30, 50), ("0.25", "0.75", 4, 15, 25, 45)
_HINTS: dict[str, Iterable[int | str]] = {
    "once firstly single 첫 하루 처음": [1],
    "twice secondly both double doubled dual pair couple twin twins fortnight "
    "binary 이틀 양 쌍 이중": [2],
    "thrice thirdly triple tripled trio 사흘 삼중 삼각": [3],
    "quadruple 나흘 사각": [4],
    "닷새": [5],
    "유월": [6],
    "teen teens teenage teenager teenagers decade decimal 열흘 시월": [10],
    "noon midday midnight 정오 자정": [0, 12],
    "보름": [15],
    "hexadecimal hex": [16],
    "octal": [8],
    "century centuries centennial hundreds 수백": [100],
    "millennium thousands 수천": [1000],
    "half halves 반 절반": _HALF,
    "quarter quarters 분기": _QUARTER,
    "두세": [2, 3],
    "한두": [1, 2],
    "서너": [3, 4],
    "zeros zeroes 영 제로": [0],
}
_NAMED = (
    {word + "s": value for word, value in ORDINALS.items() if value > 2}
    | {word[:-1] + "ies": value for word, value in CARDINALS.items() if value >= 20}
    | {word + "fold": value for word, value in CARDINALS.items()}
    | {month[:3]: value for month, value in MONTHS.items()}
    | {"Sept": 9}
    | _count("II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX", 2)
)
HINTS = {
    word: frozenset(map(Decimal, each)) for key, each in _HINTS.items() for word in key.split()
}
HINTS |= {word: frozenset([Decimal(value)]) for word, value in _NAMED.items()}


def add_up(terms: Iterable[tuple[Decimal, bool]], large: int) -> Decimal:
    """The value of (number, whether it is a unit) terms: 3 억 5 천 만, or two hundred thousand.

    A unit from `large` up multiplies all since the last larger one; a smaller unit, one number.
    """
    total = group = digits = largest = Decimal(0)
    for value, is_unit in terms:
        if not is_unit:
            digits += value
        elif value < large:
            group, digits = group + (digits or 1) * value, Decimal(0)
        else:
            group += digits
            if value > largest:
                total = (total + group or 1) * value
            else:
                total += (group or 1) * value
            group, digits, largest = Decimal(0), Decimal(0), max(value, largest)
    return total + group + digits
