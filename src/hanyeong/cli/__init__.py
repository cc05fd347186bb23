"""The command line: thin callers of the Python API. Heavy imports wait until a command runs."""

import io
import os
import sys

import typer

from hanyeong.cli.corpus import corpus
from hanyeong.cli.display import console
from hanyeong.errors import HanyeongError

app = typer.Typer(
    help="Train, score and run your own Korean-English translator.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (corpus,):
    app.command()(command)
app.callback()(lambda: None)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="hanyeong")
    except HanyeongError as error:
        console(stderr=True).print(f"Error: {error}")
        sys.exit(2)
