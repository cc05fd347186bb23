"""Scoring the model in training on pairs that it never learns from."""

import numpy as np
import torch

from hanyeong.corpus import Pair
from hanyeong.errors import SettingsError
from hanyeong.evaluation.metrics import chrf
from hanyeong.events import Listener, Notice, Sample
from hanyeong.model import Transformer
from hanyeong.store.folder import ModelFolder
from hanyeong.training.batches import MicroBatch, buckets
from hanyeong.training.loss import Objective
from hanyeong.training.tokens import TokenPairs
from hanyeong.training.workers import cpu_threads
from hanyeong.translation.engines.reference import TorchEngine
from hanyeong.translation.translator import Translator

SAMPLES, SAMPLE_CHARACTERS = 3, 45
BATCH_TOKENS, BATCH_SENTENCES = 2000, 256  # for the loss, and for the search


class Validator:
    def __init__(
        self,
        folder: ModelFolder,
        model: Transformer,
        valid: list[Pair],
        progress: Listener,
    ) -> None:
        settings, tokenizers = folder.settings, folder.tokenizers()
        pairs, self._oriented = [folder.oriented(pair) for pair in valid], folder.oriented
        _, fit = TokenPairs.encode(pairs, tokenizers, settings.max_length)
        over = f"over max_length, {settings.max_length} tokens"
        if not fit:
            raise SettingsError(f"Every validation pair is {over}. Raise it with --set.")
        if count := len(pairs) - len(fit):
            progress(Notice("too-long", f"Set aside {count:,} validation pairs {over}."))
        places = np.linspace(0, len(fit) - 1, min(settings.valid_pairs, len(fit))).astype(int)
        self.pairs = [pairs[fit[place]] for place in places]
        self.tokens, _ = TokenPairs.encode(self.pairs, tokenizers, settings.max_length)
        self._model, self._translator = model, Translator(folder, TorchEngine(model))
        self._threads = torch.get_num_threads()  # all of them, which training shares out

    def relative_size(self, pairs: list[Pair]) -> float:
        """How many validations' worth of source text they have."""
        characters = sum(len(self._oriented(pair)[0]) for pair in pairs)
        return characters / sum(len(source) for source, _ in self.pairs)

    def validate(self) -> tuple[float, float, tuple[Sample, ...]]:
        """The loss for each token, greedy search's chrF, and a few of its translations."""
        sources, references = zip(*self.pairs, strict=True)
        self._model.eval()
        with cpu_threads(self._threads):
            loss = self._loss()
            results = self._translator.translate(sources, beam=1, batch_size=BATCH_SENTENCES)
        self._model.train()
        texts = [result.text for result in results]
        score = chrf(texts, references)
        # Short enough to read at a glance, and the same ones each time.
        samples = sorted(
            map(Sample, sources, texts, references),
            key=lambda sample: abs(len(sample.reference) - SAMPLE_CHARACTERS),
        )
        return loss, score, tuple(samples[:SAMPLES])

    @torch.no_grad()
    def _loss(self) -> float:
        objective = Objective(self._model, smoothing=0.0)
        device = self._model.target_embedding.weight.device
        groups = buckets(self.tokens, BATCH_TOKENS, True, np.random.default_rng(0))
        total = sum(
            float(objective(*MicroBatch.of(self.tokens, rows).on(device))) for rows in groups
        )
        return total / (len(self.tokens.target.ids) - len(self.tokens))
