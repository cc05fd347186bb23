"""Translating a file or a stream: read a section, translate its segments, write it, and repeat."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import Any, BinaryIO, Unpack

from hanyeong.documents import FORMATS, format_of, plain
from hanyeong.documents.protocol import Input, Section
from hanyeong.errors import CorpusError, SettingsError
from hanyeong.events import Listener, ignore
from hanyeong.files import StrPath, check_output, user_output
from hanyeong.text.encoding import codec
from hanyeong.translation.documents import placed_warnings, translate_section
from hanyeong.translation.options import DecodeKeywords, DecodeOptions
from hanyeong.translation.results import Translation
from hanyeong.translation.review import Row, check_review, write_review
from hanyeong.translation.translator import Translator

Source = Path | BufferedIOBase | Iterable[list[str]]  # the last is lines, as they are typed


def translate_file(
    translator: Translator,
    source: StrPath,
    output: StrPath,
    *,
    format: str | None = None,
    column: str | int | None = None,
    encoding: str | None = None,
    review: StrPath | None = None,
    progress: Listener = ignore,
    **options: Unpack[DecodeKeywords],
) -> None:
    """Translate `source`, in `format` or as its extension says. `column` is a name or a number.

    `output` appears whole or not at all. Warnings go to `progress`, each with its place.
    `review` is an .xlsx or .csv file that is to list the segments, the least sure first.
    """
    decoding = DecodeOptions(n_best=1, **options)
    write_translation(
        translator,
        Path(source),
        Path(output),
        decoding,
        progress,
        format,
        column,
        encoding,
        review=None if review is None else Path(review),
    )


def write_translation(
    translator: Translator,
    source: Source,
    output: Path | BinaryIO,
    options: DecodeOptions,
    progress: Listener,
    asked: str | None,  # the format
    column: str | int | None,
    encoding: str | None,
    as_json: bool = False,
    review: Path | None = None,
) -> None:
    format = _choose_format(source, asked, column, options.n_best)
    if not as_json:
        _check_copy(source, output, format, asked)
    if isinstance(output, Path):
        corpora = [*_listed(options.glossary), *_listed(options.memory)]
        check_output(output, [source, translator.path, *corpora])
    if review:
        check_review(review, [source, output, *_listed(options.memory)])
    if encoding is not None:
        codec(encoding)  # refuses an unknown name before any input is awaited
    options = translator.prepare(options, progress, encoding)
    make_input = partial(
        Input,
        encoding=encoding,
        progress=progress,
        format=format,
        column=column,
        direction=translator.direction,
    )
    sections = _read(source, format, make_input)
    # Plain text comes in many sections, so its progress is that of reading it.
    shown = ignore if format == "text" else progress
    translate = partial(translator.translate_texts, options=options, progress=shown)
    reviewed: list[Row] = []
    with user_output(output) if isinstance(output, Path) else nullcontext(output) as stream:
        for section in sections:
            written, results = translate_section(section, translate, options.opened_memory)
            for warning in placed_warnings(section, results):
                progress(warning)
            rows = list(map(Row, (segment.place for segment in section.segments), results))
            if as_json or options.n_best > 1:
                lines = map(_as_json, rows) if as_json else map(_as_n_best, results)
                written = "".join(lines).encode()
            stream.write(written)
            stream.flush()
            reviewed += rows if review else []
    if review:
        write_review(review, reviewed, options.opened_memory)


def _listed(corpora: object) -> list[object]:
    return list(corpora) if isinstance(corpora, list | tuple) else [corpora]


def _choose_format(source: Source, asked: str | None, column: object, n_best: int) -> str:
    if asked not in (*FORMATS, None):
        raise SettingsError(f"There is no format {asked!r}. Choose {', '.join(FORMATS)}.")
    format = asked or (format_of(source) if isinstance(source, Path) else "text")
    if n_best > 1 and format != "text":
        raise SettingsError(f"--n-best is for lines of plain text, not for {format}.")
    if column is not None and not FORMATS[format].is_table:
        raise SettingsError(f"--column is for a table, and this is read as {format}.")
    return format


def _check_copy(source: Source, output: object, format: str, asked: str | None) -> None:
    """A table or an office file is written to a file of its own kind."""
    is_table = FORMATS[format].is_table
    if not (is_table or FORMATS[format].is_binary):
        return
    if not isinstance(output, Path):
        kind = "a table" if is_table else f"a {format} file"
        raise SettingsError(f"The input is {kind}. Give -o a file to write its copy to.")
    if not asked and isinstance(source, Path) and output.suffix.lower() != source.suffix.lower():
        raise CorpusError(f"{output} is to be a copy of {source}: end its name in {source.suffix}.")


def _read(source: Source, format: str, make_input: Callable[..., Input]) -> Iterator[Section]:
    """Only plain text is read as it arrives. Other formats may need to read a pipe twice."""
    read, name = FORMATS[format].read, "Standard input"
    if isinstance(source, Path):
        try:
            name, size = str(source), source.stat().st_size
            if source.is_file() or (format == "text" and not source.is_dir()):
                return read(make_input(name, size, partial(source.open, "rb")))
            data = source.read_bytes()
        except OSError as error:
            raise CorpusError(f"Cannot read {source}: {error.strerror}.") from error
    elif isinstance(source, BufferedIOBase):
        if format == "text":
            return read(make_input(name, 0, partial(nullcontext, source)))
        data = source.read()
    elif format == "text":
        return plain.sections(source)
    else:
        name, data = "TEXT", "".join(f"{line}\n" for lines in source for line in lines).encode()
        make_input = partial(make_input, encoding="utf-8")
    return read(make_input(name, len(data), partial(BytesIO, data)))


def _as_n_best(result: Translation) -> str:
    return "\t".join([result.text, *(other.text for other in result.alternatives)]) + "\n"


def _as_json(row: Row) -> str:
    line: dict[str, Any] = {"place": row.place, **asdict(row.translation)}
    for each in (line, *line["alternatives"]):
        each["warnings"] = [{"code": w["code"], "message": w["message"]} for w in each["warnings"]]
    return json.dumps(line, ensure_ascii=False) + "\n"
