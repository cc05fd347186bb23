"""How well confidence ranks translations by their sentence chrF, beside plain log-probability.

    python benchmarks/confidence.py MODEL NEAR.tsv FAR.tsv

NEAR is held out from the model's own corpus, and FAR is of another kind.
"""

import argparse
from pathlib import Path

import numpy as np
import sacrebleu
from common import header, read_pairs, row

from hanyeong import Translator
from hanyeong.translation.options import DecodeOptions

MEASURES = ("`confidence`", "Log-probability of a token", "`score`")


def measure(translator, path):
    """(1 + measures, pairs): each pair's chrF, and then the measures."""
    pairs = [pair[:: 1 if translator.direction == "ko-en" else -1] for pair in read_pairs(path)]
    found, rows = translator.search([source for source, _ in pairs], DecodeOptions()), []
    for (result, choices), (_, reference) in zip(found, pairs, strict=True):
        chrf = sacrebleu.sentence_chrf(result.text, [reference]).score
        plain = np.mean([choice.features.log_probability for choice in choices] or [0])
        rows.append((chrf, result.confidence, plain, result.score))
    return np.array(rows).T


def ranks(values):
    """Equal values share the mean of their ranks."""
    ordered = np.sort(values)
    return (ordered.searchsorted(values) + ordered.searchsorted(values, "right")) / 2


def caught(chrf, values):
    """The share of the worst fifth that is in the least sure fifth."""
    worst, doubted = (set(each.argsort()[: len(chrf) // 5]) for each in (chrf, values))
    return len(worst & doubted) / len(worst)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model")
    parser.add_argument("near", type=Path)
    parser.add_argument("far", type=Path)
    options = parser.parse_args()
    translator = Translator.load(options.model)
    near, far = measure(translator, options.near), measure(translator, options.far)
    sets = [np.hstack([near, far]), near]
    header("Measure", "Spearman, both", "Near alone", "Worst fifth caught, both", "Near alone")
    for index, name in enumerate(MEASURES, 1):
        spearman = (np.corrcoef(ranks(each[0]), ranks(each[index]))[0, 1] for each in sets)
        shares = (caught(each[0], each[index]) for each in sets)
        row(name, *(f"{each:.2f}" for each in spearman), *(f"{each:.0%}" for each in shares))
    for name, (chrf, confidence, *_) in {"Near": near, "Far": far}.items():
        print(f"{name}: mean chrF {chrf.mean():.1f}, mean confidence {confidence.mean():.2f}")


if __name__ == "__main__":
    main()
