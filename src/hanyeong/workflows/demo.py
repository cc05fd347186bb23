"""The demo: train on the starter corpus, and translate sentences that the model has not seen."""

from importlib import resources

from hanyeong.corpus import read_corpus
from hanyeong.events import Listener, Sample, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import DATA
from hanyeong.translation.translator import Translator
from hanyeong.workflows.train import train

# Steps and not a time, so that a slow computer takes longer and ends with as good a model.
STEPS = 1000
SETTINGS = {
    "width": 96,
    "encoder_layers": 2,
    "decoder_layers": 2,
    "batch_size": 1000,
    "validations": 4,
}
SHOWN = 8


def demo(model: StrPath, *, progress: Listener = ignore) -> list[Sample]:
    with resources.as_file(resources.files("hanyeong.corpus") / "starter.tsv") as corpus:
        result = train(corpus, model, steps=STEPS, settings=SETTINGS, progress=progress)
    held_out = list(read_corpus(result.folder / DATA / "test.tsv", clean=False))[:SHOWN]
    translations = Translator.load(model).translate([pair.ko for pair in held_out])
    return [Sample(p.ko, t.text, p.en) for p, t in zip(held_out, translations, strict=True)]
