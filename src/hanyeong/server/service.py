"""From a checked request to its reply: choose the model, wait in its queue, shape the result."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from hanyeong.errors import SettingsError
from hanyeong.events import Notice
from hanyeong.server import limits, protocol
from hanyeong.server.batching import Batcher
from hanyeong.server.files import TranslatedFile, translate_upload
from hanyeong.server.refusals import Refusal
from hanyeong.text.literals import without_literals
from hanyeong.text.scripts import HANGUL, LANGUAGE_NAMES, LATIN, LETTER, Language, language_of
from hanyeong.translation.checks import check_language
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

    @cached_property
    def explainer(self) -> "Explainer":
        """Loaded at first use, since it needs torch, and most servers are never asked."""
        from hanyeong.workflows.explain import Explainer

        return Explainer(self.location)


@dataclass(frozen=True)
class _Translate:
    """Everything about a request but its texts. Requests for which it is equal share a batch."""

    translator: Translator
    format: str
    options: DecodeOptions

    def __call__(self, texts: list[str]) -> list[Translation]:
        return self.translator.translate(texts, format=self.format, **vars(self.options))


class Service:
    def __init__(self, models: Iterable[Model], options: DecodeOptions) -> None:
        self.models: dict[str, Model] = {}  # by direction
        for model in models:
            direction = model.translator.direction
            if (first := self.models.setdefault(direction, model)) is not model:
                both = f"{first.location} and {model.location} both translate {direction}"
                raise SettingsError(f"{both}. Give one model for each direction.")
        self._options = options
        self._translations = Batcher[Translation](options.batch_size, limits.WAITING_REQUESTS)
        # A queue of their own, so that no translation waits while torch loads.
        self._explanations = Batcher[protocol.ExplainReply](1, limits.WAITING_EXPLANATIONS)
        self._files = Batcher[TranslatedFile](1, limits.WAITING_FILES)

    def warm_up(self) -> None:
        """Translate a word with each model, so that the first request is not slower."""
        for model in self.models.values():
            word = "네" if model.info.source == "ko" else "Yes"
            model.translator.translate_texts([word], self._options)

    async def translate(self, request: protocol.TranslateRequest) -> protocol.TranslateReply:
        texts = [request.q] if isinstance(request.q, str) else request.q
        other = OTHER[request.target]
        detected = [detect(text) for text in texts if request.source == "auto"]
        results = [Translation(text, text, 0.0, warnings=(_UNCHANGED,)) for text in texts]
        if foreign := [i for i, text in enumerate(texts) if self._is_foreign(text, request)]:
            model = self._model(other, request.target)
            options = replace(
                self._options,
                n_best=request.alternatives + 1,
                style=request.style,
                glossary=request.glossary or None,
            )
            task = _Translate(model.translator, request.format, options)
            translated = await self._translations.run(task, [texts[i] for i in foreign])
            for i, result in zip(foreign, translated, strict=True):
                results[i] = result

        def like_q(items: list[Item]) -> Item | list[Item]:
            return items[0] if isinstance(request.q, str) else items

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

    async def translate_file(self, request: protocol.FileRequest) -> TranslatedFile:
        """With two languages, `auto` can only mean the one that is not the target."""
        source = OTHER[request.target] if request.source == "auto" else request.source
        translator = self._model(source, request.target).translator
        options = replace(self._options, style=request.style, glossary=request.glossary or None)

        def task(_: list[str]) -> list[TranslatedFile]:
            return [translate_upload(request, translator, translator.prepare(options))]

        return (await self._files.run(task, [""]))[0]

    async def explain(self, request: protocol.ExplainRequest) -> protocol.ExplainReply:
        model = self._model(request.source, request.target)
        options = replace(self._options, style=request.style)

        def task(texts: list[str]) -> list[protocol.ExplainReply]:
            found = (model.explainer.explain(text, options) for text in texts)
            return list(map(protocol.ExplainReply.model_validate, found))

        return (await self._explanations.run(task, [request.q]))[0]

    def languages(self) -> list[protocol.LanguageInfo]:
        served = {model.info.source: [model.info.target] for model in self.models.values()}
        return [
            protocol.LanguageInfo(code=code, name=name, targets=served.get(code, []))
            for code, name in sorted(LANGUAGE_NAMES.items())
        ]

    def _is_foreign(self, text: str, request: protocol.TranslateRequest) -> bool:
        """Whether a text needs the model. One in neither language gets the model's warning."""
        if request.source != "auto":
            return request.source != request.target
        if _language_of(text) != request.target:
            return True
        other = OTHER[request.target]
        is_served = f"{other}-{request.target}" in self.models
        return is_served and other in map(_language_of, text.splitlines())

    def _model(self, source: Language, target: Language) -> Model:
        if model := self.models.get(direction := f"{source}-{target}"):
            return model
        served = " and ".join(self.models)
        message = f"The direction {direction} is not supported. This server has {served}."
        raise Refusal("unsupported-language", message, direction=direction)


def detect(text: str) -> protocol.Detection:
    """A text in neither script is English with no confidence, as in LibreTranslate."""
    if (language := _language_of(text)) is None:
        return protocol.Detection(language="en", confidence=0)
    words = without_literals(text)
    letters = (HANGUL if language == "ko" else LATIN).findall(words)
    share = len(letters) / len(LETTER.findall(words))
    return protocol.Detection(language=language, confidence=round(100 * share, 1))


def _language_of(text: str) -> Language | None:
    """In a text with both scripts the grammar decides, as it does for the translator's warning."""
    words = without_literals(text)
    language = language_of(words)
    return "en" if language == "ko" and not check_language(words, "en") else language
