"""The converter for Marian models, such as opus-mt."""

import json
import math
import re
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Any, cast, get_args

import numpy as np

from hanyeong.config import Architecture, Direction, Settings
from hanyeong.errors import SettingsError
from hanyeong.events import Listener, Notice, Progress
from hanyeong.files import write_file
from hanyeong.store.folder import CONFIG, WEIGHTS, ModelFolder, read
from hanyeong.store.importing.checkpoint import Checkpoint
from hanyeong.store.record import Imported, Run
from hanyeong.store.tensors import Array, interleaving, links, pack, sinusoids, to_ours
from hanyeong.text.marian import SPM_FILES, VOCAB_FILES, MarianTokenizer
from hanyeong.text.tokenizer import SOS, UNK

Sides = tuple[MarianTokenizer, MarianTokenizer]  # the source's, then the target's
MAX_LENGTH = 256  # tokens; a translation may be twice that, and opus-mt has 512 positions
MOST_MISSING = 0.2  # share of pieces; a sound vocabulary lacks a few rare ones
_QUOTES = dict.fromkeys("“”「」《》", '"') | {"’": "'"}  # as OPUS's preprocess.sh maps them
_OPTIONS = "tokenizer_config.json"
_ACTIVATIONS = {"relu": "relu", "gelu": "gelu", "swish": "swish", "silu": "swish"}
_LANGUAGES = {"kor": "ko", "kor_hang": "ko", "korean": "ko", "eng": "en", "english": "en"}
_PAIR_IN_NAME = re.compile(
    r"(?<![a-z])(?:(kor?)[-_2](eng?)|(eng?)[-_2](kor?))(?![a-z])"
    r"|opus-mt-(?:tc-(?:bible-)?(?:big|base)-)?([a-z]{2,3})-([a-z]{2,3})$"
)


def convert(checkpoint: Checkpoint, path: Path, progress: Listener) -> None:
    """The small files are checked first, so that no weights are downloaded in vain."""
    options = checkpoint.json(_OPTIONS) if checkpoint.fetch(_OPTIONS) else {}
    separate = bool(options.get("separate_vocabs"))
    try:
        sides = _tokenizer(checkpoint, 0, separate), _tokenizer(checkpoint, 1, separate)
        if not separate and (renumbered := _renumbered(sides)):
            sides, separate = renumbered, True
            message = f"Mended the vocabulary of {checkpoint.name}, which listed only one language."
            progress(Notice("mended-vocabulary", message))
        sides = _with_plain_quotes(sides[0]), _with_plain_quotes(sides[1])
        shape = _shape(checkpoint, sides)
    except (KeyError, TypeError, ValueError, SettingsError) as error:
        raise checkpoint.refusal(f"its {CONFIG} or vocabulary is unsound ({error!r})") from error
    direction = _direction(checkpoint, options, sides)

    progress(Progress("Converting", 0))
    weights = _weights(checkpoint, shape, sides, separate)
    write_file(path / WEIGHTS, pack(weights))
    shape = replace(shape, shared_vocab="source_embedding.weight" not in weights)
    settings = Settings(
        vocab_size=max(map(len, sides)),
        max_length=min(MAX_LENGTH, checkpoint.config.get("max_position_embeddings", MAX_LENGTH)),
    )
    tokenizers = dict(zip(direction.split("-"), sides, strict=True))
    run = Run(imported=Imported(checkpoint.name, _warnings(checkpoint.name, sides)))
    ModelFolder.create(path, direction, shape, settings, tokenizers, run)
    progress(Progress("Converting", 1, 1))


