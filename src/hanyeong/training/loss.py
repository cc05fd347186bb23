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
ALIGNMENT = 8  # a GPU's tensor cores want each side of a matrix to be a multiple of this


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
        weight: Tensor = self.model.target_embedding.weight
        bias: Tensor | None = self.model.output_bias
        if bias is not None and self.model.training:
            weight, bias = weight.index_select(0, self._writable), bias[self._writable]
            labels = torch.searchsorted(self._writable, labels.contiguous())
        return cross_entropy(x.flatten(0, 1), weight, labels.flatten(), self.smoothing, bias)


def cross_entropy(
    x: Tensor, weight: Tensor, labels: Tensor, smoothing: float, bias: Tensor | None = None
) -> Tensor:
    """`F.cross_entropy(F.linear(x, weight, bias), labels)`, summed, smoothed, ignoring padding."""
    learn = torch.is_grad_enabled()
    loss: Tensor = _CrossEntropy.apply(x, weight, bias, labels, smoothing, learn)  # type: ignore[no-untyped-call]
    return loss


class _CrossEntropy(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,  # (tokens, width)
        weight: Tensor,  # (vocab, width)
        bias: Tensor | None,
        labels: Tensor,  # (tokens,)
        smoothing: float,
        learn: bool,
    ) -> Tensor:
        vocab, device = len(weight), x.device.type
        real = (labels != PAD)[:, None]  # (tokens, 1)
        x = x * real  # padding then adds nothing to the weight's gradient
        loss = weight.new_zeros(())
        weight = F.pad(weight, (0, 0, 0, -vocab % ALIGNMENT))
        bias = None if bias is None else F.pad(bias, (0, -vocab % ALIGNMENT))
        x_grad, weight_grad = torch.empty_like(x), torch.zeros_like(weight)
        bias_grad = None if bias is None else torch.zeros_like(bias)
        if device != "meta" and torch.is_autocast_enabled(device):  # once, not for every product
            x, weight = (each.to(torch.get_autocast_dtype(device)) for each in (x, weight))
        rows = max((CPU_CHUNK if x.is_cpu else GPU_CHUNK) // vocab, 256)
        for start in range(0, len(x), rows):
            chunk = slice(start, start + rows)
            label = labels[chunk, None]  # (rows, 1)
            logits = F.linear(x[chunk], weight, bias).to(loss.dtype)  # (rows, vocab)
            mean_logit = logits[:, :vocab].mean(dim=1, keepdim=True)
            logits[:, vocab:] = -torch.inf
            predicted = logits.softmax(dim=1)
            # The likeliest token's probability cannot underflow, so it gives the softmax's sum.
            best = logits.amax(dim=1, keepdim=True)
            log_total = best - predicted.amax(dim=1, keepdim=True).log()
            smoothed_logit = (1 - smoothing) * logits.gather(1, label) + smoothing * mean_logit
            loss += ((log_total - smoothed_logit) * real[chunk]).sum()
            if learn:
                error = predicted.sub_(smoothing / vocab)
                error.scatter_add_(1, label, torch.full_like(best, smoothing - 1))
                if bias_grad is not None:
                    bias_grad += error.mul_(real[chunk]).sum(dim=0)
                error = error.to(weight.dtype)
                x_grad[chunk] = error @ weight
                weight_grad += error.T @ x[chunk]
        bias_grad = None if bias_grad is None else bias_grad[:vocab]
        ctx.save_for_backward(x_grad * real, weight_grad[:vocab], bias_grad)
        return loss

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor | None, ...]:
        grads = (None if grad is None else grad * scale for grad in ctx.saved_tensors)
        return *grads, None, None, None
