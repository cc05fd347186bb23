"""The ready models. The pairs of fixtures/unseen.tsv are model-written, and were not trained on."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import requests
from helpers import PAIRS, command, run, write_tsv

import hanyeong
from hanyeong import ModelError, SettingsError, Translator
from hanyeong.config import DIRECTIONS
from hanyeong.store.folder import CARD, READY
from hanyeong.store.tensors import as_float32, quantized
from hanyeong.text.endings import LEVELS, speech_level

UNSEEN = Path(__file__).parent / "fixtures/unseen.tsv"
LEAST_CHRF = {"ko-en": 77.5, "en-ko": 52.0}  # about two below what each scores


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("engine", ["auto", "torch"])
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_each_keeps_its_score(direction, engine):
    assert hanyeong.evaluate(direction, UNSEEN, engine=engine).chrf >= LEAST_CHRF[direction]


def test_the_starter_corpus_has_none_of_the_unseen_sentences():
    starter = {side for pair in hanyeong.read_corpus("starter", clean=False) for side in pair}
    assert not starter & {side for pair in hanyeong.read_corpus(UNSEEN) for side in pair}


@pytest.mark.parametrize("style", LEVELS)
def test_every_speech_level_is_written(style):
    translation = Translator.load("en-ko").translate("I am reading a book.", style=style)
    assert speech_level(translation.text) == style


@pytest.mark.parametrize(
    ("direction", "text"),
    [("ko-en", "`{}` 파일을 여세요."), ("en-ko", "Please open the `{}` file.")],
)
def test_the_models_place_literals_themselves(direction, text):
    translation = Translator.load(direction).translate(text.format("a_b.cfg"))
    assert translation.text.count("`a_b.cfg`") == 1
    assert not translation.warnings


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_each_is_small_has_a_card_and_is_never_written_to(direction):
    Translator.load(direction)
    files = list((READY / direction).iterdir())
    assert all(file.is_file() for file in files)
    assert sum(file.stat().st_size for file in files) <= 12_000_000
    assert "CC BY-SA 4.0" in (READY / direction / CARD).read_text(encoding="utf-8")


def test_serve_with_no_model_has_both_and_needs_no_torch():
    line = command("serve", "--port=0", without=["torch"])
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            url = re.search(r"http://[\d.:]+", server.stdout.readline().decode())[0]
            for text, target, word in [
                ("비가 와요.", "en", "rain"),
                ("I like cats.", "ko", "고양이"),
            ]:
                fields = {"q": text, "source": "auto", "target": target}
                assert (
                    word in requests.post(f"{url}/translate", json=fields).json()["translatedText"]
                )
        finally:
            server.kill()


def test_a_folder_comes_before_the_ready_model_of_its_name(trained):
    shutil.copytree(trained, "en-ko")
    assert Translator.load("en-ko").direction == "ko-en"


def test_only_the_bare_name_is_a_ready_model():
    with pytest.raises(ModelError, match="does not exist"):
        Translator.load("./ko-en")


def test_fine_tuning_starts_from_a_ready_model_and_passes_on_its_licence(tmp_path):
    corpus = write_tsv(tmp_path / "pairs.tsv", PAIRS)
    result = hanyeong.train(corpus, "mine", base="ko-en", steps=1)
    assert json.loads(Path("mine/config.json").read_bytes())["run"]["base"]["name"] == "ko-en"
    assert "CC BY-SA 4.0" in (result.folder / CARD).read_text(encoding="utf-8")
    assert "school" in Translator.load("mine").translate("나는 학교에 갑니다.").text


def test_fine_tuning_refuses_a_folder_that_would_hide_its_base(corpus):
    with pytest.raises(SettingsError, match="another name"):
        hanyeong.train(corpus, "ko-en", base="ko-en", steps=1)
    assert not Path("ko-en").exists()


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["비가 와요."], 'translate ko-en "비가 와요."'),
        (["안녕"], "translate ko-en 안녕"),
        (["Is it 1/2 or 1/3? " * 30], 'translate en-ko "Is it 1/2'),
    ],
)
def test_a_sentence_with_no_model_is_answered_with_the_command(words, advice):
    done = run("translate", *words)
    assert done.returncode == 2
    assert advice in done.stderr.decode()


def test_int8_storage_is_off_by_at_most_half_a_step():
    matrix = np.random.default_rng(0).normal(size=(5, 64)).astype(np.float32)
    matrix *= np.float32([[0], [1e-4], [1], [30], [1e4]])
    weights = {"matrix": matrix, "bias": matrix[2]}
    restored = as_float32(quantized(weights))
    assert restored.keys() == weights.keys()
    assert (restored["bias"] == weights["bias"]).all()
    assert (abs(restored["matrix"] - matrix) <= abs(matrix).max(1, keepdims=True) / 253).all()
