import errno
import itertools
import json
import shutil

import openpyxl
import pytest
import torch
from helpers import PAIRS, TINY, messages, snapshot, write_tsv
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import hanyeong
from hanyeong import CorpusError, HanyeongError, ModelError, SettingsError, Validation
from hanyeong.cli.train import train as train_command
from hanyeong.store.folder import ModelFolder
from hanyeong.store.lock import lock_folder
from hanyeong.training.tokens import TokenPairs
from hanyeong.training.trainer import Trainer
from hanyeong.training.validation import Validator


def train(corpus, folder, *, settings=None, **options):
    events = []
    options = {"steps": 4} | options
    result = hanyeong.train(
        corpus, folder, settings=TINY | (settings or {}), progress=events.append, **options
    )
    return result, events


def config(folder):
    return json.loads((folder / "config.json").read_bytes())


def test_the_folder_is_whole_and_only_data_holds_corpus_text(trained):
    names = {path.name for path in trained.iterdir()}
    assert names >= {
        "config.json",
        "model.safetensors",
        "tokenizer.json",
        "metrics.jsonl",
        "README.md",
    }
    assert "chrF" in (trained / "README.md").read_text(encoding="utf-8")
    for path, content in snapshot(trained).items():
        assert b"It is raining" not in content or {"data", "report.html"} & {*path.parts[-2:]}
        assert str(trained.parent).encode() not in content


def test_the_log_and_tensorboard_have_the_curve(trained):
    lines = [json.loads(line) for line in (trained / "metrics.jsonl").read_text().splitlines()]
    losses = {line["step"]: line["loss"] for line in lines if line["event"] == "train"}
    assert [line["step"] for line in lines if line["event"] == "validation"] == [50, 100]
    assert losses[100] < losses[20] / 2
    board = EventAccumulator(str(trained / "tensorboard")).Reload()
    assert {s.step: s.value for s in board.Scalars("train/loss")} == pytest.approx(losses)


def test_english_to_korean_with_a_vocabulary_each(corpus, tmp_path):
    result, events = train(
        corpus, tmp_path / "m", direction="en-ko", settings={"shared_vocab": False}
    )
    assert "ko-mecab" in result.test.signatures["bleu"]
    assert {path.name for path in result.folder.glob("tokenizer*")} == {
        "tokenizer.ko.json",
        "tokenizer.en.json",
    }
    (sample,) = next(event for event in events if isinstance(event, Validation)).samples
    assert (sample.reference, sample.source) in PAIRS
    assert hanyeong.Translator.load(result.folder).direction == "en-ko"


@pytest.mark.parametrize(("mark", "shared"), [("", False), (" open()", True)])
def test_the_languages_share_subwords_where_they_share_words(tmp_path, mark, shared):
    corpus = write_tsv(tmp_path / "pairs.tsv", [(ko + mark, en + mark) for ko, en in PAIRS])
    result = hanyeong.train(corpus, tmp_path / "m", steps=1)
    assert config(result.folder)["architecture"]["shared_vocab"] is shared


def test_two_workbooks_train_the_same_model_as_the_tsv(corpus, tmp_path):
    books = [tmp_path / f"1_구어체({number}).xlsx" for number in (1, 2)]
    for path, pairs in zip(books, (PAIRS[:8], PAIRS[7:]), strict=True):  # one pair is in both
        book = openpyxl.Workbook()
        for row in [("SID", "원문", "번역문"), *((n, *pair) for n, pair in enumerate(pairs))]:
            book.active.append(row)
        book.save(path)
    folders = [
        train(source, tmp_path / name)[0].folder
        for name, source in {"a": corpus, "b": books}.items()
    ]
    assert len({(folder / "model.safetensors").read_bytes() for folder in folders}) == 1


def test_the_classic_preset_trains_for_its_15_epochs(corpus, tmp_path):
    small = {
        "width": 16,
        "feed_forward": 16,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "max_length": 40,
    }
    events = []
    hanyeong.train(corpus, tmp_path / "m", preset="classic", settings=small, progress=events.append)
    validations = [event for event in events if isinstance(event, Validation)]
    assert [event.epochs for event in validations] == list(range(1, 16))
    assert all(event.training_loss > 0 for event in validations)
    assert "15 epochs" in messages(events, "budget")[0]
    assert "parameters" in messages(events, "parameters")[0]


