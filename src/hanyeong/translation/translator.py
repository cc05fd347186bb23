"""Text in, text out: split, protect, search, choose, restore, check, and rejoin."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Self, overload

from hanyeong.config import Direction
from hanyeong.corpus import Sources
from hanyeong.documents import FORMATS, translate_document
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, Progress, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import ModelFolder
from hanyeong.text.endings import LEVELS
from hanyeong.text.identifiers import identifier_finder
from hanyeong.text.tokenizer import EOS, UNK
from hanyeong.translation.batching import search_all
from hanyeong.translation.choice import Choice, choose
from hanyeong.translation.engines import Engine, load_engine
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.parts import Part, Splitter
from hanyeong.translation.results import Alternative, Translation

BEAM, BATCH_SIZE = 4, 64
WIDER_BEAMS = (16, 64)
ENOUGH_SLOTS, ENOUGH_TAGS = 200, 50  # training pairs, for a model to have learned what they mean

Terms = Sources | Mapping[str, str] | Glossary

_UNKNOWN = Notice("unknown-character", "The model's subwords lack a character of this text.", True)


@dataclass(frozen=True)
class _Options:
    splitter: Splitter
    notices: tuple[Notice, ...]  # that hold for every sentence
    beam: int
    n_best: int
    length_penalty: float
    batch_size: int
    progress: Listener
    task: str = "Translating"


class Translator:
    """A trained model, ready to use. Make one with `Translator.load`."""

    def __init__(self, folder: ModelFolder, engine: Engine) -> None:
        seen = folder.run.get("marks", {})
        self.direction: Direction = folder.direction
        self.engine: str = engine.name
        self.styles = tuple(level for level in LEVELS if seen.get(level, 0) >= ENOUGH_TAGS)
        self._source, self._target = folder.tokenizers()
        self._engine = engine
        self._length_penalty: float = folder.run.get("length_penalty", 1.0)
        self._splitter = Splitter(
            self._source,
            identifier_finder(self._source),
            korean=self.direction == "ko-en",
            max_length=folder.settings.max_length,
            has_slots=seen.get("slots", 0) >= ENOUGH_SLOTS,
        )

    @classmethod
    def load(
        cls,
        model: StrPath,
        *,
        engine: str = "auto",
        device: str = "auto",
        progress: Listener = ignore,
    ) -> Self:
        folder = ModelFolder.open(model, progress=progress)
        return cls(folder, load_engine(folder, engine, device, progress))

    # A str is also an iterable of str; the first overload takes it.
    @overload
    def translate(  # type: ignore[overload-overlap]
        self,
        text: str,
        *,
        beam: int = ...,
        n_best: int = ...,
        length_penalty: float | None = ...,
        batch_size: int = ...,
        glossary: Terms | None = ...,
        style: str | None = ...,
        format: str = ...,
        progress: Listener = ...,
    ) -> Translation: ...

    @overload
    def translate(
        self,
        text: Iterable[str],
        *,
        beam: int = ...,
        n_best: int = ...,
        length_penalty: float | None = ...,
        batch_size: int = ...,
        glossary: Terms | None = ...,
        style: str | None = ...,
        format: str = ...,
        progress: Listener = ...,
    ) -> list[Translation]: ...

    def translate(
        self,
        text: str | Iterable[str],
        *,
        beam: int = BEAM,
        n_best: int = 1,
        length_penalty: float | None = None,
        batch_size: int = BATCH_SIZE,
        glossary: Terms | None = None,
        style: str | None = None,
        format: str = "text",
        progress: Listener = ignore,
    ) -> Translation | list[Translation]:
        """Translate a text, or each of several. The beam widens to `n_best` if it has to.

        `glossary` is a corpus, or a mapping from source terms to target terms.
        `length_penalty` is the model's own unless it is given.
        """
        for name, value in {"beam": beam, "n_best": n_best, "batch_size": batch_size}.items():
            if value < 1:
                raise SettingsError(f"{name} must be 1 or more, not {value}.")
        length_penalty = self._length_penalty if length_penalty is None else length_penalty
        if not (math.isfinite(length_penalty) and abs(length_penalty) <= 10):
            raise SettingsError(f"length_penalty must be from -10 to 10, not {length_penalty}.")
        if format not in (formats := ["text", *dict.fromkeys(FORMATS.values())]):
            raise SettingsError(f"There is no format {format!r}. Choose {', '.join(formats)}.")
        if style is not None and style not in LEVELS:
            raise SettingsError(f"There is no style {style!r}. Choose {', '.join(LEVELS)}.")
        if style and self.direction == "ko-en":
            raise SettingsError("A style is a Korean speech level, and this model writes English.")
        splitter = replace(
            self._splitter,
            glossary=glossary_of(glossary, self.direction, progress),
            style=style if style in self.styles else None,
        )
        unable = f"This model was not trained on enough {style} sentences to honour that style."
        notices = (Notice("style", unable, warning=True),) * (style != splitter.style)
        options = _Options(
            splitter, notices, max(beam, n_best), n_best, length_penalty, batch_size, progress
        )
        texts, plain = [text] if isinstance(text, str) else list(text), partial(self._all, options)
        results = (
            plain(texts)
            if format == "text"
            else [translate_document(each, format, plain) for each in texts]
        )
        return results[0] if isinstance(text, str) else results

    def _all(self, options: _Options, texts: list[str]) -> list[Translation]:
        splitter = options.splitter
        layouts = {text: list(splitter.split(text)) for text in dict.fromkeys(texts)}
        parts = (piece for layout in layouts.values() for piece in layout)
        chosen = self._search(options, [part for part in parts if isinstance(part, Part)])
        # A model that knows slots or tags usually has an obedient hypothesis further down.
        trained = splitter.has_slots or splitter.style
        for beam in (wider for wider in WIDER_BEAMS if trained and 1 < options.beam < wider):
            size = max(options.batch_size * options.beam // beam, 1)
            again = replace(options, beam=beam, batch_size=size, task=f"Trying a beam of {beam}")
            found = self._search(again, [p for p, choice in chosen.items() if not choice.obeys])
            chosen |= {part: choice for part, choice in found.items() if choice.obeys}
        results = {text: _join(text, layout, chosen) for text, layout in layouts.items()}
        return [results[text] for text in texts]

    def _search(self, options: _Options, parts: list[Part]) -> dict[Part, Choice]:
        if not parts:
            return {}
        # Parts that differ only in their literals look the same to the model, and share a search.
        sharing: dict[str, list[Part]] = {}
        for part in dict.fromkeys(parts):
            sharing.setdefault(part.given, []).append(part)
        groups, encoded = list(sharing.values()), self._source.encode_batch(list(sharing))
        most, style = 2 * options.splitter.max_length, options.splitter.style
        chosen: dict[Part, Choice] = {}
        done = 0
        options.progress(Progress(options.task, done, len(groups)))
        for found in search_all(
            self._engine,
            [[*self._source.start, *ids, EOS] for ids in encoded],
            [min(3 * len(ids) + 12, most) for ids in encoded],
            beam=options.beam,
            penalty=options.length_penalty,
            batch_size=options.batch_size,
        ):
            for index, hypotheses in found.items():
                notices = options.notices + (_UNKNOWN,) * (UNK in encoded[index])
                for part in groups[index]:
                    chosen[part] = choose(
                        part, hypotheses, self._target, self.direction, style, options.n_best
                    )
                    chosen[part].warnings.extend(notices)
            done += len(found)
            options.progress(Progress(options.task, done, len(groups)))
        return chosen


def glossary_of(terms: Terms | None, direction: Direction, progress: Listener) -> Glossary | None:
    if terms is None or isinstance(terms, Glossary):
        return terms
    if isinstance(terms, Mapping):
        return Glossary(terms, "ko" if direction == "ko-en" else "en")
    return Glossary.read(terms, direction, progress=progress)


def _join(text: str, layout: list[Part | str], chosen: dict[Part, Choice]) -> Translation:
    pieces = [piece if isinstance(piece, str) else chosen[piece] for piece in layout]
    choices = [piece for piece in pieces if isinstance(piece, Choice)]
    best, *others = (
        Alternative(
            "".join(p if isinstance(p, str) else p.ranked[rank].text for p in pieces),
            fmean(choice.ranked[rank].score for choice in choices) if choices else 0.0,
        )
        for rank in range(min((len(choice.ranked) for choice in choices), default=1))
    )
    warnings = dict.fromkeys(warning for choice in choices for warning in choice.warnings)
    return Translation(text, best.text, best.score, tuple(others), tuple(warnings))
