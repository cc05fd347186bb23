import itertools
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from helpers import PAIRS, command, run, write_tsv
from typer.testing import CliRunner

from hanyeong import HanyeongError, Translator, read_corpus, translate_file
from hanyeong.cli import app

posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs a POSIX shell and signals")


def invoke(*arguments, input=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_one_line_out_for_each_line_in(trained, encoding):
    text = "비가 와요.\r\n\r\n12345\r\n내일 만나자.".encode(encoding)
    assert (
        invoke("translate", trained, input=text).stdout
        == "It is raining.\n\n12345\nSee you tomorrow.\n"
    )


def test_json_and_n_best(trained):
    line = json.loads(invoke("translate", trained, "비가 와요.", "--n-best=3", "--json").stdout)
    assert (line["source"], line["text"], line["warnings"]) == ("비가 와요.", "It is raining.", [])
    assert line["score"] > line["alternatives"][0]["score"] >= line["alternatives"][1]["score"]
    plain = invoke("translate", trained, "비가 와요.", "--n-best=3").stdout
    assert plain.rstrip("\n").split("\t") == [
        line["text"],
        *(a["text"] for a in line["alternatives"]),
    ]


def test_a_file_is_translated_but_never_replaced(trained, tmp_path):
    source = tmp_path / "in.txt"
    source.write_text("비가 와요.\n", encoding="utf-8")
    invoke("translate", trained, "-i", source, "-o", tmp_path / "out.txt")
    assert (tmp_path / "out.txt").read_bytes() == b"It is raining.\n"
    with pytest.raises(HanyeongError, match="replace the input"):
        invoke("translate", trained, "-i", source, "-o", source)
    assert source.read_text(encoding="utf-8") == "비가 와요.\n"


def test_a_document_and_a_table_are_translated_by_their_extensions(trained, tmp_path):
    (tmp_path / "a.MD").write_text("# 비가 와요.\n\n    비가 와요.\n", encoding="cp949")
    shown = invoke("translate", trained, "-i", tmp_path / "a.MD").stdout
    assert shown == "# It is raining.\n\n    비가 와요.\n"
    (tmp_path / "a.csv").write_text("id,원문\n7,비가 와요.\n", encoding="utf-8")
    invoke("translate", trained, "-i", tmp_path / "a.csv", "-o", tmp_path / "b.csv", "--column=2")
    rows = (tmp_path / "b.csv").read_text(encoding="utf-8-sig").splitlines()
    assert rows[1] == "7,비가 와요.,It is raining."


@pytest.mark.parametrize(
    ("name", "flag", "complaint"),
    [
        ("a.pdf", "--beam=1", "Save it as plain text"),
        ("a.txt", "--column=1", "is for a table"),
        ("a.csv", "--column=1", "Give -o"),
        ("missing.txt", "--beam=1", "Cannot read"),
    ],
)
def test_a_file_that_cannot_be_translated_so_is_refused(trained, tmp_path, name, flag, complaint):
    with pytest.raises(HanyeongError, match=complaint):
        invoke("translate", trained, "-i", tmp_path / name, flag)


def test_a_failure_midway_leaves_the_old_output(trained, tmp_path):
    source, output = tmp_path / "in.txt", tmp_path / "out.txt"
    source.write_bytes("비가 와요.\n".encode() * 30_000 + b"\xff\n")
    output.write_text("old")
    with pytest.raises(HanyeongError, match="line 30,001"):
        translate_file(Translator.load(trained), source, output)
    assert (output.read_text(), len(list(tmp_path.iterdir()))) == ("old", 2)


def test_warnings_name_their_line_and_a_glossary_is_applied(trained, tmp_path):
    (tmp_path / "terms.tsv").write_text("한빛\tHanbit\n", encoding="utf-8")
    text = "한빛\nThis is not Korean at all.\n"
    result = invoke("translate", trained, "--glossary", tmp_path / "terms.tsv", input=text)
    assert result.stdout.startswith("Hanbit\n")
    assert "Warning: line 2: " in result.stderr


def test_a_program_that_writes_a_line_and_waits_gets_its_answer(trained):
    line = command("translate", trained)
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        for ko, en in PAIRS[:3]:
            process.stdin.write(f"{ko}\n".encode())
            process.stdin.flush()
            assert process.stdout.readline().decode() == f"{en}\n"
        watchdog.cancel()


def test_evaluate_json(trained, corpus):
    result = invoke("evaluate", trained, corpus, "--json")
    scores = json.loads(result.stdout)
    assert (round(scores["bleu"]), round(scores["chrf"]), scores["pairs"]) == (100, 100, len(PAIRS))
    assert "version" in scores["signatures"]["chrf"]
    assert "trained on" in result.stderr


def test_the_demo_shows_held_out_sentences_and_the_next_command(tmp_path, monkeypatch):
    monkeypatch.setattr("hanyeong.workflows.demo.STEPS", 4)
    monkeypatch.setattr(
        "hanyeong.workflows.demo.SETTINGS", {"width": 16, "max_length": 12, "validations": 1}
    )
    monkeypatch.chdir(tmp_path)  # where a small corpus of that name comes before the built-in one
    pairs = list(itertools.islice(read_corpus("starter"), 600))
    (tmp_path / "starter").mkdir()
    write_tsv(tmp_path / "starter/part.tsv", pairs)
    shown = invoke("demo", "-o", tmp_path / "m").stdout
    first = (tmp_path / "m/data/test.tsv").read_text(encoding="utf-8").split("\t")[0]
    assert shown.index("Where is the bathroom?") < shown.index("화장실") < shown.index(first)
    assert "model-written" in shown
    assert f"translate {tmp_path / 'm'}" in shown.replace('"', "")


def test_a_mistake_gives_status_2_and_no_traceback(tmp_path):
    done = run("translate", tmp_path / "없는 모델", "네", env={"PYTHONIOENCODING": "cp1252"})
    assert (done.returncode, done.stdout) == (2, b"")
    assert "없는 모델 does not exist" in done.stderr.decode()
    assert b"Traceback" not in done.stderr


def test_output_is_utf8_in_any_locale(trained):
    done = run(
        "translate",
        trained,
        "비가 와요.",
        "--json",
        env={"LC_ALL": "C", "PYTHONIOENCODING": "cp1252"},
    )
    assert json.loads(done.stdout.decode())["source"] == "비가 와요."


def test_a_reader_that_leaves_early_causes_no_traceback(trained, tmp_path):
    (tmp_path / "in.txt").write_text("비가 와요.\n" * 20_000, encoding="utf-8")
    line = command("translate", trained, "-i", tmp_path / "in.txt")
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"It is raining.\n"
        process.stdout.close()
        assert process.stderr.read() == b""


def in_shell(script, *arguments, **options):
    """Run `script`, in which "$@" is the command. Gives the status and the last line of stderr."""
    line = ["sh", "-c", script, "sh", *command(*arguments)]
    done = subprocess.run(line, stderr=subprocess.PIPE, encoding="utf-8", timeout=200, **options)
    assert "Traceback" not in done.stderr and "Exception" not in done.stderr
    return done.returncode, done.stderr.rstrip("\n").rpartition("\n")[2]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="There is no /dev/full")
