"""A model's weights, as safetensors. Tied weights are stored once."""

import safetensors.torch
import torch

from hanyeong.errors import ModelError
from hanyeong.model import Transformer
from hanyeong.store.folder import WEIGHTS, ModelFolder, read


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
    path = folder.path / WEIGHTS
    if not path.exists():
        raise ModelError(f"{folder.path} has no {WEIGHTS} yet: the first validation writes it.")
    try:
        weights = safetensors.torch.load(read(path))
    except safetensors.SafetensorError as error:
        raise ModelError(f"{path} is damaged or cut off ({error}). Copy it again.") from error
    parameters = dict(model.named_parameters())
    if {n: p.shape for n, p in parameters.items()} != {n: w.shape for n, w in weights.items()}:
        raise ModelError(f"{path} holds the weights of another shape than config.json describes.")
    for name, parameter in parameters.items():
        parameter.copy_(weights[name])
