"""Reading a corpus: sources to files to tables to clean pairs, as a stream."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from hanyeong.corpus.cleaning import Reason
from hanyeong.corpus.columns import Choice, NotSelectedError, find_layout
from hanyeong.corpus.formats import check_format, read_tables
from hanyeong.corpus.formats.table import cell_text
from hanyeong.corpus.hashes import HashSet
from hanyeong.corpus.pairs import Column, Pair, Sources, Where
from hanyeong.corpus.rows import Record, records
from hanyeong.corpus.sources import Location, find_files, locate
from hanyeong.corpus.sources.aligned import Unit
from hanyeong.corpus.sources.file import NotACorpusError
from hanyeong.corpus.tally import Tally, total
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice, Progress, ignore

BATCH_ROWS = 4096
MAX_NOTICES = 12  # of one kind, since a download may hold thousands of files
_VALIDATION_FOLDER = re.compile(r"(^|/)[\d._ ]*validation(\.zip)?/", re.IGNORECASE)


class Batch(NamedTuple):
    """Consecutive rows of one table."""

    tally: Tally
    pairs: list[Pair]
    dropped: list[Record]
    in_validation: bool  # under a folder such as AI Hub's 2.Validation


class Reading:
    """One pass over a corpus. Its account is complete once the last batch has been taken."""

    def __init__(
        self, locations: list[Location], choice: Choice, clean: bool, progress: Listener
    ) -> None:
        self.tallies: list[Tally] = []
        self.skipped: list[NotACorpusError] = []
        self._locations, self._choice, self._clean = locations, choice, clean
        self._progress = progress
        self._seen = HashSet()
        self._files: dict[tuple[bytes, ...], str] = {}
        self._notices: Counter[str] = Counter()
        self._rows = 0

    def batches(self, *, validation_apart: bool = False) -> Iterator[Batch]:
        """With `validation_apart`, a pair in both the training and validation parts is in both."""
        for unit in find_files(self._locations, self._progress):
            in_validation = bool(_VALIDATION_FOLDER.search(unit[0].name))
            for tally, rows in self._tables(unit):
                while batch := list(islice(rows, BATCH_ROWS)):
                    pairs, dropped = self._sort(batch, part=validation_apart and in_validation)
                    tally.kept += len(pairs)
                    tally.dropped.update(record.reason for record in dropped if record.reason)
                    self._rows += len(batch)
                    self._progress(Progress("Reading", self._rows, None, f"{self._rows:,} rows"))
                    yield Batch(tally, pairs, dropped, in_validation)
        self._progress(Progress("Reading", self._rows, self._rows))
        self._conclude()

    def _tables(self, unit: Unit) -> Iterator[tuple[Tally, Iterator[Record]]]:
        """The file's tables that hold pairs. The others are skipped, and said to be."""
        file = unit[0]
        failures: list[NotACorpusError] = []
        tallies: list[Tally] = []
        try:
            check_format(unit)
            digest = tuple(each.digest() for each in unit)
            if digest in self._files:
                self._skip(NotACorpusError(file.name, f"identical to {self._files[digest]}"))
                return
            self._files[digest] = file.name
            for table in read_tables(unit):
                try:
                    layout, rows = find_layout(table, self._choice)
                except NotACorpusError as failure:
                    failures.append(failure)
                    continue
                tallies.append(Tally(table.name, layout.description))
                self._notify("columns", f"{table.name}: {layout.description}.", layout.description)
                yield tallies[-1], records(table.name, rows, layout, self._clean)
        except NotACorpusError as failure:
            failures.append(failure)

        self.tallies += tallies
        if not tallies:
            failures = failures or [NotACorpusError(file.name, "it has no rows of text")]
            if file.named and not any(isinstance(each, NotSelectedError) for each in failures):
                raise failures[0]
        elif file.named and (whole := total(tallies)).kept + _set_aside(whole) == 0:
            raise CorpusError(f"{file.name} yields no pairs: {_explain(whole)}")
        names = {tally.name for tally in tallies}
        for skipped in failures:
            if skipped.name not in names:  # as a JSON file's values beside its list of records
                self._skip(skipped)

    def _sort(self, batch: list[Record], part: bool) -> tuple[list[Pair], list[Record]]:
        """The pairs to keep, and the records dropped, duplicates now among them."""
        sound = [record for record in batch if record.reason is None]
        dropped = [record for record in batch if record.reason is not None]
        if self._clean:
            hashes = np.array([hash((ko, en, part)) for _, ko, en, _ in sound], dtype=np.int64)
            first = self._seen.add(hashes)
            dropped += [sound[i]._replace(reason=Reason.DUPLICATE) for i in np.flatnonzero(~first)]
            sound = [record for record, new in zip(sound, first.tolist(), strict=True) if new]
        return [Pair(ko, en) for _, ko, en, _ in sound], sorted(dropped)

    def _skip(self, failure: NotACorpusError) -> None:
        self.skipped.append(failure.with_traceback(None))
        self._notify("skipped", f"Skipped {failure.name}: {failure.cause}.", failure.cause[:12])

    def _notify(self, code: str, message: str, kind: str) -> None:
        """Past the first few notices of a code, only one of a new kind is passed on."""
        self._notices.update([code, kind])
        if self._notices[code] <= MAX_NOTICES or self._notices[kind] == 1:
            self._progress(Notice(code, message))

    def _conclude(self) -> None:
        whole = total(self.tallies)
        if not whole.kept:
            raise CorpusError(self._why_no_pairs(whole))
        if len(self.skipped) > MAX_NOTICES:
            self._progress(Notice("skipped", f"Skipped {len(self.skipped):,} files in all."))
        if whole.dropped:
            alarming = whole.dropped.total() - _set_aside(whole) > 0.1 * whole.rows
            message = f"Kept {whole.kept:,} of {whole.rows:,} rows. Dropped: {whole.reasons()}."
            self._progress(Notice("dropped", message, warning=alarming))

    def _why_no_pairs(self, whole: Tally) -> str:
        names = ", ".join(map(str, self._locations))
        if whole.rows:
            return f"No pairs in {names}: {_explain(whole)}"
        if not self.skipped:
            return f"No pairs in {names}: it holds no files."
        telling = max(self.skipped, key=lambda failure: len(str(failure)) - len(failure.name))
        return f"No pairs in {names}: every file was skipped. {telling}"


