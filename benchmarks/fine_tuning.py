"""Fine-tuning against the starting model, and against training from scratch for as long.

    python benchmarks/fine_tuning.py MODEL CORPUS --work runs/fine-tuning

MODEL is from one domain, and CORPUS is a few thousand pairs of another. Both runs hold out the
same pairs, since the choice depends on the text alone.
"""

import argparse
from pathlib import Path

from common import evaluate, header, row, train


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/fine-tuning"))
    parser.add_argument("--time", default="1m")
    options = parser.parse_args()
    tuned, scratch = options.work / "tuned", options.work / "scratch"
    train(tuned, options.corpus, "--time", options.time, "--from", options.model)
    train(scratch, options.corpus, "--time", options.time)
    header("Model", "Test pairs", "Test chrF", "Test BLEU")
    for name, folder in {
        "Starting": options.model,
        "From scratch": scratch,
        "Fine-tuned": tuned,
    }.items():
        scores = evaluate(folder, tuned / "data/test.tsv")
        row(name, scores["pairs"], f"{scores['chrf']:.1f}", f"{scores['bleu']:.1f}")


if __name__ == "__main__":
    main()