def test_the_vocabulary_shrinks_and_says_so(corpus, tmp_path):
    result, events = train(corpus, tmp_path / "m", settings={"vocab_size": 32000})
    assert config(result.folder)["architecture"]["target_vocab"] < 1000
    assert "32,000" in messages(events, "vocabulary-shrunk")[0]


def test_pairs_of_5000_words_are_set_aside_and_counted(tmp_path):
    huge = [(f"{ko} " * 5000, f"{en} " * 5000) for ko, en in [("말", "word"), ("길", "road")]]
    corpus = write_tsv(tmp_path / "train.tsv", [*PAIRS[2:], huge[0]])
    valid = write_tsv(tmp_path / "valid.tsv", [PAIRS[0], huge[1]])
    test = write_tsv(tmp_path / "test.tsv", [PAIRS[1]])
    result, events = train(corpus, tmp_path / "m", valid=valid, test=test, clean=False)
    training, validation = messages(events, "too-long")
    assert "1 training" in training
    assert "1 validation" in validation
    tokens = TokenPairs.open(result.folder / "data")
    assert len(tokens) == 14
    assert tokens.source.lengths.max() <= TINY["max_length"]


def scripted_validation(monkeypatch, scores):
    scores = iter(scores)
    monkeypatch.setattr(Validator, "validate", lambda self: (5.0, next(scores), ()))


def test_the_best_weights_are_kept_and_patience_runs_out(corpus, tmp_path, monkeypatch):
    scripted_validation(monkeypatch, [10, 30, 20, 25, 99])
    folder, seen = tmp_path / "m", []

    def watch(event):
        if isinstance(event, Validation):
            seen.append((folder / "model.safetensors").read_bytes())

    chosen = TINY | {"validations": 10, "patience": 2}
    result = hanyeong.train(corpus, folder, steps=10, settings=chosen, progress=watch)
    assert (result.steps, result.valid_chrf) == (4, 30)
    assert seen[0] != seen[1] == seen[3] == (folder / "model.safetensors").read_bytes()


class FakeTime:
    """A clock that only steps and validations move. It notes each step's learning rate."""

    def __init__(self, monkeypatch, step_seconds, validation_seconds, suspended_at=None):
        self.wall, self.busy, self.rates = 0.0, 0.0, []
        step, validate, durations = Trainer.step, Validator.validate, iter(validation_seconds)

        def slow_step(trainer, batch, rate):
            self.rates.append(rate)
            self.work(step_seconds)
            if len(self.rates) == suspended_at:
                self.wall += 3600
                trainer.deadline.seconds()
            return step(trainer, batch, rate)

        def slow_validation(validator):
            self.work(next(durations))
            return validate(validator)

        monkeypatch.setattr("time.monotonic", lambda: self.wall)
        monkeypatch.setattr("time.process_time", lambda: self.busy)
        monkeypatch.setattr(Trainer, "step", slow_step)
        monkeypatch.setattr(Validator, "validate", slow_validation)

    def work(self, seconds):
        self.busy += seconds
        self.wall += seconds


@pytest.mark.parametrize(("step", "validation"), [(0.7, 0), (9.0, 0), (2.0, 6.0)])
def test_a_time_budget_bounds_the_call_and_is_used(corpus, tmp_path, monkeypatch, step, validation):
    clock = FakeTime(monkeypatch, step, itertools.repeat(validation))
    result, _ = train(corpus, tmp_path / "m", time="2m", steps=None)
    assert 90 <= clock.wall <= 120
    assert result.test is not None


