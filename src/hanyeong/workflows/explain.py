"""`hanyeong explain`: translate one sentence with the PyTorch model, and keep all that it did."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from hanyeong.devices import choose_device
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath, check_output, user_output
from hanyeong.model import Transformer, causal_mask, padding_mask, target_mask
from hanyeong.report.explanation import Attention, Explanation, Mask, readable
from hanyeong.store.opening import open_model
from hanyeong.store.seen import never_written
from hanyeong.store.weights import load_model
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.engines.reference import TorchEngine
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Hypothesis
from hanyeong.translation.translator import Translator

MOST_TOKENS = 100  # attention grows with the square of this, and so does the page
PADDING = 2  # tokens added for the masks. A sentence alone has none, so they would hide nothing

_FIRST_ONLY = Notice(
    "first-sentence", "A model reads one sentence at a time. Only the first is explained.", True
)
_TOO_LONG = (
    "The sentence is too long to explain: it must fit the model in one part, "
    f"and have at most {MOST_TOKENS} tokens. Give a shorter one."
)


class Explainer:
    """Load once, and explain many sentences. One at a time: the model records its attention."""

    def __init__(self, model: StrPath, *, device: str = "cpu", progress: Listener = ignore) -> None:
        self.folder = open_model(model, progress=progress)
        self._vocabularies = [tokenizer.vocabulary() for tokenizer in self.folder.tokenizers()]
        self._model = load_model(self.folder).to(choose_device(device, progress))

    def explain(self, text: str, options: DecodeOptions) -> Explanation:
        # The Translator does the work, so that its cuts, slots, tags and choices are explained.
        recorder = AttentionRecorder(self._model, never_written(self.folder))
        translator = Translator(self.folder, recorder)
        sentences = list(translator.layout(text).sentences())
        if len(sentences) > 1:
            if sentences[0].is_cut:
                raise SettingsError(_TOO_LONG)
            text = sentences[0].template.source()
        [result] = translator.translate_texts([text], replace(options, n_best=options.beam))
        if not recorder.source:
            raise SettingsError("The text has no words for the model to read. Give a sentence.")
        if any(warning.code == "in-parts" for warning in result.warnings):
            raise SettingsError(_TOO_LONG)
        chosen = min(recorder.hypotheses, key=lambda found: abs(found.score - result.score))
        target = [*chosen.tokens, EOS] if chosen.ended else chosen.tokens
        weights, probabilities = recorder.replay(target)
        if len(sentences) > 1:
            result = replace(result, warnings=(_FIRST_ONLY, *result.warnings))
        return Explanation(
            **vars(result),
            direction=self.folder.direction,
            source_pieces=readable(recorder.source, self._vocabularies[0]),
            target_pieces=readable(target, self._vocabularies[1]),
            probabilities=tuple(probabilities.tolist()),
            encoder=_layers(weights, "encoder", "self_attention"),
            decoder=_layers(weights, "decoder", "self_attention"),
            cross=_layers(weights, "decoder", "cross_attention"),
            masks=_masks(len(recorder.source), len(target)),
        )


class AttentionRecorder(TorchEngine):
    """An engine for one sentence. It remembers its search, so that it can replay a hypothesis."""

    def __init__(self, model: Transformer, never: Sequence[int]) -> None:
        super().__init__(model, never)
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

    @torch.inference_mode()
    def replay(self, tokens: list[int]) -> tuple[dict[str, Tensor], Tensor]:
        """The attention weights, and the probability of each of `tokens`.

        The decoder reads them all at once. Its causal mask makes each row one step of the search.
        """
        device = self.model.target_embedding.weight.device
        source = torch.tensor([self.source], device=device)
        target = torch.tensor([[SOS, *tokens[:-1]]], device=device)
        logits = self.model(source, target)[0]  # (target, vocab)
        logits[:, list(self.never)] = -torch.inf  # as in the search
        probabilities = logits.softmax(dim=-1)[list(range(len(tokens))), tokens]
        return self.model.attention_weights(source, target), probabilities


def _layers(weights: dict[str, Tensor], stack: str, kind: str) -> Attention:
    found = (w for name, w in weights.items() if name.startswith(stack) and name.endswith(kind))
    return [layer[0].cpu().double().round(decimals=4).tolist() for layer in found]


def _masks(*lengths: int) -> tuple[Mask, ...]:
    """The model's four masks, for a source and a target that share a batch with longer ones."""
    source, target = (torch.tensor([[UNK] * n + [PAD] * PADDING]) for n in lengths)
    row = padding_mask(source).flatten().tolist()  # it is the same for every query
    causal, both = causal_mask(target.size(1)).tolist(), target_mask(target)[0, 0].tolist()
    return (
        Mask("Source padding", "The encoder reads all but padding.", [row] * source.size(1)),
        Mask("Causal", "No token may look at a later one.", causal),
        Mask("Target", "The decoder obeys both rules.", both),
        Mask("Target to source", "Every step reads the whole source.", [row] * target.size(1)),
    )


def explain(
    model: StrPath,
    text: str,
    output: Path,
    options: DecodeOptions,
    device: str = "cpu",
    progress: Listener = ignore,
) -> None:
    """Write the explanation of `text` to `output`, a page (.html) or a picture (.png)."""
    from hanyeong.report.pages import explanation_page
    from hanyeong.report.picture import picture  # the server has no need of matplotlib

    renderers = {".html": explanation_page, ".htm": explanation_page, ".png": picture}
    if (render := renderers.get(output.suffix.lower())) is None:
        raise SettingsError(f"{output} has no format to write. End its name in .html or .png.")
    explainer = Explainer(model, device=device, progress=progress)
    check_output(output, [model, explainer.folder.path])
    explanation = explainer.explain(text, options)
    progress(Notice("translation", f"{explanation.source}\n→ {explanation.text}"))
    for warning in explanation.warnings:
        progress(warning)
    with user_output(output) as file:
        file.write(render(explanation))
