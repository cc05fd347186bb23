"""Corpora that are mixed in with --also."""

from collections import Counter

import pytest
from helpers import PAIRS, TINY, messages, write_tsv

import hanyeong
from hanyeong import ModelError, SettingsError
from hanyeong.training.batches import next_origin
from hanyeong.training.request import parse_also
from hanyeong.training.trainer import Trainer

OTHER = [(f"{n}번 상자를 열어요.", f"Open box {n}.") for n in range(60)]


@pytest.mark.parametrize(
    ("also", "sources", "shares"),
    [
        ((), [], []),
        ("a.tsv", ["a.tsv"], [0.5]),
        (["a.tsv=0.2", "b", "c"], ["a.tsv", "b", "c"], [0.2, 0.2, 0.2]),
        (["opus:ted2020=30%"], ["opus:ted2020"], [0.3]),
        (["https://example.org/get?id=7"], ["https://example.org/get?id=7"], [0.5]),
        ({"a.tsv": 0.1}, ["a.tsv"], [0.1]),
    ],
)
def test_shares_are_read(also, sources, shares):
    assert parse_also(also) == (sources, shares)


@pytest.mark.parametrize("also", [["a=0"], ["a=1"], ["a=-0.1"], ["a=0.6", "b=0.4"], ["a=30"]])
def test_impossible_shares_are_refused(also):
    with pytest.raises(SettingsError, match="shares of --also"):
        parse_also(also)


@pytest.mark.parametrize(("spent", "expected"), [(0.1, [500, 300, 200]), (0.95, [875, 75, 50])])
def test_each_corpus_has_its_share_of_the_steps_and_less_at_the_end(spent, expected):
    counts = Counter(next_origin([0.3, 0.2], step, spent) for step in range(1000))
    assert [counts[origin] for origin in range(3)] == pytest.approx(expected, abs=3)


def test_mixed_in_pairs_are_trained_on_and_never_held_out(corpus, tmp_path, monkeypatch):
    other, seen, step = write_tsv(tmp_path / "other.tsv", OTHER + PAIRS), [], Trainer.step

    def watched(trainer, batch, rate):
        tokenizer = trainer.folder.tokenizer("en")
        rows = [row.tolist() for part in batch.parts for row in part.target]
        seen.extend((batch.origin, tokenizer.decode(row)) for row in rows)
        return step(trainer, batch, rate)

    monkeypatch.setattr(Trainer, "step", watched)
    events, settings = [], TINY | {"slot_share": 0}
    options = {"epochs": 6, "settings": settings, "progress": events.append}
    folder = hanyeong.train(corpus, tmp_path / "m", also=f"{other}=0.6", **options).folder
    held = {pair.en for pair in hanyeong.read_corpus(sorted(folder.glob("data/*.tsv")))}
    assert len(held) == 2
    assert held < {en for _, en in PAIRS}
    assert not held & {text for _, text in seen}
    assert {origin for origin, text in seen if "box" in text} == {1}
    assert set(Counter(text for origin, text in seen if origin == 0).values()) == {6}
    assert "other.tsv" in messages(events, "also")[0]
    assert "60% of the steps" in (folder / "README.md").read_text(encoding="utf-8")
    with pytest.raises(ModelError, match="shares of --also"):
        hanyeong.train(corpus, folder, also=f"{other}=0.5", **options)
