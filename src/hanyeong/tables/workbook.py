"""Spreadsheets: xlsx, xls and ods. Each sheet is a table.

calamine allocates every cell up to a sheet's last one. So where a stray cell lies far out, it is
given a copy without the empty rows and columns, and the cells are then put back in their places.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from hanyeong.errors import CorpusError
from hanyeong.tables.file import File, check_unpacked, damaged, reading
from hanyeong.tables.table import Row, Table

MAX_WORKBOOK_BYTES = 2 * 10**9  # unpacked; a sheet is held in memory
MAX_SHEET_CELLS = 20_000_000  # rows times columns that hold something, in a sparse sheet
_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})([1-9]\d{0,11})"(?=[^<>/]*>(?!</))')
_ODS_GAP = re.compile(rb'(number-(?:rows|columns)-repeated=)"\d{4,}"')


def read_sheets(file: File) -> Iterator[Table]:
    """The sheets that are not empty. A formula's cell holds the value that it last came to."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

    content, rows, columns = _without_gaps(file)
    try:
        with CalamineWorkbook.from_filelike(content) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            for name in names:
                sheet = book.get_sheet_by_name(name)
                if sheet.start is not None:
                    place = f"{file.name} [{name}]" if len(names) > 1 else file.name
                    yield Table(place, _rows(sheet, rows, columns), sheet=name)
    except PasswordError:
        raise CorpusError(f"{file.name} has a password. Save a copy without one.") from None
    except BaseException as error:  # a panic in calamine's Rust has no class that can be imported
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise damaged(file.name, error) from None
        raise


def _rows(sheet: Any, rows: Sequence[int], columns: Sequence[int]) -> Iterator[Row]:
    margin = [""] * sheet.start[1]  # rows come from the first on, but cells from the first used
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if not rows:
            yield number, margin + cells
        elif filled := {c: v for c, v in zip(columns, margin + cells, strict=False) if v != ""}:
            yield rows[number - 1], [filled.get(c, "") for c in range(1, max(filled) + 1)]


def _without_gaps(file: File) -> tuple[io.BytesIO, list[int], list[int]]:
    """The workbook, and the true numbers of its rows and columns if any were taken out."""
    content = io.BytesIO(b"".join(file.chunks(MAX_WORKBOOK_BYTES)))
    if not content.getvalue().startswith(b"PK"):
        return content, [], []
    try:
        with reading(file.name), zipfile.ZipFile(content) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            check_unpacked(file.name, file.size, unpacked, MAX_WORKBOOK_BYTES)
            names = archive.namelist()
            sheets = list(filter(_SHEET.fullmatch, names))
            if "content.xml" not in names and not any(_is_sparse(archive.read(s)) for s in sheets):
                return io.BytesIO(content.getvalue()), [], []
            parts = {name: archive.read(name) for name in names}
    except (ValueError, RuntimeError) as error:
        raise damaged(file.name, error) from None

    extents = [_used(parts[sheet]) for sheet in sheets]
    rows = sorted({row for used, _ in extents for row in used})
    columns = sorted({column for _, used in extents for column in used})
    if len(rows) * len(columns) > MAX_SHEET_CELLS:
        raise CorpusError(
            f"{file.name} has cells scattered over {len(rows):,} rows and {len(columns):,} "
            "columns. Delete the stray cells, or save it as CSV."
        )
    new_row = {b"%d" % row: index for index, row in enumerate(rows, 1)}
    new_column = {_letters(column): _letters(index) for index, column in enumerate(columns, 1)}

    def moved(cell: re.Match[bytes]) -> bytes:
        return b' r="%s%d"' % (new_column[cell[1]], new_row[cell[2]])

    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, part in parts.items():
            if name == "content.xml":  # an ods file writes a gap as a count
                part = _ODS_GAP.sub(rb'\1"100"', part)
            archive.writestr(name, _FILLED_CELL.sub(moved, part) if name in sheets else part)
    return io.BytesIO(content.getvalue()), rows, columns


def _is_sparse(sheet: bytes) -> bool:
    allowed = 500_000 + 15 * sheet.count(b"</c>")
    last = re.match(rb'<row r="(\d{1,9})"', sheet[sheet.rfind(b"<row ") :][:20])
    if last and 26 * int(last[1]) <= allowed and not re.search(rb' r="[A-Z]{2}', sheet):
        return False  # as is usual, and known without a look at each cell
    rows, columns = _used(sheet)
    return max(rows, default=0) * max(columns, default=0) > allowed


def _used(sheet: bytes) -> tuple[set[int], set[int]]:
    """The numbers of the rows and the columns that hold something."""
    rows, columns = set(), set()
    for cell in _FILLED_CELL.finditer(sheet):
        columns.add(cell[1])
        rows.add(cell[2])
    return set(map(int, rows)), set(map(_number, columns))


def _number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))


def _letters(number: int) -> bytes:
    return _letters((number - 1) // 26) + bytes([ord("A") + (number - 1) % 26]) if number else b""
