"""Finding a table's header, and telling what its columns hold."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Literal, NamedTuple

from hanyeong.errors import CorpusError
from hanyeong.tables.table import SAMPLE_ROWS, Column, Row, Table, cell_text
from hanyeong.text.normalize import match_key
from hanyeong.text.scripts import Language, has_both_languages, language_of

# A corpus holds pairs. A glossary holds terms, which may be the same on both sides. A table to
# translate holds text, perhaps in one column or one language only.
Content = Literal["pairs", "terms", "text"]
MAX_TITLE_ROWS = 20  # above the header


class Known(NamedTuple):
    rank: int  # of two columns in one language, the lower rank is taken
    role: Literal["ko", "en", "source", "target"]


_NAMES = {
    Known(0, "en"): "영어검수 영문검수 review reviewed",
    Known(0, "ko"): "한국어검수",
    Known(0, "target"): "최종번역문 최종번역",
    Known(1, "ko"): "ko kor kr korean kokr korhang 한국어 한글 국문 한국어문장 한국어원문",
    Known(1, "en"): "en eng english enus engb englatn 영어 영문 영어문장 영어번역",
    Known(2, "source"): "원문 msgid sourcetext srctext",
    Known(2, "target"): "번역문 번역 msgstr target tgt trg targettext tgttext translation",
    Known(3, "ko"): "kooriginal",
    Known(3, "en"): "enoriginal",
    Known(4, "source"): "source src original",  # "source" often says where a sentence came from
}
LAST_SURE_RANK = 3  # a header of a higher rank may mean something else
_KNOWN = {name: known for known, names in _NAMES.items() for name in names.split()}
_DECORATION = re.compile(r"^(text|sentence)_|_(text|sentence)$|^.*\.(?=\w)", re.IGNORECASE)
_LANGUAGE_CODE = re.compile(r"(?i)(ko|kor|kr|korean|en|eng|english)([-_]\w+)?|한국어|영어")
# Latin letters that are not English: addresses, ids, file names, dates and credits.
_METADATA = re.compile(
    r"^((https?://|www\.)\S+|[!-~]*(\d[\w-]*\d|_|[a-z]\d|@)[!-~]*|\S+\.[a-z]{3,4}|true|false)$"
    r"|^\d.{0,8}\d{4}.{0,12}$|\bcc[- ]?(by|0)\b|attribution:|©|#\d{2}",
    re.IGNORECASE,
)


class Sample:
    """The first rows of a table, as normalized text. Columns count from 0 here."""

    def __init__(
        self, table: Table, asked: Iterable[Column | None] = (), content: Content = "text"
    ) -> None:
        """`asked` are the columns that the user named, which help to find the header."""
        top = list(islice((row for row in table.rows if any(map(cell_text, row[1]))), SAMPLE_ROWS))
        cells = [[cell_text(cell) for cell in row] for _, row in top]
        codes = _code_columns(cells)
        # A row's own language codes, such as "en,ko", would pass for a header. A number does not.
        names = [
            ["0" if i in codes and _LANGUAGE_CODE.fullmatch(c) else c for i, c in enumerate(row)]
            for row in cells
        ]
        header, start = [cell_text(name) for name in table.header or ()], 0
        if table.header is None and (found := _find_header(names, asked, content)) is not None:
            header, start = cells[found], found + 1
        self.name = table.name
        self.header_row = top[start - 1][0] if start else 0  # its number; 0 if there is none
        self.header_width = len(header)
        self.has_title = start > 1
        self.body: Iterator[Row] = chain(top[start:], table.rows)  # all below the header

        self.rows = (_translated(cells[start:]) if content == "terms" else []) or cells[start:]
        width = max(map(len, [header, *self.rows]))
        self.header = header + [""] * (width - len(header))
        self.columns = [[r[i] for r in self.rows if i < len(r) and r[i]] for i in range(width)]
        self.languages = [None if i in codes else _language(c) for i, c in enumerate(self.columns)]
        self.known = {i: known for i, name in enumerate(header) if (known := _known(name))}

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

    def is_metadata(self, index: int) -> bool:
        cells = self.columns[index]
        return 2 * sum(bool(_METADATA.search(cell[:200])) for cell in cells) > len(cells)


def header_key(header: str) -> str:
    """The same for "KO", "translation.ko" and "text_ko"."""
    return match_key(_DECORATION.sub("", header) if " " not in header else header)


def _known(header: str) -> Known | None:
    return _KNOWN.get(header_key(header)) or _KNOWN.get(header_key(header.partition("(")[0]))


def names_a_pair(headers: Iterable[str]) -> bool:
    return len({known.role for known in map(_known, headers) if known}) > 1


def _code_columns(rows: list[list[str]]) -> set[int]:
    """The columns that tell each row's language."""
    wide = [row for row in rows[:MAX_TITLE_ROWS] if len(row) > 2]
    codes = Counter(i for row in wide for i, c in enumerate(row) if _LANGUAGE_CODE.fullmatch(c))
    return {index for index, count in codes.items() if count > max(1, len(wide) / 2)}


def _is_usual(header: str) -> bool:
    """Whether tables often have this header, even if it tells no language."""
    return bool(_known(header)) or header_key(header) in ("id", "번호", "문장", "sentence", "text")


def _find_header(
    rows: list[list[str]], asked: Iterable[Column | None], content: Content
) -> int | None:
    """The index of the header row, if there is one."""
    names = {match_key(each) for each in asked if isinstance(each, str) and not each.isdecimal()}
    top = rows[:MAX_TITLE_ROWS]
    wide = [index for index, row in enumerate(top) if sum(map(bool, row)) > 1]
    pairs_above = 0
    for index in wide:
        if names_a_pair(top[index]) or names & set(map(match_key, top[index])):
            return index
        pairs_above += has_both_languages(top[index])
        if pairs_above > 2:  # more than a title block would hold
            break
    first = wide[0] if wide else 0
    if content == "text" and top:
        # A row of group titles, with gaps between them, may stand above the columns' own names.
        nearby = (first, first + 1) if "" in top[first] else (first,)
        for index, row in enumerate(top):
            is_usual = not names and index in nearby and any(map(_is_usual, row))
            if is_usual or names & set(map(match_key, row)):
                return index
    if not wide or (content == "terms" and len(top[first]) == 2 and has_both_languages(top[first])):
        return None  # in a glossary, an unknown header cannot be told from a term
    below = _translated(rows[first + 1 :]) if content == "terms" else rows[first + 1 :]
    return first if _stands_out(top[first], below) else None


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
    could_be_pair = len(labels) == 2 and has_both_languages(labels)
    if any(map(_is_usual, labels)) and not could_be_pair:
        return True
    for index, cell in enumerate(row):
        kinds = Counter(language_of(r[index]) for r in below if index < len(r) and r[index])
        if (kind := language_of(cell)) and kinds and kinds[kind] <= 0.1 * kinds.total():
            return True
    return False


def _language(cells: list[str]) -> Language | None:
    found = Counter(map(language_of, cells))
    if found["ko"] and found["ko"] >= found["en"]:
        return "ko"
    return "en" if found["en"] and 4 * found["en"] >= len(cells) else None
