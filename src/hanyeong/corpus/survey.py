"""One pass over a corpus that describes it, and writes what was kept or dropped if asked to."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from hanyeong.corpus.pairs import Pair
from hanyeong.corpus.reader import Corpus, Reading, Tally, total
from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.files import check_output
from hanyeong.tables.writing import check_suffix, writing

if TYPE_CHECKING:
    from hanyeong.text.tokenizer import Tokenizer

EXAMPLES = 5
DROPPED_COLUMNS = ("file", "row", "reason", "ko", "en")
PERCENTILES = {"p5": 5, "p25": 25, "median": 50, "p75": 75, "p95": 95, "p99": 99, "max": 100}
BINS = (1, 3, 6, 11, 16, 21, 31, 51, 101)  # the least number of words in each bar of the histogram

# How many sentences have each (unit, language, length). It does not grow with the corpus.
Lengths = Counter[tuple[str, str, int]]
_OVER_LIMIT = ("over the limit", "", 0)  # the key under which such pairs are counted


@dataclass(frozen=True)
class Subwords:
    """What a model would make of a corpus."""

    tokenizers: Mapping[str, "Tokenizer"]  # for "ko" and "en"
    max_length: int  # counting the start and end tokens


def survey_corpus(
    corpus: Corpus,
    *,
    output: Path | None = None,
    dropped: Path | None = None,
    model: Subwords | None = None,
) -> dict[str, Any]:
    """The counts, lengths and first pairs of `corpus`, in total and by file, as plain data."""
    for path, header in ((output, Pair._fields), (dropped, DROPPED_COLUMNS)):
        if path:
            check_suffix(path, header)
            check_output(path, corpus.locations)
    if output and dropped and output.resolve() == dropped.resolve():
        raise CorpusError(
            f"{output} cannot hold both the kept and the dropped rows. Name two files."
        )

    reading = Reading(corpus)
    lengths: defaultdict[Tally, Lengths] = defaultdict(Counter)
    examples: list[Pair] = []
    with ExitStack() as files:
        write_pair = output and files.enter_context(writing(output, Pair._fields))
        write_dropped = dropped and files.enter_context(writing(dropped, DROPPED_COLUMNS))
        for batch in reading.batches():
            examples += batch.pairs[: EXAMPLES - len(examples)]
            lengths[batch.tally].update(_measure(batch.pairs, model))
            if write_pair:
                for pair in batch.pairs:
                    write_pair(pair)
            if write_dropped:
                for row, korean, english, reason in batch.dropped:
                    write_dropped((batch.tally.name, row, str(reason), korean, english))

    whole = total(reading.tallies)
    if output:
        corpus.progress(Notice("written", f"Wrote {whole.kept:,} pairs to {output}."))
    if dropped:
        message = f"Wrote {whole.dropped.total():,} dropped rows to {dropped}."
        corpus.progress(Notice("written", message))
    return {
        **whole.counts(),
        **_describe(sum(lengths.values(), Counter())),
        **({"max_length": model.max_length} if model else {}),
        "files": [
            {"name": t.name, "columns": t.columns, **t.counts(), **_describe(lengths[t])}
            for t in reading.tallies
        ],
        "skipped": [{"name": each.name, "reason": each.cause} for each in reading.skipped],
        "examples": [_example(pair, model) for pair in examples],
    }


def _example(pair: Pair, model: Subwords | None) -> dict[str, Any]:
    example: dict[str, Any] = pair._asdict()
    if model:
        example["subwords"] = {
            language: model.tokenizers[language].pieces(text) for language, text in example.items()
        }
    return example


def _measure(pairs: list[Pair], model: Subwords | None) -> Lengths:
    lengths: Lengths = Counter()
    over_limit = np.zeros(len(pairs), dtype=bool)
    for side, language in enumerate(Pair._fields):
        texts = [pair[side] for pair in pairs]
        lengths.update([("words", language, text.count(" ") + 1) for text in texts])
        if model and texts:
            counts = [len(ids) for ids in model.tokenizers[language].encode_batch(texts)]
            lengths.update([("subwords", language, count) for count in counts])
            over_limit |= np.array(counts) + 2 > model.max_length  # with the start and end tokens
    lengths[_OVER_LIMIT] = int(over_limit.sum())
    return lengths


def _describe(lengths: Lengths) -> dict[str, Any]:
    units: defaultdict[str, dict[str, Counter[int]]] = defaultdict(dict)
    for (unit, language, length), count in lengths.items():
        units[unit].setdefault(language, Counter())[length] = count
    description: dict[str, Any] = {}
    if words := units["words"]:
        description["words"] = {language: _percentiles(n) for language, n in words.items()}
        description["histogram"] = _histogram(words)
    if subwords := units["subwords"]:
        description["subwords"] = {language: _percentiles(n) for language, n in subwords.items()}
        over = lengths[_OVER_LIMIT]
        description["over_limit"] = {"pairs": over, "share": over / words["ko"].total()}
    return description


def _percentiles(counts: Counter[int]) -> dict[str, int]:
    lengths = sorted(counts)
    reached = 100 * np.cumsum([counts[length] for length in lengths])
    return {
        name: lengths[reached.searchsorted(percent * counts.total())]
        for name, percent in PERCENTILES.items()
    }


def _histogram(words: dict[str, Counter[int]]) -> list[dict[str, int]]:
    longest = max(max(counts) for counts in words.values())
    bars = []
    for least, above in zip(BINS, (*BINS[1:], longest + 1), strict=True):
        if least <= longest:
            heights = {
                side: sum(count for length, count in counts.items() if least <= length < above)
                for side, counts in words.items()
            }
            bars.append({"from": least, "to": above - 1, **heights})
    return bars
