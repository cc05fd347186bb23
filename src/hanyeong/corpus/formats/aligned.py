"""Two text files in which line n of one translates line n of the other."""

from hanyeong.corpus.formats.table import Table
from hanyeong.corpus.sources.file import File
from hanyeong.errors import CorpusError


def read(korean: File, english: File) -> Table:
    # Counted before any pair is given, since one lost line shifts all that follow it.
    (ko_lines, ko_last), (en_lines, en_last) = _count(korean), _count(english)
    if ko_lines != en_lines and ko_last != en_last:
        raise CorpusError(
            f"{korean.name} has {ko_lines:,} lines and {english.name} has {en_lines:,}. "
            "Aligned files need the same number: find the line that one of them lacks."
        )
    rows = enumerate(zip(korean.lines(), english.lines(), strict=False), 1)
    name = f"{korean.name} + {english.name.rpartition('/')[2]}"
    return Table(name, rows, header=("ko", "en"))


def _count(file: File) -> tuple[int, int]:
    """The number of lines, with and without the blank ones at the end."""
    count = last = 0
    for count, line in enumerate(file.lines(), 1):
        if not line.isspace():
            last = count
    return count, last
