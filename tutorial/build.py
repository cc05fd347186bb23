"""Builds the course's notebooks from source/*.md, or with --check compares them with it.

A source is a row of sections, each opened by a line such as `%% en`:

    en, ko      prose, always as a pair
    code        a cell that both languages share
    check       the cell that marks an exercise, whose stub is the code cell before it
    solution    shown folded; the build runs it, and then the check again

A chapter is executed once, and both notebooks get the outputs.
"""

import argparse
import base64
import hashlib
import io
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

HERE = Path(__file__).resolve().parent
HELPERS = ("course.py", "figures.py")
SOLUTION = {"en": "Solution", "ko": "풀이 보기"}
CONTENTS = {"en": "Contents", "ko": "차례"}
LANGUAGES = tuple(SOLUTION)
SOLVED = "✓"  # what course.checking prints
LARGEST = 600_000  # bytes in a notebook


class BuildError(Exception):
    pass


class Section(NamedTuple):
    kind: str
    text: str


def parse(text: str) -> list[Section]:
    before, *parts = re.split(r"^%% (.*)\n", text, flags=re.MULTILINE)
    sections = [Section(k, t.strip()) for k, t in zip(parts[::2], parts[1::2], strict=True)]
    kinds = "".join(f"{section.kind} " for section in sections)
    valid = re.match(r"(en ko |code check solution |code )*", kinds)
    if before.strip() or not sections or valid.end() < len(kinds):
        raise BuildError(
            f"section {valid[0].count(' ') + 1} is out of place. A source is made of "
            "`en ko`, `code` and `code check solution`, each opened by a `%% kind` line."
        )
    return sections


def execute(sections: list[Section], folder: Path) -> dict[int, list[NotebookNode]]:
    """The outputs of each section that is code, by its index. A solution has its check's."""
    cells = {}
    for index, (kind, text) in enumerate(sections):
        if kind not in LANGUAGES:
            again = f"\n{sections[index - 1].text}" if kind == "solution" else ""
            cells[index] = new_code_cell(text + again)
    client = NotebookClient(
        new_notebook(cells=list(cells.values())),
        kernel_name="python3",
        coalesce_streams=True,
        resources={"metadata": {"path": folder}},
        extra_arguments=["--log-level=ERROR"],
    )
    try:
        executed = client.execute()
    except CellExecutionError as error:
        raise BuildError(str(error)) from None
    outputs = {index: cell.outputs for index, cell in zip(cells, executed.cells, strict=True)}
    for index, each in outputs.items():
        vet(sections[index], each, folder)
        for data in (output.data for output in each if "image/png" in output.get("data", {})):
            data["image/png"] = _smaller(data["image/png"])
    return outputs


def vet(section: Section, outputs: list[NotebookNode], folder: Path) -> None:
    text = "".join(o.get("text", "") + o.get("data", {}).get("text/markdown", "") for o in outputs)
    if any(output.get("name") == "stderr" for output in outputs):  # as a missing glyph does
        problem = "gave a warning"
    elif any(str(path) in text for path in (folder.parent, HERE.parent, sys.prefix)):
        problem = "printed a path of this computer"
    elif section.kind == "check" and SOLVED in text:
        problem = "passes before the exercise is solved"
    elif section.kind == "solution" and SOLVED not in text:
        problem = "does not pass its check"
    else:
        return
    raise BuildError(f"this {section.kind} section {problem}:\n{section.text}\n-----\n{text}")


def _smaller(png: str) -> str:
    image, file = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB"), io.BytesIO()
    palette = image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    palette.save(file, "png", optimize=True)
    return base64.b64encode(file.getvalue()).decode()


def assemble(
    sections: list[Section], outputs: dict[int, list[NotebookNode]], language: str, footer: str
) -> NotebookNode:
    cells, count = [], 0
    for index, (kind, text) in enumerate(sections):
        if kind == language:
            cells.append(new_markdown_cell(text))
        elif kind == "solution":
            summary = f"<summary>{SOLUTION[language]}</summary>"
            folded = f"<details>{summary}\n\n```python\n{text}\n```\n\n</details>"
            cells.append(new_markdown_cell(folded))
        elif kind not in LANGUAGES:
            count += 1
            cells.append(new_code_cell(text, outputs=outputs[index], execution_count=count))
    cells.append(new_markdown_cell(footer))
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"  # random ones would change at every build
    helpers = "".join((HERE / name).read_text("utf-8") for name in HELPERS)
    metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python"},
        "helpers": hashlib.sha256(helpers.encode()).hexdigest()[:16],
    }
    return new_notebook(cells=cells, metadata=metadata)


