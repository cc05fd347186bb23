"""Whether an export, read back from its own files, does what the PyTorch engine does."""

import math
from collections.abc import Sequence
from typing import Protocol

import torch

from hanyeong.errors import ModelError
from hanyeong.store.folder import ModelFolder
from hanyeong.store.weights import load_model
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.engines.reference import TorchEngine

TOLERANCE = 1e-3  # in a log-probability: far above rounding, and far below any mistake
LIMIT = 24  # tokens of each translation


class Export(Protocol):
    """Writes a folder, and then runs what it wrote. Ids that go in and out are ours."""

    packages: list[str]  # what running it needs
    example: str  # Python that translates SENTENCE
    unscored: tuple[int, ...]  # the tokens that its softmax leaves out

    def encode(self, text: str) -> list[int]: ...
    def greedy(self, text: str, limit: int) -> list[int]: ...
    def log_probs(self, text: str, target: list[int]) -> list[float]: ...
    def beam(self, text: str, limit: int) -> tuple[list[int], float]:
        """The best tokens, with [EOS], and their score, under the options that users get."""


@torch.no_grad()
def check(folder: ModelFolder, export: Export, sentences: Sequence[str]) -> float:
    """Returns the largest difference in a token's log-probability."""
    model, (tokenizer, _) = load_model(folder), folder.tokenizers()
    limit, largest = min(LIMIT, 2 * folder.settings.max_length), 0.0
    for sentence in sentences:
        ids = tokenizer.encode(sentence)
        while len(ids) > folder.settings.max_length:  # CTranslate2's positions end at twice that
            ids = tokenizer.encode(sentence := sentence[:-1].rstrip())
        source = [*tokenizer.start, *ids, EOS]
        if export.encode(sentence) != source:
            raise _failure(folder, f"its tokenizer gives other ids for {sentence!r}")

        [[best]] = TorchEngine(model).search([source], [limit], 1, 1.0)
        target = [*best.tokens, EOS]
        [logits] = model(torch.tensor([source]), torch.tensor([[SOS, *best.tokens]]))
        logits[:, list(export.unscored)] = -math.inf
        expected = logits.log_softmax(dim=-1)  # (target, vocab)
        found = torch.tensor(export.log_probs(sentence, list(best.tokens)))
        difference = float((expected[range(len(target)), target] - found).abs().max())
        if not difference <= TOLERANCE:  # NaN fails too
            raise _failure(folder, f"a log-probability is off by {difference:.2g} for {sentence!r}")
        largest = max(largest, difference)

        steps = zip(expected, target, [*export.greedy(sentence, limit), EOS], strict=False)
        for log_probs, ours, theirs in steps:
            if ours != theirs:
                if abs(log_probs[ours] - log_probs[theirs]) > TOLERANCE:
                    raise _failure(folder, f"it translates {sentence!r} differently")
                break  # a tie, which rounding may break either way

        # Only a beam's score shows the length penalty.
        tokens, score = export.beam(sentence, limit)
        [logits] = model(torch.tensor([source]), torch.tensor([[SOS, *tokens[:-1]]]))
        logits[:, [PAD, SOS, UNK]] = -math.inf
        total = float(logits.log_softmax(dim=-1)[range(len(tokens)), tokens].sum())
        if not abs(score * len(tokens) ** folder.run.length_penalty - total) <= TOLERANCE * limit:
            raise _failure(folder, f"its beam search gives another score for {sentence!r}")
    return largest


def _failure(folder: ModelFolder, reason: str) -> ModelError:
    return ModelError(
        f"The export of {folder.path} does not agree with the PyTorch engine: {reason}. Nothing "
        "was written. Try the newest version of the format's library, or the other format."
    )
