"""What a model's training pairs held: which subwords it wrote, and which it read within a word."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Self

import numpy as np

from hanyeong.errors import ModelError
from hanyeong.files import write_file
from hanyeong.store.folder import SEEN, ModelFolder, read
from hanyeong.store.tensors import Array
from hanyeong.text.tokenizer import PAD, RESERVED, SOS, UNK

_BLOCK = 2**24  # tokens at once, to bound the memory


@dataclass(frozen=True)
class Seen:
    joints: Array  # sorted: each two source subwords that met within a word, as one number
    written: Array  # (target vocab,): whether each subword was in a target

    @classmethod
    def of(cls, folder: ModelFolder, source: Array, target: Array) -> Self:
        """From the ids of all the sentences, laid end to end."""
        joints, find = [np.zeros(0, np.int64)], JointFinder(folder)
        for start in range(0, len(source), _BLOCK):
            joints.append(np.unique(find(source[start : start + _BLOCK + 1])))
        written = np.zeros(folder.architecture.target_vocab, bool)
        for start in range(0, len(target), _BLOCK):
            written[target[start : start + _BLOCK]] = True
        return cls(np.unique(np.concatenate(joints)), written)

    def __or__(self, other: "Seen") -> "Seen":
        return Seen(np.union1d(self.joints, other.joints), self.written | other.written)

    @classmethod
    def read(cls, folder: ModelFolder) -> Self | None:
        """None for a model that is older than this file, or has learned from text unknown to us."""
        if not (path := folder.path / SEEN).exists():
            return None
        try:
            with np.lib.npyio.NpzFile(BytesIO(read(path))) as arrays:
                seen = cls(arrays["gaps"].cumsum(), arrays["written"])
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
            raise ModelError(f"{path} is damaged or cut off ({error}). Copy it again.") from error
        if seen.written.shape != (folder.architecture.target_vocab,):
            raise ModelError(f"{path} is another model's. Put the original file back.")
        return seen

    def save(self, folder: ModelFolder) -> None:
        gaps = np.diff(self.joints, prepend=0)  # they compress far better than the joints
        np.savez_compressed(file := BytesIO(), gaps=gaps, written=self.written)
        write_file(folder.path / SEEN, file.getvalue())

    def lacks(self, joints: Array) -> int:
        """How many of them training never saw."""
        found = self.joints.searchsorted(joints, "right") - self.joints.searchsorted(joints)
        return len(joints) - int(found.sum())


class JointFinder:
    """A word that training never saw is cut into subwords that never met there."""

    def __init__(self, folder: ModelFolder) -> None:
        pieces = folder.tokenizers()[0].vocabulary()
        pieces = ["a" if piece.startswith("<0x") else piece or " " for piece in pieces]  # a byte
        self._starts_in_word = np.array([piece[0].isalpha() for piece in pieces])
        self._ends_in_word = np.array([piece[-1].isalpha() for piece in pieces])

    def __call__(self, ids: Sequence[int] | Array) -> Array:
        array = np.asarray(ids, np.int64)
        left, right = array[:-1], array[1:]
        within = self._ends_in_word[left] & self._starts_in_word[right]
        joints: Array = left[within] * len(self._ends_in_word) + right[within]
        return joints


def never_written(folder: ModelFolder) -> list[int]:
    """The target ids that a search leaves out. Bytes and marks stay, so any text can be spelled."""
    seen = Seen.read(folder)
    absent = np.flatnonzero(~seen.written).tolist() if seen else []
    return [PAD, SOS, UNK, *(id for id in absent if id >= len(RESERVED))]
