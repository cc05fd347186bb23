"""The loaded models, and the calls to them that the queues run."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from hanyeong.errors import SettingsError
from hanyeong.events import Listener
from hanyeong.server.protocol import Caution, Explained, Format, Style
from hanyeong.translation.results import Translation
from hanyeong.translation.translator import Translator

if TYPE_CHECKING:
    from hanyeong.workflows.explain import Explainer


@dataclass(eq=False)
class Model:
    location: str
    translator: Translator
    beam: int
    batch_size: int

    @cached_property
    def name(self) -> str:
        """Without the folders above it, which are no client's business."""
        return Path(self.location).resolve().name.encode(errors="replace").decode()

    @cached_property
    def explainer(self) -> "Explainer":
        """Loaded at first use, since it needs torch, and most servers are never asked."""
        from hanyeong.workflows.explain import Explainer

        return Explainer(self.location)


def load_models(
    locations: Sequence[str],
    *,
    beam: int,
    batch_size: int,
    engine: str,
    device: str,
    progress: Listener,
) -> dict[str, Model]:
    """The model for each direction."""
    models: dict[str, Model] = {}
    for location in locations:
        translator = Translator.load(location, engine=engine, device=device, progress=progress)
        if other := models.get(translator.direction):
            raise SettingsError(
                f"{other.location} and {location} both translate {translator.direction}. "
                "Give one model for each direction."
            )
        # A bad option fails now and not at each request, and the first request is no slower.
        word = "네" if translator.direction == "ko-en" else "Yes"
        translator.translate(word, beam=beam, batch_size=batch_size)
        models[translator.direction] = Model(location, translator, beam, batch_size)
    return models


@dataclass(frozen=True)
class Translate:
    """Everything about a request but its texts. Requests for which it is equal share a batch."""

    model: Model
    alternatives: int
    format: Format
    style: Style | None
    glossary: dict[str, str]

    def __call__(self, texts: list[str]) -> list[Translation]:
        return self.model.translator.translate(
            texts,
            beam=self.model.beam,
            batch_size=self.model.batch_size,
            n_best=self.alternatives + 1,
            format=self.format,
            style=self.style,
            glossary=self.glossary or None,
        )


@dataclass(frozen=True)
class Explain:
    model: Model
    style: Style | None

    def __call__(self, texts: list[str]) -> list[Explained]:
        explain = self.model.explainer.explain
        return [
            Explained(
                translated_text=found.text,
                source_pieces=list(found.source_pieces),
                target_pieces=list(found.target_pieces),
                probabilities=list(found.probabilities),
                attention=found.cross,
                warnings=list(map(Caution.model_validate, found.warnings)),
            )
            for found in (explain(text, beam=self.model.beam, style=self.style) for text in texts)
        ]
