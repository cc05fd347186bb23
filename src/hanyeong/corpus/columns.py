"""Finding a table's header, and its Korean and English columns."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice, permutations

from hanyeong.corpus import headers
from hanyeong.corpus.formats.table import SAMPLE_ROWS, Row, Table, cell_text
from hanyeong.corpus.pairs import Column
from hanyeong.corpus.sources.file import NotACorpusError
from hanyeong.errors import CorpusError
from hanyeong.text.normalize import match_key
from hanyeong.text.scripts import Language, has_both_languages, language_of

LANGUAGES: dict[Language, str] = {"ko": "Korean", "en": "English"}
MAX_TITLE_ROWS = 20
# Latin letters that are not English: addresses, ids, file names, dates and credits.
_METADATA = re.compile(
    r"^((https?://|www\.)\S+|[!-~]*(\d[\w-]*\d|_|[a-z]\d|@)[!-~]*|\S+\.[a-z]{3,4}|true|false)$"
    r"|^\d.{0,8}\d{4}.{0,12}$|\bcc[- ]?(by|0)\b|attribution:|©|#\d{2}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Choice:
    """What the user asked for. If not `strict`, it holds only for tables that it fits."""

    ko: Column | None = None
    en: Column | None = None
    where: Mapping[str, frozenset[str]] = field(default_factory=dict)  # values are case-folded
    strict: bool = True
    terms: bool = False  # a glossary, where a row may hold the same term on both sides


@dataclass(frozen=True)
class Layout:
    """How to read a table. Columns count from 0 here, and from 1 wherever a user sees them."""

    ko: int
    en: int
    where: list[tuple[int, frozenset[str]]]
    width: int | None  # a row with more cells than this has had a sentence cut in two
    marks_speakers: bool
    description: str


class NotSelectedError(NotACorpusError):
    """The table lacks a column that `where` names, so none of its rows can match."""


def find_layout(table: Table, choice: Choice) -> tuple[Layout, Iterator[Row]]:
    """The table's layout, and its rows below the header."""
    rows = list(islice((row for row in table.rows if any(map(cell_text, row[1]))), SAMPLE_ROWS))
    cells = [[cell_text(cell) for cell in row] for _, row in rows]
    header, start = [cell_text(name) for name in table.header or ()], 0
    if table.header is None and (found := find_header(cells, choice)) is not None:
        header, start = cells[found], found + 1
    if not cells[start:]:
        raise NotACorpusError(table.name, "it has no rows of text")
    body = cells[start:]
    sample = Sample(table.name, header, (_translated(body) if choice.terms else []) or body)

    where = []
    for column, values in choice.where.items():
        if (index := sample.find(column)) is not None:
            where.append((index, values))
        elif choice.strict:
            raise NotSelectedError(table.name, f"no column {column} for --where", sample.listing())
    ko, en = sample.choose_pair(choice)
    if (sample.languages[ko], sample.languages[en]) == ("en", "ko"):
        ko, en = en, ko
    description = f"Korean from {sample.label(ko)}, English from {sample.label(en)}"
    if start > 1:
        description += f", below the header in row {rows[start - 1][0]}"
    width = sample.usual_width(table.separator) if table.separator else None
    layout = Layout(ko, en, where, width, headers.marks_speakers(header), description)
    return layout, chain(rows[start:], table.rows)


def find_header(rows: list[list[str]], choice: Choice) -> int | None:
    asked = [column for column in (choice.ko, choice.en, *choice.where) if column is not None]
    names = {match_key(str(column)) for column in asked if not str(column).isdecimal()}
    top = [index for index, row in enumerate(rows[:MAX_TITLE_ROWS]) if sum(map(bool, row)) > 1]
    pairs_above = 0
    for index in top:
        roles = {known.role for known in map(headers.known, rows[index]) if known}
        if len(roles) > 1 or names & set(map(match_key, rows[index])):
            return index
        pairs_above += has_both_languages(rows[index])
        if pairs_above > 2:  # more than a title block would hold
            break
    if not top:
        return None
    first, below = rows[top[0]], rows[top[0] + 1 :]
    if choice.terms and len(first) == 2 and has_both_languages(first):
        return None  # a term, since nothing tells it from one
    return top[0] if _stands_out(first, _translated(below) if choice.terms else below) else None


