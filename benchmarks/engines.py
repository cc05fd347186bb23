"""How far the two engines agree on trained models, what int8 costs, and how soon one starts.

python benchmarks/engines.py TEST.tsv MODEL...
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import sacrebleu
import torch
from common import header, read_pairs, row

from hanyeong import Translator
from hanyeong.store.opening import open_model
from hanyeong.store.weights import load_model
from hanyeong.text.tokenizer import EOS, SOS
from hanyeong.translation.engines.fast import FastEngine
from hanyeong.translation.engines.reference import TorchEngine


@torch.inference_mode()
def largest_gap(folder, model, fast, pairs):
    """Between the engines' log-probabilities of any token of the references."""
    tokenizers, gap = folder.tokenizers(), 0.0
    names = [tokenizer.vocabulary() for tokenizer in tokenizers]
    for pair in pairs:
        most = folder.settings.max_length
        source, target = (t.encode(text)[:most] for t, text in zip(tokenizers, pair, strict=True))
        source = [*tokenizers[0].start, *source, EOS]
        logits = model(torch.tensor([source]), torch.tensor([[SOS, *target]]))[0]
        ours = logits.log_softmax(-1)[range(len(target) + 1), [*target, EOS]]
        (theirs,) = fast._translator.score_batch(
            [[names[0][id] for id in source]], [[names[1][id] for id in target]]
        )
        gap = max(gap, float((ours - torch.tensor(theirs.log_probs)).abs().max()))
    return gap


def seconds(*arguments):
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("test", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--start-up", action="store_true", help="time the first model's start")
    options = parser.parse_args()
    if options.start_up:
        command = ["-m", "hanyeong", "translate", options.models[0], read_pairs(options.test)[0][0]]
        rounds = [(seconds(*command), seconds("-c", "import torch")) for _ in range(9)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        print(f"One sentence: {ours:.2f} s. import torch: {theirs:.2f} s.")
        return
    header("Model", "Largest gap in log-probability", "Same beam output", "chrF, float32", "int8")
    for path in options.models:
        folder = open_model(path)
        pairs = [folder.oriented(pair) for pair in read_pairs(options.test)]
        sources, references = zip(*pairs, strict=True)
        model, fast = load_model(folder), FastEngine(folder, precision="float32")
        reference, exact, int8 = (
            [result.text for result in Translator(folder, engine).translate(sources)]
            for engine in (TorchEngine(model), fast, FastEngine(folder))
        )
        same = statistics.fmean(a == b for a, b in zip(reference, exact, strict=True))
        scores = (sacrebleu.corpus_chrf(texts, [references]).score for texts in (exact, int8))
        gap = largest_gap(folder, model, fast, pairs)
        row(path.name, f"{gap:.1e}", f"{same:.1%}", *(f"{score:.2f}" for score in scores))


if __name__ == "__main__":
    main()
