"""The review list: each segment in a row, the least sure first, with room to correct it."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hanyeong.corpus.review import HEADER, is_replaceable
from hanyeong.errors import SettingsError
from hanyeong.tables.writing import Cells, writing
from hanyeong.translation.memory import Memory, NearMatch
from hanyeong.translation.results import Translation


class Row(NamedTuple):
    place: str
    translation: Translation


def check_review(path: Path, others: Iterable[object] = ()) -> None:
    """Refuse a file that holds someone's work, or is among the command's `others`."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise SettingsError(f"--review writes a spreadsheet. End {path} in .xlsx or .csv.")
    if path.exists() and not is_replaceable(path):
        raise SettingsError(
            f"--review would replace {path}, which holds corrections or other work. "
            "Give the new review another name."
        )
    if path.resolve() in (Path(each).resolve() for each in others if isinstance(each, str | Path)):
        raise SettingsError(f"{path} cannot be both the review and the input, output or memory.")


def write_review(path: Path, rows: Iterable[Row], memory: Memory | None) -> None:
    ordered = sorted(
        (row for row in rows if row.translation.source.strip()),
        key=lambda row: row.translation.confidence,
    )
    with writing(path, HEADER) as write:
        for cells in _cells(ordered, memory):
            write(cells)
        check_review(path)  # again, since someone may have corrected it during the translation


def _cells(rows: list[Row], memory: Memory | None) -> Iterator[Cells]:
    @cache
    def nearest(source: str) -> NearMatch | None:
        return memory.nearest(source) if memory else None

    for place, result in rows:
        warnings = " ".join(warning.message for warning in result.warnings)
        match = nearest(result.source)
        yield (
            *(place, result.source.strip(), result.text.strip(), ""),
            *(round(result.confidence, 2), warnings, result.origin),
            *((match.similarity, match.source, match.text) if match else ("", "", "")),
        )
