"""Which processor does the work, and in what precision."""

import os
import shutil

import torch

from hanyeong.config import BFLOAT16_FROM_WIDTH, check_device
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, ignore

# 16-bit operations of one multiprocessor in one clock cycle, from each compute capability on.
TENSOR_CORES = {(0, 0): 256, (7, 0): 1024, (8, 0): 2048, (8, 6): 768, (9, 0): 4096, (12, 0): 768}
GPU_CLOCK, GPU_SHARE_OF_PEAK = 1.5e9, 0.25


def choose_device(name: str, progress: Listener = ignore) -> torch.device:
    check_device(name)
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
        if name == "cpu" and shutil.which("nvidia-smi"):
            message = f"This computer has NVIDIA's driver, but no GPU is used: {_why_no_cuda()}."
            progress(Notice("gpu-unused", message, warning=True))
    if name == "mps" and not torch.backends.mps.is_available():
        raise SettingsError("Cannot use mps: it needs a Mac with Apple silicon. Use --device cpu.")
    if not name.startswith("cuda"):
        return torch.device(name)
    if not torch.cuda.is_available():
        raise SettingsError(f"Cannot use {name}: {_why_no_cuda()}.")
    index = int(name.partition(":")[2] or os.environ.get("LOCAL_RANK", "0"))  # torchrun sets it
    if index >= (count := torch.cuda.device_count()):
        raise SettingsError(
            f"There is no cuda:{index}. The GPUs here are numbered 0 to {count - 1}."
        )
    torch.cuda.set_device(index)  # else seeds and pinned memory would go to the first GPU
    # cuDNN's attention makes a plan for each new shape, and our batches have hundreds of shapes.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda", index)


def choose_dtype(precision: str, device: torch.device, width: int) -> torch.dtype:
    """What matrix products are computed in. The weights stay float32."""
    if precision == "auto" and device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    if precision == "auto" and has_fast_bfloat16(device) and width >= BFLOAT16_FROM_WIDTH:
        return torch.bfloat16
    return {"bfloat16": torch.bfloat16, "float16": torch.float16}.get(precision, torch.float32)


def has_fast_bfloat16(device: torch.device) -> bool:
    """Whether this is a CPU that multiplies bfloat16 itself, and does not emulate it."""
    has = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(has.get("avx512_bf16") or has.get("amx_bf16"))


def gpu_flops(device: torch.device) -> float:
    """The useful arithmetic that training can expect of an NVIDIA GPU, in a second."""
    gpu = torch.cuda.get_device_properties(device)
    generation = max(each for each in TENSOR_CORES if each <= (gpu.major, gpu.minor))
    peak: float = gpu.multi_processor_count * TENSOR_CORES[generation] * GPU_CLOCK
    return peak * GPU_SHARE_OF_PEAK


def describe(device: torch.device) -> str:
    if device.type == "cpu":
        return "1 CPU core" if (cores := torch.get_num_threads()) == 1 else f"{cores} CPU cores"
    return torch.cuda.get_device_name(device) if device.type == "cuda" else "Apple's GPU"


def memory_of(device: torch.device) -> int | None:
    """In bytes, where the system tells."""
    if device.type == "cuda":
        return int(torch.cuda.get_device_properties(device).total_memory)
    if hasattr(os, "sysconf"):
        return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return None


def _why_no_cuda() -> str:
    if torch.version.cuda is None:
        return f"torch {torch.__version__} is a CPU-only build; install a CUDA one from pytorch.org"
    return f"torch finds no GPU for CUDA {torch.version.cuda}; see what nvidia-smi says"
