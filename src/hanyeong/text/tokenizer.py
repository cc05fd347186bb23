"""Subwords by byte-pair encoding (BPE). Any text comes back from its ids exactly as it went in.

Merges start from whole characters, so a Hangul syllable is one piece and not three bytes. Only
a character that is too rare for the vocabulary is spelled out in its UTF-8 bytes.
"""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers

from hanyeong.text.marks import MARKS, SLOTS

Record = Mapping[str, Any]  # what config.json says of a tokenizer, or of one of its files
Write = Callable[[str, bytes], Record]
Read = Callable[[Record], bytes]

PAD, SOS, EOS, UNK = range(4)
CONTROLS = ["[PAD]", "[SOS]", "[EOS]", "[UNK]"]
# These are plain vocabulary entries, not "added tokens", which the library would find in text.
# No merge can spell one either, since _WORD parts brackets from letters.
RESERVED = [*CONTROLS, *(f"<0x{n:02X}>" for n in range(256)), *MARKS]

# Merges stay inside these runs. A space belongs to the word after it. Parting Hangul from Latin
# makes `size` the same piece in `size가` as in the English sentence.
_WORD = r" ?\p{Hangul}+| ?[\p{L}\p{M}&&\P{Hangul}]+| ?\p{N}| ?[^\s\p{L}\p{M}\p{N}]+|\s"


class Tokenizer:
    kind = "bpe"
    file_names: tuple[str, ...] = ("tokenizer.json", "tokenizer.ko.json", "tokenizer.en.json")
    start: tuple[int, ...] = (SOS,)  # what stands before a source sentence

    def __init__(self, definition: str) -> None:
        self.definition = definition  # the `tokenizers` JSON
        self._model = tokenizers.Tokenizer.from_str(definition)

    @classmethod
    def learn(
        cls, texts: Sequence[str], *, size: int, min_frequency: int = 3, whole: bool = True
    ) -> Self:
        """At most `size` entries: fewer if the texts run out of frequent pairs to merge.

        `whole` says that each text begins a word, so that it is read as if after a space.
        """
        room = size - len(RESERVED)
        alphabet = _alphabet(texts, min_frequency)[: room * 3 // 4]  # leave room for merges
        bpe = tokenizers.Tokenizer(models.BPE())
        bpe.normalizer = normalizers.Prepend(" ") if whole else None
        bpe.pre_tokenizer = pre_tokenizers.Split(tokenizers.Regex(_WORD), "isolated")
        bpe.decoder = decoders.Sequence(
            [decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", left=1)]
        )
        trainer = trainers.BpeTrainer(
            vocab_size=size,
            min_frequency=min_frequency,
            special_tokens=RESERVED,
            initial_alphabet=alphabet,
            limit_alphabet=len(alphabet),
            show_progress=False,
        )
        bpe.train_from_iterator(texts, trainer)
        definition = json.loads(bpe.to_str())
        definition["added_tokens"] = []
        definition["model"] |= {"byte_fallback": True, "unk_token": RESERVED[UNK]}
        return cls(json.dumps(definition, ensure_ascii=False))

    @classmethod
    def load(cls, read: Read, record: Record) -> Self:
        return cls(read(record).decode())

    def save(self, write: Write, language: str, sides: Mapping[str, Any]) -> Record:
        """`sides` has the model's two tokenizers by language, the source's first."""
        name = "tokenizer.json" if sides["ko"] is sides["en"] else f"tokenizer.{language}.json"
        return write(name, self.definition.encode())

    def __len__(self) -> int:
        return int(self._model.get_vocab_size())

    @property
    def has_marks(self) -> bool:
        """Whether slots and speech-level tags are tokens of their own."""
        return self._model.token_to_id(SLOTS[0]) is not None

    def vocabulary(self) -> list[str]:
        """The tokens, by id."""
        return [str(self._model.id_to_token(id)) for id in range(len(self))]

    def encode(self, text: str) -> list[int]:
        return self.encode_batch([text])[0]

    def encode_batch(self, texts: list[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._model.encode_batch_fast(texts)]

    def decode(self, ids: Sequence[int]) -> str:
        return str(self._model.decode([id for id in ids if id > UNK]))

    def pieces(self, text: str) -> list[str]:
        """The subwords, for people: ▁ marks a space, and a rare character's bytes are one piece."""
        pieces, pending = [], b""
        for token in self._model.encode(text).tokens:
            is_byte = len(token) == 6 and token.startswith("<0x")
            pending += bytes.fromhex(token[3:5]) if is_byte else token.encode()
            if piece := pending.decode(errors="ignore"):  # empty until the character is whole
                pieces.append(piece.replace(" ", "▁"))
                pending = b""
        return pieces


def _alphabet(texts: Sequence[str], min_frequency: int) -> list[str]:
    """Characters, commonest first. The library would break ties differently in each process."""
    counts = Counter({" ": min_frequency})
    for text in texts:
        counts.update(text)
    frequent = [char for char, count in counts.items() if count >= min_frequency]
    return sorted(frequent, key=lambda char: (-counts[char], char))
