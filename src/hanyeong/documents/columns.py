"""Choosing the column of a table to translate, and translating its cells."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from hanyeong.corpus import headers
from hanyeong.corpus.columns import (
    LANGUAGES,
    MAX_TITLE_ROWS,
    Choice,
    Sample,
    find_header,
    is_metadata,
)
from hanyeong.corpus.formats.table import SAMPLE_ROWS, Row, cell_text
from hanyeong.documents import Translate
from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.text.normalize import match_key, normalize
from hanyeong.text.parts import LINE_END
from hanyeong.text.scripts import LETTER, Language

WINDOW = 2000  # rows that are translated together


class Target(NamedTuple):
    column: int  # from 0
    header_row: int  # 0 if there is none
    title: str  # of the new column
    width: int  # of the header


def find_column(
    name: str, rows: Iterable[Row], column: str | int | None, languages: tuple[str, str]
) -> Target:
    texts = ((number, [cell_text(cell) for cell in cells]) for number, cells in rows)
    top = list(islice((row for row in texts if any(row[1])), SAMPLE_ROWS))
    cells = [row for _, row in top]
    if not cells:
        raise CorpusError(f"{name} has no rows of text.")
    found = _header(cells, column)
    header, start = ([], 0) if found is None else (cells[found], found + 1)
    sample = Sample(name, header, cells[start:] or [[]])
    if column is None:
        index = _only_column(sample, "ko" if languages[0] == "ko" else "en")
    elif (asked := sample.find(column)) is not None:
        index = asked
    else:
        raise CorpusError(f"{name} has no column {column} for --column. {sample.listing()}")
    header_row = 0 if found is None else top[found][0]
    title = f"{sample.header[index]} ({languages[1]})" if sample.header[index] else languages[1]
    return Target(index, header_row, title, len(header))


def _header(rows: list[list[str]], column: str | int | None) -> int | None:
    key = None if column is None or str(column).isdecimal() else match_key(str(column))
    found, top = find_header(rows, Choice(ko=column)), rows[:MAX_TITLE_ROWS]
    # Unlike a corpus, this table may have a single column, or nothing but one language.
    if key is not None:
        named = (index for index, row in enumerate(top) if key in map(match_key, row))
        return next(named, None) if found is None else found
    wide = (index for index, row in enumerate(top) if sum(map(bool, row)) > 1)
    first = next(wide, 0) if found is None else found
    # A row of group titles, with gaps between them, may stand above the columns' own names.
    candidates = rows[first : first + 1 + ("" in rows[first])]
    usual = (i for i, row in enumerate(candidates, first) if any(map(headers.is_usual, row)))
    return next(usual, found)


def _only_column(sample: Sample, language: Language) -> int:
    found = [index for index, each in enumerate(sample.languages) if each == language]
    if language == "en":  # ids and addresses are in Latin letters too
        found = [index for index in found if not is_metadata(sample.columns[index])] or found
    if len(found) != 1:
        count = f"several {LANGUAGES[language]} columns"
        count = count if found else f"no {LANGUAGES[language]} column"
        raise CorpusError(
            f"{sample.name} has {count}. Choose by name or number with --column. {sample.listing()}"
        )
    return found[0]


def translate_cells(
    cells: dict[int, str], translate: Translate, sheet: str = ""
) -> tuple[dict[int, str], list[Notice]]:
    """The translation of each row's cell, line by line, and the warnings."""
    lines = {row: list(map(normalize, LINE_END.split(cell)[::2])) for row, cell in cells.items()}
    texts = list(dict.fromkeys(x for cell in lines.values() for x in cell if LETTER.search(x)))
    found = dict(zip(texts, translate(texts) if texts else [], strict=True))
    translated = {
        row: "\n".join(normalize(found[line].text) if line in found else line for line in cell)
        for row, cell in lines.items()
    }
    notices = [
        replace(notice, message=f"{sheet}row {row}: {notice.message}")
        for row, cell in lines.items()
        for line in cell
        if line in found
        for notice in found[line].warnings
    ]
    return translated, notices
