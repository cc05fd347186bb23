"""A run's curve and events: metrics.jsonl, and TensorBoard's files if it is installed."""

import importlib.util
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from hanyeong.files import write_file
from hanyeong.store.folder import METRICS, TENSORBOARD


class Log:
    def __init__(self, folder: Path, step: int) -> None:
        """Forget what a killed run logged after `step`, where its checkpoint was: -1 if none."""
        self._path = folder / METRICS
        kept = []
        for line in self._path.read_bytes().splitlines() if self._path.exists() else []:
            with suppress(ValueError):  # the last line may be half written
                if json.loads(line)["step"] <= step:
                    kept.append(line + b"\n")
        write_file(self._path, b"".join(kept))
        self._board: Any = None
        if importlib.util.find_spec("tensorboard"):
            from torch.utils.tensorboard import SummaryWriter

            self._board = SummaryWriter(str(folder / TENSORBOARD), purge_step=step + 1)

    def write(self, event: str, step: int, **values: float) -> None:
        with self._path.open("a", encoding="utf-8", newline="\n") as file:
            file.write(json.dumps({"event": event, "step": step, **values}) + "\n")
        for name, value in values.items() if self._board else ():
            self._board.add_scalar(f"{event}/{name}", value, step)

    def close(self) -> None:
        if self._board:
            self._board.close()
