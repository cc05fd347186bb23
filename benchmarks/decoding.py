"""Translation speed against transformers, Eole and bare CTranslate2.

    python benchmarks/decoding.py CORPUS_FOLDER --work runs/decoding

Every system has random weights of one shape, and writes 25 tokens for each sentence of test.tsv
with a beam of 4 on all cores. Loading is not timed. Each gets its best batch size, and its
best of some rounds, in which the systems take turns. The peers get their input sorted by length.
"""

import argparse
import json
import re
from pathlib import Path

import torch
from common import clock, header, read_pairs, row
from toolkits import Eole, write_data
from transformers import MarianConfig, MarianMTModel

from hanyeong import Translator
from hanyeong.config import Architecture, Settings
from hanyeong.model import Transformer
from hanyeong.store.ctranslate2 import convert, open_engine
from hanyeong.store.folder import WEIGHTS, ModelFolder
from hanyeong.store.record import Run
from hanyeong.store.weights import serialize
from hanyeong.text.tokenizer import EOS, PAD, SOS, Tokenizer
from hanyeong.translation.engines import load_engine

LENGTH, BEAM = 25, 4
OPUS = {"source_vocab": 65001, "target_vocab": 65001, "width": 512, "heads": 8}
OPUS |= {"feed_forward": 2048, "encoder_layers": 6, "decoder_layers": 6, "activation": "swish"}
OPUS |= {"norm": "post", "positions": "sinusoidal", "bias": True}
CASES = {  # the shape, the sentences, and the batch sizes
    "default": (Architecture(output_bias=True), 256, (32, 64)),
    "opus-mt": (Architecture(output_bias=True, **OPUS), 16, (16,)),
}


class FixedLength:
    """An engine whose every output is LENGTH tokens long."""

    def __init__(self, engine):
        self.engine, self.name, self.workers = engine, engine.name, engine.workers

    def search(self, sources, limits, beam, penalty):
        found = self.engine.search(sources, [LENGTH] * len(sources), beam, penalty)
        assert all(len(best.tokens) == LENGTH for best, *_ in found)
        return found


def random_folder(path, shape, tokenizer):
    definition = json.loads(tokenizer.definition)
    definition["model"]["vocab"] |= {f"w{n}": n for n in range(len(tokenizer), shape.target_vocab)}
    both = dict.fromkeys(["ko", "en"], Tokenizer(json.dumps(definition)))
    path.mkdir(parents=True, exist_ok=True)
    model = Transformer(shape)
    model.output_bias.data[EOS] = -100
    (path / WEIGHTS).write_bytes(serialize(model))
    return ModelFolder.create(path, "ko-en", shape, Settings(), both, Run())


def timed(function):
    def seconds(texts, size):
        started = clock()
        function(texts, size)
        return clock() - started

    return seconds


def ours(folder, engine):
    translator = Translator(folder, FixedLength(load_engine(folder, engine, "cpu", lambda _: None)))
    return timed(lambda texts, size: translator.translate(texts, batch_size=size))


def bare(folder, texts, precision):
    """Tokens in and tokens out, with no text handling at all."""
    threads = {"inter_threads": torch.get_num_threads(), "intra_threads": 1}
    model = open_engine(convert(folder), compute_type=precision, **threads)
    tokenizer = folder.tokenizer("ko")
    names = tokenizer.vocabulary()
    tokens = [[names[id] for id in (SOS, *ids, EOS)] for ids in tokenizer.encode_batch(texts)]
    options = {"beam_size": BEAM, "min_decoding_length": LENGTH, "max_decoding_length": LENGTH}
    return timed(lambda _, size: model.translate_batch(tokens, max_batch_size=size, **options))


def dimensions(shape):
    """A gated feed-forward layer has three matrices; the peers' two get as many weights."""
    gated = shape.activation == "swiglu"
    return vars(shape) | {"feed_forward": 4 * shape.width if gated else shape.feed_forward}


