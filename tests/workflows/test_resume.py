"""A run that is stopped, killed, starved of disk or given a bad step loses nothing."""

import errno
import json
import math
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from helpers import PAIRS, TINY, command, flags, last_checkpoint, messages, snapshot, write_tsv

import hanyeong
from hanyeong import ModelError, TrainingError, Translator
from hanyeong.training.loss import Objective
from hanyeong.training.trainer import Trainer
from hanyeong.training.validation import Validator

SETTINGS = TINY | {"dropout": 0.2}
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def train(corpus, folder, **options):
    events = []
    options = {"steps": 12, "settings": SETTINGS} | options
    return hanyeong.train(corpus, folder, progress=events.append, **options), events


def train_until(step, corpus, folder, **options):
    """Press Ctrl-C during `step`."""
    steps, real = iter(range(1, 999)), Trainer.step

    def interrupted(*arguments):
        if next(steps) == step:
            signal.raise_signal(signal.SIGINT)
        return real(*arguments)

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "step", interrupted)
        train(corpus, folder, **options)


def assert_same_run(one, other):
    (tensors, state), (other_tensors, other_state) = last_checkpoint(one), last_checkpoint(other)
    torch.testing.assert_close(tensors, other_tensors, rtol=0, atol=0)
    assert state == other_state
    assert (one / "model.safetensors").read_bytes() == (other / "model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    root = tmp_path_factory.mktemp("undisturbed")
    return train(write_tsv(root / "pairs.tsv", PAIRS), root / "m")[0].folder


def test_12_steps_equal_5_a_stop_and_7(corpus, tmp_path, undisturbed):
    train_until(5, corpus, tmp_path / "m")
    arrays = {path: path.stat().st_mtime_ns for path in (tmp_path / "m/data").iterdir()}
    _, events = train(corpus, tmp_path / "m")
    assert messages(events, "resume") == ["Resuming from step 5."]
    assert_same_run(tmp_path / "m", undisturbed)
    assert {path: path.stat().st_mtime_ns for path in arrays} == arrays


def test_a_run_with_a_lexicon_and_a_mixed_in_corpus_resumes_exactly(corpus, tmp_path):
    other = write_tsv(tmp_path / "other.tsv", [(f"상자 {n}개", f"{n} boxes") for n in range(40)])
    options = {"also": other, "settings": SETTINGS | {"shared_vocab": False}}
    train_until(5, corpus, tmp_path / "m", **options)
    for name in ("m", "alone"):
        train(corpus, tmp_path / name, **options)
    assert "lexicon/ids" in last_checkpoint(tmp_path / "m")[0]
    assert_same_run(tmp_path / "m", tmp_path / "alone")


def test_a_model_inside_its_corpus_folder_resumes(corpus, tmp_path, undisturbed):
    train_until(5, tmp_path, tmp_path / "m")
    _, events = train(tmp_path, tmp_path / "m")
    assert "a model folder" in messages(events, "skipped")[0]
    assert_same_run(tmp_path / "m", undisturbed)


def test_a_moved_run_resumes_without_its_data_or_its_budget(corpus, tmp_path, undisturbed):
    train_until(5, corpus, tmp_path / "m")
    moved = (tmp_path / "m").rename(tmp_path / "옮긴 곳")
    shutil.rmtree(moved / "data")
    train(corpus, moved, steps=None)
    assert_same_run(moved, undisturbed)


@pytest.mark.parametrize(
    "harm", [lambda data: data[:-100], lambda data: data[:-100] + bytes(99) + b"x"]
)
def test_a_damaged_newest_checkpoint_gives_way_to_the_one_before(
    corpus, tmp_path, undisturbed, harm
):
    train_until(8, corpus, tmp_path / "m")
    newest = tmp_path / "m/checkpoints/step-000000008.safetensors"
    newest.write_bytes(harm(newest.read_bytes()))
    _, events = train(corpus, tmp_path / "m")
    assert newest.name in messages(events, "bad-checkpoint")[0]
    assert messages(events, "resume") == ["Resuming from step 6."]
    assert_same_run(tmp_path / "m", undisturbed)


def test_a_full_disk_warns_and_the_previous_checkpoint_serves(corpus, tmp_path, undisturbed):
    folder, events = tmp_path / "m", []
    train_until(3, corpus, folder)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.MonkeyPatch.context() as patch, pytest.raises(TrainingError, match="Make room"):

        def fill_the_disk(event):
            events.append(event)
            if getattr(event, "task", None) == "Training":
                patch.setattr("os.fsync", full)

        hanyeong.train(corpus, folder, steps=12, settings=SETTINGS, progress=fill_the_disk)
    assert "No space left" in messages(events, "save-failed")[0]
    assert not list(folder.rglob("*.partial"))
    assert messages(train(corpus, folder)[1], "resume") == ["Resuming from step 3."]
    assert_same_run(folder, undisturbed)


def poison(monkeypatch, steps):
    count, step, forward = [0], Trainer.step, Objective.forward

    def counted(*arguments):
        count[0] += 1
        return step(*arguments)

    def poisoned(self, *inputs):
        return forward(self, *inputs) * (
            math.nan if self.model.training and count[0] in steps else 1
        )

    monkeypatch.setattr(Trainer, "step", counted)
    monkeypatch.setattr(Objective, "forward", poisoned)


def test_one_bad_step_is_skipped_and_counted(corpus, tmp_path, monkeypatch):
    poison(monkeypatch, {3})
    result, events = train(corpus, tmp_path / "m")
    tensors, state = last_checkpoint(result.folder)
    assert (state["step"], state["skipped"]) == (12, 1)
    assert messages(events, "skipped-steps")
    assert all(tensor.isfinite().all() for tensor in tensors.values())


def test_bad_steps_in_a_row_stop_the_run_and_save_nothing_bad(corpus, tmp_path, monkeypatch):
    poison(monkeypatch, range(3, 99))
    with pytest.raises(TrainingError, match="10 times in a row at step 12"):
        train(corpus, tmp_path / "m", steps=20, save_every=1)
    assert all(tensor.isfinite().all() for tensor in last_checkpoint(tmp_path / "m")[0].values())
    assert math.isfinite(Translator.load(tmp_path / "m").translate("비가 와요.").score)


def test_a_finished_run_says_so_and_a_larger_budget_extends_it(corpus, tmp_path, undisturbed):
    folder = shutil.copytree(undisturbed, tmp_path / "m")
    before = snapshot(folder)
    result, events = train(corpus, folder)
    assert messages(events, "finished")
    assert (result.steps, snapshot(folder)) == (12, before)

    result, events = train(corpus, folder, steps=20)
    assert messages(events, "resume") == ["Resuming from step 12."]
    lines = [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]
    assert [line["step"] for line in lines if line["event"] == "validation"] == [6, 12, 20]
    assert train(corpus, folder, steps=None, epochs=12)[0].steps > result.steps == 20


@pytest.mark.parametrize(
    ("pairs", "options", "difference"),
    [
        (PAIRS, {"settings": SETTINGS | {"width": 32}}, "width was 16 and is now 32"),
        (PAIRS, {"settings": {}}, "width was 16 and is now not set"),
        (PAIRS, {"seed": 7}, "seed was 32 and is now 7"),
        (PAIRS, {"direction": "en-ko"}, "direction was ko-en"),
        (PAIRS[1:], {}, "training data had 14 pairs and now has 13"),
        (PAIRS[::-1], {}, "other text or order"),
    ],
)
def test_other_data_or_settings_are_named(tmp_path, undisturbed, pairs, options, difference):
    before = snapshot(undisturbed)
    with pytest.raises(ModelError, match=difference):
        train(write_tsv(tmp_path / "other.tsv", pairs), undisturbed, **options)
    assert snapshot(undisturbed) == before


def test_a_model_without_checkpoints_is_never_trained_over(corpus, tmp_path, undisturbed):
    folder = shutil.copytree(
        undisturbed, tmp_path / "m", ignore=shutil.ignore_patterns("checkpoints")
    )
    before = snapshot(folder)
    with pytest.raises(ModelError, match="--from"):
        train(corpus, folder, steps=20)
    assert snapshot(folder) == before


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: os.truncate(path, 500)])
def test_lost_weights_come_back_from_their_checkpoint(corpus, tmp_path, undisturbed, harm):
    folder = shutil.copytree(undisturbed, tmp_path / "m")
    harm(folder / "model.safetensors")
    assert messages(train(corpus, folder)[1], "weights-restored")
    assert_same_run(folder, undisturbed)


