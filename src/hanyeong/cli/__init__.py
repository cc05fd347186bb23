"""The command line: thin callers of the Python API. Heavy imports wait until a command runs."""

import io
import signal
import sys

import typer

from hanyeong.cli.corpus import corpus
from hanyeong.cli.demo import demo
from hanyeong.cli.display import console
from hanyeong.cli.evaluate import evaluate
from hanyeong.cli.explain import explain
from hanyeong.cli.export import export
from hanyeong.cli.serve import serve
from hanyeong.cli.train import train
from hanyeong.cli.translate import translate
from hanyeong.errors import HanyeongError

app = typer.Typer(
    help="Train, score and run your own Korean-English translator.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, corpus, train, translate, evaluate, explain, export, serve):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Leave as Ctrl-C does, by unwinding, so that temporary files go and the cursor comes back.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="hanyeong")
    except HanyeongError as error:
        console(stderr=True).print(f"Error: {error}")
        sys.exit(2)
