"""On trained models: how far the engines agree, how fast each is, and how soon one starts.

    OMP_NUM_THREADS=1 python benchmarks/engines.py TEST.tsv MODEL...

"Bare" is CTranslate2 on a plain conversion, with its own int8: tokens in, and tokens out.
"""

import argparse
import os
import statistics
import subprocess
import sys
from pathlib import Path

import sacrebleu
from common import clock, header, read_pairs, row

from hanyeong import Translator
from hanyeong.store.ctranslate2 import convert, open_engine
from hanyeong.store.opening import open_model
from hanyeong.text.tokenizer import EOS
from hanyeong.translation.engines.fast import allowed_cores


def ours(folder, engine):
    translator = Translator.load(folder.path, engine=engine, device="cpu")
    return lambda texts: [result.text for result in translator.translate(texts)]


def bare(folder, precision):
    threads = {"inter_threads": allowed_cores(), "intra_threads": 1}
    model = open_engine(convert(folder), compute_type=precision, **threads)
    source, target = folder.tokenizers()
    names, ids = source.vocabulary(), {token: id for id, token in enumerate(target.vocabulary())}
    options = {"beam_size": 4, "length_penalty": folder.run.length_penalty, "max_batch_size": 64}

    def translate(texts):
        rows = [[names[id] for id in (*source.start, *r, EOS)] for r in source.encode_batch(texts)]
        results = model.translate_batch(rows, **options)
        return [target.decode([ids[token] for token in each.hypotheses[0]]) for each in results]

    return translate


def seconds(*arguments):
    """On the clock, and of CPU time."""
    before = os.times()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    after = os.times()
    return after.elapsed - before.elapsed, sum(after[2:4]) - sum(before[2:4])


def compare(path, pairs):
    folder = open_model(path)
    sources, references = map(list, zip(*map(folder.oriented, pairs), strict=True))
    systems = {
        "`--engine torch`": ours(folder, "torch"),
        "Default": ours(folder, "auto"),
        "`--engine ctranslate2:int8`": ours(folder, "ctranslate2:int8"),
        "Bare, float32": bare(folder, "float32"),
        "Bare, int8": bare(folder, "int8"),
    }
    lines = {}
    for name, translate in systems.items():
        translate(sources[:2])
        started = clock()
        lines[name] = translate(sources)
        speed = len(sources) / (clock() - started)
        same = statistics.fmean(map(str.__eq__, lines[name], lines["`--engine torch`"]))
        chrf = sacrebleu.corpus_chrf(lines[name], [references]).score
        row(
            folder.path.name,
            name,
            f"{speed:.0f}",
            "" if "Bare" in name else f"{same:.1%}",
            f"{chrf:.1f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("test", type=Path)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--start-up", action="store_true", help="time the first model's start")
    options = parser.parse_args()
    pairs = read_pairs(options.test)
    if options.start_up:
        command = ["-m", "hanyeong", "translate", options.models[0], pairs[0][0]]
        wall, cpu = map(statistics.median, zip(*(seconds(*command) for _ in range(5)), strict=True))
        print(f"One sentence: {wall:.2f} s, with {cpu:.2f} s of CPU time.")
        return
    header("Model", "System", "Sentences/s", "Lines equal to torch's", "chrF")
    for path in options.models:
        compare(path, pairs)


if __name__ == "__main__":
    main()