def test_one_slow_validation_neither_ends_the_run_early_nor_drops_the_rate(
    corpus, tmp_path, monkeypatch
):
    clock = FakeTime(monkeypatch, 5.0, [4, 4, 4, 70, 4, 4])
    train(corpus, tmp_path / "m", time="10m", steps=None, settings={"validations": 6})
    assert 570 <= clock.wall <= 600
    drops = [before - after for before, after in itertools.pairwise(clock.rates)]
    assert max(drops) < max(clock.rates) / 10


def test_a_suspended_run_keeps_its_budget(corpus, tmp_path, monkeypatch):
    clock = FakeTime(monkeypatch, 2.0, itertools.repeat(0), suspended_at=5)
    train(corpus, tmp_path / "m", time="1m", steps=None)
    assert 45 <= clock.busy <= 60


def test_a_full_disk_under_tensorboard_is_one_warning(corpus, tmp_path, monkeypatch, capfd):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tensorboard.summary.writer.record_writer.RecordWriter.write", full)
    result, events = train(corpus, tmp_path / "m")
    (warning,) = messages(events, "save-failed")
    assert "tfevents" in warning
    assert (result.steps, capfd.readouterr().err) == (4, "")


def test_a_time_too_short_for_testing_still_gives_a_model(corpus, tmp_path):
    result, events = train(corpus, tmp_path / "m", time=0.001, steps=None)
    assert (result.steps, result.test) == (1, None)
    assert "larger --time" in messages(events, "little-time")[0]
    assert "hanyeong evaluate" in messages(events, "not-tested")[0]
    assert hanyeong.evaluate(result.folder, result.folder / "data/test.tsv").pairs == 1


def test_without_a_limit_a_time_is_chosen_and_announced(corpus, tmp_path):
    def stop_at_the_announcement(event):
        if getattr(event, "code", None) == "budget":
            raise LookupError(event.message)

    with pytest.raises(LookupError, match="for 1m on"):
        hanyeong.train(corpus, tmp_path / "m", progress=stop_at_the_announcement)
    assert (
        train(corpus, tmp_path / "m")[0].steps == 4
    )  # nothing was learned, so nothing is in the way


def test_the_seed_decides_and_the_callers_random_state_does_not(corpus, tmp_path):
    weights = []
    for number, seed in enumerate([1, 1, 2]):
        torch.manual_seed(number)
        state, threads = torch.get_rng_state(), torch.get_num_threads()
        result, _ = train(corpus, tmp_path / str(number), seed=seed, settings={"dropout": 0.1})
        weights.append((result.folder / "model.safetensors").read_bytes())
        assert torch.equal(torch.get_rng_state(), state)
        assert torch.get_num_threads() == threads
    assert weights[0] == weights[1] != weights[2]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"valid": "absent.tsv"}, "absent.tsv"),
        ({"config": "absent.toml"}, "absent.toml"),
        ({"base": "absent"}, "absent does not exist"),
        ({"preset": "clasic"}, "auto, portable, classic"),
        ({"direction": "ko-ja"}, "ko-en or en-ko"),
        ({"device": "tpu"}, "no device 'tpu'"),
        ({"settings": {"widht": 8}}, "Did you mean width"),
        ({"settings": {"width": 100, "heads": 3}}, "100 cannot be split among 3 heads"),
        ({"settings": {"width": 6, "heads": 2}}, "must be even"),
        ({"settings": {"width": 2_000_000}}, "GB"),
    ],
)
def test_mistakes_are_named_before_any_work(corpus, tmp_path, options, cause):
    events, options = [], {"settings": TINY} | options
    with pytest.raises(HanyeongError, match=cause):
        hanyeong.train(corpus, tmp_path / "m", steps=1, progress=events.append, **options)
    assert not (tmp_path / "m").exists()
    assert [event for event in events if getattr(event, "code", None) != "gpu-unused"] == []


def test_an_unreadable_corpus_leaves_no_folder(tmp_path):
    (tmp_path / "cut.xlsx").write_bytes(b"PK\x03\x04 cut off")
    with pytest.raises(CorpusError, match=r"cut\.xlsx"):
        train(tmp_path / "cut.xlsx", tmp_path / "m")
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("name", ["notes.txt", "config.json", "data/mine.tsv", "tokenizer.json"])
def test_a_folder_that_holds_something_else_is_left_alone(corpus, tmp_path, name):
    file = tmp_path / "m" / name
    file.parent.mkdir(parents=True)
    file.write_text("{}")
    with pytest.raises(ModelError, match="something other than a hanyeong run"):
        train(corpus, tmp_path / "m")
    assert snapshot(tmp_path / "m") == {file: b"{}"}


