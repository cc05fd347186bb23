"""Imports point one way, and the light commands stay light."""

import ast
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest
from helpers import TINY, flags, run

import hanyeong

ROOT = Path(hanyeong.__file__).parent
LAYERS = [
    *("__main__", "cli", "server", "__init__", "workflows", "report", "training", "evaluation"),
    *("synthesis", "translation", "documents", "store", "model", "corpus", "tables"),
    *("devices", "config", "text", "data", "budget", "files", "events", "errors"),
]


def imports(root):
    """(importer, imported) for each import in the package, those in functions too.

    A module is its path's parts, such as ("cli", "serve") or ("cli", "__init__").
    """
    modules = {path.relative_to(root).with_suffix("").parts: path for path in root.rglob("*.py")}
    for importer, path in modules.items():
        for name in imported_names(path):
            package, *parts = name.split(".")
            if package == root.name:
                # The name is a module, a package, or something defined in one of those.
                choices = [parts, [*parts, "__init__"], parts[:-1], [*parts[:-1], "__init__"]]
                yield importer, next(m for m in map(tuple, choices) if m in modules)


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def circles(root):
    """A circle for each package whose modules and subpackages import each other in one.

    An import counts in the innermost package that holds both of its ends. So any circle of
    modules shows too, in the innermost package that holds all of them.
    """
    graphs = defaultdict(lambda: defaultdict(set))
    for importer, imported in imports(root):
        for depth, (one, other) in enumerate(zip(importer, imported, strict=False)):
            if one != other:
                graphs[importer[:depth]][one].add(other)
                break
    found = {}
    for package, graph in graphs.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            found["/".join(package)] = set(error.args[1])
    return found


def test_imports_point_down():
    def rank(module):
        return LAYERS.index(module[0])

    assert [(one, other) for one, other in imports(ROOT) if rank(other) < rank(one)] == []


def test_no_import_forms_a_circle_at_any_level():
    assert circles(ROOT) == {}


def test_no_module_is_imported_by_a_string():
    by_string = re.compile(rb"\b(import_module|__import__)\b")
    assert [path for path in ROOT.rglob("*.py") if by_string.search(path.read_bytes())] == []


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a": "import p.b", "b": "def f():\n    from p.a import x"}, {"": {"a", "b"}}),
        ({"q/__init__": "from p.q import a", "q/a": "from p.q import X"}, {"q": {"__init__", "a"}}),
        ({"q/r/a": "import p.q.b", "q/b": "import p.q.r.c", "q/r/c": ""}, {"q": {"r", "b"}}),
        ({"q/__init__": "from p.q import a", "q/a": "from p.q import b", "q/b": ""}, {}),
    ],
    ids=["in a function", "through a package's own file", "between packages only", "none"],
)
def test_the_search_for_circles_finds_each_kind(tmp_path, files, expected):
    for name, code in files.items():
        path = tmp_path / f"p/{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    assert circles(tmp_path / "p") == expected


@pytest.mark.parametrize("command", ["--help", "corpus"])
def test_light_commands_need_no_torch(command, corpus, trained):
    done = run(command, corpus, "--model", trained, without=["torch"])
    assert done.returncode == 0, done.stderr.decode()


def test_the_fast_engine_needs_no_torch(trained):
    done = run("translate", trained, "비가 와요.", "--device=cpu", without=["torch"])
    assert (done.stdout, done.stderr) == (b"It is raining.\n", b"")


def test_training_from_a_tsv_needs_no_format_library(corpus, tmp_path):
    absent = ["python_calamine", "xlsxwriter", "ijson", "pyarrow", "tensorboard", "mecab_ko"]
    absent += ["ctranslate2", "sentencepiece", "huggingface_hub", "fastapi", "matplotlib"]
    done = run("train", corpus, "-o", tmp_path / "m", "--steps=2", *flags(TINY), without=absent)
    assert done.returncode == 0, done.stderr.decode()
