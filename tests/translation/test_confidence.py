import math
import shutil

import numpy as np
import pytest
from helpers import PAIRS, write_tsv

import hanyeong
from hanyeong import ModelError, Pair, Translator
from hanyeong.store import seen
from hanyeong.store.folder import SEEN, ModelFolder
from hanyeong.training.scoring import fit_confidence, seen_in
from hanyeong.translation.confidence import DEFAULT_WEIGHTS, Features, fit
from hanyeong.translation.options import DecodeOptions

# Known sentences with another word at the end, so that none is dropped as a training pair.
VALID = [
    Pair(f"{ko[:-1]} {n}", f"{en} Yes")
    for ko, en in PAIRS
    for n in ("네", "아", "오", "어", "자", "가")
]


@pytest.fixture
def copy(trained, tmp_path):
    return ModelFolder.read(shutil.copytree(trained, tmp_path / "model"))


def unseen(path, text):
    [(_, [choice])] = Translator.load(path).search([text], DecodeOptions())
    return choice.features.unseen


def test_a_known_sentence_is_surer_than_an_unknown_word_and_than_far_text(trained):
    texts = ["고양이가 소파에서 자요.", "고양이가 냉장고에서 자요.", "국회는 예산안을 부결했다."]
    known, one_word, far = (each.confidence for each in Translator.load(trained).translate(texts))
    assert 1 > known > one_word > far > 0
    assert known > 0.6 and far < 0.25


def test_it_does_not_depend_on_the_length_penalty_or_the_beam(trained):
    translator = Translator.load(trained)
    choices = [{"length_penalty": 0}, {"length_penalty": 1.5}, {"beam": 1}, {"n_best": 6}]
    results = [translator.translate("비가 와요.", **choice) for choice in choices]
    assert {result.text for result in results} == {"It is raining."}
    assert [r.confidence for r in results] == pytest.approx([results[0].confidence] * 4, abs=1e-4)


@pytest.mark.parametrize(
    "worse", ["I bought four apples today.", "I bought 3 3 3 3 3 3 apples.", "I 3.", ""]
)
def test_a_fault_lowers_it_where_the_model_is_as_sure(scripted, worse):
    def confidence(answer):
        return scripted(lambda _: answer).translate("오늘 사과 3개를 샀어.").confidence

    assert confidence(worse) < confidence("I bought 3 apples today.")


def test_alternatives_get_the_checks(scripted):
    result = scripted(lambda _: ["3 apples", "4 apples"]).translate("사과 3개", n_best=2)
    assert [w.code for w in result.alternatives[0].warnings] == ["number"]


def test_only_words_that_training_lacked_are_unseen(trained):
    assert [unseen(trained, ko) for ko, _ in PAIRS[:4]] == [0] * 4
    assert unseen(trained, "학교에 비가 와요.") == 0
    assert unseen(trained, "냉장고에 비가 와요.") > 0


def test_blocks_lose_no_joint(copy, monkeypatch):
    whole = seen_in(copy)
    monkeypatch.setattr(seen, "_BLOCK", 2)
    assert len(whole.joints) and seen_in(copy).joints.tolist() == whole.joints.tolist()


@pytest.mark.parametrize(("language", "power"), [("en", 1), ("ko", 2)])
def test_a_fit_finds_the_weights_that_made_the_scores(language, power):
    x = np.random.default_rng(0).normal(size=(20_000, len(DEFAULT_WEIGHTS)))
    true = np.linspace(-0.8, 0.8, x.shape[1])
    weights = fit([Features(*row) for row in x], 100 / (1 + np.exp(-x @ true)) ** power, language)
    assert list(weights.values()) == pytest.approx(true.tolist(), abs=0.03)


def test_a_fit_on_nothing_but_failures_stays_finite():
    weights = fit([Features(1, -9, 0, 3, 0.9, 0, 1, 1)] * 200, [0.0] * 200, "en")
    assert all(map(math.isfinite, weights.values()))


def test_a_finished_folder_can_be_fitted_and_then_expects_its_own_chrf(copy, trained):
    (copy.path / SEEN).unlink()
    assert unseen(copy.path, "냉장고") == 0  # as in an old or imported model
    fit_confidence(copy, [Pair(ko, "Quite another thing.") for ko, _ in VALID], [copy])
    assert (copy.path / SEEN).read_bytes() == (trained / SEEN).read_bytes()
    assert Translator.load(copy.path).translate("비가 와요.").confidence < 0.2


@pytest.mark.parametrize("knows_its_text", [True, False])
def test_fine_tuning_adds_to_the_seen_words_if_the_base_has_them(copy, tmp_path, knows_its_text):
    if not knows_its_text:
        (copy.path / SEEN).unlink()
    more = write_tsv(tmp_path / "more.tsv", [(f"냉장고 {n}대", f"{n} fridges") for n in range(20)])
    tuned = hanyeong.train(more, tmp_path / "tuned", base=copy.path, steps=1).folder
    assert unseen(tuned, "냉장고") == unseen(tuned, PAIRS[4][0]) == 0
    assert (unseen(tuned, "세탁기") > 0) is knows_its_text


def test_training_fits_it(copy, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("hanyeong.training.scoring.PENALTIES", (1.0,))
    valid, settings = write_tsv(tmp_path / "valid.tsv", VALID), {"validations": 1}
    settings |= {"width": 16, "max_length": 30}
    path = hanyeong.train(corpus, tmp_path / "m", valid=valid, steps=2, settings=settings).folder
    assert tuple(ModelFolder.read(path).run.confidence) == Features._fields
    assert Translator.load(path).translate("비가 와요.").confidence < 0.2


@pytest.mark.parametrize("kept", [0, 10, -30])
def test_a_damaged_file_is_named(copy, kept):
    (copy.path / SEEN).write_bytes((copy.path / SEEN).read_bytes()[:kept])
    with pytest.raises(ModelError, match=r"seen\.npz is damaged"):
        Translator.load(copy.path)
