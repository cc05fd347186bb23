"""Between a folder's weights and a PyTorch model. Tied weights are stored once."""

import safetensors.torch
import torch

from hanyeong.model import Transformer
from hanyeong.store.folder import ModelFolder


def serialize(model: Transformer) -> bytes:
    return safetensors.torch.save({n: p.detach().cpu() for n, p in model.named_parameters()})


def load_model(folder: ModelFolder) -> Transformer:
    """The folder's best weights, on the CPU and ready to translate."""
    with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random state alone
        model = Transformer(folder.architecture)
    load_weights(model, folder)
    return model.eval()


@torch.no_grad()
def load_weights(model: Transformer, folder: ModelFolder) -> None:
    weights = folder.weights()
    for name, parameter in model.named_parameters():
        parameter.copy_(torch.from_numpy(weights[name]))
