"""The demo: train on the starter corpus, and translate sentences that the model has not seen."""

from hanyeong.corpus import read_corpus
from hanyeong.events import Listener, Sample, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import DATA
from hanyeong.translation.translator import Translator
from hanyeong.workflows.train import train

# Steps and not a time, so that a slow computer takes longer and ends with as good a model.
STEPS = 2400
SETTINGS = {
    "width": 96,
    "encoder_layers": 2,
    "decoder_layers": 1,
    "batch_size": 1000,
    "validations": 4,
}
SHOWN = 8


def demo(model: StrPath, *, progress: Listener = ignore) -> list[Sample]:
    result = train("starter", model, steps=STEPS, settings=SETTINGS, progress=progress)
    test = list(read_corpus(result.folder / DATA / "test.tsv", clean=False))
    held_out = test[:: len(test) // SHOWN][:SHOWN]  # evenly spaced, the bad with the good
    translations = Translator.load(model).translate([pair.ko for pair in held_out])
    return [Sample(p.ko, t.text, p.en) for p, t in zip(held_out, translations, strict=True)]
