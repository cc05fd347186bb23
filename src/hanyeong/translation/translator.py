"""Text in, text out: split, protect, search, choose, restore, check, and rejoin."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Any, Self, Unpack, overload

from hanyeong.config import Direction
from hanyeong.documents import FORMATS, translate_document
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, Progress, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import ModelFolder
from hanyeong.text.endings import LEVELS
from hanyeong.text.literals import identifier_finder
from hanyeong.text.tokenizer import EOS, UNK
from hanyeong.translation.batching import search_all
from hanyeong.translation.choice import Choice, choose
from hanyeong.translation.engines import Engine, load_engine
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.options import DecodeKeywords, DecodeOptions, Terms
from hanyeong.translation.parts import Part, Splitter
from hanyeong.translation.results import Alternative, Translation

BEAM, BATCH_SIZE = DecodeOptions.beam, DecodeOptions.batch_size
WIDER_BEAMS = (16, 64)
ENOUGH_SLOTS, ENOUGH_TAGS = 200, 50  # training pairs, for a model to have learned what they mean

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
        n_best: int = ...,
        format: str = ...,
        progress: Listener = ...,
        **options: Unpack[DecodeKeywords],
    ) -> Translation: ...

    @overload
    def translate(
        self,
        text: Iterable[str],
        *,
        n_best: int = ...,
        format: str = ...,
        progress: Listener = ...,
        **options: Unpack[DecodeKeywords],
    ) -> list[Translation]: ...

    def translate(
        self,
        text: str | Iterable[str],
        *,
        format: str = "text",
        progress: Listener = ignore,
        **options: Any,
    ) -> Translation | list[Translation]:
        """Translate a text, or each of several.

        The options are `beam`, `n_best`, `length_penalty`, `batch_size`, `glossary` and `style`.
        """
        if format not in (formats := ["text", *dict.fromkeys(FORMATS.values())]):
            raise SettingsError(f"There is no format {format!r}. Choose {', '.join(formats)}.")
        prepared = self.prepare(DecodeOptions(**options), progress)
        plain = partial(self.translate_texts, options=prepared, progress=progress)
        texts = [text] if isinstance(text, str) else list(text)
        results = (
            plain(texts)
            if format == "text"
            else [translate_document(each, format, plain) for each in texts]
        )
        return results[0] if isinstance(text, str) else results

    def prepare(
        self, options: DecodeOptions, progress: Listener = ignore, encoding: str | None = None
    ) -> DecodeOptions:
        """Refuse options that do not suit this model, and read the glossary once."""
        if options.style and self.direction == "ko-en":
            raise SettingsError("A style is a Korean speech level, and this model writes English.")
        return replace(options, glossary=glossary_of(options.glossary, self.direction, progress))

    def translate_texts(
        self, texts: list[str], options: DecodeOptions, progress: Listener = ignore
    ) -> list[Translation]:
        options = self.prepare(options, progress)
        style, n_best, penalty = options.style, options.n_best, options.length_penalty
        splitter = replace(
            self._splitter,
            glossary=glossary_of(options.glossary, self.direction, progress),
            style=style if style in self.styles else None,
        )
        unable = f"This model was not trained on enough {style} sentences to honour that style."
        notices = (Notice("style", unable, warning=True),) * (style != splitter.style)
        penalty = self._length_penalty if penalty is None else penalty
        beam, size = max(options.beam, n_best), options.batch_size
        return self._all(_Options(splitter, notices, beam, n_best, penalty, size, progress), texts)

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
