"""The four masks of model/masks.py for one sentence, padded as if a longer one shared its batch."""

from typing import NamedTuple

from hanyeong.report.explanation import NAMES, Explanation
from hanyeong.text.tokenizer import PAD

PADDING = 2  # alone, a sentence has none, and the padding masks would hide nothing


class Mask(NamedTuple):
    name: str
    meaning: str
    queries: tuple[str, ...]
    keys: tuple[str, ...]
    allowed: list[list[bool]]  # (queries, keys)


def four_masks(explanation: Explanation) -> list[Mask]:
    source, target = explanation.source_pieces, explanation.decoder_pieces

    def mask(
        name: str, meaning: str, queries: tuple[str, ...], keys: tuple[str, ...], *rules: str
    ) -> Mask:
        allowed = [
            [
                not (("causal" in rules and key > query) or ("pad" in rules and key >= len(keys)))
                for key in range(len(keys) + PADDING)
            ]
            for query in range(len(queries) + PADDING)
        ]
        padding = (NAMES[PAD],) * PADDING
        return Mask(name, meaning, queries + padding, keys + padding, allowed)

    return [
        mask("Source padding", "The encoder reads all but padding.", source, source, "pad"),
        mask("Causal", "No token may look at a later one.", target, target, "causal"),
        mask("Target", "The decoder obeys both rules.", target, target, "causal", "pad"),
        mask("Target to source", "Every step reads the whole source.", target, source, "pad"),
    ]
