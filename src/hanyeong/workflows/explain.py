"""`hanyeong explain`: translate one sentence with the PyTorch model, and keep all that it did."""

import threading
from pathlib import Path

import torch
from torch import Tensor

from hanyeong.devices import choose_device
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath, write_file
from hanyeong.report.explanation import Attention, Explanation, readable
from hanyeong.store.folder import ModelFolder
from hanyeong.store.weights import load_model
from hanyeong.text import marks
from hanyeong.text.normalize import normalize
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.results import Alternative, Hypothesis
from hanyeong.translation.search import beam_search

MOST_TOKENS = 100  # attention grows with the square of this, and so does the page


class Explainer:
    """Load once, and explain many sentences. Threads may share one."""

    def __init__(self, model: StrPath, *, device: str = "cpu") -> None:
        self._folder = ModelFolder.open(model)
        self._source, self._target = self._folder.tokenizers()
        self._vocabularies = self._source.vocabulary(), self._target.vocabulary()
        self._device = choose_device(device, ignore)
        self._model = load_model(self._folder).to(self._device)
        self._lock = threading.Lock()  # attention is recorded on the model itself

    def explain(self, text: str, *, beam: int = 4, style: str | None = None) -> Explanation:
        if beam < 1:
            raise SettingsError(f"beam must be 1 or more, not {beam}.")
        text = normalize(text)
        tag, warnings = self._tag(style)
        ids = self._encode(text, tag)
        read = [*self._source.start, *ids, EOS]
        limit = min(3 * len(ids) + 12, 2 * self._folder.settings.max_length)
        with self._lock, torch.inference_mode():
            source = self._tensor(read)[None]
            best, *others = beam_search(self._model, source, self._tensor([limit]), beam=beam)[0]
            written = best.tokens + [EOS] * best.ended
            # Given the whole output at once, the causal mask makes each row one step of the search.
            target = self._tensor([SOS, *written[:-1]])[None]
            weights = self._model.attention_weights(source, target)
            logits = self._model(source, target)[0]  # (target, vocab)
            logits[:, [PAD, SOS, UNK]] = -torch.inf  # as in the search
            probabilities = logits.softmax(dim=-1).gather(1, self._tensor(written)[:, None])
        if not best.ended:
            warnings += [Notice("length-limit", "The translation ran into its length limit.", True)]
        return Explanation(
            direction=self._folder.direction,
            source=text,
            text=self._decode(best),
            score=best.score,
            alternatives=tuple(Alternative(self._decode(h), h.score) for h in others),
            source_pieces=readable(read, self._vocabularies[0]),
            target_pieces=readable(written, self._vocabularies[1]),
            probabilities=tuple(probabilities[:, 0].tolist()),
            encoder=_layers(weights, "encoder", "self_attention"),
            decoder=_layers(weights, "decoder", "self_attention"),
            cross=_layers(weights, "decoder", "cross_attention"),
            warnings=tuple(warnings),
        )

    def _tag(self, style: str | None) -> tuple[str, list[Notice]]:
        if style is None:
            return "", []
        if style not in marks.TAGS:
            raise SettingsError(f"There is no style {style!r}. Choose {', '.join(marks.TAGS)}.")
        if self._folder.direction != "en-ko":
            raise SettingsError("A style is a Korean speech level, and this model writes English.")
        if marks.TAGS[style] in self._vocabularies[0]:
            return marks.TAGS[style], []
        return "", [Notice("style", f"This model has not learned the {style} style.", True)]

    def _encode(self, text: str, tag: str) -> list[int]:
        if not text:
            raise SettingsError("There is nothing to explain: the text is empty. Give a sentence.")
        ids = self._source.encode(tag + text)
        most = min(MOST_TOKENS, self._folder.settings.max_length - 2)
        if len(ids) > most:
            raise SettingsError(
                f"The text has {len(ids):,} tokens, and {most} is the most that can be explained "
                "with this model. Give one sentence, or a shorter one."
            )
        return ids

    def _decode(self, hypothesis: Hypothesis) -> str:
        return marks.label(normalize(self._target.decode(hypothesis.tokens)))

    def _tensor(self, values: list[int]) -> Tensor:
        return torch.tensor(values, device=self._device)


def _layers(weights: dict[str, Tensor], stack: str, kind: str) -> Attention:
    found = (w for name, w in weights.items() if name.startswith(stack) and name.endswith(kind))
    return [layer[0].cpu().double().round(decimals=4).tolist() for layer in found]


def explain(
    model: StrPath,
    text: str,
    output: StrPath,
    *,
    beam: int = 4,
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
    explanation = Explainer(model, device=device).explain(text, beam=beam, style=style)
    progress(Notice("translation", f"{explanation.source}\n→ {explanation.text}"))
    for warning in explanation.warnings:
        progress(warning)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, render(explanation))
    except OSError as error:
        raise SettingsError(f"Cannot write {path}: {error.strerror}. Choose another -o.") from error
    return path
