"""Training speed against Eole, at Eole's model shape, batch size and optimizer.

    python benchmarks/throughput.py CORPUS_FOLDER --work runs/throughput

The folder holds train.tsv and valid.tsv. The two take turns in short runs, so that a computer
whose speed drifts favours neither.
"""

import argparse
from pathlib import Path

from common import header, read_pairs, row, speed, train
from toolkits import BATCH, LONGEST, SHAPE, VOCAB, Eole, write_data

LIKE_EOLE = SHAPE | {
    "shared_vocab": True,
    "vocab_size": VOCAB,
    "batch_size": BATCH,
    "max_length": LONGEST,
    "activation": "relu",
    "positions": "sinusoidal",
    "optimizer": "adamw",
    "dropout": 0,
    "validations": 1,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/throughput"))
    parser.add_argument("--environments", type=Path, default=Path("runs/environments"))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    work = options.work
    write_data({p: read_pairs(options.corpus / f"{p}.tsv") for p in ("train", "valid")}, work)
    held_out = [
        f"--{part}={work / name}" for part in ("valid", "test") for name in ("few.ko", "few.en")
    ]
    eole = Eole(work, options.environments, rate=0.001)

    header("Round", "hanyeong, target tokens/s", "Eole", "Ratio")
    for number in range(1, options.rounds + 1):
        folder, steps = work / f"hanyeong-{number}", eole.trial_steps
        train(folder, options.corpus / "train.tsv", *held_out, "--steps", steps, **LIKE_EOLE)
        ours, (_, _, theirs) = speed(folder), eole.train(steps)
        row(number, f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.2f}")


if __name__ == "__main__":
    main()
