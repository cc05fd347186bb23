"""A new column in each sheet of an Excel workbook that has the column to translate."""

import re
import warnings
import zipfile
from copy import copy
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

from hanyeong.corpus.formats import workbook
from hanyeong.corpus.formats.table import Row, cell_text
from hanyeong.corpus.sources.file import File, damaged
from hanyeong.corpus.writing import SHEET_CELL_LENGTH
from hanyeong.documents import Translate
from hanyeong.documents.columns import WINDOW, Target, find_column, translate_cells
from hanyeong.errors import CorpusError
from hanyeong.events import Notice
from hanyeong.files import replacing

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


def add_column(
    file: File,
    output: Path,
    column: str | int | None,
    translate: Translate,
    languages: tuple[str, str],
) -> list[Notice]:
    # The corpus reader gives what formulas came to, and turns away a damaged or outsized file.
    values = {table.name: list(table.rows) for table in workbook.read(file)}
    book, fragile = _load(file)
    has_formulas = any(c.data_type == "f" for s in book.worksheets for c in s._cells.values())
    notices, errors, chosen = [], [], []
    for sheet in book.worksheets:
        name = f"{file.name} [{sheet.title}]" if len(book.worksheets) > 1 else file.name
        if name in values and sheet.sheet_state == "visible":
            try:
                chosen.append((sheet, name, find_column(name, values[name], column, languages)))
            except CorpusError as error:
                errors.append(error)
                cause = str(error).removeprefix(name).partition(" Its columns are:")[0]
                notices.append(Notice("skipped", f"{sheet.title}: Left as it is. It{cause}", True))
    if not chosen:
        raise errors[0] if errors else CorpusError(f"{file.name} has no rows of text.")
    anchored = has_formulas or fragile or book.defined_names or any(map(_links, book.worksheets))
    for sheet, name, target in chosen:
        place = sheet.max_column + 1
        if not (anchored or _has_ranges(sheet)):
            place = target.column + 2
            _insert(sheet, place)
        elif place != target.column + 2:
            message = (
                f"{sheet.title}: The translation is in column {get_column_letter(place)}, after "
                "the last, so that no formula, merged cell or other range has to move."
            )
            notices.append(Notice("column-at-end", message))
        notices += _fill(sheet, values[name], target, place, translate)
    if fragile:
        message = f"The copy may lose or change these, so check it: {', '.join(sorted(fragile))}."
        notices.append(Notice("not-kept", message, True))
    if has_formulas:
        message = "Formulas are kept, but show no value until a spreadsheet program opens the copy."
        notices.append(Notice("formulas", message, True))
    with replacing(output) as stream:
        book.save(stream)
    return notices


def _load(file: File) -> tuple[Any, set[str]]:
    """The workbook, and what is in it that saving may not keep."""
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


def _links(sheet: Any) -> bool:
    """Whether the sheet has something that may point into another, where cells would move."""
    rules = sheet.conditional_formatting or sheet.data_validations.dataValidation
    return bool(rules or any(c.hyperlink and c.hyperlink.location for c in sheet._cells.values()))


def _has_ranges(sheet: Any) -> bool:
    ranges = sheet.merged_cells.ranges or sheet.tables or sheet.auto_filter.ref
    return bool(ranges or sheet.defined_names or sheet.print_area or sheet.print_title_cols)


def _insert(sheet: Any, place: int) -> None:
    sheet.insert_cols(place)
    for cell in sheet._cells.values():
        if cell.hyperlink:
            cell.hyperlink.ref = cell.coordinate
    # openpyxl moves the cells alone. The new column joins the original's range of widths.
    widths = list(sheet.column_dimensions.values())
    sheet.column_dimensions.clear()
    for each in widths:
        each.reindex()
        each.min, each.max = each.min + (each.min >= place), each.max + (each.max >= place - 1)
        each.max, each.index = min(each.max, 16_384), get_column_letter(each.min)
        sheet.column_dimensions[each.index] = each


def _fill(
    sheet: Any, rows: list[Row], target: Target, place: int, translate: Translate
) -> list[Notice]:
    def write(row: int, text: str) -> None:
        if len(text) > SHEET_CELL_LENGTH:
            raise CorpusError(
                f"{sheet.title}, row {row}: the translation is too long for a cell. Divide it."
            )
        cell = sheet.cell(row, place, text)
        cell.data_type = "s"  # never a formula
        cell._style = copy(sheet.cell(row, target.column + 1)._style)
        if text.startswith(tuple("=+-@")):
            cell.quotePrefix = True  # not even once it is edited

    if target.header_row:
        write(target.header_row, target.title)
    notices = []
    below = ((n, row[target.column]) for n, row in rows if n > target.header_row)
    while window := list(islice(below, WINDOW)):
        cells = {
            number: value.replace("_x000D_", "") if isinstance(value, str) else cell_text(value)
            for number, value in window
            if cell_text(value)
        }
        translated, found = translate_cells(cells, translate, f"{sheet.title}, ")
        notices += found
        for number, text in translated.items():
            write(number, text)
    return notices
