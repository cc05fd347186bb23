"""Imports point one way, and the light commands stay light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import TINY, flags

import hanyeong

ROOT = Path(hanyeong.__file__).parent
LAYERS = [
    *("__main__", "cli", "server", "__init__", "workflows", "report", "training", "evaluation"),
    *("translation", "documents", "store", "model", "corpus", "text"),
    *("devices", "config", "budget", "files", "events", "errors"),
]


def imported_layers(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            for name in [node.module] if hasattr(node, "module") else [a.name for a in node.names]:
                package, layer, *_ = [*name.split("."), "__init__"]
                if package == "hanyeong":
                    yield layer


def test_imports_point_down():
    for path in ROOT.rglob("*.py"):
        rank = LAYERS.index(path.relative_to(ROOT).parts[0].removesuffix(".py"))
        assert not [layer for layer in imported_layers(path) if LAYERS.index(layer) < rank], path


def run_without(modules, *arguments):
    code = f"import sys; sys.modules.update(dict.fromkeys({modules})); "
    code += "from hanyeong.cli import main; main()"
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True)


@pytest.mark.parametrize("command", ["--help", "corpus"])
def test_light_commands_need_no_torch(command, corpus, trained):
    done = run_without(["torch"], command, corpus, "--model", trained)
    assert done.returncode == 0, done.stderr.decode()


def test_the_fast_engine_needs_no_torch(trained):
    done = run_without(["torch"], "translate", trained, "비가 와요.", "--device=cpu")
    assert (done.stdout, done.stderr) == (b"It is raining.\n", b"")


def test_training_from_a_tsv_needs_no_format_library(corpus, tmp_path):
    absent = ["python_calamine", "xlsxwriter", "ijson", "pyarrow", "tensorboard", "mecab_ko"]
    absent += ["ctranslate2", "sentencepiece", "huggingface_hub", "fastapi", "matplotlib"]
    done = run_without(absent, "train", corpus, "-o", tmp_path / "m", "--steps=2", *flags(TINY))
    assert done.returncode == 0, done.stderr.decode()
