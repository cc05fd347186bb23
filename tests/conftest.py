import os
import signal
from dataclasses import replace

import pytest
from helpers import PAIRS, TINY, write_tsv
from hypothesis import settings

import hanyeong
from hanyeong.store.folder import ModelFolder
from hanyeong.store.record import Run
from hanyeong.translation.results import Hypothesis

pytest_plugins = ["browser"]

# An idle OpenMP thread spins by default, and so takes the core from another pytest-xdist worker.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANYEONG_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def signals_are_heard():
    """A background job ignores SIGINT, and nohup ignores SIGHUP. hanyeong respects that."""
    numbers = [each for each in signal.Signals if each.name in ("SIGINT", "SIGHUP")]
    before = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    yield
    for number, handler in before.items():
        signal.signal(number, handler)


@pytest.fixture
def corpus(tmp_path):
    return write_tsv(tmp_path / "pairs.tsv", PAIRS)


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A ko-en model that knows PAIRS by heart. Copy it before changing it."""
    root = tmp_path_factory.mktemp("trained")
    corpus, held_out = write_tsv(root / "pairs.tsv", PAIRS), root / "held-out.tsv"
    # Each held-out pair is a training pair with one more word, so better scores mean learning.
    write_tsv(held_out, [(f"{ko} 네", f"{en} Yes") for ko, en in PAIRS])
    chosen = TINY | {"width": 64, "batch_size": 400, "patience": 0}
    return hanyeong.train(
        corpus, root / "내 모델", valid=held_out, test=held_out, steps=100, settings=chosen
    ).folder


class Scripted:
    """An engine that answers with `script(text)`: a text, or several, best first."""

    name, workers = "scripted", 2

    def __init__(self, tokenizer, script):
        self.tokenizer, self.script, self.asked = tokenizer, script, []

    def search(self, sources, limits, beam, penalty):
        texts = [self.tokenizer.decode(ids) for ids in sources]
        self.asked += texts
        answers = ([a] if isinstance(a := self.script(text), str) else a for text in texts)
        return [
            [Hypothesis(self.tokenizer.encode(a), -1.0 - n, True) for n, a in enumerate(each)][
                :beam
            ]
            for each in answers
        ]


@pytest.fixture(scope="module")
def scripted(trained):
    def make(script, direction="ko-en", **marks):
        folder = ModelFolder.read(trained)
        settings = replace(folder.settings, max_length=120)
        run = Run(marks={"slots": 1000} | marks)
        folder = replace(folder, direction=direction, settings=settings, run=run)
        return hanyeong.Translator(folder, Scripted(folder.tokenizer("ko"), script))

    return make
