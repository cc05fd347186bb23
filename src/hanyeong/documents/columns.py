"""What the table formats share: choosing the column to translate, and the lines of its cells."""

from typing import NamedTuple

from hanyeong.documents.protocol import Input, Segment, Translations
from hanyeong.errors import CorpusError
from hanyeong.tables.columns import Sample
from hanyeong.tables.table import Table
from hanyeong.text.normalize import normalize
from hanyeong.text.scripts import LANGUAGE_NAMES, LETTER, Language
from hanyeong.text.sentences import LINE_END


class Target(NamedTuple):
    column: int  # from 0
    header_row: int  # 0 if there is none
    header_width: int
    title: str  # of the new column


def find_column(table: Table, file: Input) -> Target:
    sample = Sample(table, [file.column])
    if not sample.header:
        raise CorpusError(f"{table.name} has no rows of text.")
    source: Language = "ko" if file.direction == "ko-en" else "en"
    target = file.direction[-2:]
    if file.column is None:
        found = [index for index, language in enumerate(sample.languages) if language == source]
        if source == "en":  # ids and addresses are in Latin letters too
            found = [index for index in found if not sample.is_metadata(index)] or found
        if len(found) != 1:
            name = LANGUAGE_NAMES[source]
            raise CorpusError(
                f"{table.name} has {f'several {name} columns' if found else f'no {name} column'}. "
                f"Choose by name or number with --column. {sample.listing()}"
            )
    if (index := found[0] if file.column is None else sample.find(file.column)) is None:
        raise CorpusError(
            f"{table.name} has no column {file.column} for --column. {sample.listing()}"
        )
    title = f"{sample.header[index]} ({target})" if sample.header[index] else target
    return Target(index, sample.header_row, sample.header_width, title)


def cell_segments(cell: str, place: str) -> list[Segment]:
    return [Segment(line, place) for line in _lines(cell) if LETTER.search(line)]


def cell_translation(cell: str, translations: Translations) -> str:
    return "\n".join(normalize(translations.get(line, line)) for line in _lines(cell))


def _lines(cell: str) -> list[str]:
    return [normalize(line) for line in LINE_END.split(cell)[::2]]
