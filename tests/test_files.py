import os
import subprocess
import sys

import pytest

from hanyeong.errors import SettingsError
from hanyeong.files import check_output, replacing, write_file
from hanyeong.store.atomic import atomic_folder

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links, pipes and modes")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "file"
    write_file(path, "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half of the new")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("file", "old")]


@posix
def test_links_and_pipes_are_written_through(tmp_path):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to("file")
    write_file(link, "text")
    assert (link.is_symlink(), (tmp_path / "file").read_text()) == (True, "text")

    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_file(pipe, "text")
    assert (pipe.is_fifo(), os.read(reader, 9)) == (True, b"text")
    os.close(reader)


@posix
def test_an_output_may_not_be_an_input_by_any_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = tmp_path / "in.txt"
    source.write_text("mine")
    (tmp_path / "link").symlink_to(source)
    (tmp_path / "hard").hardlink_to(source)
    (tmp_path / "other").write_text("mine")
    names = [source, "in.txt", f"../{tmp_path.name}/in.txt", "link", "hard"]
    harmless = [None, "missing", "https://example.invalid/a.tsv", "x" * 5000, {"a": "b"}]
    with source.open("rb") as redirected:
        for output in names:
            for each in [*names, redirected]:
                with pytest.raises(SettingsError, match="-o would replace"):
                    check_output(output, [*harmless, each])
        for output in [None, "other", "new", os.devnull]:
            check_output(output, [*harmless, *names, redirected, os.devnull])


@posix
def test_a_folders_files_are_inputs_and_a_new_file_there_is_not(tmp_path):
    model = tmp_path / "model"
    (model / "data").mkdir(parents=True)
    for name in ["model/report.html", "model/data/test.tsv", "blob", "other"]:
        (tmp_path / name).touch()
    for name, target in {"weights": "../blob", "broken": "nothing", "circle": "."}.items():
        (model / name).symlink_to(target)
    (tmp_path / "hard").hardlink_to(model / "report.html")
    for name in ["model/report.html", "model/data/test.tsv", "blob", "hard"]:
        with pytest.raises(SettingsError, match=f"{name}, which is in the input"):
            check_output(tmp_path / name, [model])
    for name in ["model/new.html", "other"]:
        check_output(tmp_path / name, [model])


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o400, 0o775])
def test_a_replaced_file_keeps_its_mode_and_is_never_wider(mode, tmp_path):
    path, plain = tmp_path / "file", tmp_path / "plain"
    write_file(path, "old")
    plain.touch()
    assert path.stat().st_mode == plain.stat().st_mode  # a new file follows the umask
    path.chmod(mode)
    with replacing(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 & ~mode == 0
        file.write(b"new")
    assert (path.stat().st_mode & 0o777, path.read_text()) == (mode, "new")


def test_a_name_as_long_as_the_system_allows_is_written(tmp_path):
    write_file(tmp_path / ("가" * 85), "text")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["text"]


WRITER = """
import sys
from pathlib import Path
from hanyeong.files import replacing
from hanyeong.store.atomic import atomic_folder

with replacing(Path("file")) as file, atomic_folder(Path("folder")) as draft:
    (draft / "half").touch()
    print(flush=True)
    sys.stdin.read()
"""


def test_what_a_kill_left_is_removed_and_what_is_being_written_is_not(tmp_path):
    own = {".notes.partial", ".notes.partial.lock", "next"}
    for name in own:
        (tmp_path / name).touch()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER], cwd=tmp_path, **pipes) as writer:
        writer.stdout.readline()
        during = set(tmp_path.rglob("*"))
        assert len(list(tmp_path.glob(".f*.partial"))) == 2
        write_file(tmp_path / "next", "text")
        assert set(tmp_path.rglob("*")) == during
        writer.kill()
    write_file(tmp_path / "next", "text")
    assert {each.name for each in tmp_path.iterdir()} == own


def test_one_process_may_write_several_things_in_a_folder_at_once(tmp_path):
    with replacing(tmp_path / "a") as file, atomic_folder(tmp_path / "b") as draft:
        file.write(b"a")
        write_file(draft / "inner", "b")
        write_file(tmp_path / "c", "c")
    assert sorted(each.name for each in tmp_path.rglob("*")) == ["a", "b", "c", "inner"]
