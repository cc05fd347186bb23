"""Reading a corpus: sources to files to tables to clean pairs, as a stream."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from hanyeong.corpus.cleaning import Reason
from hanyeong.corpus.columns import Choice, Layout, NotSelectedError, Record
from hanyeong.corpus.formats import check_format, read_tables
from hanyeong.corpus.hashes import HashSet
from hanyeong.corpus.pairs import NotACorpusError, Pair, Sources, Where
from hanyeong.corpus.review import WHERE_TO_CORRECT
from hanyeong.corpus.sources import Location, Unit, find_files, locate
from hanyeong.errors import CorpusError
from hanyeong.events import Event, Listener, Notice, Progress, ignore
from hanyeong.tables.file import File
from hanyeong.tables.table import Column, cell_text
from hanyeong.text.encoding import codec

BATCH_ROWS = 4096
MAX_NOTICES = 12  # of one kind, since a download may hold thousands of files
_VALIDATION_FOLDER = re.compile(r"(^|/)[\d._ ]*validation(\.zip)?/", re.IGNORECASE)


@dataclass(frozen=True)
class Corpus:
    """The pairs of a corpus. Each iteration reads the files again, and holds little in memory."""

    locations: list[Location]
    choice: Choice
    clean: bool
    encoding: str | None
    progress: Listener

    def __iter__(self) -> Iterator[Pair]:
        for batch in Reading(self).batches():
            yield from batch.pairs

    def __str__(self) -> str:
        return ", ".join(map(str, self.locations))


def read_corpus(
    corpus: Sources,
    *,
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    clean: bool = True,
    encoding: str | None = None,
    progress: Listener = ignore,
) -> Corpus:
    """The pairs in one or more files, archives, folders, URLs or open corpora.

    `ko` and `en` choose columns, by header or by number from 1, where the reader cannot tell.
    `where` keeps the rows in which each named column has the value, or one of the values, given.
    Without `clean`, only rows with an empty side are dropped. `encoding` is that of the text files,
    where detecting it fails. `progress` hears what was chosen, skipped and dropped.
    """
    if not (locations := locate(corpus)):
        raise CorpusError("No corpus was given. Name a file, a folder or a URL.")
    wanted = {
        column: frozenset(
            cell_text(value).casefold()
            for value in ([values] if isinstance(values, str | int | float) else values)
        )
        for column, values in (where or {}).items()
    }
    encoding = None if encoding is None else codec(encoding)
    return Corpus(locations, Choice(ko, en, wanted), clean, encoding, progress)


def read_terms(glossary: Sources, encoding: str | None, progress: Listener) -> Corpus:
    """A glossary's pairs, uncleaned. A term may be the same on both sides."""
    corpus = read_corpus(glossary, clean=False, encoding=encoding, progress=progress)
    return replace(corpus, choice=Choice(terms=True))


def read_approved(memory: Sources, encoding: str | None, progress: Listener) -> Corpus:
    """A translation memory's pairs, uncleaned, and with the line breaks and tags that they have."""
    corpus = read_corpus(memory, clean=False, encoding=encoding, progress=progress)
    return replace(corpus, choice=Choice(approved=True))


@dataclass(eq=False)
class Tally:
    """The rows of one table, or of several. Each is either kept, or dropped for a reason."""

    name: str
    columns: str = ""  # which were chosen, in words
    kept: int = 0
    dropped: Counter[Reason] = field(default_factory=Counter)

    @property
    def rows(self) -> int:
        return self.kept + self.dropped.total()

    @property
    def faulty(self) -> int:
        """The dropped rows, but for those that have nothing wrong with them."""
        sound = (Reason.DUPLICATE, Reason.NOT_SELECTED, Reason.NO_CORRECTION)
        return self.dropped.total() - sum(self.dropped[reason] for reason in sound)

    def reasons(self) -> str:
        return ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.most_common())

    def counts(self) -> dict[str, Any]:
        dropped = {str(reason): count for reason, count in self.dropped.most_common()}
        return {"rows": self.rows, "kept": self.kept, "dropped": dropped}


def total(tallies: Iterable[Tally]) -> Tally:
    whole = Tally("Total")
    for tally in tallies:
        whole.kept += tally.kept
        whole.dropped.update(tally.dropped)
    return whole


class Batch(NamedTuple):
    """Consecutive rows of one table."""

    tally: Tally
    pairs: list[Pair]
    dropped: list[Record]
    in_validation: bool  # under a folder such as AI Hub's 2.Validation


