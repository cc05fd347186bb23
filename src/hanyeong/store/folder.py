"""One folder is the whole model. This module reads and writes it, and does nothing else."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import safetensors.numpy

from hanyeong.config import Architecture, Direction, Settings
from hanyeong.errors import ModelError, SettingsError
from hanyeong.files import write_file
from hanyeong.store.record import Run
from hanyeong.store.tensors import Array, as_float32, sizes
from hanyeong.text.marian import MarianTokenizer
from hanyeong.text.scripts import Language
from hanyeong.text.tokenizer import Tokenizer

FORMAT_VERSION = 2
CONFIG, WEIGHTS, METRICS, CARD = "config.json", "model.safetensors", "metrics.jsonl", "README.md"
DATA, CHECKPOINTS, TENSORBOARD = "data", "checkpoints", "tensorboard"
SEEN = "seen.npz"
READY = Path(__file__).parents[1] / "data" / "ready"  # a model folder for each direction
SENTENCE_HASHES = "sentences.hashes"  # in DATA
TOKENIZERS = {each.kind: each for each in (Tokenizer, MarianTokenizer)}


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    direction: Direction
    architecture: Architecture
    settings: Settings
    tokenizer_files: Mapping[str, Mapping[str, Any]]  # for each language: kind, file and sha256
    run: Run
    _loaded: dict[str, Tokenizer] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def create(
        cls,
        path: Path,
        direction: Direction,
        architecture: Architecture,
        settings: Settings,
        tokenizers: Mapping[str, Tokenizer],
        run: Run,
    ) -> Self:
        """Write the tokenizers, which are given by language, and then config.json."""

        def write(name: str, data: bytes) -> dict[str, str]:
            write_file(path / name, data)
            return {"file": name, "sha256": hashlib.sha256(data).hexdigest()}

        sides = {language: tokenizers[language] for language in direction.split("-")}
        files = {
            language: {"kind": tokenizer.kind, **tokenizer.save(write, language, sides)}
            for language, tokenizer in tokenizers.items()
        }
        folder = cls(path, direction, architecture, settings, files, run)
        folder.save()
        return folder

    @classmethod
    def read(cls, path: Path) -> Self:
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
            run = Run.from_json(config["run"])
            return cls(path, config["direction"], shape, settings, config["tokenizers"], run)
        except (ValueError, KeyError, TypeError, SettingsError) as error:
            raise ModelError(
                f"{path / CONFIG} is damaged, or is not a hanyeong model's ({error!r})."
            ) from error

    def save(self) -> None:
        """Write config.json."""
        config = {
            "format_version": FORMAT_VERSION,
            "direction": self.direction,
            "architecture": asdict(self.architecture),
            "settings": asdict(self.settings),
            "tokenizers": self.tokenizer_files,
            "run": self.run.to_json(),
        }
        write_file(self.path / CONFIG, json.dumps(config, indent=2, ensure_ascii=False) + "\n")

    def weights(self) -> dict[str, Array]:
        path = self.path / WEIGHTS
        if not path.exists():
            finished = self.run.result or self.run.imported
            advice = ". Copy it again" if finished else " yet: the first validation writes it"
            raise ModelError(f"{self.path} has no {WEIGHTS}{advice}.")
        try:
            weights = as_float32(safetensors.numpy.load(read(path)))
        except (safetensors.SafetensorError, KeyError, ValueError) as error:  # or an unknown dtype
            raise ModelError(f"{path} is damaged or cut off ({error}). Copy it again.") from error
        if {name: weight.shape for name, weight in weights.items()} != sizes(self.architecture):
            raise ModelError(f"{path} holds the weights of another shape than {CONFIG} describes.")
        return weights

    @property
    def is_ready(self) -> bool:
        """Whether it is one of the models that come with the package."""
        return self.path.parent == READY

    @property
    def licence(self) -> str | None:
        """That of a ready model, which its descendants keep."""
        inherited = self.run.base.licence if self.run.base else None
        return "CC BY-SA 4.0" if self.is_ready else inherited

    @property
    def languages(self) -> tuple[Language, Language]:
        """The source's, then the target's."""
        return ("ko", "en") if self.direction == "ko-en" else ("en", "ko")

    def oriented(self, pair: tuple[str, str]) -> tuple[str, str]:
        """(Korean, English) -> (source, target)"""
        return pair if self.direction == "ko-en" else (pair[1], pair[0])

    def inherited(self) -> dict[str, Any]:
        """The settings that a fine-tuned model cannot change: the shape and the subwords."""
        shape = {key: value for key, value in asdict(self.architecture).items() if key != "dropout"}
        subwords = ("vocab_size", "source_vocab_size", "morphemes", "min_frequency")
        return shape | {key: getattr(self.settings, key) for key in subwords}

    def tokenizer(self, language: str) -> Tokenizer:
        record = self.tokenizer_files[language]
        if record["file"] not in self._loaded:
            self._loaded[record["file"]] = TOKENIZERS[record["kind"]].load(self.verified, record)
        return self._loaded[record["file"]]

    def tokenizers(self) -> tuple[Tokenizer, Tokenizer]:
        """The source's, then the target's."""
        return self.tokenizer(self.languages[0]), self.tokenizer(self.languages[1])

    def verified(self, record: Mapping[str, Any]) -> bytes:
        path = self.path / record["file"]
        data = read(path)
        if hashlib.sha256(data).hexdigest() != record["sha256"]:
            raise ModelError(
                f"{path} is not the tokenizer that this model was trained with, so its ids would "
                "mean other words. Put the original file back."
            )
        return data


def read(path: Path) -> bytes:
    """Whole, and by Python: on Windows a mapped file cannot be replaced while training goes on,
    and native libraries may not open a Hangul path."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read {path}: {error.strerror}.") from error
