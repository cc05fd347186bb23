"""What a command shows: results on standard output, and the library's events on standard error."""

import io
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from hanyeong.budget import format_duration
from hanyeong.errors import CorpusError
from hanyeong.events import Event, Notice, Progress, Validation

SECONDS_BETWEEN_LINES = 15


class _StandardOutput(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Python writes what is left again when it exits, and must not fail a second time.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            if isinstance(error, BrokenPipeError):  # the reader has had enough, as `head` does
                sys.exit(1)
            raise CorpusError(f"Cannot write standard output: {error.strerror}.") from error


@contextmanager
def checked_output() -> Iterator[None]:
    """Make both streams UTF-8, and make any failure to write standard output an error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if not (sys.stdout and sys.stdout.isatty()):
        # If it is closed, a file that cannot be written stands in for it.
        descriptor = sys.stdout.fileno() if sys.stdout else os.open(os.devnull, os.O_RDONLY)
        # A buffer finishes a short write. Under PYTHONUNBUFFERED, Python's own stream does not.
        buffer = io.BufferedWriter(_StandardOutput(descriptor, "w", closefd=False))
        sys.stdout = io.TextIOWrapper(buffer, "utf-8", "backslashreplace", line_buffering=True)
    try:
        yield
    finally:
        sys.stdout.flush()


def console(*, stderr: bool = False) -> Console:
    """A console on which users' text stays text: no markup, no emoji codes, no re-wrapping."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def command_line(*arguments: str) -> str:
    """A command to suggest, spelled so that it runs where hanyeong is not on the PATH, too."""
    on_path = shutil.which("hanyeong")
    python = sys.executable.removeprefix(f"{Path.cwd()}{os.sep}")
    words = [*(["hanyeong"] if on_path else [python, "-m", "hanyeong"]), *arguments]
    return " ".join(word if re.fullmatch(r"[\w./\\:=-]+", word) else f'"{word}"' for word in words)


class Display:
    """A listener: a live bar on a terminal, and plain lines elsewhere. `with` clears the bar."""

    def __init__(self) -> None:
        self.console = console(stderr=True)
        self._bars = bars.Progress(
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(bar_width=None),
            bars.TextColumn("{task.fields[status]}", markup=False),
            console=self.console,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._tasks: dict[str, bars.TaskID] = {}
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._tasks:
            self._bars.stop()

    def __call__(self, event: Event) -> None:
        match event:
            case Notice(warning=True):
                self.console.print(Text.assemble(("Warning: ", "yellow"), event.message))
            case Notice():
                self.console.print(event.message)
            case Validation():
                self._show_validation(event)
            case Progress() if self.console.is_interactive:
                self._move_bar(event)
            case Progress() if time.monotonic() - self._last_line > SECONDS_BETWEEN_LINES:
                self._last_line = time.monotonic()
                self.console.print(f"{event.task}: {_status(event) or 'under way'}")

    def _show_validation(self, event: Validation) -> None:
        trained = "" if event.training_loss is None else f"loss {event.training_loss:.2f}, "
        scores = (
            f"Step {event.step:,}, epoch {event.epochs:.1f}: {trained}"
            f"validation loss {event.loss:.2f}, chrF {event.chrf:.1f}"
        )
        best = " (best)" if event.best else ""
        self.console.print(Text.assemble((scores, "bold"), (best, "green")))
        for sample in event.samples:
            self.console.print(f"  {sample.source}", style="dim")
            self.console.print(f"  → {sample.translation}")

    def _move_bar(self, event: Progress) -> None:
        if event.task not in self._tasks:
            self._tasks[event.task] = self._bars.add_task(event.task, total=None, status="")
            self._bars.start()
        task = self._tasks[event.task]
        self._bars.update(task, completed=event.done, total=event.total, status=_status(event))
        if event.done == event.total:
            self._bars.remove_task(self._tasks.pop(event.task))
            if not self._tasks:
                self._bars.stop()


def _status(event: Progress) -> str:
    parts = [f"{event.done / event.total:.0%}" if event.total else "", event.detail]
    if event.seconds_left is not None:
        parts.append(f"{format_duration(event.seconds_left)} left")
    return ", ".join(part for part in parts if part)
