"""CSV and TSV of any length: a copy with the translation in a new column."""

import codecs
from collections.abc import Iterator
from functools import partial
from itertools import islice

from hanyeong.documents.columns import Target, cell_segments, cell_translation, find_column
from hanyeong.documents.protocol import Input, Section, Translations
from hanyeong.events import Notice
from hanyeong.tables.delimited import Delimited
from hanyeong.tables.table import Table
from hanyeong.tables.writing import defused

SECTION_ROWS = 2000


def read(file: Input) -> Iterator[Section]:
    table = Delimited(file, "\t" if file.format == "tsv" else None)
    target = find_column(Table(file.name, table.rows()), file)
    yield Section([], lambda _: codecs.BOM_UTF8)  # Excel needs it to show Hangul
    rows = table.rows()
    while window := list(islice(rows, SECTION_ROWS)):
        segments = []
        for number, cells in window:
            if number > target.header_row and len(cells) > target.column:
                segments += cell_segments(cells[target.column], f"row {number}")
                if target.header_width and any(cells[target.header_width :]):
                    message = (
                        f"row {number}: It has more cells than the header, so its text may be cut "
                        "in two. Put a cell that holds a separator in quotes."
                    )
                    file.progress(Notice("extra-cells", message, True))
        yield Section(segments, partial(_write, table, target, window))


def _write(
    table: Delimited, target: Target, rows: list[tuple[int, list[str]]], translations: Translations
) -> bytes:
    for number, cells in rows:
        if len(cells) > target.column:
            text = target.title if number == target.header_row else ""
            if number > target.header_row:
                text = cell_translation(cells[target.column], translations)
            cells.insert(target.column + 1, defused(text))
    return "".join(table.line(cells) for _, cells in rows).encode()
