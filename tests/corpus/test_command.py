import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from corpus.corpus_files import HEADER, PAIRS, read, save, tsv, xlsx
from typer.testing import CliRunner

from hanyeong.cli import app
from hanyeong.corpus.statistics import Subwords
from hanyeong.corpus.survey import survey_corpus
from hanyeong.errors import CorpusError


def run(*arguments):
    return CliRunner().invoke(app, ["corpus", *map(str, arguments)], catch_exceptions=False)


@pytest.fixture
def corpus(tmp_path):
    save(tmp_path / "in" / "a.tsv", tsv([*PAIRS, ("[bold]빈칸", "")]))
    save(tmp_path / "in" / "b.xlsx", xlsx([HEADER, PAIRS[0], ("[red]봄", "[/red] spring")]))
    return tmp_path / "in"


def test_the_overview(corpus):
    result = run(corpus)
    for text in (*PAIRS[0], "in/a.tsv", "1 empty", "1 duplicate", "Total", "median", "■"):
        assert text in result.stdout
    assert "Korean from 원문, English from 번역문" in result.stderr


def test_json_accounts_for_every_row(corpus):
    survey = json.loads(run(corpus, "--json").stdout)
    assert (survey["rows"], survey["kept"]) == (8, 6)
    assert survey["dropped"] == {"empty": 1, "duplicate": 1}
    assert [(file["rows"], file["kept"]) for file in survey["files"]] == [(6, 5), (2, 1)]


def test_lengths(tmp_path):
    survey = survey_corpus(
        save(tmp_path / "a.tsv", tsv(("말 " * n, "ab " * n) for n in range(1, 101)))
    )
    assert list(survey["words"]["ko"].values()) == [5, 25, 50, 75, 95, 99, 100]
    assert [bar["en"] for bar in survey["histogram"]] == [2, 3, 5, 5, 5, 10, 20, 50]


def test_subwords_and_the_share_over_the_limit(tmp_path):
    letters = SimpleNamespace(encode_batch=lambda texts: list(map(list, texts)), pieces=list)
    path = save(tmp_path / "a.tsv", tsv([("봄날", "day"), ("봄", "spring")]))
    survey = survey_corpus(path, model=Subwords({"ko": letters, "en": letters}, max_length=5))
    assert survey["over_limit"] == {"pairs": 1, "share": 0.5}
    assert survey["examples"][0]["subwords"] == {"ko": ["봄", "날"], "en": ["d", "a", "y"]}


def test_writing_the_kept_and_the_dropped(corpus, tmp_path):
    run(corpus, "-o", tmp_path / "new" / "out.jsonl", "--dropped", tmp_path / "dropped.tsv")
    assert read(tmp_path / "new" / "out.jsonl") == read(corpus)
    assert (tmp_path / "dropped.tsv").read_text("utf-8") == tsv(
        [
            ("file", "row", "reason", "ko", "en"),
            ("in/a.tsv", 6, "empty", "[bold]빈칸", ""),
            ("in/b.xlsx", 2, "duplicate", *PAIRS[0]),
        ]
    )


@pytest.mark.parametrize("suffix", [".tsv", ".jsonl", ".csv", ".xlsx"])
def test_writing_the_dropped_when_there_are_none(tmp_path, suffix):
    run(save(tmp_path / "a.tsv", tsv(PAIRS)), "--dropped", tmp_path / f"dropped{suffix}")
    assert (tmp_path / f"dropped{suffix}").exists()


@pytest.mark.parametrize("option", ["-o", "--dropped"])
@pytest.mark.parametrize("source", ["", "a.tsv"])
def test_an_input_is_never_overwritten(corpus, option, source):
    before = (corpus / "a.tsv").read_bytes()
    with pytest.raises(CorpusError, match="part of the corpus"):
        run(corpus / source, option, corpus / ".." / "in" / "a.tsv")
    assert (corpus / "a.tsv").read_bytes() == before


def test_a_failed_reading_leaves_the_old_output(corpus, tmp_path):
    save(corpus / "z.xlsx", "damaged")
    with pytest.raises(CorpusError, match="damaged"):
        run(corpus, "-o", save(tmp_path / "out.tsv", "old"))
    assert (tmp_path / "out.tsv").read_text() == "old"


def test_a_mistake_is_one_message_and_status_2(corpus):
    command = [sys.executable, "-m", "hanyeong", "corpus", corpus, "-o", "out.doc"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=corpus)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.startswith("Error: out.doc") and ".xlsx" in result.stderr
