"""Spreadsheets: xlsx, xls and ods. Each sheet is a table."""

import io
import re
import zipfile
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from hanyeong.corpus import limits
from hanyeong.corpus.formats.table import Table
from hanyeong.corpus.sources.file import File, damaged, reading
from hanyeong.errors import CorpusError


def read(file: File) -> Iterator[Table]:
    try:
        with _open(file) as book:
            names = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            for name in names:
                sheet = book.get_sheet_by_name(name)
                if sheet.start is not None:
                    # Rows come from the first on, but cells only from the first used column.
                    margin = [""] * sheet.start[1]
                    rows = enumerate((margin + cells for cells in sheet.iter_rows()), 1)
                    yield Table(f"{file.name} [{name}]" if len(names) > 1 else file.name, rows)
    except PasswordError:
        raise CorpusError(f"{file.name} has a password. Save a copy without one.") from None
    except CalamineError as error:
        raise damaged(file.name, error) from None
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # Rust's, which cannot be imported
            raise damaged(file.name, error) from None
        raise


def _open(file: File) -> CalamineWorkbook:
    with file.open() as stream:
        content = stream.read(limits.MAX_WORKBOOK_BYTES + 1)
    limits.check_unpacked(file.name, file.size, len(content), limits.MAX_WORKBOOK_BYTES)
    if content.startswith(b"PK"):
        try:
            with reading(file.name), zipfile.ZipFile(io.BytesIO(content)) as parts:
                unpacked = sum(part.file_size for part in parts.infolist())
                limits.check_unpacked(file.name, len(content), unpacked, limits.MAX_WORKBOOK_BYTES)
                for part in parts.namelist():
                    if re.fullmatch(r"xl/worksheets/[^/]+\.xml", part):
                        _check_extent(file, parts, part)
        except (ValueError, RuntimeError) as error:
            raise damaged(file.name, error) from None
    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _check_extent(file: File, parts: zipfile.ZipFile, part: str) -> None:
    """Refuse a stray value in a far corner: calamine would allocate every cell up to it."""
    with parts.open(part) as sheet:
        declared = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4096))
    if not declared or _area([(declared[1], declared[2])]) <= limits.MAX_SHEET_CELLS:
        return
    # Formatting alone stretches the declared extent, so look at the cells that hold something.
    used = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>/]*>(?!</c>)', parts.read(part))
    if used and _area(used) > limits.MAX_SHEET_CELLS:
        raise CorpusError(
            f"{file.name} has a sheet that spans more than {limits.MAX_SHEET_CELLS:,} cells, up to "
            f"{(declared[1] + declared[2]).decode()}. Delete the stray cells, or save it as CSV."
        )


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    width = 0
    for letter in max((letters for letters, _ in cells), key=lambda name: (len(name), name)):
        width = 26 * width + letter - ord("A") + 1
    return width * max(int(row) for _, row in cells)
