import json
import shutil
import unicodedata

import pytest
from helpers import PAIRS

from hanyeong import ModelError, SettingsError, Translator
from hanyeong.text.sentences import cut_to_fit
from hanyeong.text.tokenizer import Tokenizer


@pytest.fixture(scope="module")
def translator(trained):
    return Translator.load(trained)


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "moved")


@pytest.mark.parametrize("beam", [1, 4])
def test_a_small_model_learns_and_freely_decodes_16_pairs(translator, beam):
    results = translator.translate([ko for ko, _ in PAIRS], beam=beam, batch_size=5)
    assert [(result.source, result.text) for result in results] == PAIRS
    assert len(PAIRS) == 16


def test_n_best_lists_are_ranked_and_widen_the_beam(translator):
    result = translator.translate("비가 와요.", n_best=6)
    scores = [result.score, *(other.score for other in result.alternatives)]
    assert result.text == "It is raining."
    assert len(scores) == 6
    assert scores == sorted(scores, reverse=True)


def test_input_is_normalized_as_the_corpus_was(translator):
    text = unicodedata.normalize("NFD", "비가  와요.\u200b")
    assert translator.translate(text).text == "It is raining."


def test_lines_without_letters_pass_through(translator):
    text = "비가 와요.\r\n\n \n\u200b\n---\n12345\n내일 만나자."
    expected = "It is raining.\r\n\n \n\u200b\n---\n12345\nSee you tomorrow."
    assert translator.translate(text).text == expected
    assert translator.translate([]) == []


def test_a_long_sentence_is_translated_in_parts_and_says_so(translator):
    result = translator.translate("비가 와서 " * 100)
    assert "in-parts" in [warning.code for warning in result.warnings]


@pytest.mark.parametrize("text", ["하나, 둘 셋. " * 40, "가" * 500, "a b" * 99])
def test_cutting_loses_nothing(text):
    parts = cut_to_fit(text.strip(), lambda part: len(part) <= 20)
    assert max(map(len, parts)) <= 20
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize("option", ["beam", "n_best", "batch_size"])
def test_options_below_one_are_refused(translator, option):
    with pytest.raises(SettingsError, match=option):
        translator.translate("네", **{option: 0})


@pytest.mark.parametrize("penalty", [11, float("nan"), float("-inf")])
def test_an_absurd_length_penalty_is_refused(translator, penalty):
    with pytest.raises(SettingsError, match="length_penalty"):
        translator.translate("네", length_penalty=penalty)


def test_an_unknown_keyword_is_refused(translator):
    with pytest.raises(TypeError, match="beams"):
        translator.translate("네", beams=2)


def test_a_moved_folder_needs_only_its_config_weights_and_tokenizer(copy):
    for name in ("data", "checkpoints"):
        shutil.rmtree(copy / name)
    assert Translator.load(copy).translate("비가 와요.").text == "It is raining."


def test_a_swapped_tokenizer_is_refused(copy):
    other = Tokenizer.learn(["다른 글 other text"] * 5, size=400)
    (copy / "tokenizer.json").write_text(other.definition, encoding="utf-8")
    with pytest.raises(ModelError, match=r"tokenizer\.json is not the tokenizer"):
        Translator.load(copy)


def test_a_newer_format_is_refused_by_name(copy):
    (copy / "config.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match="format_version 99"):
        Translator.load(copy)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json"])
@pytest.mark.parametrize(
    "harm", [lambda p: p.unlink(), lambda p: p.write_bytes(p.read_bytes()[:-40])]
)
def test_a_missing_or_cut_off_file_is_named(copy, name, harm):
    harm(copy / name)
    with pytest.raises(ModelError, match=name):
        Translator.load(copy)
