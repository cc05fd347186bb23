import subprocess
import sys

import pytest
import tokenizers
from helpers import PAIRS
from hypothesis import given, settings
from hypothesis import strategies as st

from hanyeong.text.morphemes import learn_morphemes
from hanyeong.text.normalize import normalize
from hanyeong.text.tokenizer import UNK, Tokenizer

TRAPS = ["[EOS] <s> [PAD] [SOS] [UNK]", "<0x41> <0xEA>"]
# The traps are in training, often, so that merges could spell them if anything allowed it.
TEXTS = [text for pair in PAIRS for text in pair] + TRAPS * 20
TOKENIZER = Tokenizer.learn(TEXTS, size=700, min_frequency=1)
MORPHEMES = learn_morphemes(TEXTS, size=700, min_frequency=1)


@pytest.mark.parametrize("tokenizer", [TOKENIZER, MORPHEMES], ids=["bpe", "morphemes"])
@settings(max_examples=400)
@given(
    st.text()
    | st.lists(st.sampled_from([*TRAPS, " ", "  ", "\n", "▁", "학교", "e\u0301"])).map("".join)
)
def test_any_text_survives(tokenizer, text):
    ids = tokenizer.encode(text)
    assert tokenizer.decode(ids) == text
    assert all(id > UNK for id in ids)


@pytest.mark.parametrize(
    "text",
    [
        "웃겨ㅋㅋㅋ ㈜한빛 3㎡ ①",
        "뷁쀍 鷄 ☃ 👍🏽 ▁",
        "오늘 밤 나무",
        "오늘 밤나무",
        "iPhone",
        "핫키",
        "끝은 [EOS] <s> [PAD] 입니다",
    ],
)
def test_text_comes_back_through_the_whole_pipeline(text):
    ids = TOKENIZER.encode(normalize(text))
    assert TOKENIZER.decode(ids) == text
    assert min(ids) > UNK


def test_the_file_works_in_the_library_alone():
    plain = tokenizers.Tokenizer.from_str(TOKENIZER.definition)
    assert [plain.token_to_id(t) for t in ("[PAD]", "[SOS]", "[EOS]", "[UNK]")] == [0, 1, 2, 3]
    assert plain.decode(plain.encode("뷁 [EOS] 학교에").ids) == "뷁 [EOS] 학교에"


def test_pieces_are_readable_and_scripts_part():
    assert TOKENIZER.pieces("학교에 뷁") == ["▁학교에", "▁", "뷁"]
    assert TOKENIZER.pieces("school에")[0] == TOKENIZER.pieces("to school")[-1] == "▁school"


def test_the_size_holds_even_for_a_large_alphabet():
    texts = [chr(0xAC00 + i) * 3 for i in range(2000)]
    assert len(Tokenizer.learn(texts, size=400)) <= 400


def test_every_process_learns_the_same_subwords():
    code = (
        "from hanyeong.text.tokenizer import Tokenizer;"
        "texts = [chr(0xAC00 + i) * 3 for i in range(500)];"
        "print(ascii(Tokenizer.learn(texts, size=400).definition))"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", code]) for _ in range(2))
    assert first == second


def test_korean_pieces_follow_morphemes_where_bpe_glues_them():
    texts = ["학교에서 공부를 해요.", "회사에서 일을 해요.", "공부는 학교가 좋아요."] * 5
    assert Tokenizer.learn(texts, size=500).pieces("학교에서") == ["▁학교에서"]
    tokenizer = learn_morphemes(texts, size=500)
    assert tokenizer.pieces("학교에서 회사를") == ["▁학교", "에서", "▁회사", "를"]
    assert tokenizer.has_marks
    assert len(learn_morphemes(texts, size=300)) <= 300
