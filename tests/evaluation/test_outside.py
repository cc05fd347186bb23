"""Scoring a file of translations that were made elsewhere."""

import json
import random
import subprocess
import sys
import unicodedata

import pytest
from helpers import PAIRS, messages, write_tsv

from hanyeong import CorpusError, SettingsError, evaluate

KOREAN, ENGLISH = (list(side) for side in zip(*PAIRS, strict=True))
THEIR_ENGLISH = [line.replace("the", "a").replace(" is", "'s") for line in ENGLISH]
THEIR_KOREAN = [line.replace("요", "").replace("에 ", "로 ") for line in KOREAN]


def write(path, lines):
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("direction", "lines", "references"),
    [("ko-en", THEIR_ENGLISH, ENGLISH), ("en-ko", THEIR_KOREAN, KOREAN)],
)
def test_the_scores_are_those_of_sacrebleus_command(corpus, tmp_path, direction, lines, references):
    theirs = write(tmp_path / "theirs.txt", [*lines[:2], "", *lines[3:]])
    command = [sys.executable, "-m", "sacrebleu", write(tmp_path / "references.txt", references)]
    command += ["-i", theirs, "-l", direction, "-m", "bleu", "chrf", "-w", "6"]
    bleu, chrf = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    events = []
    scores = evaluate(theirs, corpus, progress=events.append)
    assert (scores.bleu, scores.chrf) == pytest.approx((bleu["score"], chrf["score"]))
    assert scores.signatures == {"bleu": bleu["signature"], "chrf": chrf["signature"]}
    assert (scores.overlap, scores.warnings) == (None, {"too-short": 1})
    assert "line 3" in messages(events, "blank-lines")[0]


@pytest.mark.parametrize(
    "content",
    [
        "\r\n".join(THEIR_KOREAN).encode("cp949"),
        "\r\n".join(THEIR_KOREAN).encode("utf-16"),
        "\r".join(THEIR_KOREAN).encode("utf-8-sig"),
        "\n\n".join(["", *THEIR_KOREAN]).encode(),
        "\t\n".join([*THEIR_KOREAN, "", " ", "\u200b"]).encode(),
        "\n".join(THEIR_KOREAN).replace(" ", "\u2028", 1).replace(" ", "\xa0").encode(),
        unicodedata.normalize("NFD", "\n".join(THEIR_KOREAN)).encode(),
    ],
    ids=["cp949", "utf-16", "cr", "double-spaced", "blank end", "other spaces", "decomposed"],
)
def test_how_a_file_was_saved_changes_no_score(corpus, tmp_path, content):
    (tmp_path / "saved").write_bytes(content)
    plain = write(tmp_path / "plain.txt", THEIR_KOREAN)
    assert evaluate(tmp_path / "saved", corpus) == evaluate(plain, corpus)


def test_a_word_of_the_other_language_in_each_line_does_not_turn_the_direction(corpus, tmp_path):
    english = write(tmp_path / "en.txt", [f"{line} 김치" for line in ENGLISH])
    korean = write(tmp_path / "ko.txt", [f"{line} OK" for line in KOREAN])
    assert min(evaluate(english, corpus).chrf, evaluate(korean, corpus).chrf) > 80


@pytest.mark.parametrize(
    ("name", "lines", "cause"),
    [
        ("a.txt", THEIR_ENGLISH[1:], "has 15 lines, and the test set has 16 pairs"),
        ("a.txt", ["English", *THEIR_ENGLISH, ""], r"has 18 lines \(1 blank\)"),
        ("a.txt", [""] * 16, "has no words"),
        ("a.tsv", ["\t".join(pair) for pair in PAIRS], "has columns"),
        ("a.jsonl", [json.dumps({"text": line}) for line in ENGLISH], "nor plain text"),
    ],
)
def test_a_file_that_is_not_a_line_for_each_pair_is_refused(corpus, tmp_path, name, lines, cause):
    with pytest.raises(CorpusError, match=cause):
        evaluate(write(tmp_path / name, lines), corpus)


def test_a_missing_file_is_not_taken_for_a_model(corpus, tmp_path):
    with pytest.raises(CorpusError, match=r"Cannot read .*theirs\.txt"):
        evaluate(tmp_path / "theirs.txt", corpus)


def test_a_lost_line_is_placed_even_if_the_count_is_right(tmp_path):
    rng = random.Random(0)
    lengths = [rng.randint(1, 20) for _ in range(200)]
    corpus = write_tsv(tmp_path / "a.tsv", [("비가 " * n, "rain " * n) for n in lengths])
    lines = ["snow " * n for n in lengths]
    del lines[99]
    with pytest.raises(CorpusError, match="near line 100"):
        evaluate(write(tmp_path / "short.txt", lines), corpus)
    events = []
    evaluate(write(tmp_path / "shifted.txt", [*lines, "more"]), corpus, progress=events.append)
    assert "near line 100" in messages(events, "shifted")[0]


def test_the_test_sets_own_lines_get_a_warning(corpus, tmp_path):
    events = []
    evaluate(write(tmp_path / "sources.txt", KOREAN), corpus, progress=events.append)
    assert messages(events, "same-as-test")


@pytest.mark.parametrize(
    ("keyword", "value", "flag"),
    [("glossary", {"비": "rain"}, "--glossary"), ("beam", 1, "--beam"), ("output", "out", "-o")],
)
def test_an_option_that_needs_a_model_is_refused(corpus, tmp_path, keyword, value, flag):
    with pytest.raises(SettingsError, match=flag):
        evaluate(write(tmp_path / "theirs.txt", THEIR_ENGLISH), corpus, **{keyword: value})
