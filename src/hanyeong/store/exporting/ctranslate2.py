"""A folder that CTranslate2 runs, with the tokenizers that its usage example needs."""

from pathlib import Path
from typing import Any

import tokenizers

from hanyeong.store.cache import open_engine
from hanyeong.store.ctranslate2 import convert
from hanyeong.store.exporting.tokenizer_files import standalone
from hanyeong.store.folder import MARIAN_MODELS, ModelFolder
from hanyeong.text.marian import MarianTokenizer
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK

_BPE_FILES = ("source.tokenizer.json", "target.tokenizer.json")
_BPE = """\
import ctranslate2
from tokenizers import Tokenizer

folder = "."  # this folder
source = Tokenizer.from_file(f"{{folder}}/source.tokenizer.json")
target = Tokenizer.from_file(f"{{folder}}/target.tokenizer.json")
tokens = source.encode("{sentence}").tokens
"""
_MARIAN = """\
import ctranslate2
from sentencepiece import SentencePieceProcessor

folder = "."  # this folder
source = SentencePieceProcessor(f"{{folder}}/source.spm")
target = SentencePieceProcessor(f"{{folder}}/target.spm")
tokens = [*source.encode("{sentence}", out_type=str), "[EOS]"]
"""
_SEARCH = """
translator = ctranslate2.Translator(folder)  # compute_type="int8" is faster on a CPU
[result] = translator.translate_batch(
    [tokens],
    beam_size=4,
    max_input_length=0,  # or a long sentence is cut silently
    min_decoding_length=0,
    max_decoding_length={limit},
    suppress_sequences=[["[PAD]"], ["[SOS]"], ["[UNK]"]],
)
"""


class Export:
    """Writes the folder, and then runs what it wrote. Ids that go in and out are ours."""

    unscored: tuple[int, ...] = ()

    def __init__(self, folder: ModelFolder, path: Path) -> None:
        self._folder, self._path = folder, path
        self._source, self._target = sides = folder.tokenizers()
        self._marian = isinstance(self._source, MarianTokenizer)
        self.packages = f"ctranslate2 {'sentencepiece' if self._marian else 'tokenizers'}"
        convert(folder, path)
        files = {file.name: file.read_bytes() for file in path.iterdir()}
        self._translator = open_engine(files)
        for tokenizer, spm, bpe in zip(sides, MARIAN_MODELS, _BPE_FILES, strict=True):
            if isinstance(tokenizer, MarianTokenizer):
                (path / spm).write_bytes(tokenizer.model)
            else:
                (path / bpe).write_text(standalone(tokenizer), encoding="utf-8")
        self._cutter = self._load_cutter()
        self._words = self._target.vocabulary()
        self._source_ids = {token: id for id, token in enumerate(self._source.vocabulary())}

    def example(self, sentence: str) -> str:
        start, decode = (
            (_MARIAN, 'target.decode_pieces(result.hypotheses[0]).replace("▁", " ").strip()')
            if self._marian
            else (_BPE, "target.decoder.decode(result.hypotheses[0])")
        )
        limit = 2 * self._folder.settings.max_length
        return (start + _SEARCH).format(sentence=sentence, limit=limit) + f"print({decode})\n"

    def encode(self, text: str) -> list[int]:
        return [self._source_ids.get(token, UNK) for token in self._tokens(text)]

    def greedy(self, text: str, limit: int) -> list[int]:
        [result] = self._translator.translate_batch(
            [self._tokens(text)],
            beam_size=1,
            min_decoding_length=0,
            max_decoding_length=limit,
            suppress_sequences=[[self._words[id]] for id in (PAD, SOS, UNK)],
        )
        return [self._words.index(token) for token in result.hypotheses[0]]

    def log_probs(self, text: str, target: list[int]) -> list[float]:
        words = [self._words[id] for id in target]
        [result] = self._translator.score_batch([self._tokens(text)], [words])
        return list(result.log_probs)

    def _load_cutter(self) -> Any:
        if not self._marian:
            return tokenizers.Tokenizer.from_buffer((self._path / _BPE_FILES[0]).read_bytes())
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_proto=(self._path / MARIAN_MODELS[0]).read_bytes())

    def _tokens(self, text: str) -> list[str]:
        if self._marian:
            return [*self._cutter.encode(text, out_type=str), self._words[EOS]]
        return list(self._cutter.encode(text).tokens)
