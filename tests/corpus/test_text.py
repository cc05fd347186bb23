import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanyeong.errors import CorpusError, SettingsError
from hanyeong.text.encoding import decode
from hanyeong.text.normalize import match_key, normalize


@pytest.mark.parametrize("text", ["웃겨ㅋㅋㅋ ㈜한빛 3㎡ ①", "👩‍🔧 👍🏽 ❤️‍🔥 🏳️‍🌈", "iPhone … 鷄"])
def test_normalizing_keeps_what_is_visible(text):
    assert normalize(text) == text


@pytest.mark.parametrize(
    "text",
    [
        unicodedata.normalize("NFD", "오늘 밤"),
        " 오늘  밤 ",
        "오늘\u00a0밤\r\n",
        "오늘\u3164밤",
        "오늘\u2028\x85밤",
        "\ufeff오\u200b늘 \u200d밤\x00",
        "\x1b[32m오늘 밤\x1b[0m",
    ],
)
def test_normalizing_removes_what_is_not(text):
    assert normalize(text) == "오늘 밤"


@given(st.text(st.characters() | st.sampled_from(" \u200d\u200b👩\u1100\u1161\u0301\ud800")))
def test_normalized_text_is_one_line_that_stays_as_it_is(text):
    once = normalize(text)
    assert normalize(once) == once == " ".join(once.encode().decode().split())


def test_match_keys_ignore_case_spacing_and_punctuation_only():
    assert match_key("It's OK, Tom!") == match_key("its ok tom")
    assert match_key("비가 와요.") == match_key("비가와요?") != match_key("비가 왔어요.")
    assert match_key("...") != match_key("?!")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp949"])
@pytest.mark.parametrize("lead", [0, 200_000])
def test_decoding(encoding, lead):
    text = "x" * lead + "똠얌 주세요\r\nTom yum\n"
    assert decode(text.encode(encoding), "a") == text


@pytest.mark.parametrize("text", ["", "네", "안녕", "API를", "치킨,chicken", "나는 학교에 갑니다."])
def test_decoding_a_few_bytes_of_cp949(text):
    assert decode(text.encode("cp949"), "a") == text


@pytest.mark.parametrize("text", ["API를", "3°C", "café", "Łódź", "½°", "안녕"])
def test_a_few_bytes_of_utf_8_are_not_taken_for_cp949(text):
    said = []
    assert decode(text.encode(), "a", progress=said.append) == text
    assert not said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-32", "cp949"])
@pytest.mark.parametrize("lead", ["", "a"])
def test_decoding_one_line_that_is_longer_than_the_sample(encoding, lead):
    text = lead + "똠얌을 주세요 " * 30_000
    assert decode(text.encode(encoding), "a") == text


def test_a_given_encoding():
    assert decode("I don’t".encode("cp1252"), "a", "windows-1252") == "I don’t"
    assert decode("네".encode("utf-8-sig"), "a", "UTF8") == "네"
    for name in ("klingon", "hex", ""):
        with pytest.raises(SettingsError, match="--encoding"):
            decode(b"", "a", name)


@pytest.mark.parametrize(
    "data",
    [
        "첫째 줄입니다\n둘째 ".encode() + b"\xff",
        "첫째 줄입니다\n둘째 줄".encode()[:-1],
        "첫째 줄입니다\n".encode("cp949") + b"\xff\xff",
        "Hello\nI don’t know".encode("cp1252"),
    ],
)
def test_a_bad_byte_is_an_error_with_its_line(data):
    with pytest.raises(CorpusError, match=r"a\.txt, line 2.*UTF-8.*--encoding"):
        decode(data, "a.txt")
