"""hanyeong translate"""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, BinaryIO

from typer import Argument, Option

from hanyeong import CorpusError, Notice, Progress, SettingsError, Translation, Translator
from hanyeong.cli import options
from hanyeong.cli.display import Display
from hanyeong.files import replacing
from hanyeong.text.encoding import decode
from hanyeong.text.parts import LINE_END
from hanyeong.translation.translator import BATCH_SIZE, BEAM

WINDOW = 1000  # lines translated, then written, at once


def translate(
    model: options.Model,
    text: Annotated[
        list[str] | None,
        Argument(metavar="TEXT", help="Else the lines of -i or standard input."),
    ] = None,
    source: Annotated[
        Path | None, Option("--input", "-i", metavar="FILE", help="A text file.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Else standard output.")
    ] = None,
    n_best: Annotated[int, Option(help="Translations for each line, parted by tabs.")] = 1,
    as_json: options.Json = False,
    beam: options.Beam = BEAM,
    length_penalty: options.LengthPenalty = 1.0,
    batch_size: options.BatchSize = BATCH_SIZE,
    device: options.Device = "auto",
) -> None:
    """Translate text: one line out for each line in."""
    if text and source:
        raise SettingsError("Give TEXT or -i, not both.")
    with Display() as display, ExitStack() as stack:
        typing = not (text or source) and sys.stdin.isatty()
        lines = [] if typing else _given_lines(text) if text else _read_lines(source, output)
        out = stack.enter_context(_output(output)) if output else sys.stdout.buffer
        translator = Translator.load(model, device=device, progress=display)
        windows = (
            _typed(display)
            if typing
            else (lines[i : i + WINDOW] for i in range(0, len(lines), WINDOW))
        )
        number = 0
        for window in windows:
            results = translator.translate(
                window,
                beam=beam,
                n_best=n_best,
                length_penalty=length_penalty,
                batch_size=batch_size,
            )
            for result in results:
                number += 1
                for warning in result.warnings:
                    display(Notice(warning.code, f"line {number:,}: {warning.message}", True))
                out.write(f"{_as_json(result) if as_json else _as_text(result)}\n".encode())
            out.flush()
            if lines and (output or not sys.stdout.isatty()):  # a bar would mix with the results
                display(Progress("Translating", number, len(lines)))


def _given_lines(texts: list[str]) -> list[str]:
    """Where the locale cannot decode an argument, Python leaves its bytes as lone surrogates."""
    return [decode(text.encode(errors="surrogateescape"), "TEXT") for text in texts]


def _read_lines(source: Path | None, output: Path | None) -> list[str]:
    try:
        data = source.read_bytes() if source else sys.stdin.buffer.read()
    except OSError as error:
        raise CorpusError(f"Cannot read {source or 'standard input'}: {error.strerror}.") from error
    if source and output and output.exists() and output.samefile(source):
        raise SettingsError(f"-o would replace the input, {source}. Write to another file.")
    lines = LINE_END.split(decode(data, str(source or "Standard input")))[::2]
    return lines if lines[-1] else lines[:-1]


def _typed(display: Display) -> Iterator[list[str]]:
    display(Notice("prompt", "Type a sentence and press Enter. Ctrl-C ends."))
    for line in sys.stdin.buffer:
        try:
            yield [line.decode(sys.stdin.encoding).rstrip("\r\n")]
        except UnicodeDecodeError:  # some terminals erase a byte, not a syllable
            display(Notice("retype", "That line arrived damaged. Please type it again.", True))


@contextmanager
def _output(path: Path) -> Iterator[BinaryIO]:
    try:
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise CorpusError(f"Cannot write {path}: {error.strerror}.") from error


def _as_text(result: Translation) -> str:
    return "\t".join([result.text, *(other.text for other in result.alternatives)])


def _as_json(result: Translation) -> str:
    warnings = [{"code": warning.code, "message": warning.message} for warning in result.warnings]
    return json.dumps(asdict(result) | {"warnings": warnings}, ensure_ascii=False)
