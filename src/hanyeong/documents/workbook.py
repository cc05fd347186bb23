"""Excel workbooks: a copy with a new column in each sheet that has the column to translate."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from typing import Any

from hanyeong.documents.columns import Target, cell_segments, cell_translation, find_column
from hanyeong.documents.protocol import Input, Section, Translations
from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.tables.file import damaged
from hanyeong.tables.table import cell_text
from hanyeong.tables.workbook import read_sheets
from hanyeong.tables.writing import SHEET_CELL_LENGTH, is_formula

_LAST_COLUMN = 16_384
_GAP = 100  # empty columns; a cell beyond so many is a stray one, and stays where it is
# What openpyxl drops, or writes again in its own way, by the folder that holds it in the file.
_FRAGILE = {
    "charts": "charts",
    "media": "pictures",
    "diagrams": "diagrams",
    "slicers": "slicers",
    "timelines": "timelines",
    "threadedComments": "threaded comments",
    "ctrlProps": "form controls",
    "activeX": "form controls",
    "embeddings": "embedded files",
    "pivotTables": "pivot tables",
    "queryTables": "queries",
    "model": "a data model",
    "richData": "pictures and linked data in cells",
}


def read(file: Input) -> Iterator[Section]:
    # openpyxl keeps formulas but not their values. This also refuses a damaged or huge file.
    tables = [(table, list(table.rows)) for table in read_sheets(file)]
    book, fragile = _load(file)
    chosen: list[tuple[Any, Target, dict[int, str]]] = []  # a sheet, its column, its texts by row
    skipped: dict[str, CorpusError] = {}
    for table, rows in tables:
        if (sheet := book[table.sheet]).sheet_state == "visible":
            try:
                target = find_column(replace(table, rows=iter(rows)), file)
            except CorpusError as error:
                skipped[sheet.title] = error
            else:
                body = (row for row in rows if row[0] > target.header_row)
                cells = ((n, row[target.column]) for n, row in body if len(row) > target.column)
                chosen.append((sheet, target, {n: _text(c) for n, c in cells if cell_text(c)}))
    if not chosen:
        raise next(iter(skipped.values()), CorpusError(f"{file.name} has no rows of text."))
    for title in skipped:
        wanted = file.column or "in the source language"
        message = f"{title}: Left as it is, since it has no column {wanted}, or several."
        file.progress(Notice("skipped", message, True))
    has_formulas = any(c.data_type == "f" for s in book.worksheets for c in s._cells.values())
    if has_formulas:
        message = "Formulas are kept, but show no value until a spreadsheet program opens the copy."
        file.progress(Notice("formulas", message, True))
    if fragile:
        message = f"The copy may lose or change these, so check it: {', '.join(sorted(fragile))}."
        file.progress(Notice("not-kept", message, True))
    fixed = has_formulas or fragile or book.defined_names or any(map(_has_links, book.worksheets))

    def write(translations: Translations) -> bytes:
        for sheet, target, cells in chosen:
            column = _make_room(sheet, target, not (fixed or _has_ranges(sheet)), file)
            texts = {target.header_row: target.title} if target.header_row else {}
            texts |= {row: cell_translation(cell, translations) for row, cell in cells.items()}
            _fill(sheet, column, texts, styled_as=target.column + 1)
        return _save(book)

    segments = [
        segment
        for sheet, _, cells in chosen
        for row, cell in cells.items()
        for segment in cell_segments(cell, f"{sheet.title}, row {row}")
    ]
    yield Section(segments, write)


def _text(value: object) -> str:
    """With its line breaks. _x000D_ is Excel's escape for the CR of one."""
    return value.replace("_x000D_", "") if isinstance(value, str) else cell_text(value)


