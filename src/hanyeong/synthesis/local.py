"""A MODEL as the teacher."""

from collections.abc import Iterator

from hanyeong.errors import SettingsError
from hanyeong.events import Listener
from hanyeong.files import StrPath
from hanyeong.store.folder import WEIGHTS
from hanyeong.synthesis.journal import Answer, Job, Question, file_hash
from hanyeong.text.scripts import LANGUAGE_NAMES, Language
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.translator import Translator

BATCH = 256  # sentences between saves: enough to sort by length, and few to lose in a kill


class LocalTeacher:
    def __init__(
        self, model: StrPath, language: Language, options: DecodeOptions, progress: Listener
    ) -> None:
        self._translator, self._options = Translator.load(model, progress=progress), options
        if not self._translator.direction.startswith(language):
            name = LANGUAGE_NAMES[language]
            raise SettingsError(f"The text is {name}, and {model} translates into {name}.")
        if options.style not in (*self._translator.styles, None):
            raise SettingsError(f"{model} was not trained on enough {options.style} sentences.")
        self.job: Job = {"teacher": file_hash(self._translator.path / WEIGHTS)}

    def answer(self, questions: list[Question]) -> Iterator[dict[Question, Answer]]:
        for start in range(0, len(questions), BATCH):
            batch = questions[start : start + BATCH]
            sentences = [question.sentence for question in batch]
            results = self._translator.translate_texts(sentences, self._options)
            yield {
                question: Answer(result.text, result.warnings[0].code if result.warnings else None)
                for question, result in zip(batch, results, strict=True)
            }
