"""Spreadsheets: xlsx, xls and ods. Each sheet is a table."""

import io
import re
import zipfile
from collections.abc import Iterator

from hanyeong.errors import CorpusError
from hanyeong.tables.file import File, check_unpacked, damaged, reading
from hanyeong.tables.table import Table

MAX_WORKBOOK_BYTES = 2 * 10**9  # unpacked; a sheet is held in memory
MAX_SHEET_CELLS = 100_000_000  # rows times columns, empty cells included
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,7})(\d{1,12})"[^>/]*>(?!</c>)')


def read_sheets(file: File) -> Iterator[Table]:
    """The sheets that are not empty. A formula's cell holds the value that it last came to."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(_checked_content(file))) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            for name in names:
                sheet = book.get_sheet_by_name(name)
                if sheet.start is not None:
                    # Rows come from the first on, but cells only from the first used column.
                    margin = [""] * sheet.start[1]
                    rows = enumerate((margin + cells for cells in sheet.iter_rows()), 1)
                    place = f"{file.name} [{name}]" if len(names) > 1 else file.name
                    yield Table(place, rows, sheet=name)
    except PasswordError:
        raise CorpusError(f"{file.name} has a password. Save a copy without one.") from None
    except BaseException as error:  # a panic in calamine's Rust has no class that can be imported
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise damaged(file.name, error) from None
        raise


def _checked_content(file: File) -> bytes:
    with file.open() as stream:
        content = stream.read(MAX_WORKBOOK_BYTES + 1)
    check_unpacked(file.name, file.size, len(content), MAX_WORKBOOK_BYTES)
    if content.startswith(b"PK"):
        try:
            with reading(file.name), zipfile.ZipFile(io.BytesIO(content)) as parts:
                unpacked = sum(part.file_size for part in parts.infolist())
                check_unpacked(file.name, len(content), unpacked, MAX_WORKBOOK_BYTES)
                for part in parts.namelist():
                    if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
                        _check_extent(file.name, parts.read(part))
        except (ValueError, RuntimeError) as error:
            raise damaged(file.name, error) from None
    return content


def _check_extent(name: str, sheet: bytes) -> None:
    """Refuse a stray value in a far corner: calamine would allocate every cell up to it."""
    if not re.search(rb'<c r="[A-Z](?:[A-Z]|\d{7})', sheet):  # nothing far out, as is usual
        return
    width = height = 0
    for letters, row in map(re.Match.groups, _FILLED_CELL.finditer(sheet)):
        column = sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))
        width, height = max(width, column), max(height, int(row))
        if width * height > MAX_SHEET_CELLS:
            raise CorpusError(
                f"{name} has a sheet that spans more than {MAX_SHEET_CELLS:,} cells, out to "
                f"{(letters + row).decode()}. Delete the stray cells, or save it as CSV."
            )
