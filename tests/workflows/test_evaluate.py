import pytest
import sacrebleu
from helpers import PAIRS, messages, write_tsv

import hanyeong
from hanyeong.evaluation.metrics import score


def test_scores_are_sacrebleus_on_what_translate_writes(trained, tmp_path):
    pairs = [(f"그리고 {ko}", f"And {en}") for ko, en in PAIRS] * 2  # duplicates stay in a test set
    scores = hanyeong.evaluate(trained, write_tsv(tmp_path / "test.tsv", pairs))
    texts = [t.text for t in hanyeong.Translator.load(trained).translate([ko for ko, _ in pairs])]
    references = [[en for _, en in pairs]]
    assert scores.bleu == pytest.approx(sacrebleu.corpus_bleu(texts, references).score)
    assert scores.chrf == pytest.approx(sacrebleu.corpus_chrf(texts, references).score)
    assert (scores.pairs, scores.overlap) == (32, 0)
    assert "tok:13a" in scores.signatures["bleu"]


def test_korean_bleu_counts_morphemes():
    texts, references = ["나는 오늘 아침 학교로 갑니다."], ["나는 오늘 아침 학교에 갑니다."]
    scores = score(texts, references, "ko")
    assert scores.bleu == sacrebleu.corpus_bleu(texts, [references], tokenize="ko-mecab").score
    assert scores.bleu > sacrebleu.corpus_bleu(texts, [references]).score


def test_test_sentences_seen_in_training_are_reported(trained, tmp_path):
    pairs = [
        ("비가와요", "Rain!"),
        ("새 문장", "WHERE is the station"),
        ("처음 봐요.", "It is new."),
    ]
    events = []
    scores = hanyeong.evaluate(
        trained, write_tsv(tmp_path / "test.tsv", pairs), progress=events.append
    )
    assert scores.overlap == 2
    assert "2 of the 3 pairs" in messages(events, "overlap")[0]
