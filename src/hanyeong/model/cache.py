"""What decoding remembers, so that each new token costs one position's work, not a sentence's."""

from dataclasses import dataclass, field

import torch
from torch import Tensor


@dataclass
class KeyValues:
    """The keys and values that one attention has seen, each (batch, heads, length, head_size)."""

    seen: tuple[Tensor, Tensor] | None = None

    def extend(self, keys: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
        if self.seen:
            keys = torch.cat([self.seen[0], keys], dim=2)
            values = torch.cat([self.seen[1], values], dim=2)
        self.seen = keys, values
        return self.seen

    def select(self, rows: Tensor) -> None:
        """Keep these rows of the batch, in this order."""
        if self.seen:
            self.seen = self.seen[0].index_select(0, rows), self.seen[1].index_select(0, rows)


@dataclass
class LayerCache:
    target: KeyValues = field(default_factory=KeyValues)  # grows by a token at each step
    source: KeyValues = field(default_factory=KeyValues)  # computed once

    @property
    def length(self) -> int:
        """How many target tokens have been decoded."""
        return self.target.seen[0].size(2) if self.target.seen else 0
