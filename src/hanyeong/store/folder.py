"""One folder is the whole model. This module reads and writes all of it but the tensors."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from hanyeong.config import Architecture, Direction, Settings
from hanyeong.errors import ModelError, SettingsError
from hanyeong.files import StrPath, write_file
from hanyeong.text.tokenizer import Tokenizer

FORMAT_VERSION = 1
CONFIG, WEIGHTS, METRICS, CARD = "config.json", "model.safetensors", "metrics.jsonl", "README.md"
DATA, CHECKPOINTS, TENSORBOARD = "data", "checkpoints", "tensorboard"
SENTENCE_HASHES = "sentences.hashes"  # in DATA


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    direction: Direction
    architecture: Architecture
    settings: Settings
    tokenizer_files: Mapping[str, Mapping[str, str]]  # for each language: kind, file and sha256
    run: Mapping[str, Any]  # what was asked for, on what data, and how it ended

    @classmethod
    def create(
        cls,
        path: Path,
        direction: Direction,
        architecture: Architecture,
        settings: Settings,
        tokenizers: Mapping[str, Tokenizer],
        run: Mapping[str, Any],
    ) -> Self:
        files = {}
        for language, tokenizer in tokenizers.items():
            name = "tokenizer.json" if architecture.shared_vocab else f"tokenizer.{language}.json"
            data = tokenizer.definition.encode()
            write_file(path / name, data)
            files[language] = {"kind": "bpe", "file": name, "sha256": _digest(data)}
        return cls(path, direction, architecture, settings, files, run).updated()

    @classmethod
    def open(cls, location: StrPath) -> Self:
        path = Path(location)
        if not (path / CONFIG).is_file():
            problem = f"has no {CONFIG}" if path.is_dir() else "is not a folder"
            problem = problem if path.exists() else "does not exist"
            raise ModelError(f"{path} {problem}. Give a folder that `hanyeong train` wrote.")
        try:
            config = json.loads(read(path / CONFIG))
            if config["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{path} has format_version {config['format_version']}, and this hanyeong "
                    f"reads up to {FORMAT_VERSION}. Upgrade hanyeong."
                )
            shape, settings = Architecture(**config["architecture"]), Settings(**config["settings"])
            return cls(
                path, config["direction"], shape, settings, config["tokenizers"], config["run"]
            )
        except (ValueError, KeyError, TypeError, SettingsError) as error:
            raise ModelError(
                f"{path / CONFIG} is damaged, or is not a hanyeong model's ({error!r})."
            ) from error

    def updated(self, **run: Any) -> Self:
        """Write config.json, with these facts about the run changed."""
        folder = replace(self, run={**self.run, **run})
        config = {
            "format_version": FORMAT_VERSION,
            "direction": folder.direction,
            "architecture": asdict(folder.architecture),
            "settings": asdict(folder.settings),
            "tokenizers": folder.tokenizer_files,
            "run": folder.run,
        }
        write_file(self.path / CONFIG, json.dumps(config, indent=2, ensure_ascii=False) + "\n")
        return folder

    @property
    def languages(self) -> tuple[str, str]:
        """The source's, then the target's."""
        return self.direction[:2], self.direction[3:]

    def oriented(self, pair: tuple[str, str]) -> tuple[str, str]:
        """(Korean, English) -> (source, target)"""
        return pair if self.direction == "ko-en" else (pair[1], pair[0])

    def inherited(self) -> dict[str, Any]:
        """The settings that a fine-tuned model cannot change: the shape and the subwords."""
        shape = {key: value for key, value in asdict(self.architecture).items() if key != "dropout"}
        return shape | {key: getattr(self.settings, key) for key in ("vocab_size", "min_frequency")}

    def tokenizer(self, language: str) -> Tokenizer:
        path = self.path / self.tokenizer_files[language]["file"]
        data = read(path)
        if _digest(data) != self.tokenizer_files[language]["sha256"]:
            raise ModelError(
                f"{path} is not the tokenizer that this model was trained with, so its ids would "
                "mean other words. Put the original file back."
            )
        return Tokenizer(data.decode())

    def tokenizers(self) -> tuple[Tokenizer, Tokenizer]:
        """The source's, then the target's."""
        source = self.tokenizer(self.languages[0])
        return source, source if self.architecture.shared_vocab else self.tokenizer(
            self.languages[1]
        )


def read(path: Path) -> bytes:
    """Whole, and by Python: on Windows a mapped file cannot be replaced while training goes on,
    and native libraries may not open a Hangul path."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