def footer(name: str, names: list[str], language: str) -> str:
    other = "[한국어](../ko/{}.ipynb)" if language == "en" else "[English](../en/{}.ipynb)"
    place = names.index(name)
    links = [f"[← {each}]({each}.ipynb)" for each in names[:place][-1:]]
    links += [f"[{CONTENTS[language]}](../README.md)", other.format(name)]
    links += [f"[{each} →]({each}.ipynb)" for each in names[place + 1 :][:1]]
    return "---\n\n" + " · ".join(links)


def difference(path: Path, fresh: NotebookNode) -> str | None:
    """How the notebook at `path` is out of date, if it is. Numbers and pixels may differ."""
    if not path.exists():
        return "it is missing"
    old = nbformat.read(path, as_version=4)
    if [cell.source for cell in old.cells] != [cell.source for cell in fresh.cells]:
        return "its text or code differs from its source"
    if old.metadata.get("helpers") != fresh.metadata.helpers:
        return f"{' or '.join(HELPERS)} has changed"
    for number, cells in enumerate(zip(old.cells, fresh.cells, strict=True), 1):
        before, now = ([_lasting(o) for o in cell.get("outputs", [])] for cell in cells)
        if before != now:
            return f"cell {number} shows other package code, or other kinds of output"
    return None


def _lasting(output: NotebookNode) -> object:
    """Of a listing its text, and of any other output only its kind."""
    if output.get("metadata", {}).get("listing"):
        return output.data["text/markdown"]
    return output.output_type, sorted(output.get("data", {}))


def build(name: str, names: list[str], scratch: Path, *, check: bool) -> None:
    sections = parse((HERE / "source" / f"{name}.md").read_text("utf-8"))
    outputs = execute(sections, scratch / "notebooks")
    for language in LANGUAGES:
        notebook = assemble(sections, outputs, language, footer(name, names, language))
        path, text = HERE / language / f"{name}.ipynb", nbformat.writes(notebook) + "\n"
        if len(text.encode()) > LARGEST:
            raise BuildError(f"its notebook is over {LARGEST:,} bytes. Draw less.")
        if not check:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, "utf-8", newline="\n")
        elif reason := difference(path, notebook):
            raise BuildError(
                f"{language}/{path.name} is out of date: {reason}. "
                f"Run: python tutorial/build.py {name}"
            )


def main(arguments: list[str] | None = None) -> int:
    names = sorted(path.stem for path in (HERE / "source").glob("*.md"))
    parser = argparse.ArgumentParser(description="Execute the course, and write its notebooks.")
    parser.add_argument("chapters", nargs="*", help="parts of names, such as 04; default: all")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    options = parser.parse_args(arguments)
    for word in options.chapters:
        if not any(word in name for name in names):
            parser.error(f"no chapter has {word!r} in its name. They are: {', '.join(names)}")
    if os.environ.get("HANYEONG_CORPUS") and not options.check:
        parser.error("the notebooks would quote your corpus. Unset HANYEONG_CORPUS, or add --check")

    orphans = [p for each in LANGUAGES for p in HERE.glob(f"{each}/[0-9]*") if p.stem not in names]
    for path in orphans:
        print(f"{path.parent.name}/{path.name} has no source. Delete it.", file=sys.stderr)
    failed = bool(orphans)
    # The course runs on a copy, so that it neither reuses nor disturbs a reader's work folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        scratch = Path(temporary).resolve()
        (scratch / "notebooks").mkdir()
        for helper in HELPERS:
            shutil.copy(HERE / helper, scratch)
        for name in names:
            if any(word in name for word in options.chapters or [name]):
                print(name, flush=True)
                try:
                    build(name, names, scratch, check=options.check)
                except BuildError as error:
                    print(f"{name}: {error}", file=sys.stderr)
                    failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