def _set_aside(tally: Tally) -> int:
    """How many rows were dropped although nothing is wrong with them."""
    return tally.dropped[Reason.DUPLICATE] + tally.dropped[Reason.NOT_SELECTED]


def _explain(tally: Tally) -> str:
    if Reason.NOT_SELECTED in tally.dropped:
        remedy = "Check the value given to --where."
    else:
        remedy = "Check the columns (--ko, --en), or turn cleaning off with --no-clean."
    return f"every row was dropped ({tally.reasons()}). {remedy}"


def choice_of(ko: Column | None, en: Column | None, where: Where | None) -> Choice:
    wanted = {
        column: frozenset(
            cell_text(value).casefold()
            for value in ([values] if isinstance(values, str | int | float) else values)
        )
        for column, values in (where or {}).items()
    }
    return Choice(ko, en, wanted)


def locate_corpus(corpus: Sources) -> list[Location]:
    if locations := locate(corpus):
        return locations
    raise CorpusError("No corpus was given. Name a file, a folder or a URL.")


class Corpus:
    """The pairs of a corpus. Each iteration reads the files again, and holds little in memory."""

    def __init__(
        self, locations: list[Location], choice: Choice, clean: bool, progress: Listener
    ) -> None:
        self._arguments = (locations, choice, clean, progress)

    def __iter__(self) -> Iterator[Pair]:
        for batch in Reading(*self._arguments).batches():
            yield from batch.pairs


def read_corpus(
    corpus: Sources,
    *,
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    clean: bool = True,
    progress: Listener = ignore,
) -> Corpus:
    """The pairs in one or more files, archives, folders, URLs or open corpora.

    `ko` and `en` choose columns, by header or by number from 1, where the reader cannot tell.
    `where` keeps the rows in which each named column has the value, or one of the values, given.
    Without `clean`, only rows with an empty side are dropped. `progress` hears what was chosen,
    skipped and dropped.
    """
    return Corpus(locate_corpus(corpus), choice_of(ko, en, where), clean, progress)
