"""A corpus as token ids, in flat files that are mapped into memory rather than loaded."""

import itertools
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hanyeong.files import replacing, write_file
from hanyeong.text.tokenizer import EOS, PAD, SOS, Tokenizer

Ints = NDArray[np.integer]
CHUNK = 5000  # pairs encoded at once
_FILES = ("source.ids", "source.lengths", "target.ids", "target.lengths", "origins")
_CHECKSUM = "checksum"


class Sentences:
    """Sentences laid end to end, each with its start and end tokens."""

    def __init__(self, ids: Ints, lengths: Ints) -> None:
        self.ids, self.lengths = ids, lengths
        self.starts = np.cumsum(lengths, dtype=np.int64) - lengths

    @classmethod
    def of(cls, sentences: list[list[int]], start: tuple[int, ...] = (SOS,)) -> Self:
        ids = itertools.chain.from_iterable((*start, *ids, EOS) for ids in sentences)
        lengths = [len(start) + len(ids) + 1 for ids in sentences]
        return cls(np.fromiter(ids, "<i4"), np.array(lengths, "<i4"))

    def distinct(self) -> Ints:
        """The ids that occur."""
        blocks = np.array_split(self.ids, len(self.ids) // 2**24 + 1)  # to bound the memory
        return np.unique(np.concatenate([np.flatnonzero(np.bincount(block)) for block in blocks]))

    def places(self, rows: Ints) -> Ints:
        """(batch, longest): where their tokens lie. A short sentence repeats its last place."""
        lengths = self.lengths[rows, None]
        places: Ints = self.starts[rows, None] + np.minimum(np.arange(lengths.max()), lengths - 1)
        return places

    def padded(self, rows: Ints) -> NDArray[np.int64]:
        """(batch, longest)"""
        ids = self.ids[self.places(rows)]
        real = np.arange(ids.shape[1]) < self.lengths[rows, None]
        return np.where(real, ids, PAD).astype(np.int64)


@dataclass(frozen=True)
class TokenPairs:
    source: Sentences
    target: Sentences
    origins: Ints | None = None  # of each pair: 0 for the user's corpus, n for the n-th `--also`
    states: NDArray[np.float16] | None = None  # (source tokens, width): see frozen.py

    def __len__(self) -> int:
        return len(self.source.lengths)

    def rows_of(self, origin: int) -> Ints:
        origins = np.zeros(len(self)) if self.origins is None else self.origins
        return np.flatnonzero(origins == origin)

    @classmethod
    def encode(
        cls,
        pairs: Sequence[tuple[str, str]],
        tokenizers: tuple[Tokenizer, Tokenizer],
        max_length: int,
    ) -> tuple[Self, list[int]]:
        """The pairs that fit, and their indices. A cut pair would teach leaving things out."""
        sources, targets = (
            tokenizer.encode_batch([pair[side] for pair in pairs])
            for side, tokenizer in enumerate(tokenizers)
        )
        fit = [
            i for i in range(len(pairs)) if max(len(sources[i]), len(targets[i])) + 2 <= max_length
        ]
        source = Sentences.of([sources[i] for i in fit], tokenizers[0].start)
        return cls(source, Sentences.of([targets[i] for i in fit])), fit

    @classmethod
    def write(
        cls,
        folder: Path,
        pairs: Iterable[tuple[str, str, int]],  # source, target and origin
        tokenizers: tuple[Tokenizer, Tokenizer],
        max_length: int,
    ) -> Iterator[int]:
        """Encode to disk, and yield how many pairs have been read so far."""
        stream, read = iter(pairs), 0
        with ExitStack() as stack:
            files = [stack.enter_context(replacing(folder / name)) for name in _FILES]
            while chunk := list(itertools.islice(stream, CHUNK)):
                tokens, fit = cls.encode([pair[:2] for pair in chunk], tokenizers, max_length)
                source, target = tokens.source, tokens.target
                origins = np.array([chunk[index][2] for index in fit], "<i4")
                arrays = source.ids, source.lengths, target.ids, target.lengths, origins
                for file, array in zip(files, arrays, strict=True):
                    file.write(array.tobytes())
                read += len(chunk)
                yield read
        write_file(folder / _CHECKSUM, _checksum(folder))

    @classmethod
    def open(cls, folder: Path) -> Self | None:
        """None if the files are missing, empty or damaged."""
        try:
            if (folder / _CHECKSUM).read_bytes() != _checksum(folder):
                return None
            arrays = [np.asarray(np.memmap(folder / name, "<i4", "r")) for name in _FILES]
        except (OSError, ValueError):
            return None
        return cls(Sentences(*arrays[:2]), Sentences(*arrays[2:4]), arrays[4])


def _checksum(folder: Path) -> bytes:
    checksum = 0
    for name in _FILES:
        with (folder / name).open("rb") as file:
            while block := file.read(2**20):
                checksum = zlib.crc32(block, checksum)
    return b"%d\n" % checksum
