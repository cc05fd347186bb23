"""The whole model: the encoder reads the source, and the decoder predicts each next token."""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from hanyeong.config import Architecture
from hanyeong.model.attention import MultiHeadAttention
from hanyeong.model.cache import LayerCache
from hanyeong.model.dropout import Dropout
from hanyeong.model.initialization import initialize
from hanyeong.model.layers import DecoderLayer, EncoderLayer
from hanyeong.model.masks import padding_mask, target_mask
from hanyeong.model.positions import sinusoids
from hanyeong.text.tokenizer import PAD

NEVER = -30.0  # the output bias of a token that the model may not write


class Transformer(nn.Module):
    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        self.shape, encoder = shape, shape.encoder
        self.frozen_layers = 0
        self.target_embedding = nn.Embedding(shape.target_vocab, shape.width)
        self.source_embedding = (
            self.target_embedding
            if shape.shared_vocab
            else nn.Embedding(shape.source_vocab, encoder.width)
        )
        if shape.pretrained:  # BERT learns a vector for each position, and normalizes the sum
            self.source_positions = nn.Embedding(shape.pretrained.positions, encoder.width)
            self.source_norm = nn.LayerNorm(encoder.width, shape.norm_epsilon)
        self.dropout = Dropout(shape.dropout)
        self.encoder = nn.ModuleList(EncoderLayer(encoder) for _ in range(shape.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.encoder_norm, self.decoder_norm = _final_norm(encoder), _final_norm(shape)
        self.output_bias = (
            nn.Parameter(torch.zeros(shape.target_vocab)) if shape.output_bias else None
        )
        self.apply(initialize)

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        """For each target position, the next token's logits: (batch, target, target_vocab)."""
        return self.logits(self.decode(target, self.encode(source), padding_mask(source)))

    def encode(self, source: Tensor, *, states: Tensor | None = None) -> Tensor:
        """(batch, source) -> (batch, source, width), the memory that the decoder reads.

        `states` spares a pretrained encoder its frozen layers, if what they give is known.
        """
        if self.shape.pretrained:
            x, rotary = self.frozen_states(source) if states is None else states, None
            x = self.dropout(x)
        else:
            x, rotary = self._embed(self.source_embedding, source)
        mask = padding_mask(source)
        for layer in list(self.encoder)[self.frozen_layers :]:
            x = layer(x, mask, rotary=rotary)
        return self.encoder_norm(x)

    def frozen_states(self, source: Tensor) -> Tensor:
        """A pretrained encoder's embedding, and those of its layers that are not trained."""
        positions = self.source_positions.weight[: source.size(1)]
        x: Tensor = self.source_norm(self.source_embedding(source) + positions)
        for layer in list(self.encoder)[: self.frozen_layers]:
            x = layer(x, padding_mask(source))
        return x

    def decode(
        self,
        target: Tensor,
        memory: Tensor,
        source_mask: Tensor,
        *,
        cache: list[LayerCache] | None = None,
    ) -> Tensor:
        """(batch, target) -> (batch, target, width), less the positions that a cache has seen."""
        cache = cache or self.new_cache()
        start = cache[0].length
        x, rotary = self._embed(self.target_embedding, target[:, start:], start)
        mask = target_mask(target, start=start)
        for layer, layer_cache in zip(self.decoder, cache, strict=True):
            x = layer(x, memory, mask, source_mask, rotary=rotary, cache=layer_cache)
        return self.decoder_norm(x)

    def logits(self, x: Tensor) -> Tensor:
        """The output is tied: a token scores high when x resembles that token's own embedding."""
        return F.linear(x, self.target_embedding.weight, self.output_bias)

    @torch.no_grad()
    def limit_output(self, tokens: Tensor, *, keep: bool = False) -> None:
        """Let the model write only `tokens`, and with `keep` also those that it could before.

        Half of a shared vocabulary is the other language's, and training need not score that half.
        """
        if (bias := self.output_bias) is not None:
            if not keep:
                bias.fill_(NEVER)
            tokens = F.pad(tokens, (1, 0), value=PAD)  # so that its id stays 0 among the rest
            bias[tokens[bias[tokens] <= NEVER]] = 0

    def new_cache(self) -> list[LayerCache]:
        return [LayerCache() for _ in self.decoder]

    def attention_weights(self, source: Tensor, target: Tensor) -> dict[str, Tensor]:
        """Where each attention looks, (batch, heads, queries, keys), by its module's name."""
        modules = {n: m for n, m in self.named_modules() if isinstance(m, MultiHeadAttention)}
        records: dict[str, list[Tensor]] = {name: [] for name in modules}
        try:
            for name, module in modules.items():
                module.record = records[name]
            self(source, target)
        finally:
            for module in modules.values():
                module.record = None
        return {name: record[0] for name, record in records.items()}

    def _embed(
        self, embedding: nn.Embedding, tokens: Tensor, start: int = 0
    ) -> tuple[Tensor, Tensor | None]:
        """The tokens' vectors, and their positions if it is left to attention to apply them."""
        x = embedding(tokens) * math.sqrt(self.shape.width)  # (batch, length, width)
        positions = torch.arange(start, start + tokens.size(1), device=tokens.device)
        rotary = self.shape.positions == "rotary"
        if not rotary:
            x = x + sinusoids(positions, self.shape.width)
        if x.is_cpu and torch.is_autocast_enabled("cpu"):  # else every block would convert twice
            x = x.to(torch.get_autocast_dtype("cpu"))
        return self.dropout(x), positions if rotary else None


def _final_norm(shape: Architecture) -> Callable[[Tensor], Tensor]:
    """Post-norm layers end in a norm of their own."""
    return nn.LayerNorm(shape.width, shape.norm_epsilon) if shape.norm == "pre" else nn.Identity()
