"""The frozen part of a pretrained encoder. Its states never change, so a CPU computes them once."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from hanyeong.events import Listener, Progress
from hanyeong.files import replacing
from hanyeong.model import Transformer
from hanyeong.training.tokens import Sentences, TokenPairs

SENTENCES_AT_ONCE, TOKENS_AT_ONCE = 5000, 1500
_TASK = "Reading with the pretrained encoder"


def freeze(model: Transformer, trained_layers: int) -> None:
    """Leave only the matrices of the encoder's top layers to be trained."""
    model.frozen_layers = max(len(model.encoder) - trained_layers, 0)
    for name, parameter in model.named_parameters():
        if name.startswith(("source_", "encoder.")):
            on_top = name.startswith("encoder.") and int(name.split(".")[1]) >= model.frozen_layers
            parameter.requires_grad_(on_top and parameter.dim() > 1)


def with_states(
    pairs: TokenPairs, model: Transformer, data: Path, dtype: torch.dtype, progress: Listener
) -> TokenPairs:
    """`pairs` with the frozen layers' state of each source token, from a file in `data`."""
    path, record = data / "source.states", data / "source.states.sha256"
    if not (path.exists() and record.exists() and record.read_text() == _digest(path)):
        with replacing(path) as file:
            for start in range(0, len(pairs), SENTENCES_AT_ONCE):
                progress(Progress(_TASK, start, len(pairs)))
                end = min(start + SENTENCES_AT_ONCE, len(pairs))
                file.write(_states(pairs.source, start, end, model, dtype).numpy().tobytes())
        record.write_text(_digest(path))
        progress(Progress(_TASK, len(pairs), len(pairs)))
    states = np.memmap(path, "<f2", "r").reshape(len(pairs.source.ids), -1)
    return replace(pairs, states=np.asarray(states))


@torch.no_grad()
def _states(
    source: Sentences, start: int, end: int, model: Transformer, dtype: torch.dtype
) -> torch.Tensor:
    """(tokens, width). Sentences of one length go together, so that nothing is padded."""
    lengths = source.lengths[start:end]
    states = torch.empty(int(lengths.sum()), model.shape.encoder.width, dtype=torch.float16)
    with torch.autocast("cpu", dtype, enabled=dtype != torch.float32):
        for length in np.unique(lengths):
            alike = start + np.flatnonzero(lengths == length)
            for rows in np.array_split(alike, len(alike) * length // TOKENS_AT_ONCE + 1):
                places = torch.from_numpy(source.places(rows) - source.starts[start])
                states[places] = model.frozen_states(torch.from_numpy(source.padded(rows))).half()
    return states


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
