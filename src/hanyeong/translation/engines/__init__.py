"""An engine takes token ids and gives hypotheses. There are two; this chooses between them."""

import importlib.util
import shutil
from collections.abc import Sequence
from typing import Protocol

from hanyeong.config import check_device
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice
from hanyeong.store.folder import ModelFolder
from hanyeong.text.tokenizer import EOS
from hanyeong.translation.results import Hypothesis


class Engine(Protocol):
    name: str
    workers: int  # batches that it can search side by side

    def search(
        self, sources: Sequence[list[int]], limits: Sequence[int], beam: int, penalty: float
    ) -> list[list[Hypothesis]]:
        """Each source's hypotheses, best first. A limit counts tokens, with the end token."""


def load_engine(folder: ModelFolder, engine: str, device: str, progress: Listener) -> Engine:
    """`auto` takes CTranslate2 wherever it runs on the device that PyTorch would use."""
    if engine not in ("auto", "torch", "ctranslate2"):
        raise SettingsError(f"There is no engine {engine!r}. Choose auto, torch or ctranslate2.")
    installed = importlib.util.find_spec("ctranslate2") is not None
    if engine == "ctranslate2" and not installed:
        raise SettingsError("That engine is not installed. Run: pip install ctranslate2")
    check_device(device)
    if device == "auto" and not shutil.which("nvidia-smi"):
        device = "cpu"  # known without torch, which takes seconds to load
    if engine == "ctranslate2" or (engine == "auto" and installed and device != "mps"):
        try:
            return _fast(folder, device, progress)
        except (ImportError, RuntimeError, ValueError) as error:
            problem = f"CTranslate2 cannot run this model on the device {device} ({error})."
            if engine == "ctranslate2":
                raise SettingsError(f"{problem} Use --engine torch.") from error
            fallback = _reference(folder, device, progress)
            progress(Notice("slow-engine", f"{problem} PyTorch is used instead.", warning=True))
            return fallback
    return _reference(folder, device, progress)


def _fast(folder: ModelFolder, device: str, progress: Listener) -> Engine:
    import ctranslate2

    from hanyeong.translation.engines.fast import FastEngine

    if device == "auto":
        device = "cuda" if ctranslate2.get_cuda_device_count() else "cpu"
    engine = FastEngine(folder, device, progress)
    if device != "cpu":  # a missing CUDA library shows only when it is first needed
        engine.search([[EOS]], [1], 1, 1.0)
    return engine


def _reference(folder: ModelFolder, device: str, progress: Listener) -> Engine:
    from hanyeong.devices import choose_device
    from hanyeong.store.weights import load_model
    from hanyeong.translation.engines.reference import TorchEngine

    return TorchEngine(load_model(folder).to(choose_device(device, progress)))
