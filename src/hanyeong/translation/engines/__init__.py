"""An engine takes token ids and gives hypotheses. This chooses one of two, and feeds it batches."""

import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import Protocol

from hanyeong.config import check_device
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice
from hanyeong.store.folder import ModelFolder
from hanyeong.store.seen import never_written
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Hypothesis

PRECISIONS = ("float32", "float16", "int8")  # CTranslate2's, asked for as in ctranslate2:int8
ENGINES = ("auto", "torch", "ctranslate2", *(f"ctranslate2:{each}" for each in PRECISIONS))
TOKENS_EACH = 32  # a batch of longer sentences has fewer of them, so that its memory is bounded


class Engine(Protocol):
    name: str
    workers: int  # batches that it can search side by side

    def search(
        self, sources: Sequence[list[int]], limits: Sequence[int], beam: int, penalty: float
    ) -> list[list[Hypothesis]]:
        """Each source's hypotheses, best first. A limit counts tokens, with the end token."""


def search_all(
    engine: Engine,
    sources: list[list[int]],
    limits: list[int],
    options: DecodeOptions,
    penalty: float,
) -> Iterator[dict[int, list[Hypothesis]]]:
    """For each batch, its sources' hypotheses by index. Each core takes a batch of its own."""

    def search(batch: list[int]) -> dict[int, list[Hypothesis]]:
        found = engine.search(
            [sources[i] for i in batch], [limits[i] for i in batch], options.beam, penalty
        )
        return dict(zip(batch, found, strict=True))

    groups = list(batches(list(map(len, sources)), options.batch_size, engine.workers))
    if min(engine.workers, len(groups)) <= 1:
        yield from map(search, groups)
        return
    pool = ThreadPoolExecutor(engine.workers)
    try:
        yield from pool.map(search, groups)
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C waits only for the batches under way


def batches(lengths: Sequence[int], size: int, workers: int = 1) -> Iterator[list[int]]:
    """Indices, longest first, so that no core is left with a slow batch at the end."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start, tokens = 0, size * TOKENS_EACH
    if workers > 1:  # share even a few sentences among all workers, with a quarter more for padding
        tokens = min(tokens, sum(lengths) * 5 // (4 * workers))
    while start < len(order):
        count = max(min(size, tokens // lengths[order[start]]), 1)
        yield order[start : start + count]
        start += count


def load_engine(folder: ModelFolder, engine: str, device: str, progress: Listener) -> Engine:
    """`auto` takes CTranslate2 wherever it runs on the device that PyTorch would use."""
    if engine not in ENGINES:
        raise SettingsError(f"There is no engine {engine!r}. Choose {', '.join(ENGINES)}.")
    engine, _, precision = engine.partition(":")
    check_device(device)
    if device == "auto" and not shutil.which("nvidia-smi"):
        device = "cpu"  # known without torch, which takes seconds to load
    may_fall_back = engine == "auto"
    if may_fall_back:
        engine = "ctranslate2" if find_spec("ctranslate2") and device != "mps" else "torch"
    if not find_spec(engine):
        raise SettingsError(f"The engine {engine} is not installed. Run: pip install {engine}")
    if engine == "ctranslate2":
        try:
            return _fast(folder, device, precision, progress)
        except (ImportError, RuntimeError, ValueError) as error:
            problem = f"CTranslate2 cannot run this model on the device {device} ({error})."
            problem += _advice(error)
            if not find_spec("torch"):
                raise SettingsError(f"{problem} For the other engine: pip install torch") from error
            if not may_fall_back:
                raise SettingsError(f"{problem} Use --engine torch.") from error
            progress(Notice("slow-engine", f"{problem} PyTorch is used instead.", warning=True))
    return _reference(folder, device, progress)


def _fast(folder: ModelFolder, device: str, precision: str, progress: Listener) -> Engine:
    import ctranslate2

    from hanyeong.translation.engines.fast import FastEngine

    if device == "auto" and ctranslate2.get_cuda_device_count():
        try:
            return FastEngine(folder, "cuda", precision)
        except (RuntimeError, ValueError) as error:
            message = f"CTranslate2 cannot use the GPU ({error}), so it uses the CPU."
            progress(Notice("slow-engine", message + _advice(error), warning=True))
    return FastEngine(folder, "cpu" if device == "auto" else device, precision)


def _advice(error: Exception) -> str:
    return " For cuBLAS 12: pip install nvidia-cublas-cu12." if "cublas" in str(error) else ""


def _reference(folder: ModelFolder, device: str, progress: Listener) -> Engine:
    from hanyeong.devices import choose_device
    from hanyeong.store.weights import load_model
    from hanyeong.translation.engines.reference import TorchEngine

    model = load_model(folder).to(choose_device(device, progress))
    return TorchEngine(model, never_written(folder))
