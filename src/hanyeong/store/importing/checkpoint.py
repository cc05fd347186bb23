"""The files of a pretrained model of any family, in transformers' layout."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from hanyeong.errors import ModelError
from hanyeong.store.folder import CONFIG, WEIGHTS, read
from hanyeong.store.tensors import Array


class Checkpoint:
    def __init__(self, name: str, fetch: Callable[[str], Path | None]) -> None:
        """`fetch` finds or downloads a file by its name, if the model has that file."""
        self.name, self.fetch = name, fetch
        self.config = self.json(CONFIG)

    @classmethod
    def in_folder(cls, path: Path) -> Self:
        return cls(str(path), lambda name: path / name if (path / name).is_file() else None)

    def file(self, *names: str) -> Path:
        """The first of these that the model has."""
        for name in names:
            if path := self.fetch(name):
                return path
        raise self.refusal(f"it has no {' or '.join(names)}. Download the whole model again")

    def json(self, name: str) -> dict[str, Any]:
        try:
            return dict(json.loads(read(self.file(name))))
        except (ValueError, TypeError) as error:
            raise self.refusal(f"its {name} is damaged ({error}). Download it again") from error

    def tensors(self) -> dict[str, Array]:
        """As float32. It takes torch to read a .bin file, or bfloat16."""
        import safetensors.torch
        import torch

        file = self.file(WEIGHTS, "pytorch_model.bin")
        data = read(file)
        try:
            if file.name == WEIGHTS:
                tensors = safetensors.torch.load(data)
            else:  # a pickle, of which only plain tensors are taken: no code in it runs
                tensors = torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
            return {name: tensor.detach().float().numpy() for name, tensor in tensors.items()}
        except Exception as error:  # a damaged pickle raises nearly anything
            problem = "is damaged, cut off, or holds more than tensors"
            raise self.refusal(f"its {file.name} {problem}. Download it again") from error

    def refusal(self, reason: str) -> ModelError:
        return ModelError(f"Cannot import {self.name}: {reason}.")