def transformers(folder):
    shape, tokenizer = dimensions(folder.architecture), folder.tokenizer("ko")
    sides = {
        f"{side}_{key}": value
        for side in ("encoder", "decoder")
        for key, value in {
            "layers": shape[f"{side}_layers"],
            "attention_heads": shape["heads"],
            "ffn_dim": shape["feed_forward"],
        }.items()
    }
    ids = {"pad_token_id": PAD, "decoder_start_token_id": SOS, "eos_token_id": EOS}
    config = MarianConfig(vocab_size=shape["target_vocab"], d_model=shape["width"], **sides, **ids)
    model = MarianMTModel(config).eval()

    @torch.inference_mode()
    def translate(texts, size):
        rows = sorted(([*ids, EOS] for ids in tokenizer.encode_batch(texts)), key=len)
        for start in range(0, len(rows), size):
            batch = [torch.tensor(ids) for ids in rows[start : start + size]]
            batch = torch.nn.utils.rnn.pad_sequence(batch, batch_first=True)
            lengths = {"min_new_tokens": LENGTH, "max_new_tokens": LENGTH}
            output = model.generate(batch, attention_mask=batch != PAD, num_beams=BEAM, **lengths)
            [tokenizer.decode(ids) for ids in output.tolist()]

    return timed(translate)


def eole(shape, pairs, work, environments):
    write_data(pairs, work)
    peer = Eole(work, environments, 1e-9, dimensions(shape))
    entries = (work / "vocab.eole").read_text(encoding="utf-8").splitlines()
    entries += [f"w{n}\t1" for n in range(len(entries) + 4, shape.target_vocab)]
    (work / "vocab.eole").write_text("\n".join(entries) + "\n", encoding="utf-8")
    config = peer.config(6) | {"src_vocab_size": len(entries), "tgt_vocab_size": len(entries)}
    config["training"] |= {"batch_size": 100, "bucket_size": 100}
    (work / "Eole.yaml").write_text(json.dumps(config))
    peer.run_training("Eole.yaml")

    def seconds(texts, size):
        (work / "timed.ko").write_text("\n".join(sorted(texts, key=len)) + "\n", encoding="utf-8")
        lengths = ["--min_length", LENGTH, "--max_length", LENGTH, "--max_length_ratio", 0]
        log = peer.predict("timed", "--batch_size", size, "--report_time", *lengths)
        times = re.findall(r"(?:Step 0 time|time including all) \(s\): ([\d.]+)", log)
        return sum(map(float, times))

    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/decoding"))
    parser.add_argument("--environments", type=Path, help="adds Eole, which is installed there")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--only", choices=CASES)
    options = parser.parse_args()
    pairs = {
        part: read_pairs(options.corpus / f"{part}.tsv") for part in ("train", "valid", "test")
    }
    tokenizer = Tokenizer.learn([text for pair in pairs["train"] for text in pair], size=4000)
    header("Shape", "System", "Sentences/s", "The Translator's speed over this")
    for name in [options.only] if options.only else CASES:
        shape, count, sizes = CASES[name]
        folder = random_folder(options.work / name / "hanyeong", shape, tokenizer)
        # One sentence a line, so that splitting gives the Translator no more outputs to write.
        texts = [ko for ko, _ in pairs["test"] if not re.search(r"[.?!]\S* ", ko)][:count]
        systems = {
            "`Translator`": ours(folder, "ctranslate2"),
            "Bare CTranslate2, float32": bare(folder, texts, "float32"),
            "Bare CTranslate2, int8": bare(folder, texts, "int8"),
            "`Translator`, `--engine torch`": ours(folder, "torch"),
            "transformers' `generate`": transformers(folder),
        }
        if options.environments:
            systems["`eole predict`"] = eole(
                shape, pairs, options.work / name, options.environments
            )
        best = dict.fromkeys(systems, 0.0)
        for size in sizes * options.rounds:
            for system, seconds in systems.items():
                best[system] = max(best[system], len(texts) / seconds(texts, size))
        for system, speed in best.items():
            row(name, system, f"{speed:.1f}", f"{best['`Translator`'] / speed:.2f}")


if __name__ == "__main__":
    main()
