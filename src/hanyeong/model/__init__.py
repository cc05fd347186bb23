"""The Transformer: tensors in, tensors out.

Read it in this order: masks, positions, attention, layers, transformer. Comments name the
dimensions: `batch` sentences of `source` or `target` tokens, each token a vector of `width`
numbers, which attention splits into `heads` pieces of `head_size`.
"""

from hanyeong.config import Architecture
from hanyeong.model.attention import MultiHeadAttention, attend
from hanyeong.model.layers import DecoderLayer, EncoderLayer, FeedForward
from hanyeong.model.masks import causal_mask, padding_mask, target_mask
from hanyeong.model.positions import rotate, sinusoids
from hanyeong.model.transformer import Transformer

__all__ = [
    "Architecture",
    "DecoderLayer",
    "EncoderLayer",
    "FeedForward",
    "MultiHeadAttention",
    "Transformer",
    "attend",
    "causal_mask",
    "padding_mask",
    "rotate",
    "sinusoids",
    "target_mask",
]
