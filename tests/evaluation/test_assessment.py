import random

import pytest
import sacrebleu
from helpers import PAIRS
from sacrebleu.significance import PairedTest

from hanyeong import Notice, Translation
from hanyeong.evaluation.assessment import Assessment

REFERENCES = [f"{a} {b}" for _, a in PAIRS[:10] for _, b in PAIRS[10:]]


def system(loss, seed):
    """The references, less that share of their words."""
    rng = random.Random(seed)
    return [" ".join(w for w in line.split() if rng.random() > loss) for line in REFERENCES]


def assess(texts, sources=REFERENCES):
    translations = [Translation(s, text, 0.0) for s, text in zip(sources, texts, strict=True)]
    return Assessment(translations, REFERENCES, "en")


@pytest.mark.parametrize(("loss", "significant"), [(0.2, False), (0.5, True)])
def test_p_values_and_intervals_are_sacrebleus(monkeypatch, loss, significant):
    monkeypatch.delenv("SACREBLEU_SEED", raising=False)
    base, other = system(0.2, 1), system(loss, 2)
    metrics = {"bleu": sacrebleu.BLEU(), "chrf": sacrebleu.CHRF()}
    _, results = PairedTest([("a", base), ("b", other)], metrics, [REFERENCES], test_type="bs")()
    ours = assess(other)
    p_values = ours.p_values(assess(base))
    for name, title in {"bleu": "BLEU", "chrf": "chrF2"}.items():
        expected, (low, high) = results[title][1], ours.scores.intervals[name]
        assert p_values[name] == pytest.approx(expected.p_value)
        assert (p_values[name] < 0.05) is significant
        assert (high - low) / 2 == pytest.approx(expected.ci, abs=1e-3)
        assert low < getattr(ours.scores, name) == pytest.approx(expected.score)
        assert expected.score < high


def test_a_model_does_not_differ_from_itself():
    same = assess(system(0.2, 1))
    assert same.p_values(same) == {"bleu": 1.0, "chrf": 1.0}


def test_each_length_is_scored_as_its_own_test_set():
    texts = system(0.3, 1)
    sources = ["말 " * words for words in (5, 6, 45) for _ in range(20)]
    groups = assess(texts, sources).scores.by_length
    assert [(g.least, g.most, g.pairs) for g in groups] == [(1, 5, 20), (6, 10, 20), (41, 45, 20)]
    for group, start in zip(groups, (0, 20, 40), strict=True):
        part = texts[start : start + 20], [REFERENCES[start : start + 20]]
        assert group.chrf == pytest.approx(sacrebleu.corpus_chrf(*part).score)
        assert group.bleu == pytest.approx(sacrebleu.corpus_bleu(*part).score)


def test_warnings_are_counted_by_pair_and_the_extremes_do_not_meet():
    number, loop = Notice("number", "one", True), Notice("loop", "two", True)
    translations = [
        Translation("가", "", 0.0, warnings=(loop, number, number)),
        Translation("나", "the cat", 0.0, warnings=(number,)),
        Translation("다", "the cat sat", 0.0),
    ]
    test = Assessment(translations, ["the cat sat"] * 3, "en")
    assert list(test.scores.warnings.items()) == [("number", 2), ("loop", 1)]
    best, worst = test.extremes(5)
    assert ([e.source for e in best], [e.source for e in worst]) == (["다", "나"], ["가"])
    assert best[1].chrf == pytest.approx(sacrebleu.sentence_chrf("the cat", ["the cat sat"]).score)
