"""A model's tokenizers, as the files that each export format's users load."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import tokenizers
from tokenizers import Regex, decoders, normalizers, processors

from hanyeong.store.folder import ModelFolder
from hanyeong.text.tokenizer import CONTROLS, EOS, SOS, Record, Tokenizer

TARGET = "[target]"  # no subword holds it, since none mixes brackets and letters


class Numbering(NamedTuple):
    """The id in transformers for each of ours."""

    source: list[int]
    target: list[int]
    one_table: bool  # both sides' ids are rows of the same embedding


class Bpe:
    package = "tokenizers"
    example = """\
from tokenizers import Tokenizer

folder = "."  # this folder
source = Tokenizer.from_file(f"{folder}/source.tokenizer.json")
target = Tokenizer.from_file(f"{folder}/target.tokenizer.json")
tokens = source.encode(SENTENCE).tokens
"""
    decoding = "target.decoder.decode(result.hypotheses[0])"

    def for_ctranslate2(self, folder: ModelFolder, path: Path) -> Callable[[str], list[str]]:
        """Write the files. Returns a function that splits a source as the example does."""
        for side, tokenizer in zip(("source", "target"), folder.tokenizers(), strict=True):
            (path / f"{side}.tokenizer.json").write_text(standalone(tokenizer), encoding="utf-8")
        source = tokenizers.Tokenizer.from_buffer((path / "source.tokenizer.json").read_bytes())
        return lambda text: source.encode(text).tokens

    def for_transformers(self, folder: ModelFolder, path: Path) -> tuple[Numbering, dict[str, Any]]:
        """Write the files. Returns the ids, and what tokenizer_config.json must say."""
        (source, target), shared = folder.tokenizers(), folder.architecture.shared_vocab
        # A tokenizer has one vocabulary there, so a target's own goes after the source's.
        definition = standalone(source, target=None if shared else target)
        (path / "tokenizer.json").write_text(definition, encoding="utf-8")
        roles = ("pad_token", "bos_token", "eos_token", "unk_token")
        options: dict[str, Any] = dict(zip(roles, CONTROLS, strict=True))
        options["tokenizer_class"] = "PreTrainedTokenizerFast"
        if not shared:
            options["additional_special_tokens"] = [TARGET + token for token in CONTROLS]
        first = 0 if shared else len(source)
        ids = list(range(len(source))), list(range(first, first + len(target)))
        return Numbering(*ids, one_table=True), options


class SentencePiece:
    """An imported model's own files, with its own ids."""

    package = "sentencepiece"
    example = """\
from sentencepiece import SentencePieceProcessor

folder = "."  # this folder
source = SentencePieceProcessor(f"{folder}/source.spm")
target = SentencePieceProcessor(f"{folder}/target.spm")
tokens = [*source.encode(SENTENCE, out_type=str), "[EOS]"]
"""
    decoding = 'target.decode_pieces(result.hypotheses[0]).replace("▁", " ").strip()'

    def for_ctranslate2(self, folder: ModelFolder, path: Path) -> Callable[[str], list[str]]:
        from sentencepiece import SentencePieceProcessor

        for language in folder.languages:
            _copy(folder, folder.tokenizer_files[language], path)
        source = SentencePieceProcessor(model_proto=(path / "source.spm").read_bytes())
        return lambda text: [*source.encode(text, out_type=str), CONTROLS[EOS]]

    def for_transformers(self, folder: ModelFolder, path: Path) -> tuple[Numbering, dict[str, Any]]:
        for record in folder.tokenizer_files.values():
            _copy(folder, record, path)
            _copy(folder, record["entries"], path)
        sides: Any = folder.tokenizers()
        source, target = sides
        names = {id: piece for piece, id in json.loads(source.entries).items()}
        options = {
            "tokenizer_class": "MarianTokenizer",
            "source_lang": folder.languages[0],
            "target_lang": folder.languages[1],
            "separate_vocabs": source.entries != target.entries,
            "pad_token": names.get(source.numbering["pad"], "<pad>"),
            "eos_token": names.get(source.numbering["eos"], "</s>"),
        }
        shared = folder.architecture.shared_vocab
        return Numbering(source.original_ids, target.original_ids, shared), options


def subwords_of(folder: ModelFolder) -> Bpe | SentencePiece:
    return Bpe() if folder.tokenizers()[0].kind == Tokenizer.kind else SentencePiece()


def standalone(tokenizer: Tokenizer, *, target: Tokenizer | None = None) -> str:
    """A `tokenizers` JSON that also tidies a sentence, and puts it between [SOS] and [EOS].

    The tokens of `target` follow its own, marked so that they decode but no text is cut into them.
    """
    definition = json.loads(tokenizer.definition)
    if target is not None:
        marked = [TARGET + token for token in target.vocabulary()]
        if definition["model"]["type"] == "Unigram":  # a list of pieces, each with its score
            definition["model"]["vocab"] += [(token, 0.0) for token in marked]
        else:
            definition["model"]["vocab"] |= {t: id for id, t in enumerate(marked, len(tokenizer))}
    bpe = tokenizers.Tokenizer.from_str(json.dumps(definition))
    spaces = normalizers.Replace(Regex(r"\s+"), " ")
    bpe.normalizer = normalizers.Sequence(
        [normalizers.NFC(), spaces, normalizers.Strip(), bpe.normalizer]
    )
    bpe.post_processor = processors.TemplateProcessing(
        single=f"{CONTROLS[SOS]} $A {CONTROLS[EOS]}",
        special_tokens=[(CONTROLS[id], id) for id in (SOS, EOS)],
    )
    if target is not None:
        bpe.decoder = decoders.Sequence([decoders.Replace(TARGET, ""), bpe.decoder])
    return str(bpe.to_str())


def _copy(folder: ModelFolder, record: Record, path: Path) -> None:
    (path / record["file"]).write_bytes(folder.verified(record))