def _translated(rows: list[list[str]]) -> list[list[str]]:
    """The rows of a glossary that tell its columns apart: not those that keep a term as it is."""
    filled = ((row, [cell for cell in row if cell]) for row in rows)
    return [row for row, cells in filled if len(set(cells)) == len(cells) > 1]


def _stands_out(row: list[str], below: list[list[str]]) -> bool:
    """Whether a row of unknown names is a header: short labels, unlike the cells under them."""
    labels = [cell for cell in row if cell]
    if any(len(cell) > 30 or cell[-1] in "?!" or cell.isdecimal() for cell in labels):
        return False
    if len(set(labels)) < len(labels) or sum(cell.endswith(".") for cell in labels) > 1:
        return False
    if len(labels) > 2 and any(map(headers.is_usual, labels)):  # two could be a glossary's pair
        return True
    for index, cell in enumerate(row):
        kinds = Counter(language_of(r[index]) for r in below if index < len(r) and r[index])
        if (kind := language_of(cell)) and kinds and kinds[kind] <= 0.1 * kinds.total():
            return True
    return False


class Sample:
    """The first rows of a table, column by column."""

    def __init__(self, name: str, header: list[str], rows: list[list[str]]) -> None:
        self.name, self.rows, self.header_width = name, rows, len(header)
        width = max(len(header), *map(len, rows))
        self.header = header + [""] * (width - len(header))
        self.columns = [[r[i] for r in rows if i < len(r) and r[i]] for i in range(width)]
        self.languages = [_language(cells) for cells in self.columns]
        self.known = {i: known for i, name in enumerate(header) if (known := headers.known(name))}

    def label(self, index: int) -> str:
        return self.header[index] or f"column {index + 1}"

    def listing(self) -> str:
        lines = [
            f"  {index + 1}. {name}{': ' if name else ''}{cells[0][:60] if cells else ''}"
            for index, (name, cells) in enumerate(zip(self.header, self.columns, strict=True))
            if name or cells
        ]
        return "\n".join(["Its columns are:", *lines[:40]])

    def find(self, column: Column) -> int | None:
        """The column with this name, or else with this number."""
        if isinstance(column, str):
            for spell in (cell_text, match_key, lambda name: match_key(name.rpartition(".")[2])):
                found = [i for i, name in enumerate(self.header) if spell(name) == spell(column)]
                if len(found) > 1:
                    raise CorpusError(
                        f"{self.name} has several columns named {column}. "
                        f"Give a number instead. {self.listing()}"
                    )
                if found:
                    return found[0]
        number = int(column) if str(column).isdecimal() else 0
        return number - 1 if 1 <= number <= len(self.header) else None

    def choose_pair(self, choice: Choice) -> tuple[int, int]:
        ko = self._asked(choice.ko, "ko", choice.strict)
        en = self._asked(choice.en, "en", choice.strict)
        if ko is not None and ko == en:
            raise CorpusError(f"--ko and --en both name {self.label(ko)} of {self.name}.")
        options: dict[Language, list[int]] = {
            "ko": [ko] if ko is not None else self._candidates("ko", but=en),
            "en": [en] if en is not None else self._candidates("en", but=ko),
        }
        if ko is None and en is None and (named := self._named_pair(options)):
            return named
        if choice.terms and not all(options.values()) and (twins := self._twins(ko, en)):
            return twins
        for language, found in options.items():
            if not found:
                remedy = f"If it has one, name it with --{language}. {self.listing()}"
                raise NotACorpusError(self.name, f"no {LANGUAGES[language]} column", remedy)
        if unsure := [language for language, found in options.items() if len(found) > 1]:
            raise CorpusError(
                f"{self.name} has several {' and '.join(LANGUAGES[each] for each in unsure)} "
                f"columns. Choose by name or number with "
                f"{' and '.join(f'--{each}' for each in unsure)}. {self.listing()}"
            )
        return options["ko"][0], options["en"][0]

    def _asked(self, column: Column | None, language: Language, strict: bool) -> int | None:
        if column is None:
            return None
        index = self.find(column)
        if index is None and strict:
            raise NotACorpusError(self.name, f"no column {column} for --{language}", self.listing())
        return index if index is None or strict or self.languages[index] == language else None

    def _candidates(self, language: Language, but: int | None) -> list[int]:
        """The columns that are equally likely to hold the sentences in `language`."""
        found = [
            index
            for index, name in enumerate(self.header)
            if self.languages[index] == language and index != but and not headers.is_avoided(name)
        ]
        # A column of labels, such as a "Review" of "OK" and "redo", yields to one of sentences.
        found = [index for index in found if not _is_labels(self.columns[index])] or found
        other = "en" if language == "ko" else "ko"  # a name for the other language comes last
        if ranks := {i: (k.role == other, k.rank) for i, k in self.known.items() if i in found}:
            return [index for index in ranks if ranks[index] == min(ranks.values())]
        if any(self.header) or len(self.header) > 2:  # two bare columns can only be the pair
            found = [index for index in found if not is_metadata(self.columns[index])]
        # A column that is nearly empty holds remarks.
        return [index for index in found if 5 * len(self.columns[index]) > len(self.rows)] or found

    def _named_pair(self, options: dict[Language, list[int]]) -> tuple[int, int] | None:
        """The pair that the headers name, where the sampled cells do not bear them out.

        The cells may be empty, or numbers, or run in both directions. No other column may stand in.
        """
        best = sorted(self.known, key=self.known.__getitem__)
        for roles in (("ko", "en"), ("source", "target")):
            ko, en = (next((i for i in best if self.known[i].role == r), None) for r in roles)
            if ko is None or en is None:
                continue
            worst = max(self.known[ko].rank, self.known[en].rank)
            if all(
                found and found[0] in self.known and self.known[found[0]].rank <= max(worst, 3)
                for found in options.values()
            ):
                return None
            has_korean = "ko" in map(language_of, self.columns[ko] + self.columns[en])
            if roles == ("ko", "en") or has_korean or not self.columns[en]:
                return ko, en
        return None

    def _twins(self, ko: int | None, en: int | None) -> tuple[int, int] | None:
        """Two columns that are the same, as in a glossary that only keeps terms as they are."""
        for one, other in permutations(range(len(self.columns)), 2):
            is_asked = ko in (None, one) and en in (None, other)
            if is_asked and self.columns[one] and self.columns[one] == self.columns[other]:
                return one, other
        return None

    def usual_width(self, separator: str) -> int:
        widths = Counter(map(len, self.rows))
        usual = max(widths, key=lambda width: (widths[width], -width))
        if separator == "\t":  # sentences rarely hold tabs, so a frequent extra cell is a column
            usual = max(width for width in widths if 5 * widths[width] > widths[usual])
            return max(usual, self.header_width)
        return self.header_width or usual


def _language(cells: list[str]) -> Language | None:
    found = Counter(map(language_of, cells))
    if found["ko"] and found["ko"] >= found["en"]:
        return "ko"
    return "en" if found["en"] and 4 * found["en"] >= len(cells) else None


def _is_labels(cells: list[str]) -> bool:
    few_values = len(cells) >= 3 and 3 * len(set(cells)) <= len(cells)
    return few_values and sum(cell.count(" ") for cell in cells) < 2 * len(cells)


def is_metadata(cells: list[str]) -> bool:
    return 2 * sum(bool(_METADATA.search(cell[:200])) for cell in cells) > len(cells)
