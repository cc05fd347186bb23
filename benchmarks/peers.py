"""hanyeong, Eole and JoeyNMT, one after another on the same corpus and cores. Takes 40 minutes.

    python benchmarks/peers.py CORPUS_FOLDER --work runs/peers

The folder holds train.tsv, valid.tsv and test.tsv. The peers are installed from PyPI on the first
run. They get the whole time for training steps alone, counted out from a short trial. hanyeong's
time also has to cover starting, subwords, validation and testing.
"""

import argparse
from pathlib import Path

import sacrebleu
from common import evaluate, header, read_pairs, row, speed, train
from toolkits import Eole, JoeyNMT, write_data


def report(name, seconds, tokens_per_second, *scores):
    row(name, f"{seconds:.0f} s", f"{tokens_per_second:,.0f}", *(f"{s:.1f}" for s in scores))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--work", type=Path, default=Path("runs/peers"))
    parser.add_argument("--environments", type=Path, default=Path("runs/environments"))
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--eole-rate", type=float, default=0.001)
    parser.add_argument("--joeynmt-rate", type=float, default=0.002)
    parser.add_argument("--only", choices=["hanyeong", "Eole", "JoeyNMT"])
    options = parser.parse_args()
    files = {part: options.corpus / f"{part}.tsv" for part in ("train", "valid", "test")}
    pairs = {part: read_pairs(path) for part, path in files.items()}
    write_data(pairs, options.work)
    data = [files["train"], "--valid", files["valid"], "--test", files["test"]]

    header("System", "Command's time", "Target tokens/s", "Valid chrF", "Test chrF", "Test BLEU")
    for minutes in (options.minutes, options.minutes / 5):
        if options.only not in (None, "hanyeong"):
            break
        folder = options.work / f"hanyeong-{minutes:g}m"
        run = train(folder, *data, "--time", f"{minutes:g}m")
        valid, test = evaluate(folder, files["valid"]), run["result"]["test"]
        test = test or evaluate(folder, files["test"])
        name = f"hanyeong, `--time {minutes:g}m`"
        report(name, run["wall"], speed(folder), valid["chrf"], test["chrf"], test["bleu"])

    for kind, rate in {Eole: options.eole_rate, JoeyNMT: options.joeynmt_rate}.items():
        if options.only not in (None, kind.name):
            continue
        peer = kind(options.work, options.environments, rate)
        _, steps_per_second, _ = peer.train(peer.trial_steps)
        steps = 10 * round(steps_per_second * options.minutes * 6)  # JoeyNMT wants whole reports
        seconds, _, tokens_per_second = peer.train(steps)
        valid, test = ((peer.translate(p), [[en for _, en in pairs[p]]]) for p in ("valid", "test"))
        scores = [
            sacrebleu.corpus_chrf(*valid),
            sacrebleu.corpus_chrf(*test),
            sacrebleu.corpus_bleu(*test),
        ]
        report(
            f"{peer.name}, {steps:,} steps", seconds, tokens_per_second, *(s.score for s in scores)
        )


if __name__ == "__main__":
    main()
