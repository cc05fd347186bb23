"""What a model did with one sentence, as plain data: `dataclasses.asdict` of it is JSON."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from hanyeong.text import marks
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.results import Alternative, Translation

Attention = list[list[list[list[float]]]]  # (layers, heads, queries, keys); each row sums to 1

_SPECIAL = {PAD: "[PAD]", SOS: "[SOS]", EOS: "[EOS]", UNK: "[UNK]"}
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


@dataclass(frozen=True)
class Mask:
    name: str
    meaning: str
    allowed: list[list[bool]]  # (queries, keys)


@dataclass(frozen=True, kw_only=True)
class Explanation(Translation):
    direction: str
    source_pieces: tuple[str, ...]  # one for each token that the encoder read
    target_pieces: tuple[str, ...]  # one for each token that the decoder wrote, [EOS] too
    probabilities: tuple[float, ...]  # of each target piece, given those before it
    encoder: Attention  # source_pieces x source_pieces
    decoder: Attention  # target_pieces x decoder_pieces
    cross: Attention  # target_pieces x source_pieces
    masks: tuple[Mask, ...]

    @property
    def decoder_pieces(self) -> tuple[str, ...]:
        """What the decoder read: its own output, one step late."""
        return (_SPECIAL[SOS], *self.target_pieces[:-1])

    @property
    def beam(self) -> list[tuple[Alternative, bool]]:
        """What the search found, by falling score, and whether each is the one that was chosen."""
        chosen = Alternative(self.text, self.score, self.warnings)
        found = sorted([chosen, *self.alternatives], key=lambda each: -each.score)
        return [(each, each is chosen) for each in found]


def readable(ids: Sequence[int], vocabulary: Sequence[str]) -> tuple[str, ...]:
    """A label for each token. ▁ is a space, and a character's bytes are 뷁 1/3, 뷁 2/3, 뷁 3/3."""
    tokens = [_SPECIAL.get(id) or vocabulary[id] for id in ids]
    labels: list[str] = []
    for are_bytes, group in groupby(tokens, lambda token: bool(_BYTE.fullmatch(token))):
        run = list(group)
        labels += _byte_labels(run) if are_bytes else map(_label, run)
    return tuple(labels)


def _byte_labels(tokens: list[str]) -> Iterator[str]:
    for char in bytes.fromhex(_BYTE.sub(r"\1", "".join(tokens))).decode(errors="surrogateescape"):
        if not (size := len(char.encode(errors="ignore"))):
            yield "[stray byte]"  # a model may begin a character and never finish it
        for i in range(size):
            yield f"{_label(char)} {i + 1}/{size}" if size > 1 else _label(char)


def _label(token: str) -> str:
    text = marks.label(token.replace(" ", "▁"))
    invisible = "\ufe0e\ufe0f"  # variation selectors, which Python counts as printable
    return "".join(c if c.isprintable() and c not in invisible else f"U+{ord(c):04X}" for c in text)
