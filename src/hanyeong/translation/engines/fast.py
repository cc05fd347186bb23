"""The CTranslate2 engine: the same search as the PyTorch engine's, in C++ and without torch."""

import os
from collections.abc import Sequence
from typing import Any

from hanyeong.events import Listener, ignore
from hanyeong.store.cache import engine_files
from hanyeong.store.ctranslate2 import open_engine
from hanyeong.store.folder import ModelFolder
from hanyeong.text.tokenizer import PAD, SOS
from hanyeong.translation.results import Hypothesis

WIDE, MAX_THREADS = 512, 4  # from this width on, so many threads share a batch


class FastEngine:
    name = "ctranslate2"

    def __init__(
        self,
        folder: ModelFolder,
        device: str = "cpu",
        progress: Listener = ignore,
        *,
        precision: str | None = None,
    ) -> None:
        kind, _, index = device.partition(":")
        precision = precision or ("int8" if kind == "cpu" else "float16")
        cores = _cores() if kind == "cpu" else 1
        # Small matrices gain nothing from threads, so each core takes a batch of its own.
        threads = 1 if folder.architecture.width < WIDE else min(max(cores // 2, 1), MAX_THREADS)
        self.workers = cores // threads
        self._translator = open_engine(
            engine_files(folder, precision, progress),
            device=kind,
            device_index=int(index or 0),
            inter_threads=self.workers,
            intra_threads=threads,
        )
        self._source, self._target = (tokenizer.vocabulary() for tokenizer in folder.tokenizers())
        self._ids = {token: id for id, token in enumerate(self._target)}

    def search(
        self, sources: Sequence[list[int]], limits: Sequence[int], beam: int, penalty: float
    ) -> list[list[Hypothesis]]:
        most = max(limits)
        results = self._translator.translate_batch(
            [[self._source[id] for id in ids] for ids in sources],
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=penalty,
            max_input_length=0,  # else it would cut silently
            min_decoding_length=0,
            max_decoding_length=most,
            disable_unk=True,
            suppress_sequences=[[self._target[PAD]], [self._target[SOS]]],
            return_scores=True,
        )
        found = [self._hypotheses(result, most) for result in results]
        # A batch has one limit. The rare sentence that reached its own is searched again.
        for row, limit in enumerate(limits):
            if limit < most and any(len(each.tokens) + each.ended >= limit for each in found[row]):
                [found[row]] = self.search([sources[row]], [limit], beam, penalty)
        return found

    def _hypotheses(self, result: Any, limit: int) -> list[Hypothesis]:
        return [
            Hypothesis(list(map(self._ids.__getitem__, tokens)), score, len(tokens) < limit)
            for tokens, score in zip(result.hypotheses, result.scores, strict=True)
        ]


def _cores() -> int:
    """Those that this process may use. OMP_NUM_THREADS limits both engines."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(asked) if asked.isdecimal() else allowed or 1, 1)