@pytest.mark.parametrize(
    "line",
    ["--help", "corpus FILE", "corpus FILE --json", "translate MODEL 네", "evaluate MODEL FILE"],
)
def test_a_full_disk_under_standard_output_is_an_error(trained, corpus, line):
    arguments = [{"MODEL": trained, "FILE": corpus}.get(word, word) for word in line.split()]
    error = "Error: Cannot write standard output: No space left on device."
    assert in_shell('exec "$@" > /dev/full', *arguments) == (2, error)


@posix
def test_a_short_write_to_unbuffered_output_is_an_error(trained, tmp_path):
    Translator.load(trained)  # the engine's files are larger than the limit
    script = 'ulimit -f 1; PYTHONUNBUFFERED=1 exec "$@" > part.txt'
    lines = ["비가 와요."] * 100  # their translations go out in one write
    found = in_shell(script, "translate", trained, *lines, cwd=tmp_path)
    assert found == (2, "Error: Cannot write standard output: File too large.")
    assert (tmp_path / "part.txt").read_text().startswith("It is raining.\n")


@posix
def test_a_closed_output_is_an_error_but_a_closed_pipe_is_quiet(corpus):
    error = "Error: Cannot write standard output: Bad file descriptor."
    assert in_shell('exec "$@" >&-', "corpus", corpus, "--json") == (2, error)
    reader, writer = os.pipe()
    os.close(reader)
    status, said = in_shell('exec "$@"', "corpus", corpus, "--json", stdout=writer)
    os.close(writer)
    assert status == 1 and "Error" not in said


@posix
@pytest.mark.parametrize(
    ("name", "trap", "status"), [("TERM", ":", 143), ("HUP", ":", 129), ("HUP", "", 0)]
)
def test_a_signal_unwinds_unless_it_is_ignored(trained, tmp_path, name, trap, status):
    output = tmp_path / "out.txt"
    line = [
        "sh",
        "-c",
        f'trap "{trap}" {name}; exec "$@"',
        "sh",
    ]  # an empty trap is what nohup sets
    line += command("translate", trained, "-o", output)
    with subprocess.Popen(line, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(b"This is not Korean at all.\n")
        process.stdin.flush()
        assert b"Warning" in process.stderr.readline()  # so the output is being written
        process.send_signal(signal.Signals[f"SIG{name}"])
    assert process.returncode == status
    assert list(tmp_path.iterdir()) == ([] if status else [output])


@pytest.mark.parametrize("line", ["train FILE -o OUT", "explain MODEL 네 -o OUT"])
def test_a_command_that_needs_torch_says_what_to_install(trained, corpus, tmp_path, line):
    words = {"MODEL": trained, "FILE": corpus, "OUT": tmp_path / "out.html"}
    done = run(*(words.get(word, word) for word in line.split()), without=["torch"])
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [corpus])
    assert done.stderr.startswith(b"Error: This needs torch") and b"pip install" in done.stderr
