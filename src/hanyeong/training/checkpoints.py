"""Checkpoints: one safetensors file each, written whole or not at all. The last two are kept."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from hanyeong.events import Listener, Notice
from hanyeong.files import write_file
from hanyeong.training.state import State

KEEP = 2


def save(folder: Path, state: State, tensors: Mapping[str, Tensor]) -> None:
    contents = {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}
    contents["state"] = torch.tensor(list(json.dumps(asdict(state)).encode()), dtype=torch.uint8)
    contents["checksum"] = torch.tensor(_checksum(contents))
    folder.mkdir(exist_ok=True)
    path = folder / f"step-{state.step:09}.safetensors"
    write_file(path, safetensors.torch.save(contents))
    saved = _newest_first(folder)
    kept = saved[saved.index(path) :][:KEEP]  # any later one is damaged, or we had resumed from it
    for other in set(saved) - set(kept):
        other.unlink()


def latest(folder: Path, progress: Listener) -> tuple[State, dict[str, Tensor]] | None:
    """The newest checkpoint that is whole."""
    for path in _newest_first(folder):
        try:
            tensors = safetensors.torch.load(path.read_bytes())
            if int(tensors.pop("checksum")) == _checksum(tensors):
                return State(**json.loads(tensors.pop("state").numpy().tobytes())), tensors
        except (OSError, KeyError, safetensors.SafetensorError):
            pass
        progress(Notice("bad-checkpoint", f"{path} is damaged or cut off, and is not used.", True))
    return None


def _newest_first(folder: Path) -> list[Path]:
    return sorted(folder.glob("step-*.safetensors"), reverse=True)


def _checksum(tensors: Mapping[str, Tensor]) -> int:
    checksum = 0
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].numpy().tobytes(), zlib.crc32(name.encode(), checksum))
    return checksum
