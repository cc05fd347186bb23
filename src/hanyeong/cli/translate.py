"""hanyeong translate"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from hanyeong import ModelError, Notice, Progress, SettingsError, Translator
from hanyeong.cli import options
from hanyeong.cli.display import Display, command_line
from hanyeong.config import DIRECTIONS
from hanyeong.documents import FORMATS
from hanyeong.events import Event
from hanyeong.files import check_output
from hanyeong.text.encoding import decode
from hanyeong.text.scripts import language_of
from hanyeong.translation.options import DecodeOptions
from hanyeong.workflows.translate import write_translation


def translate(
    model: options.Model,
    text: Annotated[
        list[str] | None,
        Argument(metavar="TEXT", help="Else the lines of -i or standard input."),
    ] = None,
    source: Annotated[
        Path | None,
        Option(
            "--input",
            "-i",
            metavar="FILE",
            help="Text, a web page, an office file, subtitles, a table or an app's messages.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Else standard output.")
    ] = None,
    format: Annotated[
        str | None,
        Option("--format", metavar="FORMAT", help=f"{', '.join(FORMATS)}; else by extension."),
    ] = None,
    encoding: options.Encoding = None,
    column: Annotated[
        str | None, Option("--column", metavar="COLUMN", help="Of a table: a name or number.")
    ] = None,
    n_best: Annotated[int, Option(help="Translations for each line, separated by tabs.")] = 1,
    glossary: options.Glossary = None,
    memory: options.Memory = None,
    review: Annotated[
        Path | None,
        Option(metavar="FILE", help="An .xlsx or .csv list of the segments, the least sure first."),
    ] = None,
    style: options.Style = None,
    as_json: options.Json = False,
    beam: options.Beam = DecodeOptions.beam,
    length_penalty: options.LengthPenalty = None,
    batch_size: options.BatchSize = DecodeOptions.batch_size,
    engine: options.Engine = "auto",
    device: options.Device = "auto",
) -> None:
    """Translate text, one line out for each line in, or a file with its structure intact."""
    if text and source:
        raise SettingsError("Give TEXT or -i, not both.")
    if not source:
        _check_is_a_model(model, text or [])
    check_output(output, [model])  # a converted model is loaded from another folder
    decoding = DecodeOptions(
        beam=beam,
        n_best=n_best,
        length_penalty=length_penalty,
        batch_size=batch_size,
        glossary=glossary,
        memory=memory,
        style=style,
    )
    with Display() as display:

        def show(event: Event) -> None:
            if output or not (isinstance(event, Progress) and sys.stdout.isatty()):
                display(event)  # a bar would mix with results on the same terminal

        given: Any = source or sys.stdin.buffer
        if text:
            given = [_given_lines(text)]
        elif not source and sys.stdin.isatty() and format in (None, "text"):
            given = _typed(display)
        translator = Translator.load(model, engine=engine, device=device, progress=display)
        written = output or sys.stdout.buffer
        write_translation(
            translator, given, written, decoding, show, format, column, encoding, as_json, review
        )


def _check_is_a_model(model: str, texts: list[str]) -> None:
    """A sentence in MODEL's place is answered with the command that translates it."""
    is_text = " " in model or not (texts or "/" in model)
    if is_text and model not in DIRECTIONS and not os.path.exists(model):  # noqa: PTH110 (never raises)
        direction = "ko-en" if language_of(model) == "ko" else "en-ko"
        raise ModelError(
            f"The model {model} does not exist. If that is the text to translate, name a model "
            f"first:\n  {command_line('translate', direction, model, *texts)}"
        )


def _given_lines(texts: list[str]) -> list[str]:
    """Where the locale cannot decode an argument, Python leaves its bytes as lone surrogates."""
    return [decode(text.encode(errors="surrogateescape"), "TEXT") for text in texts]


def _typed(display: Display) -> Iterator[list[str]]:
    display(Notice("prompt", "Type a sentence and press Enter. Ctrl-C ends."))
    for line in sys.stdin.buffer:
        try:
            yield [line.decode(sys.stdin.encoding).rstrip("\r\n")]
        except UnicodeDecodeError:  # some terminals erase a byte, not a syllable
            display(Notice("retype", "That line arrived damaged. Please type it again.", True))
