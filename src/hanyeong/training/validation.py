"""Scoring the model in training on pairs that it never learns from."""

import time

import numpy as np
import torch

from hanyeong.errors import SettingsError
from hanyeong.evaluation.metrics import chrf
from hanyeong.events import Listener, Notice, Sample
from hanyeong.model import Transformer
from hanyeong.store.folder import ModelFolder
from hanyeong.training.batches import Part, buckets
from hanyeong.training.loss import Objective
from hanyeong.training.tokens import TokenPairs
from hanyeong.training.workers import cpu_threads
from hanyeong.translation.engines.reference import TorchEngine
from hanyeong.translation.translator import Translator

SAMPLES = 3


class Validator:
    def __init__(
        self,
        folder: ModelFolder,
        model: Transformer,
        pairs: list[tuple[str, str]],
        progress: Listener,
    ) -> None:
        settings, tokenizers = folder.settings, folder.tokenizers()
        _, fit = TokenPairs.encode(pairs, tokenizers, settings.max_length)
        over = f"over max_length, {settings.max_length} tokens"
        if not fit:
            raise SettingsError(f"Every validation pair is {over}. Raise it with --set.")
        if count := len(pairs) - len(fit):
            progress(Notice("too-long", f"Set aside {count:,} validation pairs {over}."))
        places = np.linspace(0, len(fit) - 1, min(settings.valid_pairs, len(fit))).astype(int)
        self.pairs = [pairs[fit[place]] for place in places]
        self.tokens, _ = TokenPairs.encode(self.pairs, tokenizers, settings.max_length)
        self.seconds: float | None = None  # that the last validation took
        self._model, self._translator = model, Translator(folder, TorchEngine(model))
        self._threads = torch.get_num_threads()  # all of them, which training shares out

    def validate(self) -> tuple[float, float, tuple[Sample, ...]]:
        """The loss for each token, greedy search's chrF, and a few of its translations."""
        started = time.monotonic()
        sources, references = zip(*self.pairs, strict=True)
        self._model.eval()
        with cpu_threads(self._threads):
            loss = self._loss()
            texts = [t.text for t in self._translator.translate(sources, beam=1, batch_size=256)]
        self._model.train()
        score = chrf(texts, references)
        # Short enough to read at a glance, and the same ones each time.
        by_length = sorted(range(len(sources)), key=lambda i: abs(len(references[i]) - 45))
        samples = tuple(Sample(sources[i], texts[i], references[i]) for i in by_length[:SAMPLES])
        self.seconds = time.monotonic() - started
        return loss, score, samples

    @torch.no_grad()
    def _loss(self) -> float:
        objective = Objective(self._model, smoothing=0.0)
        device = self._model.target_embedding.weight.device
        groups = buckets(self.tokens, 2000, True, np.random.default_rng(0))
        total = sum(float(objective(*Part.of(self.tokens, rows).on(device))) for rows in groups)
        return total / (len(self.tokens.target.ids) - len(self.tokens))
