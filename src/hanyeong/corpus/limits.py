"""Bounds on what is read, so that a damaged or hostile file cannot fill the memory or the disk."""

from hanyeong.errors import CorpusError

MAX_UNPACKED_BYTES = 64 * 10**9  # of one archive or compressed file
MAX_WORKBOOK_BYTES = 2 * 10**9  # unpacked; a sheet is held in memory
MAX_SHEET_CELLS = 100_000_000  # rows times columns, empty cells included
MAX_EXPANSION = 500  # text packs about 3 to 1, and JSON about 10 to 1
ALWAYS_ALLOWED_BYTES = 100 * 10**6  # up to here, any expansion is harmless
MAX_NESTING = 4  # archives inside archives
MAX_CELL_LENGTH = 100_000  # characters
MAX_LINE_LENGTH = 1_000_000


def check_unpacked(name: str, packed: int, unpacked: int, limit: int | None = None) -> None:
    allowed = min(limit or MAX_UNPACKED_BYTES, max(ALWAYS_ALLOWED_BYTES, packed * MAX_EXPANSION))
    if unpacked > allowed:
        raise CorpusError(
            f"{name} unpacks to more than {allowed / 1e6:,.0f} MB, the limit for such a file of "
            "its size. If you trust it, unpack it yourself, or save it as CSV."
        )
