from dataclasses import replace

import pytest

from hanyeong import Translator
from hanyeong.store.folder import ModelFolder
from hanyeong.store.record import Run
from hanyeong.translation.results import Hypothesis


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
        return Translator(folder, Scripted(folder.tokenizer("ko"), script))

    return make
