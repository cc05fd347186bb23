"""Pretrained models, made into ordinary model folders. Each family has one converter."""

from pathlib import Path

from hanyeong.errors import ModelError
from hanyeong.events import Listener
from hanyeong.store.importing import marian
from hanyeong.store.importing.checkpoint import Checkpoint

CONVERTERS = {"marian": marian.convert}  # by model_type in config.json


def convert(checkpoint: Checkpoint, path: Path, progress: Listener) -> None:
    kind = str(checkpoint.config.get("model_type"))
    if kind not in CONVERTERS:
        raise ModelError(
            f"{checkpoint.name} is a model of the type {kind!r}, and only the type "
            f"{' or '.join(map(repr, CONVERTERS))} can be imported. "
            "Give one such as Helsinki-NLP/opus-mt-ko-en, or a folder that hanyeong trained."
        )
    CONVERTERS[kind](checkpoint, path, progress)
