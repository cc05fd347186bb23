"""A run's curve and events: metrics.jsonl, and TensorBoard's file if that is installed."""

import importlib.util
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from hanyeong.events import Listener, Notice
from hanyeong.files import write_file
from hanyeong.store.folder import METRICS, TENSORBOARD

MOST_POINTS = 400  # on a curve in the report, which is about as many pixels wide


class DiskGuard:
    """A full disk is reason for one warning, not for losing the run."""

    def __init__(self, progress: Listener) -> None:
        self._progress, self._failing = progress, set[Path]()

    @contextmanager
    def __call__(self, path: Path) -> Iterator[None]:
        try:
            yield
            self._failing.discard(path)
        except OSError as error:
            if path not in self._failing:
                message = (
                    f"Cannot write {path}: {error.strerror}. "
                    "Training goes on, and what was saved before is intact."
                )
                self._progress(Notice("save-failed", message, warning=True))
            self._failing.add(path)


class Log:
    def __init__(self, folder: Path, step: int, progress: Listener) -> None:
        """Forget what a killed run logged after `step`, where its checkpoint was: -1 if none."""
        self._path, self._guard = folder / METRICS, DiskGuard(progress)
        self._board = folder / TENSORBOARD / f"events.out.tfevents.{int(time.time())}.hanyeong"
        self._has_board = importlib.util.find_spec("tensorboard") is not None
        kept = [line + b"\n" for line, entry in _entries(_lines(folder)) if entry["step"] <= step]
        with self._guard(self._path):
            write_file(self._path, b"".join(kept))
        self._to_board(step=step + 1, session_log={"status": "START"})  # it hides later steps

    def write(self, event: str, step: int, **values: float) -> None:
        with self._guard(self._path), self._path.open("ab") as file:
            file.write(json.dumps({"event": event, "step": step, **values}).encode() + b"\n")
        scalars = [{"tag": f"{event}/{name}", "simple_value": v} for name, v in values.items()]
        self._to_board(step=step, summary={"value": scalars})

    def _to_board(self, **event: Any) -> None:
        """Not by SummaryWriter: it writes in a thread, which a full disk ends with a traceback."""
        if self._has_board:
            from tensorboard.compat.proto.event_pb2 import Event
            from tensorboard.summary.writer.record_writer import RecordWriter

            with self._guard(self._board):
                self._board.parent.mkdir(exist_ok=True)
                with self._board.open("ab") as file:
                    header = [] if file.tell() else [Event(file_version="brain.Event:2")]
                    for record in [*header, Event(wall_time=time.time(), **event)]:
                        RecordWriter(file).write(record.SerializeToString())


def read_curve(folder: Path) -> list[dict[str, Any]]:
    """Every validation, and an even choice of the steps, so that a long run costs no more."""
    lines = _lines(folder)
    steps = [line for line in lines if b'"train"' in line]
    steps = steps[:: -(len(steps) // MOST_POINTS + 1)][::-1]  # from the end, to keep the newest
    validations = [line for line in lines if b'"validation"' in line]
    return [entry for _, entry in _entries(steps + validations)]


def _lines(folder: Path) -> list[bytes]:
    return (folder / METRICS).read_bytes().splitlines() if (folder / METRICS).exists() else []


def _entries(lines: list[bytes]) -> Iterator[tuple[bytes, dict[str, Any]]]:
    for line in lines:
        with suppress(ValueError):  # a kill or a full disk may have cut a line off
            yield line, json.loads(line)
