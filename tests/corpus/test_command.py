import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from corpus.corpus_files import HEADER, PAIRS, numbered, read, save, tsv, xlsx
from typer.testing import CliRunner

from hanyeong.cli import app
from hanyeong.corpus import read_corpus
from hanyeong.corpus.survey import Subwords, survey_corpus
from hanyeong.errors import CorpusError, SettingsError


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
    path = save(tmp_path / "a.tsv", tsv(("말 " * n, "ab " * n) for n in range(1, 101)))
    survey = survey_corpus(read_corpus(path))
    assert list(survey["words"]["ko"].values()) == [5, 25, 50, 75, 95, 99, 100]
    assert [bar["en"] for bar in survey["histogram"]] == [2, 3, 5, 5, 5, 10, 20, 50]


def test_subwords_and_the_share_over_the_limit(tmp_path):
    letters = SimpleNamespace(encode_batch=lambda texts: list(map(list, texts)), pieces=list)
    path = save(tmp_path / "a.tsv", tsv([("봄날", "day"), ("봄", "spring")]))
    model = Subwords({"ko": letters, "en": letters}, max_length=5)
    survey = survey_corpus(read_corpus(path), model=model)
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
    with pytest.raises(SettingsError, match=r"would replace .*the input"):
        run(corpus / source, option, corpus / ".." / "in" / "a.tsv")
    assert (corpus / "a.tsv").read_bytes() == before


def test_a_file_of_the_model_is_never_overwritten(corpus, tmp_path):
    model = shutil.copytree(Path(__file__).parents[1] / "fixtures/format-1/model", tmp_path / "m")
    with pytest.raises(SettingsError, match="would replace"):
        run(corpus, "--model", model, "-o", model / "data" / "test.tsv")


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


def test_the_encoding_is_told_or_given(tmp_path):
    path = save(tmp_path / "a.csv", "치킨,chicken".encode("cp949"))
    result = run(path)
    assert "치킨" in result.stdout and "a.csv is read as CP949" in result.stderr
    result = run(save(path, "치킨,chicken".encode("johab")), "--encoding", "johab")
    assert "치킨" in result.stdout and "is read as" not in result.stderr


FILLING = """
import resource, sys
from hanyeong import CorpusError, read_corpus
from hanyeong.corpus.survey import Path, survey_corpus
for limit in (500, 2_000, 5_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, 10**6))
    for count, suffix in ((count, suffix) for count in (200, 3) for suffix in sys.argv[1:]):
        try:
            corpus, output = read_corpus(f"{count}.tsv"), Path(f"out/{count}{suffix}")
            survey_corpus(corpus, output=output, dropped=Path("out/dropped.jsonl"))
        except CorpusError as error:
            print(limit, error)
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot limit a file's size")
def test_a_full_disk_is_a_clear_error_in_every_format(tmp_path):
    for count in (200, 3):
        save(tmp_path / f"{count}.tsv", tsv(numbered(count)))
    suffixes = [".tsv", ".jsonl", ".csv", ".xlsx"]
    command = [sys.executable, "-B", "-c", FILLING, *suffixes]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)
    assert result.stderr == ""
    failed = [line.partition(" cannot be written (")[0] for line in result.stdout.splitlines()]
    names = [*(f"200{suffix}" for suffix in suffixes), "3.xlsx"]
    assert failed == [f"{limit} out/{name}" for limit in (500, 2000, 5000) for name in names]
    assert not {path.name for path in (tmp_path / "out").iterdir()} & set(names)
