"""Which test sentences a model has seen, up to case, spacing and punctuation."""

import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hanyeong.corpus import Pair
from hanyeong.corpus.hashes import sentence_hashes
from hanyeong.files import replacing
from hanyeong.store.folder import DATA, SENTENCE_HASHES

_CHUNK = 1 << 22  # hashes compared at once


def remember(folder: Path, training: Iterable[Pair]) -> None:
    sentences = itertools.chain.from_iterable(training)
    with replacing(folder / DATA / SENTENCE_HASHES) as file:
        while chunk := list(itertools.islice(sentences, 20_000)):
            file.write(sentence_hashes(chunk).tobytes())


def count_seen(folder: Path, pairs: Sequence[Pair]) -> int | None:
    """How many pairs have a trained-on sentence on either side. None without the folder's data."""
    path = folder / DATA / SENTENCE_HASHES
    if not path.is_file():
        return None
    hashes = sentence_hashes(itertools.chain.from_iterable(pairs))
    seen = np.zeros(len(hashes), dtype=bool)
    with path.open("rb") as file:
        while chunk := file.read(8 * _CHUNK):
            seen |= np.isin(hashes, np.frombuffer(chunk, hashes.dtype, len(chunk) // 8))
    return int(seen.reshape(-1, 2).any(axis=1).sum())
