"""A corpus as token ids, in flat files that are mapped into memory rather than loaded."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from hanyeong.files import replacing
from hanyeong.text.tokenizer import EOS, PAD, SOS, Tokenizer

Ints = NDArray[np.integer]
CHUNK = 5000  # pairs encoded at once
_FILES = ("source.ids", "source.lengths", "target.ids", "target.lengths")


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

    def padded(self, rows: Ints) -> NDArray[np.int64]:
        """(batch, longest)"""
        lengths = self.lengths[rows, None]
        columns = np.arange(lengths.max())
        ids = self.ids.take(self.starts[rows, None] + columns, mode="clip")
        return np.where(columns < lengths, ids, PAD).astype(np.int64)


@dataclass(frozen=True)
class TokenPairs:
    source: Sentences
    target: Sentences

    def __len__(self) -> int:
        return len(self.source.lengths)

    @classmethod
    def encode(
        cls, pairs: list[tuple[str, str]], tokenizers: tuple[Tokenizer, Tokenizer], max_length: int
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
        pairs: Iterable[tuple[str, str]],
        tokenizers: tuple[Tokenizer, Tokenizer],
        max_length: int,
    ) -> Iterator[int]:
        """Encode to disk, and yield how many pairs have been read so far."""
        stream, read = iter(pairs), 0
        with ExitStack() as stack:
            files = [stack.enter_context(replacing(folder / name)) for name in _FILES]
            while chunk := list(itertools.islice(stream, CHUNK)):
                tokens, _ = cls.encode(chunk, tokenizers, max_length)
                arrays = [
                    a for side in (tokens.source, tokens.target) for a in (side.ids, side.lengths)
                ]
                for file, array in zip(files, arrays, strict=True):
                    file.write(array.tobytes())
                read += len(chunk)
                yield read

    @classmethod
    def open(cls, folder: Path) -> Self | None:
        """None if the files are missing, empty or do not add up."""
        try:
            arrays = [np.asarray(np.memmap(folder / name, "<i4", "r")) for name in _FILES]
        except (OSError, ValueError):
            return None
        source, target = Sentences(*arrays[:2]), Sentences(*arrays[2:])
        whole = all(side.lengths.sum(dtype=np.int64) == len(side.ids) for side in (source, target))
        return cls(source, target) if whole and len(source.lengths) == len(target.lengths) else None
