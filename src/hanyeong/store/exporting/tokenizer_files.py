"""A model's tokenizers as files that other libraries read."""

import json
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers import Regex, decoders, normalizers, processors

from hanyeong.store.folder import MARIAN_ENTRIES, MARIAN_MODELS
from hanyeong.text.marian import MarianTokenizer
from hanyeong.text.tokenizer import EOS, SOS, UNK, Tokenizer

TARGET = "[target]"  # no subword holds it, since none mixes brackets and letters


def standalone(tokenizer: Tokenizer, *, target: Tokenizer | None = None) -> str:
    """BPE as `tokenizers` JSON that also tidies a sentence, and puts it between [SOS] and [EOS].

    The tokens of `target` follow its own, marked so that they decode but no text is cut into them.
    """
    definition = json.loads(tokenizer.definition)
    if target is not None:
        marked = [TARGET + token for token in target.vocabulary()]
        definition["model"]["vocab"] |= {t: id for id, t in enumerate(marked, len(tokenizer))}
    bpe = tokenizers.Tokenizer.from_str(json.dumps(definition))
    spaces = normalizers.Replace(Regex(r"\s+"), " ")
    bpe.normalizer = normalizers.Sequence(
        [normalizers.NFC(), spaces, normalizers.Strip(), bpe.normalizer]
    )
    controls = tokenizer.vocabulary()[: UNK + 1]
    bpe.post_processor = processors.TemplateProcessing(
        single=f"{controls[SOS]} $A {controls[EOS]}",
        special_tokens=[(controls[id], id) for id in (SOS, EOS)],
    )
    if target is not None:
        bpe.decoder = decoders.Sequence([decoders.Replace(TARGET, ""), bpe.decoder])
    return str(bpe.to_str())


def write_marian(path: Path, source: MarianTokenizer, target: MarianTokenizer) -> None:
    """The files that the model came with, byte for byte."""
    for name, tokenizer in zip(MARIAN_MODELS, (source, target), strict=True):
        (path / name).write_bytes(tokenizer.model)
    (path / MARIAN_ENTRIES[0]).write_bytes(source.entries)
    if target.entries != source.entries:
        (path / MARIAN_ENTRIES[1]).write_bytes(target.entries)


def write_json(path: Path, content: Any) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
