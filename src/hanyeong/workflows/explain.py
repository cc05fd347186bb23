"""`hanyeong explain`: translate one sentence with the PyTorch model, and keep all that it did."""

import threading
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from hanyeong.devices import choose_device
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath, write_file
from hanyeong.model import Transformer
from hanyeong.report.explanation import Attention, Explanation, readable
from hanyeong.store.folder import ModelFolder
from hanyeong.store.weights import load_model
from hanyeong.text.normalize import normalize
from hanyeong.text.scripts import LETTER
from hanyeong.text.sentences import split_sentences
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.engines.reference import TorchEngine
from hanyeong.translation.results import Hypothesis
from hanyeong.translation.translator import BEAM, Translator

MOST_TOKENS = 100  # attention grows with the square of this, and so does the page

_FIRST_ONLY = Notice(
    "first-sentence", "A model reads one sentence at a time. Only the first is explained.", True
)
_TOO_LONG = (
    "The sentence is too long to explain: it must fit the model in one part, "
    f"and have at most {MOST_TOKENS} tokens. Give a shorter one."
)


class Explainer:
    """Load once, and explain many sentences. Threads may share one."""

    def __init__(self, model: StrPath, *, device: str = "cpu", progress: Listener = ignore) -> None:
        self._folder = ModelFolder.open(model, progress=progress)
        self._vocabularies = [tokenizer.vocabulary() for tokenizer in self._folder.tokenizers()]
        self._device = choose_device(device, progress)
        self._model = load_model(self._folder).to(self._device)
        self._lock = threading.Lock()  # attention is recorded on the model itself

    def explain(self, text: str, *, beam: int = BEAM, style: str | None = None) -> Explanation:
        sentences = [s for s in split_sentences(normalize(text))[::2] if LETTER.search(s)]
        # The Translator does the translating, so that its slots, tags and choices are explained.
        engine = _Witness(self._model)
        with self._lock:
            result = Translator(self._folder, engine).translate(
                sentences[0] if sentences else "", beam=beam, n_best=beam, style=style
            )
            if not engine.source:
                raise SettingsError("The text has no words for the model to read. Give a sentence.")
            if any(warning.code == "in-parts" for warning in result.warnings):
                raise SettingsError(_TOO_LONG)
            chosen = min(engine.hypotheses, key=lambda found: abs(found.score - result.score))
            written = chosen.tokens + [EOS] * chosen.ended
            weights, probabilities = self._replay(engine.source, written)
        return Explanation(
            direction=self._folder.direction,
            source=result.source,
            text=result.text,
            score=result.score,
            alternatives=result.alternatives,
            source_pieces=readable(engine.source, self._vocabularies[0]),
            target_pieces=readable(written, self._vocabularies[1]),
            probabilities=tuple(probabilities.tolist()),
            encoder=_layers(weights, "encoder", "self_attention"),
            decoder=_layers(weights, "decoder", "self_attention"),
            cross=_layers(weights, "decoder", "cross_attention"),
            warnings=(_FIRST_ONLY,) * (len(sentences) > 1) + result.warnings,
        )

    @torch.inference_mode()
    def _replay(self, read: list[int], written: list[int]) -> tuple[dict[str, Tensor], Tensor]:
        """Given the whole output at once, the causal mask makes each row one step of the search."""
        source = torch.tensor([read], device=self._device)
        target = torch.tensor([[SOS, *written[:-1]]], device=self._device)
        logits = self._model(source, target)[0]  # (target, vocab)
        logits[:, [PAD, SOS, UNK]] = -torch.inf  # as in the search
        probabilities = logits.softmax(dim=-1)[list(range(len(written))), written]
        return self._model.attention_weights(source, target), probabilities


class _Witness(TorchEngine):
    """An engine for one sentence, which remembers what it read and all that it found."""

    def __init__(self, model: Transformer) -> None:
        super().__init__(model)
        self.source: list[int] = []
        self.hypotheses: list[Hypothesis] = []

    def search(
        self, sources: Sequence[list[int]], limits: Sequence[int], beam: int, penalty: float
    ) -> list[list[Hypothesis]]:
        several = len(sources) > 1 or self.source not in ([], sources[0])
        if several or len(sources[0]) > MOST_TOKENS:
            raise SettingsError(_TOO_LONG)
        found = super().search(sources, limits, beam, penalty)
        self.source, self.hypotheses = sources[0], self.hypotheses + found[0]
        return found


def _layers(weights: dict[str, Tensor], stack: str, kind: str) -> Attention:
    found = (w for name, w in weights.items() if name.startswith(stack) and name.endswith(kind))
    return [layer[0].cpu().double().round(decimals=4).tolist() for layer in found]


def explain(
    model: StrPath,
    text: str,
    output: StrPath,
    *,
    beam: int = BEAM,
    style: str | None = None,
    device: str = "cpu",
    progress: Listener = ignore,
) -> Path:
    """Write the explanation of `text` to `output`, a page (.html) or a picture (.png)."""
    from hanyeong.report.explanation_page import page
    from hanyeong.report.explanation_picture import picture

    path = Path(output)
    render = {".html": page, ".htm": page, ".png": picture}.get(path.suffix.lower())
    if render is None:
        raise SettingsError(f"{path} has no format to write. End its name in .html or .png.")
    explainer = Explainer(model, device=device, progress=progress)
    explanation = explainer.explain(text, beam=beam, style=style)
    progress(Notice("translation", f"{explanation.source}\n→ {explanation.text}"))
    for warning in explanation.warnings:
        progress(warning)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, render(explanation))
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}. Choose another -o.") from error
    return path