def _tokenizer(checkpoint: Checkpoint, side: int, separate: bool) -> MarianTokenizer:
    config, name = checkpoint.config, VOCAB_FILES[side if separate else 0]
    entries, size, eos = checkpoint.json(name), config["vocab_size"], config["eos_token_id"]
    if side and not config.get("share_encoder_decoder_embeddings", True):
        size = config.get("decoder_vocab_size") or size
    numbering = {
        "pad": entries.get("<pad>", config["pad_token_id"]),  # the config has only one side's
        "eos": eos[0] if isinstance(eos, list) and len(eos) == 1 else eos,
        "unk": entries["<unk>"],
    }
    in_range = all(0 <= id < size for id in (*entries.values(), *numbering.values()))
    if not in_range or entries.get("</s>", numbering["eos"]) != numbering["eos"]:
        raise checkpoint.refusal(f"the ids in its {name} do not fit its {CONFIG}")
    damaged = checkpoint.refusal(f"its {SPM_FILES[side]} is damaged. Download it again")
    if not (model := read(checkpoint.file(SPM_FILES[side]))):
        raise damaged
    try:
        return MarianTokenizer(model, read(checkpoint.file(name)), numbering | {"size": size})
    except RuntimeError as error:
        raise damaged from error


def _renumbered(sides: Sides) -> Sides | None:
    """Each side with its SentencePiece ids, if the one vocab.json is just a copy of one side's.

    The opus-mt-tc-big models for Korean were trained with two vocabularies, and ported with one.
    """
    listed, pad = json.loads(sides[0].entries), sides[0].numbering["pad"]
    tables = [side.own_ids() | {"<pad>": pad} for side in sides]
    if listed not in tables or tables[0] == tables[1] or max(map(len, tables)) > pad + 1:
        return None
    source, target = (
        MarianTokenizer(side.model, json.dumps(table).encode(), side.numbering)
        for side, table in zip(sides, tables, strict=True)
    )
    return source, target


def _with_plain_quotes(side: MarianTokenizer) -> MarianTokenizer:
    """OPUS made quotes ASCII before training, so its models do not know the others.

    The mapping goes into the .spm file's own rules, so that exports follow it too.
    """
    from sentencepiece import SentencePieceNormalizer

    def knows(quote: str) -> bool:
        return UNK not in side.encode(quote)

    quotes = {old: new for old, new in _QUOTES.items() if knows(new) and not knows(old)}
    if not quotes:
        return side
    rules = dict(SentencePieceNormalizer(model_proto=side.model).decompile()) | quotes
    normalizer = SentencePieceNormalizer(norm_map=list(rules.items()))
    # Of two protocol buffers in a row, the second replaces only the fields that it sets.
    model = side.model + normalizer.serialized_model_proto()
    return MarianTokenizer(model, side.entries, side.numbering)


def _shape(checkpoint: Checkpoint, sides: Sides) -> Architecture:
    config = checkpoint.config
    for part in ("attention_heads", "ffn_dim"):
        if config[f"encoder_{part}"] != config[f"decoder_{part}"]:
            raise checkpoint.refusal(f"its encoder_{part} and decoder_{part} differ")
    if (activation := config["activation_function"]) not in _ACTIVATIONS:
        known = ", ".join(_ACTIVATIONS)
        raise checkpoint.refusal(f"its activation_function, {activation}, is none of {known}")
    return Architecture(
        source_vocab=len(sides[0]),
        target_vocab=len(sides[1]),
        shared_vocab=False,  # until the weights say otherwise
        width=config["d_model"],
        heads=config["encoder_attention_heads"],
        feed_forward=config["encoder_ffn_dim"],
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        activation=cast(Any, _ACTIVATIONS[activation]),
        norm="post",
        positions="sinusoidal",
        bias=True,
        output_bias=True,
        dropout=float(config.get("dropout", 0.1)),
    )


def _direction(checkpoint: Checkpoint, options: dict[str, Any], sides: Sides) -> Direction:
    """By the tokenizer's settings, else by the name, else by which side's pieces are Hangul."""
    pair = [options.get("source_lang"), options.get("target_lang")]
    if not all(pair) and (found := _PAIR_IN_NAME.search(Path(checkpoint.name).name.lower())):
        pair = [language for language in found.groups() if language]
    if not all(pair):
        pair = [_language(tokenizer) for tokenizer in sides]
        if set(pair) != {"ko", "en"}:
            raise checkpoint.refusal(
                "it does not seem to translate between Korean and English. If it does, set "
                f'source_lang and target_lang to "ko" or "en" in its {_OPTIONS}'
            )
    direction = "-".join(_LANGUAGES.get(code, code) for code in (str(p).lower() for p in pair))
    if direction not in get_args(Direction):
        raise checkpoint.refusal(
            f"it translates {pair[0]} to {pair[1]}. Give a model from Korean to English, or "
            "from English to Korean"
        )
    return cast(Direction, direction)


