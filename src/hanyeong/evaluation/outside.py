"""Translations that were made elsewhere: a text file with a line for each pair of the test set."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from hanyeong.config import DIRECTIONS, Direction
from hanyeong.corpus import Pair
from hanyeong.corpus.alignment import first_shifted_line
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice
from hanyeong.files import StrPath
from hanyeong.text.normalize import normalize
from hanyeong.text.scripts import HANGUL, LETTER
from hanyeong.text.streams import arriving_lines
from hanyeong.translation.checks import check
from hanyeong.translation.results import Translation

# Some of these have a line for each pair too, and their quotes and keys would be scored as words.
_NOT_PLAIN = (".csv", ".docx", ".json", ".jsonl", ".pdf", ".rtf", ".xls", ".xlsx")
_REMEDY = "Give a text file with only the translations, one a line."


def is_file(name: StrPath) -> bool:
    """Whether a MODEL names a file or a pipe. A missing .txt counts, so that its error says so."""
    if name in DIRECTIONS or os.path.isdir(name):  # noqa: PTH112 (never raises)
        return False
    return os.path.exists(name) or Path(name).suffix.lower() == ".txt"  # noqa: PTH110


def oriented(pairs: Sequence[Pair], direction: Direction) -> tuple[list[str], list[str]]:
    """The sources, and the references."""
    korean, english = [pair.ko for pair in pairs], [pair.en for pair in pairs]
    return (korean, english) if direction == "ko-en" else (english, korean)


@dataclass(frozen=True)
class TranslationFile:
    path: Path
    direction: Direction
    translations: list[Translation]  # with the warnings that need no model

    @classmethod
    def read(
        cls, path: Path, pairs: Sequence[Pair], encoding: str | None, progress: Listener
    ) -> Self:
        lines = _read_lines(path, encoding, progress)
        direction = _direction(lines, pairs)
        sources, references = oriented(pairs, direction)
        lines = _one_for_each(path, lines, references, progress)
        for code, message in _doubts(lines, references).items():
            progress(Notice(code, f"{path}: {message}", True, {"file": str(path)}))
        translations = [
            Translation(source, line, 0.0, warnings=tuple(check(source, line, direction)))
            for source, line in zip(sources, lines, strict=True)
        ]
        return cls(path, direction, translations)


def _read_lines(path: Path, encoding: str | None, progress: Listener) -> list[str]:
    """Normalized as the references are, so that decomposed Hangul, say, costs no points."""
    if path.suffix.lower() in _NOT_PLAIN:
        raise CorpusError(f"{path} is neither a model nor plain text. {_REMEDY}")
    try:
        with path.open("rb") as stream:
            windows = arriving_lines(stream, str(path), encoding, progress)
            lines = [line for window in windows for line in window]
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from error
    texts = [text for line in lines if (text := line.strip())]
    if not any(map(LETTER.search, texts)):
        raise CorpusError(f"{path} has no words. {_REMEDY}")
    if 2 * sum("\t" in text for text in texts) > len(texts):
        raise CorpusError(f"{path} has columns, parted by tabs. {_REMEDY}")
    return [normalize(line) for line in lines]


def _direction(lines: list[str], pairs: Sequence[Pair]) -> Direction:
    """The lines are in the language of the side whose share of Hangul is nearer to theirs."""

    def hangul_share(texts: list[str]) -> float:
        text = "".join(texts)
        return HANGUL.subn("", text)[1] / max(LETTER.subn("", text)[1], 1)

    korean, english = map(hangul_share, oriented(pairs, "ko-en"))
    return "en-ko" if hangul_share(lines) > (korean + english) / 2 else "ko-en"


def _one_for_each(
    path: Path, lines: list[str], references: list[str], progress: Listener
) -> list[str]:
    """A blank line is an empty translation, unless the count is right only without them."""
    count, filled = len(references), [line for line in lines if line]
    if len(lines) >= count and not any(lines[count:]):
        return lines[:count]
    if len(filled) == count:
        message = f"{path} has a line for each pair without its blank lines, so they are skipped."
        progress(Notice("skipped", message, fields={"file": str(path)}))
        return filled
    blank = f" ({len(lines) - len(filled):,} blank)" if len(filled) < len(lines) else ""
    line = first_shifted_line(references, lines)
    place = f" They seem to part near line {line:,}." if line else ""
    raise CorpusError(
        f"{path} has {len(lines):,} lines{blank}, and the test set has {count:,} pairs.{place} "
        "It needs a line for each pair, and no header. To get the lines to translate, evaluate a "
        "model with --sources FILE."
    )


def _doubts(lines: list[str], references: list[str]) -> dict[str, str]:
    """By code, each reason why the score may say nothing of the translator."""
    doubts = {}
    if blank := [number for number, line in enumerate(lines, 1) if not line]:
        doubts["blank-lines"] = (
            f"{len(blank):,} of its {len(lines):,} lines are blank, from line {blank[0]:,} on. "
            "Each is scored as an empty translation."
        )
    if line := first_shifted_line(references, lines):
        doubts["shifted"] = (
            f"it seems to part from the test set near line {line:,}, so it may score too low. "
            "Look there for a line that is missing, or was cut in two."
        )
    if lines == references:
        doubts["same-as-test"] = "it is one side of the test set itself, not a translation of it."
    return doubts
