"""The command line: thin callers of the Python API. Heavy imports wait until a command runs."""

import gc
import signal
import sys
from types import FrameType

import typer

from hanyeong.cli.corpus import corpus
from hanyeong.cli.demo import demo
from hanyeong.cli.display import checked_output, console
from hanyeong.cli.evaluate import evaluate
from hanyeong.cli.explain import explain
from hanyeong.cli.export import export
from hanyeong.cli.serve import serve
from hanyeong.cli.synthesize import synthesize
from hanyeong.cli.train import train
from hanyeong.cli.translate import translate
from hanyeong.errors import HanyeongError, missing_package

app = typer.Typer(
    help="Train, score and run your own Korean-English translator.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, corpus, synthesize, train, translate, evaluate, explain, export, serve):
    app.command()(command)


def main() -> None:
    gc.freeze()  # searching the imported modules for garbage takes a fifth of a short command
    # Leave as Ctrl-C does, by unwinding, so that temporary files go and the cursor comes back.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # not nohup
        signal.signal(signal.SIGHUP, _as_sigterm)
    try:
        with checked_output():
            app(prog_name="hanyeong")
    except (HanyeongError, ModuleNotFoundError) as error:
        cause = missing_package(error) if isinstance(error, ModuleNotFoundError) else error
        console(stderr=True).print(f"Error: {cause}")
        sys.exit(2)


def _as_sigterm(number: int, frame: FrameType | None) -> None:
    """The server and the trainer set their own handlers for SIGTERM, to finish their work first."""
    if callable(handler := signal.getsignal(signal.SIGTERM)):
        handler(number, frame)