def _language(tokenizer: MarianTokenizer) -> str | None:
    words = [piece for piece in tokenizer.own_pieces() if any(char.isalpha() for char in piece)]
    if words and fmean(bool(re.search("[가-힣]", word)) for word in words) > 0.3:
        return "ko"
    return "en" if words and fmean(word.lstrip("▁").isascii() for word in words) > 0.9 else None


def _weights(
    checkpoint: Checkpoint, shape: Architecture, sides: Sides, separate: bool
) -> dict[str, Array]:
    """Its tensors, renamed, renumbered and reordered for our Transformer."""
    theirs, config, order = checkpoint.tensors(), checkpoint.config, interleaving(shape.width)

    def tensor(size: tuple[int, ...], *names: str) -> Array:
        """Tied weights are saved under any one of their names."""
        found = next((theirs[name] for name in names if name in theirs), None)
        if found is None or found.shape != size:
            raise checkpoint.refusal(f"its weights have no {names[0]} of the size {size}")
        return found

    for link in links(shape):
        tensor(link.size, link.theirs)
    rows = [side.numbering["size"] for side in sides]
    tables = [f"model.{stack}.embed_tokens.weight" for stack in ("encoder", "decoder")]
    tied = ["model.shared.weight", "lm_head.weight"]
    one_table = config.get("share_encoder_decoder_embeddings", True)
    source = tensor((rows[0], shape.width), tables[0], *([*tied, tables[1]] if one_table else []))
    target = tensor((rows[1], shape.width), tables[1], *tied, *(tables[:1] if one_table else []))
    if not np.array_equal(theirs.get("lm_head.weight", target), target):
        raise checkpoint.refusal("its output layer is not tied to its embedding")
    for table in (table for name, table in theirs.items() if "embed_positions" in name):
        # The tolerance allows for 16-bit weights.
        if not np.allclose(table[:, order], sinusoids(len(table), shape.width), atol=1e-2):
            raise checkpoint.refusal("its positions are not Marian's sinusoids")
    theirs.setdefault("final_logits_bias", np.zeros((1, rows[1]), np.float32))

    target_ids = list(sides[1].original_ids)
    if (start := config.get("decoder_start_token_id")) is not None:
        if start not in range(rows[1]):
            raise checkpoint.refusal(f"its decoder_start_token_id, {start}, is no token's id")
        target_ids[SOS] = start
    ours = to_ours(theirs, shape)
    ours["output_bias"] = tensor((1, rows[1]), "final_logits_bias")[0, target_ids]
    # Our model always scales its embedding up. If theirs does not, store it scaled down, and
    # scale the last norm up, since the output layer uses the same embedding.
    scale = 1.0 if config.get("scale_embedding") else math.sqrt(shape.width)
    for part in ("weight", "bias"):
        ours[f"decoder.{shape.decoder_layers - 1}.feed_residual.norm.{part}"] *= scale
    ours["target_embedding.weight"] = target[target_ids][:, order] / scale
    if separate or not np.array_equal(source, target):
        ours["source_embedding.weight"] = source[sides[0].original_ids][:, order] / scale
    return ours


def _warnings(name: str, sides: Sides) -> dict[str, str]:
    warnings: dict[str, str] = {}
    for file, tokenizer in zip(SPM_FILES, sides, strict=True):
        pieces = tokenizer.own_pieces()
        missing = len(set(pieces) - set(tokenizer.vocabulary()))
        if missing > MOST_MISSING * len(pieces) and not warnings:
            warnings["faulty-vocabulary"] = (
                f"The vocabulary of {name} lacks {missing:,} of the {len(pieces):,} "
                f"pieces in its {file}, so expect nonsense. Choose another model."
            )
    if tags := [piece for piece in sides[0].vocabulary() if re.fullmatch(">>.+<<", piece)]:
        listed = ", ".join(tags if len(tags) <= 5 else [*tags[:5], "..."])
        warnings["language-tag"] = (
            f"{name} may need a language tag at the start of each sentence: {listed}"
        )
    return warnings
