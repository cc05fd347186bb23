"""A folder that transformers' stock Auto classes load."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

from hanyeong.store.exporting import transformers_files
from hanyeong.store.folder import ModelFolder
from hanyeong.text.marian import MarianTokenizer
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK

_EXAMPLE = """\
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

folder = "."  # this folder
tokenizer = AutoTokenizer.from_pretrained(folder)
model = AutoModelForSeq2SeqLM.from_pretrained(folder)

inputs = tokenizer(["{sentence}"], return_tensors="pt", padding=True)
print(tokenizer.batch_decode(model.generate(**inputs), skip_special_tokens=True)[0])
"""


class Export:
    """Writes the folder, and then runs what it wrote. Ids that go in and out are ours."""

    unscored: tuple[int, ...] = (PAD, SOS, UNK)  # Marian has one row for the first two

    def __init__(self, folder: ModelFolder, path: Path) -> None:
        marian = isinstance(folder.tokenizers()[0], MarianTokenizer)
        self.packages = "transformers torch" + " sentencepiece" * marian
        numbering = transformers_files.write(folder, path)
        self._theirs = numbering.target
        self._source_ids, self._target_ids = (
            {theirs: ours for ours, theirs in enumerate(ids)}
            for ids in (numbering.source, numbering.target)
        )
        with _quiet(), torch.random.fork_rng(devices=[]):
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(path)
            self._model: Any = transformers.AutoModelForSeq2SeqLM.from_pretrained(path)
        for tensor in self._model.state_dict(keep_vars=True).values():
            tensor.data = tensor.data.clone()  # Windows cannot move a file that is still mapped

    def example(self, sentence: str) -> str:
        return _EXAMPLE.format(sentence=sentence)

    def encode(self, text: str) -> list[int]:
        return [self._source_ids.get(id, -1) for id in self._tokenizer(text).input_ids]

    def greedy(self, text: str, limit: int) -> list[int]:
        with _quiet():
            [output] = self._model.generate(**self._inputs(text), num_beams=1, max_length=limit + 1)
        tokens = [self._target_ids.get(id, UNK) for id in output[1:].tolist()]
        return tokens[:-1] if tokens[-1] == EOS else tokens

    @torch.no_grad()
    def log_probs(self, text: str, target: list[int]) -> list[float]:
        ids = torch.tensor([self._theirs[id] for id in (SOS, *target, EOS)])
        [logits] = self._model(**self._inputs(text), decoder_input_ids=ids[None, :-1]).logits
        logits[:, [self._theirs[id] for id in self.unscored]] = -math.inf
        return list(logits.log_softmax(dim=-1).gather(1, ids[1:, None])[:, 0].tolist())

    def _inputs(self, text: str) -> Any:
        return self._tokenizer([text], return_tensors="pt")


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers prints bars and advice, and this library prints nothing."""
    logging: Any = transformers.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
