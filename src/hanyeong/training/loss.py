"""Label-smoothed cross-entropy that never holds all the logits.

The logits, (tokens, vocabulary), are by far the largest tensor of a step. Their gradient is known
in closed form: the predicted distribution less the smoothed labels. So each chunk of tokens goes
forward and backward at once, and its logits are thrown away.
"""

from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hanyeong.model import Transformer, padding_mask
from hanyeong.model.transformer import NEVER
from hanyeong.text.tokenizer import PAD

CPU_CHUNK, GPU_CHUNK = 2**18, 2**26  # logits held at once; a CPU wants them in its cache


class Objective(nn.Module):
    """The summed loss of a batch. A module, so that DistributedDataParallel can wrap it."""

    def __init__(self, model: Transformer, smoothing: float) -> None:
        super().__init__()
        self.model, self.smoothing = model, smoothing

    @cached_property
    def _writable(self) -> Tensor:
        """The ids of the tokens that the model may write. The others need no logits."""
        assert self.model.output_bias is not None
        return (self.model.output_bias > NEVER).nonzero()[:, 0]

    def forward(self, source: Tensor, target: Tensor, states: Tensor | None = None) -> Tensor:
        # From "[SOS] I go" the decoder is to predict "I go [EOS]".
        inputs, labels = target[:, :-1], target[:, 1:]
        memory = self.model.encode(source, states=states)
        x = self.model.decode(inputs, memory, padding_mask(source))
        weight = self.model.target_embedding.weight
        if (bias := self.model.output_bias) is not None:  # one more column, against a constant 1
            x, weight = F.pad(x, (0, 1), value=1.0), torch.cat([weight, bias[:, None]], dim=1)
            if self.model.training:
                weight = weight.index_select(0, self._writable)
                labels = torch.searchsorted(self._writable, labels.contiguous())
        return cross_entropy(x.flatten(0, 1), weight, labels.flatten(), self.smoothing)


def cross_entropy(x: Tensor, weight: Tensor, labels: Tensor, smoothing: float) -> Tensor:
    """`F.cross_entropy(x @ weight.T, labels)`, summed and smoothed, ignoring padding."""
    loss: Tensor = _CrossEntropy.apply(x, weight, labels, smoothing, torch.is_grad_enabled())  # type: ignore[no-untyped-call]
    return loss


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, labels: Tensor, smoothing: float, learn: bool
    ) -> Tensor:
        vocab = len(weight)
        real = (labels != PAD)[:, None]  # (tokens, 1)
        x = x * real  # padding then adds nothing to the weight's gradient
        loss, x_grad, weight_grad = x.new_zeros(()), torch.empty_like(x), torch.zeros_like(weight)
        rows = max((CPU_CHUNK if x.is_cpu else GPU_CHUNK) // vocab, 128)
        for start in range(0, len(x), rows):
            chunk = slice(start, start + rows)
            label = labels[chunk, None]  # (rows, 1)
            logits = (x[chunk] @ weight.T).to(x.dtype)  # (rows, vocab), changed in place from here
            logits -= logits.amax(dim=1, keepdim=True)
            label_logit, mean_logit = logits.gather(1, label), logits.mean(dim=1, keepdim=True)
            smoothed_logit = (1 - smoothing) * label_logit + smoothing * mean_logit
            total = logits.exp_().sum(dim=1, keepdim=True)
            loss += ((total.log() - smoothed_logit) * real[chunk]).sum()
            if learn:
                error = logits.mul_(1 / total).sub_(smoothing / vocab)
                error.scatter_add_(1, label, torch.full_like(total, smoothing - 1))
                x_grad[chunk] = error @ weight
                weight_grad += error.T @ x[chunk]
        ctx.save_for_backward(x_grad * real, weight_grad)
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        x_grad, weight_grad = ctx.saved_tensors
        return x_grad * scale, weight_grad * scale, None, None, None
