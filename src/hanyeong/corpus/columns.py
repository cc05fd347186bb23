"""Choosing a table's Korean and English columns, and reading its rows as pairs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from hanyeong.corpus import review
from hanyeong.corpus.cleaning import Reason, fault
from hanyeong.corpus.pairs import NotACorpusError
from hanyeong.errors import CorpusError
from hanyeong.tables.columns import LAST_SURE_RANK, Sample, header_key
from hanyeong.tables.table import Column, Table, cell_text
from hanyeong.text.scripts import LANGUAGE_NAMES, Language, has_both_languages, language_of

MAX_CELL_LENGTH = 100_000  # characters
# Machine drafts, and other languages in Latin letters: read only if the user names them.
_AVOIDED = re.compile(
    "mt|machinetranslation|기계번역문?|초벌번역문?|de|es|fr|it|nl|pt|tr|vi|german|spanish|french"
    "|italian|portuguese|vietnamese|indonesian|독일어|스페인어|프랑스어|베트남어|인도네시아어"
)
# The headers of AI Hub's newer sets, in which ">" before a line marks a new speaker.
_SPEAKER_HEADERS = {"sn", "mt", "kooriginal", "enoriginal"}


@dataclass(frozen=True)
class Choice:
    """What the user asked for. If not `strict`, it holds only for tables that it fits."""

    ko: Column | None = None
    en: Column | None = None
    where: Mapping[str, frozenset[str]] = field(default_factory=dict)  # values are case-folded
    strict: bool = True
    terms: bool = False  # a glossary, where a row may hold the same term on both sides
    approved: bool = False  # a translation memory, whose cells keep their lines and tags


class Record(NamedTuple):
    row: int
    ko: str
    en: str
    reason: Reason | None  # why it is dropped, if it is


class NotSelectedError(NotACorpusError):
    """The table lacks a column that `where` names, so none of its rows can match."""


class Layout:
    """How to read one table. Columns count from 0 here, and from 1 wherever a user sees them."""

    def __init__(self, table: Table, choice: Choice) -> None:
        asked = (choice.ko, choice.en, *choice.where)
        self._sample = sample = Sample(table, asked, "terms" if choice.terms else "pairs")
        if not sample.rows:
            raise NotACorpusError(table.name, "it has no rows of text")
        self._where = []
        for column, values in choice.where.items():
            if (index := sample.find(column)) is not None:
                self._where.append((index, values))
            elif choice.strict:
                cause = f"no column {column} for --where"
                raise NotSelectedError(table.name, cause, sample.listing())
        # A review file gives its corrections alone, unless the user has named both columns.
        reviewed = None if choice.strict and choice.ko and choice.en else review.columns(sample)
        ko, en = (reviewed.ko, reviewed.en) if reviewed else _choose_pair(sample, choice)
        if (sample.languages[ko], sample.languages[en]) == ("en", "ko"):
            ko, en = en, ko
        self._ko, self._en = ko, en
        self._correction = reviewed.correction if reviewed else None
        self._text = _with_lines if choice.approved else cell_text
        if reviewed and not choice.approved:
            self._text = review.plain_text
        # A row with more cells than this has had a sentence cut in two.
        self._width = _usual_width(sample, table.separator) if table.separator else None
        self.description = f"Korean from {sample.label(ko)}, English from {sample.label(en)}"
        if sample.has_title:
            self.description += f", below the header in row {sample.header_row}"

    def records(self, clean: bool) -> Iterator[Record]:
        name, width, where = self._sample.name, self._width, self._where
        marks_speakers = not _SPEAKER_HEADERS.isdisjoint(map(header_key, self._sample.header))
        needed = 1 + max(self._ko, self._en, *(column for column, _ in where))
        for number, cells in self._sample.body:
            if len(cells) < needed:
                cells = [*cells, *[""] * needed][:needed]
            ko, en = self._text(cells[self._ko]), self._text(cells[self._en])
            if not (ko or en or any(map(cell_text, cells))):
                continue  # a blank line is no row
            if len(ko) > MAX_CELL_LENGTH or len(en) > MAX_CELL_LENGTH:
                raise CorpusError(
                    f"{name}, row {number:,} has a cell over the limit of {MAX_CELL_LENGTH:,} "
                    "characters. Give a sentence or a paragraph a row."
                )
            if self._correction is None and review.is_header(cells):
                raise CorpusError(
                    f"{name}, row {number:,} is the header of a review file. Move it to the top."
                )
            if marks_speakers:
                ko, en = ko.removeprefix(">").lstrip(), en.removeprefix(">").lstrip()
            if not en.isascii() and language_of(ko) == "en" and language_of(en) == "ko":
                ko, en = en, ko  # a table of originals and translations may run both ways

            reason: Reason | None = None
            if width and len(cells) > width and any(map(cell_text, cells[width:])):
                if not clean:
                    raise CorpusError(
                        f"{name}, row {number:,} has {len(cells)} cells where the others have "
                        f"{width}. Remove the stray separator, or put its cell in quotes."
                    )
                reason = Reason.EXTRA_CELLS
            elif where and not all(
                cell_text(cells[column]).casefold() in values for column, values in where
            ):
                reason = Reason.NOT_SELECTED
            elif self._correction is not None and not cell_text(cells[self._correction]):
                reason = Reason.NO_CORRECTION
            elif not (ko and en):
                reason = Reason.EMPTY
            elif clean and self._correction is None:  # a person has approved a correction
                reason = fault(ko, en)
            yield Record(number, ko, en, reason)


def _with_lines(cell: object) -> str:
    """`cell_text`, but a cell of several lines or fields stays so."""
    if not isinstance(cell, str) or cell.isprintable():
        return cell_text(cell)
    return "\n".join(filter(None, map(cell_text, re.split(r"[\t\r\n]", cell))))


def _choose_pair(sample: Sample, choice: Choice) -> tuple[int, int]:
    ko = _asked(sample, choice.ko, "ko", choice.strict)
    en = _asked(sample, choice.en, "en", choice.strict)
    if ko is not None and ko == en:
        raise CorpusError(f"--ko and --en both name {sample.label(ko)} of {sample.name}.")
    options: dict[Language, list[int]] = {
        "ko": [ko] if ko is not None else _candidates(sample, "ko", but=en),
        "en": [en] if en is not None else _candidates(sample, "en", but=ko),
    }
    if ko is None and en is None and (pair := _named_pair(sample, options) or _mixed_pair(sample)):
        return pair
    if choice.terms and not all(options.values()) and (pair := _twins(sample)):
        return pair
    for language, found in options.items():
        if not found:
            remedy = f"If it has one, name it with --{language}. {sample.listing()}"
            raise NotACorpusError(sample.name, f"no {LANGUAGE_NAMES[language]} column", remedy)
    if unsure := [language for language, found in options.items() if len(found) > 1]:
        names = " and ".join(LANGUAGE_NAMES[language] for language in unsure)
        flags = " and ".join(f"--{language}" for language in unsure)
        raise CorpusError(
            f"{sample.name} has several {names} columns. Choose by name or number with {flags}. "
            f"{sample.listing()}"
        )
    return options["ko"][0], options["en"][0]


def _asked(sample: Sample, column: Column | None, language: Language, strict: bool) -> int | None:
    if column is None:
        return None
    index = sample.find(column)
    if index is None and strict:
        raise NotACorpusError(sample.name, f"no column {column} for --{language}", sample.listing())
    return index if index is None or strict or sample.languages[index] == language else None


def _candidates(sample: Sample, language: Language, but: int | None) -> list[int]:
    """The columns that are equally likely to hold the sentences in `language`."""
    found = [i for i, each in enumerate(sample.languages) if each == language and i != but]
    found = [index for index in found if not _AVOIDED.fullmatch(header_key(sample.header[index]))]
    # A column of labels, such as a "Review" of "OK" and "redo", loses to one of sentences.
    found = [index for index in found if not _is_labels(sample.columns[index])] or found
    other = "en" if language == "ko" else "ko"  # a name for the other language comes last
    if ranks := {i: (k.role == other, k.rank) for i, k in sample.known.items() if i in found}:
        return [index for index in ranks if ranks[index] == min(ranks.values())]
    if any(sample.header) or len(sample.header) > 2:  # two bare columns can only be the pair
        found = [index for index in found if not sample.is_metadata(index)]
    # A column that is nearly empty holds remarks.
    return [index for index in found if 5 * len(sample.columns[index]) > len(sample.rows)] or found


def _named_pair(sample: Sample, options: dict[Language, list[int]]) -> tuple[int, int] | None:
    """The pair that the headers name, where the sampled cells do not confirm it.

    The cells may be empty, or numbers, or run both ways. No other column may be taken instead.
    """
    best = sorted(sample.known, key=sample.known.__getitem__)
    for roles in (("ko", "en"), ("source", "target")):
        ko, en = (next((i for i in best if sample.known[i].role == r), None) for r in roles)
        if ko is None or en is None:
            continue
        worst = max(sample.known[ko].rank, sample.known[en].rank, LAST_SURE_RANK)
        well_named = {index for index, known in sample.known.items() if known.rank <= worst}
        if all(found and found[0] in well_named for found in options.values()):
            return None
        has_korean = "ko" in map(language_of, sample.columns[ko] + sample.columns[en])
        if roles == ("ko", "en") or has_korean or not sample.columns[en]:
            return ko, en
    return None


def _mixed_pair(sample: Sample) -> tuple[int, int] | None:
    """Two columns that both look Korean, since half of their rows run each way."""
    korean = [index for index, language in enumerate(sample.languages) if language == "ko"]
    found = []
    for one, other in combinations(korean[:10], 2):
        rows = [(row[one], row[other]) for row in sample.rows if len(row) > other]
        if sum(map(has_both_languages, rows)) > 0.75 * len(sample.rows):
            found.append((one, other))
    return found[0] if len(found) == 1 else None


def _twins(sample: Sample) -> tuple[int, int] | None:
    """Two columns that are the same, as in a glossary that only keeps terms as they are."""
    filled = [index for index, cells in enumerate(sample.columns) if cells]
    pairs = combinations(filled, 2)
    return next(((i, j) for i, j in pairs if sample.columns[i] == sample.columns[j]), None)


def _usual_width(sample: Sample, separator: str) -> int:
    """How many cells a row of delimited text should have."""
    widths = Counter(map(len, sample.rows))
    usual = max(widths, key=lambda width: (widths[width], -width))
    if separator == "\t":  # sentences rarely hold tabs, so a frequent extra cell is a column
        usual = max(width for width in widths if 5 * widths[width] > widths[usual])
        return max(usual, sample.header_width)
    return sample.header_width or usual


def _is_labels(cells: list[str]) -> bool:
    """Whether the cells repeat a few short values."""
    few_values = len(cells) >= 3 and 3 * len(set(cells)) <= len(cells)
    return few_values and sum(cell.count(" ") for cell in cells) < 2 * len(cells)
