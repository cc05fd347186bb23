"""Many sentences through an engine: like lengths together, and a batch on every core."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from hanyeong.translation.engines import Engine
from hanyeong.translation.results import Hypothesis

TOKENS_EACH = 32  # a batch of longer sentences has fewer of them, so that its memory is bounded


def batches(lengths: Sequence[int], size: int, workers: int = 1) -> Iterator[list[int]]:
    """Indices, longest first, so that the batches that finish a window are the quick ones."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start, tokens = 0, size * TOKENS_EACH
    if workers > 1:  # a few sentences still give each worker its share
        tokens = min(tokens, sum(lengths) * 5 // (4 * workers))
    while start < len(order):
        count = max(min(size, tokens // lengths[order[start]]), 1)
        yield order[start : start + count]
        start += count


def search_all(
    engine: Engine,
    sources: Sequence[list[int]],
    limits: Sequence[int],
    *,
    beam: int,
    penalty: float,
    batch_size: int,
) -> Iterator[dict[int, list[Hypothesis]]]:
    """For each batch, its sources' hypotheses by index."""

    def search(batch: list[int]) -> dict[int, list[Hypothesis]]:
        found = engine.search(
            [sources[i] for i in batch], [limits[i] for i in batch], beam, penalty
        )
        return dict(zip(batch, found, strict=True))

    groups = list(batches([len(source) for source in sources], batch_size, engine.workers))
    if min(engine.workers, len(groups)) <= 1:
        yield from map(search, groups)
        return
    pool = ThreadPoolExecutor(engine.workers)
    try:
        yield from pool.map(search, groups)
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C waits only for the batches under way