class Reading:
    """One pass over a corpus. Its account is complete once the last batch has been taken."""

    def __init__(self, corpus: Corpus) -> None:
        self.tallies: list[Tally] = []
        self.skipped: list[NotACorpusError] = []
        self._corpus, self._progress = corpus, corpus.progress
        self._seen = HashSet()
        self._files: dict[tuple[bytes, ...], str] = {}
        self._notices: Counter[str] = Counter()
        self._rows = 0

    def batches(self, *, validation_apart: bool = False) -> Iterator[Batch]:
        """With `validation_apart`, a pair in both the training and validation parts is in both."""
        for unit in find_files(self._corpus.locations, self._corpus.encoding, self._relay):
            in_validation = bool(_VALIDATION_FOLDER.search(unit[0].name))
            for tally, rows in self._tables(unit):
                while batch := list(islice(rows, BATCH_ROWS)):
                    pairs, dropped = self._sift(batch, part=validation_apart and in_validation)
                    tally.kept += len(pairs)
                    tally.dropped.update(record.reason for record in dropped if record.reason)
                    self._rows += len(batch)
                    self._progress(Progress("Reading", self._rows, None, f"{self._rows:,} rows"))
                    yield Batch(tally, pairs, dropped, in_validation)
        self._progress(Progress("Reading", self._rows, self._rows))
        self._conclude()

    def _tables(self, unit: Unit) -> Iterator[tuple[Tally, Iterator[Record]]]:
        """The file's tables that hold pairs. The others are skipped, with a notice."""
        file = unit[0]
        failures: list[NotACorpusError] = []
        tallies: list[Tally] = []
        try:
            check_format(unit)
            digest = tuple(map(_digest, unit))
            if digest in self._files:
                self._skip(NotACorpusError(file.name, f"identical to {self._files[digest]}"))
                return
            self._files[digest] = file.name
            for table in read_tables(unit):
                try:
                    layout = Layout(table, self._corpus.choice)
                except NotACorpusError as failure:
                    failures.append(failure)
                    continue
                tallies.append(Tally(table.name, layout.description))
                notice = Notice("columns", f"{table.name}: {layout.description}.")
                self._notify(notice, kind=layout.description)
                yield tallies[-1], layout.records(self._corpus.clean)
        except NotACorpusError as failure:
            failures.append(failure)

        self.tallies += tallies
        if not tallies:
            failures = failures or [NotACorpusError(file.name, "it has no rows of text")]
            if file.named and not any(isinstance(each, NotSelectedError) for each in failures):
                raise failures[0]
        elif file.named and (whole := total(tallies)).faulty == whole.rows:
            raise CorpusError(f"{file.name} yields no pairs: {_explain(whole)}")
        names = {tally.name for tally in tallies}
        for skipped in failures:
            if skipped.name not in names:  # a JSON file's loose values have the name of its list
                self._skip(skipped)

    def _sift(self, batch: list[Record], part: bool) -> tuple[list[Pair], list[Record]]:
        """The pairs to keep, and the records dropped, duplicates now among them."""
        if self._corpus.clean:
            sound = np.flatnonzero([record.reason is None for record in batch])
            hashes = np.array([hash((ko, en, part)) for _, ko, en, _ in batch], dtype=np.int64)
            for index in sound[~self._seen.add(hashes[sound])]:
                batch[index] = batch[index]._replace(reason=Reason.DUPLICATE)
        pairs = [Pair(ko, en) for _, ko, en, reason in batch if reason is None]
        return pairs, [record for record in batch if record.reason]

    def _skip(self, failure: NotACorpusError) -> None:
        self.skipped.append(failure.with_traceback(None))
        notice = Notice("skipped", f"Skipped {failure.name}: {failure.cause}.")
        self._notify(notice, kind=failure.cause[:12])  # a cause may end in a file's name

    def _relay(self, event: Event) -> None:
        if isinstance(event, Notice) and event.code == "encoding":
            self._notify(event, kind=str(event.fields["encoding"]))
        else:
            self._progress(event)

    def _notify(self, notice: Notice, kind: str) -> None:
        """Past the first few notices of a code, only one of a new kind is passed on."""
        self._notices.update([notice.code, kind])
        if self._notices[notice.code] <= MAX_NOTICES or self._notices[kind] == 1:
            self._progress(notice)

    def _conclude(self) -> None:
        whole = total(self.tallies)
        awaits_review = self._corpus.choice.approved and whole.dropped[Reason.NO_CORRECTION]
        if not (whole.kept or awaits_review):
            raise CorpusError(self._why_no_pairs(whole))
        if len(self.skipped) > MAX_NOTICES:
            self._progress(Notice("skipped", f"Skipped {len(self.skipped):,} files in all."))
        if whole.dropped:
            many = whole.faulty > 0.1 * whole.rows
            message = f"Kept {whole.kept:,} of {whole.rows:,} rows. Dropped: {whole.reasons()}."
            self._progress(Notice("dropped", message, warning=many))

    def _why_no_pairs(self, whole: Tally) -> str:
        if whole.rows:
            return f"No pairs in {self._corpus}: {_explain(whole)}"
        if not self.skipped:
            return f"No pairs in {self._corpus}: it holds no files."
        fullest = max(self.skipped, key=lambda failure: len(str(failure)) - len(failure.name))
        return f"No pairs in {self._corpus}: every file was skipped. {fullest}"


def _digest(file: File) -> bytes:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.digest()


def _explain(tally: Tally) -> str:
    if Reason.NOT_SELECTED in tally.dropped:
        remedy = "Check the value given to --where."
    elif Reason.NO_CORRECTION in tally.dropped:
        remedy = WHERE_TO_CORRECT
    else:
        remedy = "Check the columns (--ko, --en), or turn cleaning off with --no-clean."
    return f"every row was dropped ({tally.reasons()}). {remedy}"
