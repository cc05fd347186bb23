"""Builds a Marian model with transformers: random weights, laid out as those on the hub are.

build(path)                                   # tiny
build(path, pairs=pairs, **OPUS_MT)           # the shape of opus-mt-ko-en
"""

import io
import json
import random
import warnings

import sentencepiece
import torch
import transformers
from helpers import PAIRS

TINY = {"width": 16, "heads": 2, "feed_forward": 24, "layers": 2}
OPUS_MT = {
    "width": 512,
    "heads": 8,
    "feed_forward": 2048,
    "layers": 6,
    "pieces": 32000,
    "vocab_size": 65001,
}


def build(
    path,
    *,
    pairs=PAIRS,
    direction="ko-en",
    separate=False,
    safetensors=True,
    pieces=120,
    vocab_size=0,
    tags=(),
    seed=0,
    **changes,
):
    """`pieces` bounds each SentencePiece model, and filler brings a vocabulary to `vocab_size`.
    `changes` are keys of TINY or of MarianConfig. Returns `path`."""
    path.mkdir(parents=True)
    sides = list(zip(*pairs, strict=True))[:: 1 if direction == "ko-en" else -1]
    source = _learn(sides[0], pieces, path / "source.spm")
    target = _learn(sides[1], pieces, path / "target.spm")
    listed = {"vocab.json": [*tags, *source, *([] if separate else target)]}
    if separate:
        listed["target_vocab.json"] = target
    sizes = [_write_vocab(path / name, words, vocab_size, seed) for name, words in listed.items()]
    with warnings.catch_warnings(action="ignore"):  # it recommends sacremoses, and never calls it
        transformers.MarianTokenizer(
            *(str(path / name) for name in ("source.spm", "target.spm", *listed)),
            source_lang=direction[:2],
            target_lang=direction[3:],
            separate_vocabs=separate,
        ).save_pretrained(path)
    # Saving records where this file was, and the hub's copies do not.
    edit(path / "tokenizer_config.json", target_vocab_file=None)

    shape = {key: changes.pop(key, value) for key, value in TINY.items()}
    config = {
        "vocab_size": sizes[0],
        "decoder_vocab_size": sizes[-1],
        "share_encoder_decoder_embeddings": not separate,
        "d_model": shape["width"],
        **{f"{side}_layers": shape["layers"] for side in ("encoder", "decoder")},
        **{f"{side}_attention_heads": shape["heads"] for side in ("encoder", "decoder")},
        **{f"{side}_ffn_dim": shape["feed_forward"] for side in ("encoder", "decoder")},
        "activation_function": "swish",
        "scale_embedding": True,
        "max_position_embeddings": 512,
        "pad_token_id": min(sizes) - 1,
        "decoder_start_token_id": sizes[-1] - 1,
        "eos_token_id": 0,
        "forced_eos_token_id": None,
    }
    torch.manual_seed(seed)
    model = transformers.MarianMTModel(transformers.MarianConfig(**config | changes))
    for name, tensor in [*model.named_parameters(), ("bias", model.final_logits_bias)]:
        if "embed_positions" not in name:  # no zero bias or unit gain hides a mistake
            spread = (
                2 * tensor.size(-1) ** -0.5 if name.endswith("weight") and tensor.dim() > 1 else 0.2
            )
            tensor.data += spread * torch.randn_like(tensor)
    model.generation_config.suppress_tokens = [1, sizes[-1] - 1]  # <unk> and <pad>
    model.save_pretrained(path)
    if not safetensors:
        (path / "model.safetensors").unlink()
        torch.save(model.state_dict(), path / "pytorch_model.bin")
    return path


def load(path):
    """The tokenizer and the model, as transformers loads them."""
    with warnings.catch_warnings(action="ignore"):
        tokenizer = transformers.AutoTokenizer.from_pretrained(path)
    return tokenizer, transformers.AutoModelForSeq2SeqLM.from_pretrained(path).eval()


def edit(file, **changes):
    """Change a JSON file's keys. None removes one."""
    content = json.loads(file.read_bytes()) | changes
    kept = {key: value for key, value in content.items() if changes.get(key, 0) is not None}
    file.write_text(json.dumps(kept), encoding="utf-8")


def _learn(texts, size, file):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        num_threads=1,
        minloglevel=2,
    )
    file.write_bytes(model.getvalue())
    cutter = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [cutter.id_to_piece(id) for id in range(3, cutter.get_piece_size())]


def _write_vocab(file, words, size, seed):
    words = sorted(set(words))
    words += [f"▁filler{number}" for number in range(size - 3 - len(words))]
    random.Random(seed).shuffle(words)  # the ids have nothing to do with SentencePiece's
    words = ["</s>", "<unk>", *words, "<pad>"]
    file.write_text(json.dumps({word: id for id, word in enumerate(words)}), encoding="utf-8")
    return len(words)
