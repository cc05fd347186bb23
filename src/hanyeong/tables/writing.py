"""Writing rows of text so that it stays text: nothing runs as a formula, and it reads back."""

import codecs
import csv
import html
import io
import json
import re
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from hanyeong.errors import CorpusError
from hanyeong.files import replacing
from hanyeong.tables.delimited import is_quoted_tsv

Cells = Sequence[str | float]
Write = Callable[[Cells], object]

SHEET_ROWS = 1_048_576  # Excel's limits
SHEET_CELL_LENGTH = 32_767
_PAIR = ("ko", "en")
_PROSE = re.compile("ko|en|correction|warnings|(match )?(source|translation)")  # wide columns
_NUMBER = re.compile(r"[+-][\d.,]+%?")
_TMX_START = """<?xml version="1.0" encoding="UTF-8"?>
<tmx version="1.4">
<header creationtool="hanyeong" creationtoolversion="1" o-tmf="hanyeong" datatype="plaintext"
 segtype="sentence" adminlang="en" srclang="*all*"/>
<body>
"""
_TMX_UNIT = (
    '<tu><tuv xml:lang="ko"><seg>{}</seg></tuv><tuv xml:lang="en"><seg>{}</seg></tuv></tu>\n'
)


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run `text`. A signed number is not run."""
    return text.startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(text)


def defused(text: str) -> str:
    """For a CSV. After a space a formula is text, and normalizing takes the space away again."""
    return f" {text}" if is_formula(text) else text


def check_suffix(path: Path, header: Sequence[str]) -> None:
    suffixes = [suffix for suffix in _WRITERS if suffix != ".tmx" or tuple(header) == _PAIR]
    if path.suffix.lower() not in suffixes:
        raise CorpusError(f"{path} has no format to write. End its name in {', '.join(suffixes)}.")


@contextmanager
def writing(path: Path, header: Sequence[str]) -> Iterator[Write]:
    """A function that writes one row of normalized text. The file appears only if all goes well."""

    def write_row(cells: Cells) -> None:
        try:
            write(cells)
        except OSError as error:  # caught here, or the writer of another file might take the blame
            raise _unwritable(path, error) from None

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file, _WRITERS[path.suffix.lower()](file, header) as write:
            yield write_row
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> CorpusError:
    return CorpusError(
        f"{path} cannot be written ({error.strerror or error}). Close any program that holds it, "
        "make room on its disk and in the temporary folder, or choose another place."
    )


@contextmanager
def _tsv(file: IO[bytes], header: Sequence[str]) -> Iterator[Write]:
    def write(cells: Cells) -> None:
        file.write(("\t".join(map(str, cells)) + "\n").encode())

    if tuple(header) != _PAIR:  # other toolkits expect bare pairs
        write(header)
    yield write
    file.seek(0)
    if is_quoted_tsv(map(bytes.decode, file)):
        # Every quote happens to look like a spreadsheet's, so quote the file as one would.
        with tempfile.TemporaryFile() as copy:
            file.seek(0)
            copy.writelines(file)
            copy.seek(0)
            file.seek(0)
            rows = csv.writer(codecs.getwriter("utf-8")(file), delimiter="\t", lineterminator="\n")
            rows.writerows(line.decode()[:-1].split("\t") for line in copy)


@contextmanager
def _jsonl(file: IO[bytes], header: Sequence[str]) -> Iterator[Write]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    yield lambda cells: file.write(f"{encode(dict(zip(header, cells, strict=True)))}\n".encode())


@contextmanager
def _csv(file: IO[bytes], header: Sequence[str]) -> Iterator[Write]:
    text = codecs.getwriter("utf-8-sig")(file)  # Excel needs the mark to show Hangul
    rows = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    rows.writerow(header)
    yield lambda cells: rows.writerow(defused(x) if isinstance(x, str) else x for x in cells)


@contextmanager
def _tmx(file: IO[bytes], header: Sequence[str]) -> Iterator[Write]:
    def write(cells: Cells) -> None:
        texts = (html.escape(str(cell), quote=False) for cell in cells)
        file.write(_TMX_UNIT.format(*texts).encode())

    file.write(_TMX_START.encode())
    yield write
    file.write(b"</body>\n</tmx>\n")


@contextmanager
def _xlsx(file: IO[bytes], header: Sequence[str]) -> Iterator[Write]:
    import xlsxwriter

    row = 1

    def add_sheet() -> None:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(header):
            is_prose = _PROSE.fullmatch(name)
            sheet.set_column(column, column, 50 if is_prose else 14, prose if is_prose else top)
        sheet.write_row(0, 0, header, bold)
        # With a filter, a spreadsheet knows to keep the header out of a sort.
        sheet.autofilter(0, 0, SHEET_ROWS - 1, len(header) - 1)

    def write(cells: Cells) -> None:
        nonlocal row
        if row == SHEET_ROWS:
            add_sheet()
            row = 1
        sheet = book.worksheets()[-1]
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                sheet.write_number(row, column, cell)
            elif len(cell) >= SHEET_CELL_LENGTH:
                raise CorpusError(
                    f"A text of {len(cell):,} characters, “{cell[:20]}…”, is too long for a "
                    "spreadsheet cell. Write a .csv file instead."
                )
            elif cell:  # xlsxwriter would take <r>…</r> for its own markup
                sheet.write_string(row, column, f"{cell} " if cell.endswith("</r>") else cell)
        row += 1

    # Zipped in memory, since a zip file that fails to close prints a traceback of its own.
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory(prefix="hanyeong-", ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(packed, options)
        try:
            bold = book.add_format({"bold": True})
            top = book.add_format({"valign": "top"})
            # In the format @, what someone types stays text, even "- item" or "1/2".
            prose = book.add_format({"valign": "top", "text_wrap": True, "num_format": "@"})
            add_sheet()
            yield write
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            traceback.clear_frames(error.args[0].__traceback__)  # closes that zip file now
            raise error.args[0] from None
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()
    file.write(packed.getvalue())


_WRITERS = {".tsv": _tsv, ".jsonl": _jsonl, ".csv": _csv, ".xlsx": _xlsx, ".tmx": _tmx}
