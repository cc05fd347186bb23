"""One pass over a corpus that describes it, and writes what was kept or dropped if asked to."""

from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from hanyeong.corpus.pairs import Column, Pair, Sources, Where
from hanyeong.corpus.reader import Reading, choice_of, locate_corpus
from hanyeong.corpus.statistics import Lengths, Subwords
from hanyeong.corpus.tally import Tally, total
from hanyeong.corpus.writing import check_output, writing
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice, ignore

EXAMPLES = 5
DROPPED_COLUMNS = ("file", "row", "reason", "ko", "en")


def survey_corpus(
    corpus: Sources,
    *,
    output: Path | None = None,
    dropped: Path | None = None,
    model: Subwords | None = None,
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    clean: bool = True,
    progress: Listener = ignore,
) -> dict[str, Any]:
    """The counts, lengths and first pairs of `corpus`, in total and by file, as plain data."""
    locations = locate_corpus(corpus)
    for path in filter(None, (output, dropped)):
        check_output(path, [each for each in locations if isinstance(each, Path)])
    if output and dropped and output.resolve() == dropped.resolve():
        raise CorpusError(
            f"{output} cannot hold both the kept and the dropped rows. Name two files."
        )

    reading = Reading(locations, choice_of(ko, en, where), clean, progress)
    lengths: defaultdict[Tally, Lengths] = defaultdict(Lengths)
    overall = Lengths()
    examples: list[Pair] = []
    with ExitStack() as files:
        write_pair = output and files.enter_context(writing(output, Pair._fields))
        write_dropped = dropped and files.enter_context(writing(dropped, DROPPED_COLUMNS))
        for batch in reading.batches():
            examples += batch.pairs[: EXAMPLES - len(examples)]
            measured = Lengths.of(batch.pairs, model)
            lengths[batch.tally].add(measured)
            overall.add(measured)
            if write_pair:
                for pair in batch.pairs:
                    write_pair(pair)
            if write_dropped:
                for row, korean, english, reason in batch.dropped:
                    write_dropped((batch.tally.name, row, str(reason), korean, english))

    whole = total(reading.tallies)
    if output:
        progress(Notice("written", f"Wrote {whole.kept:,} pairs to {output}."))
    if dropped:
        progress(Notice("written", f"Wrote {whole.dropped.total():,} dropped rows to {dropped}."))
    return {
        **whole.counts(),
        **overall.describe(),
        **({"max_length": model.max_length} if model else {}),
        "files": [
            {"name": t.name, "columns": t.columns, **t.counts(), **lengths[t].describe()}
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
