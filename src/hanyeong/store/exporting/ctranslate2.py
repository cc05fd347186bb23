"""A folder that CTranslate2 runs, with the tokenizers that its usage example needs."""

from pathlib import Path

from hanyeong.store.ctranslate2 import convert, open_engine
from hanyeong.store.exporting.subwords import subwords_of
from hanyeong.store.folder import ModelFolder
from hanyeong.text.tokenizer import CONTROLS, PAD, SOS, UNK

_EXAMPLE = """\
import ctranslate2
{subwords.example}
translator = ctranslate2.Translator(folder)
options = dict(
{options})
[result] = translator.translate_batch([tokens], **options)
print({subwords.decoding})
"""


class CTranslate2Export:
    unscored: tuple[int, ...] = ()

    def __init__(self, folder: ModelFolder, path: Path) -> None:
        subwords = subwords_of(folder)
        self.packages = ["ctranslate2", subwords.package]
        self._options = {
            "beam_size": 4,
            "length_penalty": folder.run.length_penalty,
            "max_input_length": 0,  # or a long sentence is cut silently
            "min_decoding_length": 0,
            "max_decoding_length": 2 * folder.settings.max_length,
            "suppress_sequences": [[CONTROLS[id]] for id in (PAD, SOS, UNK)],
        }
        options = "".join(f"    {key}={value!r},\n" for key, value in self._options.items())
        self.example = _EXAMPLE.format(subwords=subwords, options=options)
        files = convert(folder)
        for name, content in files.items():
            (path / name).write_bytes(content)
        self._translator = open_engine(files)
        self._tokens = subwords.for_ctranslate2(folder, path)
        source, self._words = (tokenizer.vocabulary() for tokenizer in folder.tokenizers())
        self._source_ids = {token: id for id, token in enumerate(source)}

    def encode(self, text: str) -> list[int]:
        return [self._source_ids.get(token, UNK) for token in self._tokens(text)]

    def greedy(self, text: str, limit: int) -> list[int]:
        return self._search(text, beam_size=1, max_decoding_length=limit)[0]

    def beam(self, text: str, limit: int) -> tuple[list[int], float]:
        return self._search(text, max_decoding_length=limit, return_end_token=True)

    def _search(self, text: str, **changes: int) -> tuple[list[int], float]:
        options = self._options | changes | {"return_scores": True}
        [result] = self._translator.translate_batch([self._tokens(text)], **options)
        return [self._words.index(token) for token in result.hypotheses[0]], result.scores[0]

    def log_probs(self, text: str, target: list[int]) -> list[float]:
        words = [self._words[id] for id in target]
        [result] = self._translator.score_batch([self._tokens(text)], [words])
        return list(result.log_probs)