def _load(file: Input) -> tuple[Any, set[str]]:
    """The workbook, and what is in it that saving may not keep."""
    import openpyxl

    with file.open() as stream, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            book = openpyxl.load_workbook(stream, keep_vba=file.suffix == ".xlsm", rich_text=True)
        except (KeyError, ValueError, TypeError, SyntaxError) as error:
            raise damaged(file.name, error) from None
        with zipfile.ZipFile(stream) as parts:
            names = parts.namelist()
            fragile = {kind for folder, kind in _FRAGILE.items() if f"xl/{folder}/" in str(names)}
            drawings = (parts.read(n) for n in names if re.fullmatch(r"xl/drawings/\w+\.xml", n))
            if any(re.search(rb"<(\w+:)?(sp|cxnSp)[ >]", drawing) for drawing in drawings):
                fragile.add("shapes and text boxes")
    for warning in caught:
        if lost := re.match("(.+) extension is not supported", str(warning.message)):
            fragile.add(f"{lost[1].lower()} extensions")
    return book, fragile


def _save(book: Any) -> bytes:
    """`book.save` puts each sheet in a temporary file, and prints tracebacks if the disk fills."""
    from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
    from openpyxl.worksheet._writer import WorksheetWriter
    from openpyxl.writer.excel import ExcelWriter

    class InMemory(ExcelWriter):
        def write_worksheet(self, sheet: Any) -> None:
            sheet._drawing = SpreadsheetDrawing()
            sheet._drawing.charts, sheet._drawing.images = sheet._charts, sheet._images
            writer: Any = WorksheetWriter(sheet, io.BytesIO())
            writer.write()
            sheet._rels = writer._rels
            archive.writestr(sheet.path[1:], writer.read())
            self.manifest.append(sheet)

    archive = zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED)
    InMemory(book, archive).save()
    if book.vba_archive:  # left to the garbage collector, it may print a traceback
        book.vba_archive.close()
    return content.getvalue()


def _has_links(sheet: Any) -> bool:
    """Whether the sheet has rules or links, which may refer to the cells of any sheet."""
    rules = sheet.conditional_formatting or sheet.data_validations.dataValidation
    return bool(rules or any(c.hyperlink and c.hyperlink.location for c in sheet._cells.values()))


def _has_ranges(sheet: Any) -> bool:
    ranges = sheet.merged_cells.ranges or sheet.tables or sheet.auto_filter.ref
    return bool(ranges or sheet.defined_names or sheet.print_area or sheet.print_title_cols)


def _make_room(sheet: Any, target: Target, may_move: bool, file: Input) -> int:
    """The number of the new column: beside the original if cells may move, or else the last."""
    from openpyxl.utils import get_column_letter

    last = target.column + 1
    for used in sorted({column for _, column in sheet._cells}):
        if last < used <= last + _GAP:
            last = used
    if last >= _LAST_COLUMN:
        raise CorpusError(f"{sheet.title} has no room for another column. Delete its last one.")
    column = target.column + 2 if may_move else last + 1
    if column != target.column + 2:
        message = (
            f"{sheet.title}: The translation is in column {get_column_letter(column)}, after "
            "the last, so that no formula, merged cell or other range has to move."
        )
        file.progress(Notice("column-at-end", message))
    if not may_move:
        return column
    # `insert_cols` would make every empty cell up to the last one.
    for cell in sheet._cells.values():
        if column <= cell.column <= last:
            cell.column += 1
            if cell.hyperlink:
                cell.hyperlink.ref = cell.coordinate
    sheet._cells = {(cell.row, cell.column): cell for cell in sheet._cells.values()}
    # The new column gets the width of the one before it.
    widths = list(sheet.column_dimensions.values())
    sheet.column_dimensions.clear()
    for each in widths:
        each.reindex()
        each.min, each.max = each.min + (each.min >= column), each.max + (each.max >= column - 1)
        each.max, each.index = min(each.max, _LAST_COLUMN), get_column_letter(each.min)
        sheet.column_dimensions[each.index] = each
    return column


def _fill(sheet: Any, column: int, texts: dict[int, str], styled_as: int) -> None:
    for row, text in texts.items():
        if len(text) > SHEET_CELL_LENGTH:
            raise CorpusError(
                f"{sheet.title}, row {row}: the translation is too long for a cell. Divide it."
            )
        cell = sheet.cell(row, column, text)
        cell.data_type = "s"  # never a formula
        cell._style = copy(sheet.cell(row, styled_as)._style)
        if is_formula(text):
            cell.quotePrefix = True  # so it stays text when it is edited
