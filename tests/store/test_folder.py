"""The folder, and the parts of it that are computed without torch, against the PyTorch model."""

import json
import shutil
import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

import pytest
import torch
from helpers import PAPER, random_model

from hanyeong import ModelError, model
from hanyeong.budget import Budget
from hanyeong.store import tensors
from hanyeong.store.folder import ModelFolder
from hanyeong.store.record import Base, Imported, Result, Run, StoredScores

ROOT = Path(__file__).parents[2]


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(ROOT / "tests/fixtures/format-1/model", tmp_path / "old")


def test_the_run_record_keeps_format_1s_json_and_is_written_only_by_save(old):
    stored = json.loads((old / "config.json").read_bytes())["run"]
    folder = ModelFolder.read(old)
    assert folder.run.budget == Budget(20, "steps")
    assert folder.run.to_json() == stored | {"length_penalty": 1.0}

    scores = StoredScores(1.0, 2.0, 3, {"chrf": "signature"})
    run = folder.run
    run.base, run.before, run.marks = Base("base", "00"), scores, {"slots": 4}
    run.result, run.imported = Result(5, 0.5, 6.0, 7, 8.0, scores), Imported("name", {"a": "b"})
    assert ModelFolder.read(old).run == Run.from_json(stored)
    folder.save()
    assert ModelFolder.read(old).run == run


@pytest.mark.parametrize("run", [None, 5, {"result": {"steps": 1}}, {"budget": "long"}])
def test_a_damaged_run_record_is_named(old, run):
    config = json.loads((old / "config.json").read_bytes())
    (old / "config.json").write_text(json.dumps(config | {"run": run}))
    with pytest.raises(ModelError, match=r"config\.json is damaged"):
        ModelFolder.read(old)


def test_the_sizes_are_those_of_the_models_parameters():
    for kind, bias, output_bias in product([{}, PAPER], [False, True], [False, True]):
        built = random_model(**kind | {"bias": bias, "output_bias": output_bias})
        assert tensors.sizes(built.shape) == {n: p.shape for n, p in built.named_parameters()}


@pytest.mark.parametrize("width", [16, 96, 512])
def test_the_sinusoids_are_the_models(width):
    # One unit in the last place of a frequency moves the angle at position 513 by 3e-5.
    ours, expected = tensors.sinusoids(514, width), model.sinusoids(torch.arange(514), width)
    torch.testing.assert_close(torch.from_numpy(ours), expected, atol=4e-5, rtol=0)


def test_a_folder_translates_without_what_the_light_install_omits(old):
    light = tomllib.loads((ROOT / "translate-only/pyproject.toml").read_text("utf-8"))
    omitted = light["tool"]["hatch"]["metadata"]["hooks"]["custom"]["omit"]
    absent = [name.replace("-", "_").replace("fonttools", "fontTools") for name in omitted]
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); import hanyeong.server.run; "
    code += "from hanyeong.cli import main; main()"
    command = [sys.executable, "-c", code, "translate", old, "비가 와요.", "--device=cpu"]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0 and done.stdout.strip(), done.stderr.decode()
