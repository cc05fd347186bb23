"""The weights that training starts from. They matter most in a short run."""

import torch
from torch import nn

from hanyeong.model.attention import MultiHeadAttention
from hanyeong.model.layers import DecoderLayer, FeedForward


@torch.no_grad()
def initialize(module: nn.Module) -> None:
    """For `nn.Module.apply`, which visits a module's parts before the module itself."""
    match module:
        case nn.Embedding():
            # Short rows keep the tied logits small, so that the first guess is nearly uniform.
            module.weight.normal_(std=0.5 * module.embedding_dim**-0.5)
        case nn.Linear():
            module.weight.normal_(std=0.5 * module.in_features**-0.5)
            if module.bias is not None:
                module.bias.zero_()
        case MultiHeadAttention(output=last) | FeedForward(down=last):
            last.weight.mul_(0.4)  # each block starts as a small correction
        case DecoderLayer(cross_attention=attention) if _is_square(attention.value):
            # The output undoes the value projection, so what the decoder looks at arrives
            # unchanged. With a shared vocabulary, that already favours copying names and numbers.
            nn.init.orthogonal_(attention.value.weight)
            attention.output.weight.copy_(attention.value.weight.T)


def _is_square(layer: nn.Linear) -> bool:
    return layer.in_features == layer.out_features
