"""The subwords of an imported Marian model: SentencePiece cuts, and a vocabulary file numbers.

Marian puts its control tokens anywhere, and here they have the ids 0 to 3. So the entries are
renumbered: first those four, then the others in their own order.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Self

from hanyeong.text.tokenizer import CONTROLS, UNK, Read, Record, Tokenizer, Write

SPM_FILES = ("source.spm", "target.spm")
VOCAB_FILES = ("vocab.json", "target_vocab.json")  # the second only if the two differ


class MarianTokenizer(Tokenizer):
    """One side of a model. Unlike BPE it loses things: what it does not know becomes UNK."""

    kind = "marian"
    file_names = (*SPM_FILES, *VOCAB_FILES)
    start = ()
    has_marks = False

    def __init__(self, model: bytes, entries: bytes, numbering: Mapping[str, int]) -> None:
        """`model` is a .spm file and `entries` a vocab.json. `numbering` has Marian's ids `pad`,
        `eos` and `unk`, and the `size` of its embedding."""
        import sentencepiece

        self.model, self.entries, self.numbering = model, entries, dict(numbering)
        self._spm = sentencepiece.SentencePieceProcessor(model_proto=model)
        # Marian has no SOS: its decoder starts from the pad id.
        controls = [numbering[name] for name in ("pad", "pad", "eos", "unk")]
        others = [id for id in range(numbering["size"]) if id not in controls]
        self.original_ids = controls + others  # by our id
        ours = {theirs: id for id, theirs in enumerate(others, len(controls))}
        # Without the control tokens, so that no text can yield one.
        self._ids = {piece: ours[id] for piece, id in json.loads(entries).items() if id in ours}
        named = {id: piece for piece, id in self._ids.items()}
        self._pieces = CONTROLS + [named.get(id) or f"[UNUSED{id}]" for id in ours.values()]

    @classmethod
    def load(cls, read: Read, record: Record) -> Self:
        return cls(read(record), read(record["entries"]), record["numbering"])

    def save(self, write: Write, language: str, sides: Mapping[str, Any]) -> Record:
        """The files that it was made from, byte for byte."""
        side, alike = list(sides).index(language), sides["ko"].entries == sides["en"].entries
        return {
            **write(SPM_FILES[side], self.model),
            "entries": write(VOCAB_FILES[0 if alike else side], self.entries),
            "numbering": self.numbering,
        }

    def __len__(self) -> int:
        return len(self._pieces)

    def vocabulary(self) -> list[str]:
        return list(self._pieces)

    def encode_batch(self, texts: list[str]) -> list[list[int]]:
        return [[self._ids.get(piece, UNK) for piece in self.pieces(text)] for text in texts]

    def decode(self, ids: Sequence[int]) -> str:
        pieces = [self._pieces[id] for id in ids if id > UNK]
        # SentencePiece leaves the ▁ in a piece that only the other language's model has.
        return str(self._spm.decode_pieces(pieces)).replace("▁", " ").strip() if pieces else ""

    def pieces(self, text: str) -> list[str]:
        """One for each id. A leading language tag, such as >>kor<<, is one piece."""
        end = text.find("<<") + 2 if text.startswith(">>") and "<<" in text else 0
        tag = [text[:end]] if end else []
        return [*tag, *self._spm.encode(text[end:], out_type=str)]

    def own_ids(self) -> dict[str, int]:
        """SentencePiece's own numbering, which the vocabulary need not follow."""
        return {self._spm.id_to_piece(id): id for id in range(self._spm.get_piece_size())}

    def own_pieces(self) -> list[str]:
        """All that SentencePiece can cut a text into. A sound vocabulary has each of them."""
        spm = self._spm
        return [
            spm.id_to_piece(id)
            for id in range(spm.get_piece_size())
            if not (spm.is_control(id) or spm.is_unknown(id))
        ]
