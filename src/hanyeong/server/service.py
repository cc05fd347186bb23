"""From a checked request to its reply: choose the model, wait in its queue, shape the result."""

from collections.abc import Mapping
from typing import TypeVar

from fastapi import HTTPException

from hanyeong.events import Notice
from hanyeong.server import limits, protocol
from hanyeong.server.batching import Batcher
from hanyeong.server.models import Explain, Model, Translate
from hanyeong.text.scripts import HANGUL, LATIN, LETTER, Language, language_of
from hanyeong.translation.results import Translation

Item = TypeVar("Item")

NAMES: dict[Language, str] = {"en": "English", "ko": "Korean"}
OTHER: dict[Language, Language] = {"en": "ko", "ko": "en"}
_UNCHANGED = Notice("same-language", "Already in the target language, so left as it is.", True)


class Service:
    def __init__(self, models: Mapping[str, Model], *, batch_size: int) -> None:
        self._models = models
        self._translations = Batcher[Translation](batch_size, limits.WAITING_REQUESTS)
        # A queue of their own, so that no translation waits while torch loads.
        self._explanations = Batcher[protocol.Explained](1, limits.WAITING_EXPLANATIONS)

    async def translate(self, request: protocol.TranslateRequest) -> protocol.Translated:
        texts = [request.q] if isinstance(request.q, str) else request.q
        detected = None
        if request.source == "auto":
            detected = [detect(text, default=OTHER[request.target]) for text in texts]
        sources = [d.language for d in detected] if detected else [request.source] * len(texts)
        foreign = [i for i, source in enumerate(sources) if source != request.target]
        results = [Translation(text, text, 0.0, warnings=(_UNCHANGED,)) for text in texts]
        if foreign:
            model = self._model(OTHER[request.target], request.target)
            task = Translate(
                model, request.alternatives, request.format, request.style, request.glossary
            )
            found = await self._translations.run(task, [texts[i] for i in foreign])
            for i, result in zip(foreign, found, strict=True):
                results[i] = result

        def like_q(items: list[Item]) -> Item | list[Item]:
            return items[0] if isinstance(request.q, str) else items

        alternatives = [[other.text for other in result.alternatives] for result in results]
        warnings = [list(map(protocol.Caution.model_validate, r.warnings)) for r in results]
        return protocol.Translated(
            translated_text=like_q([result.text for result in results]),
            detected_language=like_q(detected) if detected else None,
            alternatives=like_q(alternatives) if request.alternatives else None,
            warnings=like_q(warnings) if any(warnings) else None,
        )

    async def explain(self, request: protocol.ExplainRequest) -> protocol.Explained:
        task = Explain(self._model(request.source, request.target), request.style)
        return (await self._explanations.run(task, [request.q]))[0]

    def languages(self) -> list[protocol.Served]:
        return [
            protocol.Served(
                code=code, name=name, targets=[t for t in NAMES if f"{code}-{t}" in self._models]
            )
            for code, name in NAMES.items()
        ]

    def models(self) -> list[protocol.ModelInfo]:
        """In the order in which they were given."""
        pairs = {f"{source}-{target}": (source, target) for source, target in OTHER.items()}
        return [
            protocol.ModelInfo(
                name=model.name,
                source=pairs[direction][0],
                target=pairs[direction][1],
                styles=list(model.translator.styles),
            )
            for direction, model in self._models.items()
        ]

    def _model(self, source: Language, target: Language) -> Model:
        if model := self._models.get(f"{source}-{target}"):
            return model
        served = " and ".join(self._models)
        raise HTTPException(400, f"No model for {source}-{target}. This server has {served}.")


def detect(text: str, *, default: Language = "en") -> protocol.Detection:
    """A text in neither script gets the default, with no confidence."""
    if (language := language_of(text)) is None:
        return protocol.Detection(language=default, confidence=0)
    letters = (HANGUL if language == "ko" else LATIN).findall(text)
    share = len(letters) / len(LETTER.findall(text))
    return protocol.Detection(language=language, confidence=round(100 * share, 1))
