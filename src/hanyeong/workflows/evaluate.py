"""`hanyeong.evaluate`: translate a test set as `translate` would, and score the result."""

from dataclasses import replace

from hanyeong.corpus import Sources, read_corpus
from hanyeong.corpus.pairs import Column, Where
from hanyeong.evaluation.metrics import Scores, score
from hanyeong.evaluation.overlap import count_seen
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import ModelFolder
from hanyeong.translation.translator import BATCH_SIZE, BEAM, Translator


def evaluate(
    model: StrPath,
    corpus: Sources,
    *,
    beam: int = BEAM,
    length_penalty: float = 1.0,
    batch_size: int = BATCH_SIZE,
    device: str = "auto",
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    progress: Listener = ignore,
) -> Scores:
    """BLEU and chrF of the folder `model` on every pair of `corpus`, which is not cleaned."""
    folder = ModelFolder.open(model)
    pairs = list(read_corpus(corpus, ko=ko, en=en, where=where, clean=False, progress=progress))
    translator = Translator.load(model, device=device, progress=progress)
    if seen := count_seen(folder.path, pairs):
        message = (
            f"{seen:,} of the {len(pairs):,} pairs have a sentence that the model was trained on, "
            "so these scores flatter it."
        )
        progress(Notice("overlap", message, warning=True))
    sources, references = zip(*map(folder.oriented, pairs), strict=True)
    translations = translator.translate(
        sources, beam=beam, length_penalty=length_penalty, batch_size=batch_size, progress=progress
    )
    scores = score([t.text for t in translations], references, folder.languages[1])
    return replace(scores, overlap=seen)