def test_an_output_that_is_a_file_is_refused(corpus):
    for output in (corpus, corpus / "below"):
        with pytest.raises(ModelError, match=r"pairs\.tsv"):
            train(corpus, output)
    assert len(corpus.read_bytes().splitlines()) == len(PAIRS)


def test_two_runs_cannot_write_one_folder(corpus, tmp_path):
    with lock_folder(tmp_path / "m") as scratch:
        with pytest.raises(ModelError, match="Another run"):
            train(corpus, tmp_path / "m")
        assert scratch.exists()


@pytest.mark.skipif(torch.version.cuda is not None, reason="needs a CPU-only build of torch")
def test_an_unused_nvidia_gpu_is_explained(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name == "nvidia-smi")
    (line,) = messages(train(corpus, tmp_path / "m")[1], "gpu-unused")
    assert "CPU-only build" in line
    with pytest.raises(SettingsError, match="CPU-only build"):
        train(corpus, tmp_path / "n", device="cuda")


def test_fine_tuning_starts_from_the_model_and_reports_before_and_after(trained, tmp_path):
    new = [(ko.replace(".", "!"), en.upper()) for ko, en in PAIRS]
    corpus = write_tsv(tmp_path / "new.tsv", new)
    held_out = write_tsv(tmp_path / "held.tsv", [(f"{ko} 네", f"{en} Y") for ko, en in new[:8]])
    before, events = snapshot(trained), []
    result = hanyeong.train(
        corpus,
        tmp_path / "m",
        base=trained,
        valid=held_out,
        test=held_out,
        steps=40,
        settings={"max_length": 50, "validations": 1},
        progress=events.append,
    )
    assert result.before.chrf == hanyeong.evaluate(trained, held_out).chrf < result.test.chrf
    assert [event.step for event in events if isinstance(event, Validation)] == [0, 40]
    assert config(result.folder)["tokenizers"] == config(trained)["tokenizers"]
    assert snapshot(trained) == before


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"settings": {"width": 32}}, "width is 64"), ({"direction": "en-ko"}, "translates ko-en")],
)
def test_fine_tuning_cannot_change_the_model(trained, corpus, tmp_path, options, cause):
    with pytest.raises(SettingsError, match=cause):
        hanyeong.train(corpus, tmp_path / "m", base=trained, **options)


def test_a_fine_tune_that_never_beats_its_start_says_so_and_keeps_its_penalty(
    trained, corpus, tmp_path, monkeypatch, capsys
):
    base = ModelFolder.read(shutil.copytree(trained, tmp_path / "base"))
    base.run.length_penalty = 3.0
    base.save()
    scripted_validation(monkeypatch, [50, 20])
    folder = tmp_path / "m"
    train_command(
        [str(corpus)], str(folder), steps=2, base=str(base.path), settings=["validations=1"]
    )
    out, errors = capsys.readouterr()
    assert "never beat the starting model" in errors
    assert "Length penalty: 3" in errors
    assert "chrF" not in out
    assert "starting model's weights" in out
    assert "Next:" not in errors
    assert ModelFolder.read(folder).run.length_penalty == 3
    for name in ("README.md", "report.html"):
        text = (folder / name).read_text(encoding="utf-8")
        assert "never beat" in text
        assert "they need 10 test pairs, not 1" in text


@pytest.mark.parametrize(("steps", "warned"), [(1, True), (20, False)])
def test_a_budget_of_under_one_epoch_is_warned_of(corpus, tmp_path, steps, warned):
    _, events = train(corpus, tmp_path / "m", steps=steps, settings={"batch_size": 40})
    assert bool(messages(events, "under-one-epoch")) is warned
