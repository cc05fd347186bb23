"""Text in, text out: normalize, encode, search in batches, decode."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Protocol, Self, overload

from hanyeong.config import Direction
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, Progress, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import ModelFolder
from hanyeong.text.normalize import normalize
from hanyeong.text.parts import LINE_END, cut_to_fit
from hanyeong.translation.results import Alternative, Hypothesis, Translation

BEAM, BATCH_SIZE = 4, 64

_IN_PARTS = Notice("in-parts", "Too long for the model, so it was translated in parts.", True)
_AT_LIMIT = Notice("length-limit", "The translation ran into its length limit.", True)


class Engine(Protocol):
    def search(
        self, sources: Sequence[list[int]], limits: Sequence[int], beam: int, penalty: float
    ) -> list[list[Hypothesis]]: ...


class Translator:
    """A trained model, ready to use. Make one with `Translator.load`."""

    def __init__(self, folder: ModelFolder, engine: Engine) -> None:
        self.direction: Direction = folder.direction
        self._source, self._target = folder.tokenizers()
        self._max_length = folder.settings.max_length
        self._engine = engine

    @classmethod
    def load(cls, model: StrPath, *, device: str = "auto", progress: Listener = ignore) -> Self:
        folder = ModelFolder.open(model)
        # Imported late, since torch takes seconds.
        from hanyeong.devices import choose_device
        from hanyeong.store.weights import load_model
        from hanyeong.translation.engine import TorchEngine

        return cls(folder, TorchEngine(load_model(folder).to(choose_device(device, progress))))

    # A str is also an iterable of str; the first overload takes it.
    @overload
    def translate(  # type: ignore[overload-overlap]
        self,
        text: str,
        *,
        beam: int = ...,
        n_best: int = ...,
        length_penalty: float = ...,
        batch_size: int = ...,
        progress: Listener = ...,
    ) -> Translation: ...

    @overload
    def translate(
        self,
        text: Iterable[str],
        *,
        beam: int = ...,
        n_best: int = ...,
        length_penalty: float = ...,
        batch_size: int = ...,
        progress: Listener = ...,
    ) -> list[Translation]: ...

    def translate(
        self,
        text: str | Iterable[str],
        *,
        beam: int = BEAM,
        n_best: int = 1,
        length_penalty: float = 1.0,
        batch_size: int = BATCH_SIZE,
        progress: Listener = ignore,
    ) -> Translation | list[Translation]:
        """Translate a text, or each of several. The beam widens to `n_best` if it has to."""
        for name, value in {"beam": beam, "n_best": n_best, "batch_size": batch_size}.items():
            if value < 1:
                raise SettingsError(f"{name} must be 1 or more, not {value}.")
        if not (math.isfinite(length_penalty) and abs(length_penalty) <= 10):
            raise SettingsError(f"length_penalty must be from -10 to 10, not {length_penalty}.")
        texts = [text] if isinstance(text, str) else list(text)
        parts = {line: self._parts(line) for t in texts for line in LINE_END.split(t)}
        distinct = list(dict.fromkeys(part for line in parts.values() for part in line))
        found = self._search(distinct, max(beam, n_best), length_penalty, batch_size, progress)
        results = [self._assemble(t, parts, found, n_best) for t in texts]
        return results[0] if isinstance(text, str) else results

    def _parts(self, line: str) -> list[str]:
        """What the model is given for a line: nothing if it has no letters, usually one part."""
        line = normalize(line)
        if not any(char.isalpha() for char in line):
            return []
        return cut_to_fit(line, lambda part: len(self._source.encode(part)) + 2 <= self._max_length)

    def _search(
        self, parts: list[str], beam: int, penalty: float, batch_size: int, progress: Listener
    ) -> dict[str, list[Hypothesis]]:
        ids = dict(zip(parts, self._source.encode_batch(parts), strict=True))
        ordered = sorted(parts, key=lambda part: -len(ids[part]))  # like lengths need no padding
        found: dict[str, list[Hypothesis]] = {}
        for start in range(0, len(ordered), batch_size):
            progress(Progress("Translating", start, len(ordered)))
            batch = ordered[start : start + batch_size]
            sources = [[*self._source.start, *ids[part], 2] for part in batch]
            limits = [min(3 * len(source) + 6, 2 * self._max_length) for source in sources]
            found.update(
                zip(batch, self._engine.search(sources, limits, beam, penalty), strict=True)
            )
        progress(Progress("Translating", len(ordered), len(ordered)))
        return found

    def _assemble(
        self,
        text: str,
        parts: dict[str, list[str]],
        found: dict[str, list[Hypothesis]],
        n_best: int,
    ) -> Translation:
        lines = LINE_END.split(text)  # the line ends are among them, and pass through
        mine = [found[part] for line in lines for part in parts[line]]
        if not mine:
            return Translation(text, text, 0.0)

        def render(line: str, rank: int) -> str:
            decoded = (self._target.decode(found[part][rank].tokens) for part in parts[line])
            return normalize(" ".join(decoded)) if parts[line] else line

        best, *others = (
            Alternative(
                "".join(render(line, rank) for line in lines), fmean(h[rank].score for h in mine)
            )
            for rank in range(min(n_best, *map(len, mine)))
        )
        warnings = [_IN_PARTS] * any(len(parts[line]) > 1 for line in lines)
        warnings += [_AT_LIMIT] * any(not hypotheses[0].ended for hypotheses in mine)
        return Translation(text, best.text, best.score, tuple(others), tuple(warnings))
