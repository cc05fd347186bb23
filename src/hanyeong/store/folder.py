"""One folder is the whole model. This module reads and writes all of it but the tensors."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from hanyeong.config import Architecture, Direction, Settings
from hanyeong.errors import ModelError, SettingsError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.files import StrPath, write_file
from hanyeong.text.marian import MarianTokenizer
from hanyeong.text.tokenizer import Tokenizer

FORMAT_VERSION = 1
CONFIG, WEIGHTS, METRICS, CARD = "config.json", "model.safetensors", "metrics.jsonl", "README.md"
DATA, CHECKPOINTS, TENSORBOARD = "data", "checkpoints", "tensorboard"
SENTENCE_HASHES = "sentences.hashes"  # in DATA
MARIAN_MODELS = ("source.spm", "target.spm")
MARIAN_ENTRIES = ("vocab.json", "target_vocab.json")  # the second only if the two differ


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    direction: Direction
    architecture: Architecture
    settings: Settings
    tokenizer_files: Mapping[str, Mapping[str, Any]]  # for each language: kind, file and sha256
    run: Mapping[str, Any]  # what was asked for, on what data, and how it ended
    _loaded: dict[str, Tokenizer] = field(  # by file name
        default_factory=dict, init=False, repr=False, compare=False
    )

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
        sides = [tokenizers[language] for language in direction.split("-")]
        files: dict[str, dict[str, Any]] = {}

        def stored(name: str, data: bytes) -> dict[str, str]:
            write_file(path / name, data)
            return {"file": name, "sha256": _digest(data)}

        for language, tokenizer in tokenizers.items():
            if isinstance(tokenizer, MarianTokenizer):
                side = direction.split("-").index(language)
                alike = all(
                    isinstance(other, MarianTokenizer) and other.entries == tokenizer.entries
                    for other in sides
                )
                files[language] = {
                    "kind": "marian",
                    **stored(MARIAN_MODELS[side], tokenizer.model),
                    "entries": stored(MARIAN_ENTRIES[0 if alike else side], tokenizer.entries),
                    "numbering": tokenizer.numbering,
                }
            else:
                shared = architecture.shared_vocab
                name = "tokenizer.json" if shared else f"tokenizer.{language}.json"
                files[language] = {"kind": "bpe", **stored(name, tokenizer.definition.encode())}
        return cls(path, direction, architecture, settings, files, run).updated()

    @classmethod
    def open(cls, location: StrPath, *, progress: Listener = ignore) -> Self:
        """A model folder. A Marian model, as a folder or by its name on the hub, is converted
        into one in the user's cache, once."""
        from hanyeong.store.importing import imported  # which builds on this module

        folder = cls._read(imported(location, progress) or Path(location))
        for code, message in folder.run.get("imported", {}).get("warnings", {}).items():
            progress(Notice(code, message, warning=True))
        return folder

    @classmethod
    def _read(cls, path: Path) -> Self:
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
        record = self.tokenizer_files[language]
        if record["file"] not in self._loaded:
            data = self._verified(record)
            self._loaded[record["file"]] = (
                MarianTokenizer(data, self._verified(record["entries"]), record["numbering"])
                if record["kind"] == "marian"
                else Tokenizer(data.decode())
            )
        return self._loaded[record["file"]]

    def tokenizers(self) -> tuple[Tokenizer, Tokenizer]:
        """The source's, then the target's."""
        return self.tokenizer(self.languages[0]), self.tokenizer(self.languages[1])

    def _verified(self, record: Mapping[str, Any]) -> bytes:
        path = self.path / record["file"]
        data = read(path)
        if _digest(data) != record["sha256"]:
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


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
