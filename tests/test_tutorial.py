"""The course's builder. Executing the course itself is `python tutorial/build.py --check`."""

import importlib.util
import re
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_output

TUTORIAL = Path(__file__).parent.parent / "tutorial"
_spec = importlib.util.spec_from_file_location("tutorial_build", TUTORIAL / "build.py")
build = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(build)

CHAPTER = "%% en\nHello\n%% ko\n안녕\n%% code\nx = 1\n%% check\nmark(x)\n%% solution\nx = 2\n"


def printed(text, name="stdout"):
    return new_output("stream", name=name, text=text)


def notebook(source=CHAPTER, listing="def f(): ...", number="0.25", language="en"):
    shown = new_output("display_data", {"text/markdown": listing}, metadata={"listing": True})
    outputs = {2: [shown, *[printed(number)] * bool(number)], 3: []}
    return build.assemble(build.parse(source), outputs, language, "footer")


@pytest.fixture
def committed(tmp_path):
    nbformat.write(notebook(), tmp_path / "chapter.ipynb")
    return tmp_path / "chapter.ipynb"


def test_a_notebook_has_one_language_and_folds_the_solution():
    korean = notebook(language="ko")
    nbformat.validate(korean)
    assert [cell.source for cell in korean.cells[:3]] == ["안녕", "x = 1", "mark(x)"]
    assert korean.cells[3].cell_type == "markdown"
    assert re.fullmatch(r"<details>.*x = 2.*</details>", korean.cells[3].source, re.DOTALL)


def test_other_numbers_do_not_make_a_notebook_stale(committed):
    assert build.difference(committed, notebook(number="0.26")) is None


@pytest.mark.parametrize(
    "change",
    [
        {"source": CHAPTER.replace("Hello", "Hi")},
        {"source": CHAPTER.replace("x = 1", "x = 0")},
        {"source": CHAPTER.replace("x = 2", "x = 3")},
        {"listing": "def f(y): ..."},
        {"number": ""},
    ],
    ids=["prose", "code", "solution", "package code", "an output gone"],
)
def test_a_stale_notebook_is_detected(committed, change):
    assert build.difference(committed, notebook(**change))


def test_changed_drawing_code_or_a_missing_file_is_stale(committed, tmp_path, monkeypatch):
    for name in build.HELPERS:
        (tmp_path / name).write_text("")
    monkeypatch.setattr(build, "HERE", tmp_path)
    assert "figures.py" in build.difference(committed, notebook())
    assert "missing" in build.difference(tmp_path / "other.ipynb", notebook())


@pytest.mark.parametrize(
    "source",
    ["", "%% en\nalone\n", "%% code\n1\n%% check\n2\n", "%% kode\n1\n", "stray\n%% code\n1\n"],
)
def test_a_malformed_source_is_refused(source):
    with pytest.raises(build.BuildError, match="out of place"):
        build.parse(source)


@pytest.mark.parametrize(
    ("kind", "text", "problem"),
    [
        ("check", "✓ Correct", "passes before"),
        ("solution", "✗ Not quite", "does not pass"),
        ("code", str(TUTORIAL.resolve()), "a path"),
    ],
)
def test_outputs_that_fail_the_build(kind, text, problem, tmp_path):
    with pytest.raises(build.BuildError, match=problem):
        build.vet(build.Section(kind, "x"), [printed(text)], tmp_path)


def test_a_missing_glyph_fails_the_build(tmp_path):
    # Matplotlib's own font has no Hangul.
    source = "%% code\nimport matplotlib.pyplot as plt\nplt.figure().text(0, 0, '책')\nplt.plot()\n"
    with pytest.raises(build.BuildError, match=r"(?s)warning.*Glyph"):
        build.execute(build.parse(source), tmp_path)


def test_a_reader_s_corpus_is_never_written_into_the_notebooks(monkeypatch, capsys):
    monkeypatch.setenv("HANYEONG_CORPUS", "mine.xlsx")
    with pytest.raises(SystemExit):
        build.main(["01"])
    assert "quote your corpus" in capsys.readouterr().err


@pytest.mark.parametrize("path", sorted(TUTORIAL.glob("source/*.md")), ids=lambda path: path.stem)
def test_each_chapter_has_an_exercise_a_place_in_the_contents_and_sound_links(path):
    text, contents = path.read_text("utf-8"), (TUTORIAL / "README.md").read_text("utf-8")
    assert "solution" in [section.kind for section in build.parse(text)]
    assert all(f"({language}/{path.stem}.ipynb)" in contents for language in build.LANGUAGES)
    assert all((path.parent / link).exists() for link in re.findall(r"\]\((\.\./.*?)\)", text))
