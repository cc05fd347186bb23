"""What a model did with one sentence, as plain data: `dataclasses.asdict` of it is JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from hanyeong.events import Notice
from hanyeong.text import marks
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.results import Alternative

Attention = list[list[list[list[float]]]]  # (layers, heads, queries, keys); each row sums to 1

NAMES = {PAD: "[PAD]", SOS: "[SOS]", EOS: "[EOS]", UNK: "[UNK]"}
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")


@dataclass(frozen=True)
class Explanation:
    direction: str
    source: str
    text: str  # the translation
    score: float  # as in a Translation
    alternatives: tuple[Alternative, ...]  # the beam's runners-up, best first
    source_pieces: tuple[str, ...]  # one for each token that the encoder read
    target_pieces: tuple[str, ...]  # one for each token that the decoder wrote, [EOS] too
    probabilities: tuple[float, ...]  # of each target piece, given those before it
    encoder: Attention  # source_pieces x source_pieces
    decoder: Attention  # target_pieces x decoder_pieces
    cross: Attention  # target_pieces x source_pieces
    warnings: tuple[Notice, ...] = ()

    @property
    def decoder_pieces(self) -> tuple[str, ...]:
        """What the decoder read: its own output, one step late."""
        return (NAMES[SOS], *self.target_pieces[:-1])


def readable(ids: Sequence[int], vocabulary: Sequence[str]) -> tuple[str, ...]:
    """A label for each token. ▁ is a space, and a character's bytes are 뷁 1/3, 뷁 2/3, 뷁 3/3."""
    tokens = [NAMES.get(id) or vocabulary[id] for id in ids]
    labels: list[str] = []
    while len(labels) < len(tokens):
        ahead = tokens[len(labels) : len(labels) + 4]
        labels += _spelled(ahead) if _BYTE.fullmatch(ahead[0]) else [_shown(ahead[0])]
    return tuple(labels)


def _spelled(tokens: Sequence[str]) -> list[str]:
    """Labels for the byte tokens of the character that `tokens` starts with."""
    data = b""
    for token in tokens:
        if not (byte := _BYTE.fullmatch(token)):
            break
        data += bytes.fromhex(byte[1])
        try:
            char = _shown(data.decode())
        except UnicodeDecodeError:
            continue
        return [f"{char} {i + 1}/{len(data)}" for i in range(len(data))] if data[1:] else [char]
    return ["[stray byte]"]  # a model may begin a character and never finish it


def _shown(token: str) -> str:
    text = marks.label(token.replace(" ", "▁"))
    invisible = "\ufe0e\ufe0f"  # variation selectors, which Python counts as printable
    return "".join(c if c.isprintable() and c not in invisible else f"U+{ord(c):04X}" for c in text)
