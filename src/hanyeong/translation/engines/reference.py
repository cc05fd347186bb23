"""The PyTorch engine: token ids in, hypotheses out."""

from collections.abc import Sequence

import torch
from torch.nn.utils.rnn import pad_sequence

from hanyeong.model import Transformer
from hanyeong.text.tokenizer import PAD
from hanyeong.translation.results import Hypothesis
from hanyeong.translation.search import NEVER, beam_search, greedy_search


class TorchEngine:
    name, workers = "torch", 1

    def __init__(self, model: Transformer, never: Sequence[int] = NEVER) -> None:
        self.model, self.never = model, never

    def search(
        self, sources: Sequence[list[int]], limits: Sequence[int], beam: int, penalty: float
    ) -> list[list[Hypothesis]]:
        device = self.model.target_embedding.weight.device
        rows = [torch.tensor(ids) for ids in sources]
        source = pad_sequence(rows, batch_first=True, padding_value=PAD).to(device)
        most = torch.tensor(limits, device=device)
        if beam == 1:
            return greedy_search(self.model, source, most, penalty=penalty, never=self.never)
        return beam_search(self.model, source, most, beam=beam, penalty=penalty, never=self.never)