def test_lost_weights_that_no_checkpoint_has_are_said_to_be_gone(corpus, tmp_path, monkeypatch):
    scores, folder = iter([30, 20, 10, 10]), tmp_path / "m"
    monkeypatch.setattr(Validator, "validate", lambda self: (5.0, next(scores), ()))
    options = {"steps": 3, "settings": SETTINGS | {"validations": 3}}
    assert train(corpus, folder, **options)[0].valid_chrf == 30
    (folder / "model.safetensors").unlink()
    result, events = train(corpus, folder, **options)
    assert "of step 1, are gone" in messages(events, "weights-lost")[0]
    assert (result.steps, result.valid_chrf) == (3, 10)
    Translator.load(folder)

    (folder / "model.safetensors").unlink()
    shutil.rmtree(folder / "checkpoints")
    with pytest.raises(ModelError, match="weights are gone"):
        train(corpus, folder, **options)


@pytest.mark.parametrize("name", ["target.ids", "source.ids", "target.lengths"])
def test_damaged_token_files_are_made_again(corpus, tmp_path, undisturbed, name):
    train_until(5, corpus, tmp_path / "m")
    file = tmp_path / "m/data" / name
    file.write_bytes(bytes(file.stat().st_size))
    train(corpus, tmp_path / "m")
    assert_same_run(tmp_path / "m", undisturbed)


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.0005)


@posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_saves_and_exits(corpus, tmp_path, name):
    folder = tmp_path / "m"
    line = command("train", corpus, "-o", folder, "--steps=100000", *flags(SETTINGS))
    with subprocess.Popen(line, stderr=subprocess.PIPE) as process:
        log = folder / "metrics.jsonl"
        wait_for(lambda: log.exists() and log.stat().st_size, process)
        process.send_signal(signal.Signals[name])
        errors = process.communicate()[1].decode()
    assert process.returncode == 128 + signal.Signals[name]
    assert f"Stopped and saved at step {last_checkpoint(folder)[1]['step']:,}" in errors
    assert "Traceback" not in errors


@posix
def test_a_run_killed_at_random_moments_ends_like_one_left_alone(corpus, tmp_path):
    folder, rng = tmp_path / "killed", random.Random(0)
    options = {"steps": 150, "settings": SETTINGS | {"validations": 10, "patience": 0}}
    line = command(
        "train", corpus, "-o", folder, "--steps=150", "--save-every=1", *flags(options["settings"])
    )
    for moment in ["preparing", "saving", "any", "saving", "any"]:
        with subprocess.Popen(line, stderr=subprocess.DEVNULL) as process:
            half_written = (
                f"{'' if moment == 'preparing' else 'checkpoints/'}.*.{process.pid}.partial"
            )
            wait_for(lambda pattern=half_written: any(folder.glob(pattern)), process)
            time.sleep(rng.uniform(0.01, 0.15) if moment == "any" else 0)
            process.kill()
        assert process.returncode == -signal.SIGKILL
        if (folder / "model.safetensors").exists():
            Translator.load(folder)
    assert messages(train(corpus, folder, **options)[1], "resume")
    assert_same_run(folder, train(corpus, tmp_path / "alone", **options)[0].folder)
    assert not list(folder.rglob("*.partial"))


@pytest.mark.parametrize("version", [1, 2])
def test_a_folder_of_each_format_still_translates_and_resumes(tmp_path, version):
    """The fixture was stopped with Ctrl-C. Never rewrite it: add one for each new format."""
    fixture = Path(__file__).parents[1] / f"fixtures/format-{version}"
    folder = shutil.copytree(fixture / "model", tmp_path / "m")
    expected = json.loads((fixture / "expected.json").read_bytes())
    result = Translator.load(folder, engine="torch").translate(expected["source"])
    assert (result.text, result.score) == (
        expected["text"],
        pytest.approx(expected["score"], abs=1e-4),
    )

    _, events = train(fixture / "pairs.tsv", folder, steps=None, settings=expected["settings"])
    assert messages(events, "resume") == [f"Resuming from step {expected['stopped_at']}."]
    last = [event for event in events if isinstance(event, hanyeong.Validation)][-1]
    assert (last.step, last.loss) == (
        expected["steps"],
        pytest.approx(expected["final_loss"], abs=0.02),
    )
