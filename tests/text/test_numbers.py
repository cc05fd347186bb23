from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanyeong.text.numbers import find_numbers, may_have_numbers


@pytest.mark.parametrize(
    ("text", "language", "values"),
    [
        ("1,207,330원", "ko", [1_207_330]),
        ("3억 5천만 원", "ko", [350_000_000]),
        ("1조 2,000억 원과 1.5만 명", "ko", [1_200_000_000_000, 15_000]),
        ("2만 5000개", "ko", [25_000]),
        ("삼만 오천 원", "ko", [35_000]),
        ("스물세 살, 열두 시간", "ko", [23, 12]),
        ("제3조", "ko", [3]),
        ("이 사람은 세대가 다르고 만족한다", "ko", []),
        ("$3.5 billion", "en", [3_500_000_000]),
        ("two hundred and forty-one thousand six hundred", "en", [241_600]),
        ("three million and five million", "en", [3_000_000, 5_000_000]),
        ("a thousand on the twenty-first of March", "en", [1000, 21, 3]),
        ("version 3.11.2", "en", [3, 11, 2]),
        ("May I have one? Often, someone marches.", "en", []),
    ],
)
def test_firm_values(text, language, values):
    found = [number.values for number in find_numbers(text, language) if number.required]
    assert found == [{Decimal(value)} for value in values]
    assert may_have_numbers(text, language) or not values


@given(st.integers(2, 10**16 - 1))
def test_korean_groups_of_four_digits(value):
    units = {"조": 10**12, "억": 10**8, "만": 10**4, "": 1}
    parts = [(value // size % 10**4, unit) for unit, size in units.items()]
    text = " ".join(f"{digits}{unit}" for digits, unit in parts if digits) + " 원"
    assert [number.values for number in find_numbers(text, "ko")] == [{value}]
