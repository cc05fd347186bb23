"""Text in, text out: split into sentences, search, choose among the hypotheses, and rejoin."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from statistics import fmean
from typing import Any, Self, Unpack, overload

from hanyeong.config import Direction
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, ignore
from hanyeong.files import StrPath
from hanyeong.store.folder import ModelFolder
from hanyeong.store.opening import open_model
from hanyeong.text.endings import LEVELS
from hanyeong.text.literals import identifier_finder, without_literals
from hanyeong.translation.checks import check_language
from hanyeong.translation.choice import Choice
from hanyeong.translation.documents import TEXT_FORMATS, translate_document
from hanyeong.translation.engines import Engine, load_engine
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.memory import Match, Memory
from hanyeong.translation.options import DecodeKeywords, DecodeOptions
from hanyeong.translation.results import Alternative, Origin, TranslatedSentence, Translation
from hanyeong.translation.searcher import Searcher
from hanyeong.translation.sentences import Layout, Sentence, Splitter

ENOUGH_SLOTS, ENOUGH_TAGS = 200, 50  # training pairs, for a model to have learned what they mean


class _Keywords(DecodeKeywords, total=False):
    n_best: int
    format: str
    encoding: str | None
    progress: Listener


class Translator:
    """A trained model, ready to use. Make one with `Translator.load`."""

    def __init__(self, folder: ModelFolder, engine: Engine) -> None:
        seen = folder.run.marks
        self.path = folder.path
        self.direction: Direction = folder.direction
        self.engine: str = engine.name
        self.styles = tuple(level for level in LEVELS if seen.get(level, 0) >= ENOUGH_TAGS)
        self._searcher = Searcher(folder, engine)
        self._splitter = Splitter(
            self._searcher.source,
            identifier_finder(self._searcher.source),
            language="ko" if self.direction == "ko-en" else "en",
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
        folder = open_model(model, progress=progress)
        return cls(folder, load_engine(folder, engine, device, progress))

    @overload  # a str is also an iterable of str, and the first overload takes it
    def translate(self, text: str, **options: Unpack[_Keywords]) -> Translation: ...  # type: ignore[overload-overlap]
    @overload
    def translate(self, text: Iterable[str], **options: Unpack[_Keywords]) -> list[Translation]: ...
    def translate(
        self,
        text: str | Iterable[str],
        *,
        format: str = "text",
        encoding: str | None = None,  # of the glossary's and the memory's files
        progress: Listener = ignore,
        **options: Any,
    ) -> Translation | list[Translation]:
        """Translate a text, or each of several.

        The options are `beam`, `n_best`, `length_penalty`, `batch_size`, `glossary`, `memory` and
        `style`.
        """
        if format not in TEXT_FORMATS:
            raise SettingsError(f"There is no format {format!r}. Choose {', '.join(TEXT_FORMATS)}.")
        prepared = self.prepare(DecodeOptions(**options), progress, encoding)
        plain = partial(self.translate_texts, options=prepared, progress=progress)
        texts = [text] if isinstance(text, str) else list(text)
        if format == "text":
            results = plain(texts)
        else:
            results = [
                translate_document(each, format, plain, prepared.opened_memory) for each in texts
            ]
        return results[0] if isinstance(text, str) else results

    def prepare(
        self, options: DecodeOptions, progress: Listener = ignore, encoding: str | None = None
    ) -> DecodeOptions:
        """Refuse options that do not suit this model, and open the glossary and the memory once.

        A memory that is open already takes in the changes to its files.
        """
        if options.style and self.direction == "ko-en":
            raise SettingsError("A style is a Korean speech level, and this model writes English.")
        glossary = options.glossary
        if isinstance(glossary, Mapping):
            glossary = Glossary(glossary, self._splitter.language)
        elif glossary is not None and not isinstance(glossary, Glossary):
            glossary = Glossary.read(glossary, self.direction, encoding, progress)
        memory = options.memory
        if isinstance(memory, Memory) and memory.direction != self.direction:
            memory = memory.locations
        if isinstance(memory, Memory):
            memory.refresh(progress)
        elif memory is not None:
            memory = Memory(memory, self.direction, encoding, progress)
        beam = max(options.beam, options.n_best)
        return replace(options, glossary=glossary, memory=memory, beam=beam)

    def translate_texts(
        self, texts: list[str], options: DecodeOptions, progress: Listener = ignore
    ) -> list[Translation]:
        """What `translate` does with plain text."""
        return [result for result, _ in self.search(texts, options, progress)]

    def search(
        self, texts: list[str], options: DecodeOptions, progress: Listener = ignore
    ) -> list[tuple[Translation, list[Choice]]]:
        """Each text's translation, and what the model chose for each of its sentences."""
        options = self.prepare(options, progress)
        assert options.glossary is None or isinstance(options.glossary, Glossary)
        style = options.style if options.style in self.styles else None
        splitter = replace(self._splitter, glossary=options.glossary, style=style)
        if memory := options.opened_memory:
            splitter = replace(splitter, memory=cache(memory.find))
        layouts = {text: splitter.split(text) for text in dict.fromkeys(texts)}
        sentences = [s for layout in layouts.values() for s in layout.sentences()]
        chosen = self._searcher.search(sentences, options, progress)
        results = {text: self._join(text, layout, chosen) for text, layout in layouts.items()}
        return [(results[t], [chosen[s] for s in layouts[t].sentences()]) for t in texts]

    def layout(self, text: str) -> Layout:
        """How a text is cut into sentences for the model."""
        return self._splitter.split(text)

    def _join(self, text: str, layout: Layout, chosen: dict[Sentence, Choice]) -> Translation:
        """The nth best translation of a text is made of the nth best of each of its sentences."""
        parts = list(layout.parts())
        choices = [chosen[sentence] for sentence in layout.sentences()]

        def nth_best(rank: int) -> Alternative:
            def pick(part: Sentence | Match) -> Alternative | Match:
                return part if isinstance(part, Match) else chosen[part].ranked[rank]

            score = fmean(choice.ranked[rank].score for choice in choices) if choices else 0.0
            warnings = dict.fromkeys(warning for part in parts for warning in pick(part).warnings)
            return Alternative(layout.join(lambda part: pick(part).text), score, tuple(warnings))

        def translated(part: Sentence | Match) -> TranslatedSentence:
            if isinstance(part, Match):
                return TranslatedSentence(part.source, part.text, part.confidence, "memory")
            best, confidence = chosen[part].ranked[0], chosen[part].confidence
            return TranslatedSentence(part.template.source(), best.text, confidence)

        best, *others = map(nth_best, range(min((len(c.ranked) for c in choices), default=1)))
        warnings = best.warnings
        if not parts and best.text == text:
            warnings = tuple(check_language(without_literals(text), self._splitter.language))
        sentences = tuple(map(translated, parts))
        confidence = min((sentence.confidence for sentence in sentences), default=1.0)
        origin: Origin = "memory" if parts and not choices else "model"
        return Translation(
            text, best.text, best.score, tuple(others), warnings, confidence, origin, sentences
        )
