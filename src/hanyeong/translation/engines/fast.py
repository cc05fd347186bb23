"""The CTranslate2 engine: the same search as the PyTorch engine's, in C++ and without torch."""

import ctypes
import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from hanyeong.store.ctranslate2 import convert, open_engine
from hanyeong.store.folder import ModelFolder
from hanyeong.store.seen import never_written
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.results import Hypothesis

WIDE, MAX_THREADS = 512, 4  # from this width on, so many threads share a batch
INT8_FROM_WIDTH = 384  # a narrower model is quick anyway, and int8 changes many of its sentences
# On Linux and on Windows, each after the one that it needs.
_CUBLAS = ("libcublasLt.so.12", "libcublas.so.12", "cublasLt64_12.dll", "cublas64_12.dll")


class FastEngine:
    name = "ctranslate2"

    def __init__(self, folder: ModelFolder, device: str = "cpu", precision: str = "") -> None:
        kind, _, index = device.partition(":")
        on_cpu = "int8" if folder.architecture.width >= INT8_FROM_WIDTH else "float32"
        self.precision = precision or (on_cpu if kind == "cpu" else "float16")
        if kind == "cuda":
            _load_cublas()
        cores = allowed_cores() if kind == "cpu" else 1
        # Small matrices gain nothing from threads, so each core takes a batch of its own.
        threads = 1 if folder.architecture.width < WIDE else min(max(cores // 2, 1), MAX_THREADS)
        self.workers = cores // threads
        # The output layer is much of the work, and half of a shared vocabulary is never written.
        dropped = set(never_written(folder)) - {PAD, SOS, UNK}  # CTranslate2 needs these rows
        outputs = [id for id in range(folder.architecture.target_vocab) if id not in dropped]
        self._translator = open_engine(
            convert(folder, int8=self.precision == "int8", outputs=outputs if dropped else None),
            compute_type=self.precision,
            device=kind,
            device_index=int(index or 0),
            inter_threads=self.workers + 1,  # the spare one is for a server's short requests
            intra_threads=threads,
        )
        self._source, self._target = (tokenizer.vocabulary() for tokenizer in folder.tokenizers())
        self._ids = {token: id for id, token in enumerate(self._target)}
        if kind != "cpu":  # a missing library shows only when it is first needed
            self.search([[SOS, UNK, EOS]], [1], 1, 1.0)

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
        # A batch has one limit. The rare sentences that reached their own are searched again.
        again: dict[int, list[int]] = {}
        for row, limit in enumerate(limits):
            if limit < most and any(len(each.tokens) + each.ended >= limit for each in found[row]):
                again.setdefault(limit, []).append(row)
        for limit, rows in again.items():
            redone = self.search([sources[row] for row in rows], [limit] * len(rows), beam, penalty)
            for row, hypotheses in zip(rows, redone, strict=True):
                found[row] = hypotheses
        return found

    def _hypotheses(self, result: Any, limit: int) -> list[Hypothesis]:
        return [
            Hypothesis(list(map(self._ids.__getitem__, tokens)), score, len(tokens) < limit)
            for tokens, score in zip(result.hypotheses, result.scores, strict=True)
        ]


def _load_cublas() -> None:
    """CTranslate2 opens cuBLAS 12 by its name, which finds pip's copy only once that is loaded."""
    from importlib.metadata import PackageNotFoundError, files

    with suppress(PackageNotFoundError, OSError):  # the system may have its own
        paths = {file.name: file.locate() for file in files("nvidia-cublas-cu12") or []}
        for name in _CUBLAS:
            if name in paths:
                ctypes.CDLL(str(paths[name]))


def allowed_cores() -> int:
    """Those that this process may use. OMP_NUM_THREADS limits both engines."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return max(int(asked) if asked.isdecimal() else allowed or 1, 1)
