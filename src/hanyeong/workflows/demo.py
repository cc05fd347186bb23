"""The demo: translate with the ready models, then train one on the starter corpus and try it."""

from hanyeong.corpus import read_corpus
from hanyeong.events import Listener, Sample, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import DATA, READY
from hanyeong.translation.results import Translation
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
SENTENCES = {
    "ko-en": ["내일 회의는 몇 시에 시작해요?", "이 코드에는 버그가 있어요."],
    "en-ko": ["Where is the bathroom?", "I left my umbrella on the train."],
}


def try_ready_models() -> list[Translation]:
    return [
        translation
        for direction, sentences in SENTENCES.items()
        for translation in Translator.load(READY / direction).translate(sentences)
    ]


def demo(model: StrPath, *, progress: Listener = ignore) -> list[Sample]:
    result = train("starter", model, steps=STEPS, settings=SETTINGS, progress=progress)
    test = list(read_corpus(result.folder / DATA / "test.tsv", clean=False))
    held_out = test[:: len(test) // SHOWN][:SHOWN]  # evenly spaced, the bad with the good
    translations = Translator.load(model).translate([pair.ko for pair in held_out])
    return [Sample(p.ko, t.text, p.en) for p, t in zip(held_out, translations, strict=True)]
