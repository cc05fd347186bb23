"""The translate command never loses or destroys a file."""

import random
import shutil
import subprocess
import sys

import openpyxl
import pytest
from helpers import command, snapshot
from typer.testing import CliRunner

from hanyeong import CorpusError, SettingsError, Translator, translate_file
from hanyeong.cli import app

KO, EN = "비가 와요.", "It is raining."


@pytest.fixture(scope="module")
def translator(trained):
    return Translator.load(trained)


def translate(*arguments, input=None):
    arguments = ["translate", *map(str, arguments)]
    return CliRunner().invoke(app, arguments, input=input, catch_exceptions=False).stdout


def write(path, text=f"{KO}\n"):
    path.write_text(text, encoding="utf-8")
    return path


def test_the_output_never_replaces_the_glossary(trained, translator, tmp_path):
    source, terms = write(tmp_path / "in.txt"), write(tmp_path / "terms.tsv", "한빛\tHanbit\n")
    before = snapshot(tmp_path)
    with pytest.raises(SettingsError, match=r"would replace .*terms\.tsv"):
        translate(trained, KO, "--glossary", terms, "-o", terms)
    with pytest.raises(SettingsError, match=r"would replace .*terms\.tsv"):
        translate_file(translator, source, terms, glossary=[terms])
    assert snapshot(tmp_path) == before


def test_the_output_never_replaces_a_file_of_the_model(trained, tmp_path):
    model = shutil.copytree(trained, tmp_path / "model")
    translator, source = Translator.load(model), write(tmp_path / "in.txt")
    before = snapshot(model)
    with pytest.raises(SettingsError, match="would replace"):
        translate(model, KO, "-o", model / "config.json")
    with pytest.raises(SettingsError, match="would replace"):
        translate_file(translator, source, model / "model.safetensors")
    assert snapshot(model) == before


def test_the_output_never_replaces_the_file_on_standard_input(trained, tmp_path):
    source = write(tmp_path / "in.txt")
    with source.open("rb") as stdin:
        line = command("translate", trained, "-o", source)
        done = subprocess.run(line, stdin=stdin, capture_output=True)
    assert (done.returncode, source.read_text(encoding="utf-8")) == (2, f"{KO}\n")
    assert b"would replace" in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
def test_a_full_disk_under_a_workbook_is_a_clear_error(trained, tmp_path):
    book = openpyxl.Workbook()
    for _ in range(3000):  # more than any buffer holds
        book.active.append([KO])
    book.save(source := tmp_path / "in.xlsx")
    Translator.load(trained)  # writes the engine's files while there is room
    line = command("translate", trained, "-i", source, "-o", tmp_path / "out.xlsx")
    done = subprocess.run(["sh", "-c", 'ulimit -f 4; exec "$@"', "sh", *line], capture_output=True)
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [source])
    assert done.stderr.startswith(b"Error: Cannot write") and b"Traceback" not in done.stderr


@pytest.mark.parametrize("suffix", ["jsonl", "MO", "resx", "toml", "rst", "ttml", "hwp"])
def test_another_format_is_refused_unless_it_is_called_text(translator, tmp_path, suffix):
    source, output = write(tmp_path / f"in.{suffix}"), tmp_path / "out"
    with pytest.raises(CorpusError, match=rf"in\.{suffix}: its format is not.*--format text"):
        translate_file(translator, source, output)
    assert not output.exists()
    translate_file(translator, source, output, format="text")
    assert output.read_text() == f"{EN}\n"


@pytest.mark.parametrize(
    "content",
    [
        random.Random(0).randbytes(3000),
        bytes(3000),
        b"SQLite format 3\0\x10\0\1\1\0@  " + bytes(99),
    ],
    ids=["random", "zeros", "database"],
)
def test_a_binary_file_is_refused_whatever_its_name(translator, tmp_path, content):
    (source := tmp_path / "in.dat").write_bytes(content)
    with pytest.raises(CorpusError, match=r"in\.dat.* not .*text"):
        translate_file(translator, source, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [source]


@pytest.mark.parametrize("name", ["a.txt", "a.ko", "a.en", "a", "a.tok.src", "a.ko-en", "a.2024"])
def test_plain_text_may_have_any_other_name(translator, tmp_path, name):
    translate_file(translator, write(tmp_path / name), tmp_path / "out")
    assert (tmp_path / "out").read_text() == f"{EN}\n"


def test_the_format_applies_to_every_kind_of_input(trained, tmp_path):
    text, expected = f"# {KO}\n\n    {KO}", f"# {EN}\n\n    {KO}\n"
    source = write(tmp_path / "in.rst", f"{text}\n")
    assert translate(trained, "--format=markdown", "-i", source) == expected
    assert translate(trained, "--format=markdown", input=f"{text}\n") == expected
    assert translate(trained, "--format=markdown", text) == expected
    translate(trained, "--format=csv", "-o", tmp_path / "out", input=f"id;원문\n7;{KO}\n")
    assert (tmp_path / "out").read_text(encoding="utf-8-sig").endswith(f"\n7;{KO};{EN}\n")
    with pytest.raises(SettingsError, match=r"no format 'pdf'\. Choose text, markdown"):
        translate(trained, "--format=pdf", KO)


@pytest.mark.parametrize("format", ["text", "html"])
def test_an_encoding_that_cannot_be_detected_may_be_given(trained, format):
    given = f"{KO}\n".encode("johab")
    assert translate(trained, "--encoding=johab", "--format", format, input=given) == f"{EN}\n"


def test_a_folder_is_refused(translator, tmp_path):
    with pytest.raises(CorpusError, match="Cannot read"):
        translate_file(translator, tmp_path, tmp_path / "out")
