"""Translating a file or a stream: plain text line by line, a document whole, a table by column."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from hanyeong.documents import FORMATS, TABLES, translate_column
from hanyeong.errors import CorpusError, SettingsError
from hanyeong.events import Listener, Progress, ignore
from hanyeong.files import StrPath, user_output
from hanyeong.text.encoding import decode
from hanyeong.text.streams import arriving_lines
from hanyeong.translation.results import Translation
from hanyeong.translation.translator import BATCH_SIZE, BEAM, Terms, Translator, glossary_of

_NOT_TEXT = {".doc", ".docx", ".hwp", ".hwpx", ".odt", ".ods", ".pdf", ".pptx", ".xls", ".zip"}


def translate_file(
    translator: Translator,
    source: StrPath,
    output: StrPath,
    *,
    column: str | int | None = None,
    beam: int = BEAM,
    length_penalty: float | None = None,
    batch_size: int = BATCH_SIZE,
    glossary: Terms | None = None,
    style: str | None = None,
    progress: Listener = ignore,
) -> None:
    """Translate `source` as its extension says. `column` is a table's, by name or number.

    `output` appears whole or not at all. Warnings go to `progress`, each with its line.
    """
    options: dict[str, Any] = {"beam": beam, "length_penalty": length_penalty}
    options |= {"batch_size": batch_size, "glossary": glossary, "style": style}
    write_translation(translator, Path(source), Path(output), options, progress, column=column)


def write_translation(
    translator: Translator,
    source: Path | io.BufferedIOBase | Iterable[list[str]],  # the last is windows of lines
    output: Path | BinaryIO,
    options: dict[str, Any],
    progress: Listener,
    *,
    column: str | int | None = None,
    as_json: bool = False,
) -> None:
    suffix = source.suffix.lower() if isinstance(source, Path) else ""
    _check(source, suffix, output, column, as_json or options.get("n_best", 1) > 1)
    glossary = glossary_of(options["glossary"], translator.direction, progress)
    options = options | {"glossary": glossary}  # read once, not for each window
    translator.translate([], **options)  # a bad option is refused before any input is awaited

    def translate(texts: list[str], progress: Listener = ignore) -> list[Translation]:
        return translator.translate(texts, **options, progress=progress)

    if suffix in TABLES:
        assert isinstance(source, Path) and isinstance(output, Path)
        languages = translator.direction[:2], translator.direction[3:]
        shown = partial(translate, progress=progress)
        for warning in translate_column(source, output, column, shown, languages):
            progress(warning)
        return
    with user_output(output) if isinstance(output, Path) else nullcontext(output) as out:
        if isinstance(source, Path) and suffix in FORMATS:
            with _reading(source) as file:
                text = decode(file.read(), str(source))
            document = translator.translate(
                text, **options, format=FORMATS[suffix], progress=progress
            )
            for warning in document.warnings:
                progress(warning)
            out.write(document.text.encode())
            return
        number = 0
        for window in _windows(source, progress):
            results = translate(window)
            for result in results:
                number += 1
                for warning in result.warnings:
                    progress(replace(warning, message=f"line {number:,}: {warning.message}"))
            out.write("".join(map(_as_json if as_json else _as_text, results)).encode())
            out.flush()


def _check(source: object, suffix: str, output: object, column: object, by_line: bool) -> None:
    if suffix in _NOT_TEXT:
        known = ", ".join([*FORMATS, *TABLES])
        raise CorpusError(f"Cannot translate {source}. Save it as plain text or as {known}.")
    if column is not None and suffix not in TABLES:
        raise SettingsError(f"--column is for a table given with -i: {', '.join(TABLES)}.")
    if suffix in TABLES and not isinstance(output, Path):
        raise SettingsError(f"{source} is a table. Give -o a file to write its copy to.")
    if by_line and (suffix in TABLES or suffix in FORMATS):
        raise SettingsError(f"--json and --n-best are for lines of plain text, not for {source}.")
    files = [path for path in (source, output) if isinstance(path, Path) and path.exists()]
    if len(files) == 2 and files[0].samefile(files[1]):
        raise SettingsError(f"-o would replace the input, {source}. Write to another file.")


def _windows(
    source: Path | io.BufferedIOBase | Iterable[list[str]], progress: Listener
) -> Iterator[list[str]]:
    if isinstance(source, Path):
        with _reading(source) as file:
            size, count = source.stat().st_size, 0
            for window in arriving_lines(file, str(source)):
                yield window
                count += len(window)
                if file.seekable():
                    progress(Progress("Translating", file.tell(), size, f"{count:,} lines"))
    elif isinstance(source, io.BufferedIOBase):
        yield from arriving_lines(source, "Standard input")
    else:
        yield from source


@contextmanager
def _reading(path: Path) -> Iterator[io.BufferedReader]:
    try:
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise CorpusError(f"Cannot read {path}: {error.strerror}.") from error


def _as_text(result: Translation) -> str:
    return "\t".join([result.text, *(other.text for other in result.alternatives)]) + "\n"


def _as_json(result: Translation) -> str:
    warnings = [{"code": warning.code, "message": warning.message} for warning in result.warnings]
    return json.dumps(asdict(result) | {"warnings": warnings}, ensure_ascii=False) + "\n"
