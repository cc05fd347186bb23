"""From a checked request to its reply: choose the model, wait in a queue, shape the result."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.server import limits, protocol
from hanyeong.server.batching import Queue, SharedEngine
from hanyeong.server.detection import detect, language
from hanyeong.server.files import TranslatedFile, translate_upload
from hanyeong.server.refusals import Refusal
from hanyeong.store.opening import open_model
from hanyeong.text.scripts import LANGUAGE_NAMES, Language
from hanyeong.translation.engines import load_engine
from hanyeong.translation.glossary import Glossary
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Translation
from hanyeong.translation.translator import Translator

if TYPE_CHECKING:
    from hanyeong.workflows.explain import Explainer

Item = TypeVar("Item")

OTHER: dict[Language, Language] = {"en": "ko", "ko": "en"}
_UNCHANGED = Notice("same-language", "Already in the target language, so left as it is.", True)


class Model:
    def __init__(self, location: str, translator: Translator) -> None:
        self.location, self.translator = location, translator
        source: Language = "ko" if translator.direction == "ko-en" else "en"
        # Clients see the folder's name, and not the folders above it.
        name = Path(location).resolve().name.encode(errors="replace").decode()
        self.info = protocol.ModelInfo(
            name=name, source=source, target=OTHER[source], styles=translator.styles
        )

    @classmethod
    def load(
        cls, location: str, options: DecodeOptions, engine: str, device: str, progress: Listener
    ) -> Self:
        folder = open_model(location, progress=progress)
        shared = SharedEngine(load_engine(folder, engine, device, progress), options)
        return cls(location, Translator(folder, shared))

    @cached_property
    def explainer(self) -> "Explainer":
        """Loaded at first use, since it needs torch, and most servers are never asked."""
        from hanyeong.workflows.explain import Explainer

        return Explainer(self.location)


class Service:
    def __init__(
        self,
        models: Iterable[Model],
        options: DecodeOptions,
        progress: Listener = ignore,
        encoding: str | None = None,
    ) -> None:
        self.models: dict[str, Model] = {}  # by direction
        for model in models:
            direction = model.translator.direction
            if (first := self.models.setdefault(direction, model)) is not model:
                both = f"{first.location} and {model.location} both translate {direction}"
                raise SettingsError(f"{both}. Give one model for each direction.")
        self.beam, self._progress = options.beam, progress
        self._options = {  # with the glossary and the memory, read in the model's direction
            model: model.translator.prepare(options, progress, encoding)
            for model in self.models.values()
        }
        self._translations = Queue(limits.WAITING_REQUESTS, threads=limits.WAITING_REQUESTS)
        self._files = Queue(limits.WAITING_FILES, threads=1)  # one may unpack to much memory
        self._explanations = Queue(limits.WAITING_EXPLANATIONS, threads=1)

    def warm_up(self) -> None:
        """Translate a word with each model, so that the first request is not slower."""
        for model, options in self._options.items():
            model.translator.translate_texts(
                ["네" if model.info.source == "ko" else "Yes"], options
            )

    async def translate(self, request: protocol.TranslateRequest) -> protocol.TranslateReply:
        texts = [request.q] if isinstance(request.q, str) else request.q
        work = partial(self._translate, request, texts)
        return await self._translations.run(work, sum(map(len, texts)))

    async def translate_file(self, request: protocol.FileRequest) -> TranslatedFile:
        """With two languages, `auto` can only mean the one that is not the target."""
        source = OTHER[request.target] if request.source == "auto" else request.source
        model = self._model(source, request.target)

        def work() -> TranslatedFile:
            return translate_upload(request, model.translator, self._options_for(model, request))

        return await self._files.run(work, limits.TOTAL_CHARACTERS)  # at the most

    async def explain(self, request: protocol.ExplainRequest) -> protocol.ExplainReply:
        model = self._model(request.source, request.target)
        options = replace(self._options[model], style=request.style, memory=None)

        def work() -> protocol.ExplainReply:
            return protocol.ExplainReply.model_validate(model.explainer.explain(request.q, options))

        return await self._explanations.run(work, len(request.q))

    def languages(self) -> list[protocol.LanguageInfo]:
        served = {model.info.source: [model.info.target] for model in self.models.values()}
        return [
            protocol.LanguageInfo(code=code, name=name, targets=served.get(code, []))
            for code, name in sorted(LANGUAGE_NAMES.items())
        ]

    def _translate(
        self, request: protocol.TranslateRequest, texts: list[str]
    ) -> protocol.TranslateReply:
        found: dict[str, Translation] = {}
        if foreign := [text for text in texts if self._is_foreign(text, request)]:
            model = self._model(OTHER[request.target], request.target)
            options = replace(self._options_for(model, request), n_best=request.alternatives + 1)
            translated = model.translator.translate(foreign, format=request.format, **vars(options))
            found = dict(zip(foreign, translated, strict=True))
        results = [
            found.get(text) or Translation(text, text, 0.0, warnings=(_UNCHANGED,))
            for text in texts
        ]

        def like_q(items: list[Item]) -> Item | list[Item]:
            return items[0] if isinstance(request.q, str) else items

        detected = [detect(text) for text in texts if request.source == "auto"]
        alternatives = [[each.text for each in result.alternatives] for result in results]
        warnings = [list(map(protocol.WarningBody.model_validate, r.warnings)) for r in results]
        sentences = [list(map(protocol.SentenceBody.model_validate, r.sentences)) for r in results]
        return protocol.TranslateReply(
            translated_text=like_q([result.text for result in results]),
            detected_language=like_q(detected) if detected else None,
            alternatives=like_q(alternatives) if request.alternatives else None,
            warnings=like_q(warnings) if any(warnings) else None,
            sentences=like_q(sentences) if request.sentences else None,
        )

    def _is_foreign(self, text: str, request: protocol.TranslateRequest) -> bool:
        """Whether a text needs the model. One in neither language gets the model's warning."""
        if request.source != "auto":
            return request.source != request.target
        if language(text) != request.target:
            return True
        other = OTHER[request.target]
        is_served = f"{other}-{request.target}" in self.models
        # Markup looks like English, so a document is left to the translator, segment by segment.
        return is_served and (request.format != "text" or other in map(language, text.splitlines()))

    def _options_for(self, model: Model, request: protocol.TranslationFields) -> DecodeOptions:
        options = replace(self._options[model], style=request.style)
        if request.glossary:
            own = options.glossary
            terms = own.updated(request.glossary) if isinstance(own, Glossary) else request.glossary
            options = replace(options, glossary=terms)
        return model.translator.prepare(options, self._progress)

    def _model(self, source: Language, target: Language) -> Model:
        if model := self.models.get(direction := f"{source}-{target}"):
            return model
        served = " and ".join(self.models)
        message = f"The direction {direction} is not supported. This server has {served}."
        raise Refusal("unsupported-language", message, direction=direction)
