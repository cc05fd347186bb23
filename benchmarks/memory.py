"""What a translation memory costs, and whether its near matches could improve a translation.

python benchmarks/memory.py cost CORPORA MODEL
python benchmarks/memory.py near CORPORA MODEL

Times are the processor's, so that other work on the machine does not count. Unix only.
"""

import argparse
import os
import random
import tempfile
import time
from itertools import compress, cycle, islice
from pathlib import Path

from common import hanyeong, header, read_pairs, row
from rapidfuzz import fuzz, process
from sacrebleu.metrics import CHRF
from sacrebleu.significance import PairedTest

from hanyeong import Translator
from hanyeong.translation.memory import MIN_SIMILARITY, Memory


def command_seconds(*arguments):
    before = os.times()
    hanyeong(*arguments)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])  # of child processes


def milliseconds_each(work, texts):
    started = time.process_time()
    work(texts)
    return f"{1000 * (time.process_time() - started) / len(texts):.2f} ms"


def many_pairs(corpora, count):
    """The corpora's training pairs, and then the same again with a random word in front."""
    files = sorted([*corpora.glob("*/train*.tsv"), *corpora.glob("extra/*.tsv")])
    pairs = [pair for path in files for pair in read_pairs(path)]
    words, rng = [ko.split()[0] for ko, _ in pairs], random.Random(0)
    again = ((f"{rng.choice(words)} {ko}", en) for ko, en in cycle(pairs))
    return [*pairs, *islice(again, max(0, count - len(pairs)))][:count]


def cost(corpora, model, size, work):
    pairs, path = many_pairs(corpora, size), work / "memory.tsv"
    path.write_text("".join(f"{ko}\t{en}\n" for ko, en in pairs), encoding="utf-8")
    known = [ko for ko, _ in random.Random(0).sample(pairs, 500)]
    new = [ko for ko, _ in read_pairs(corpora / "technical/valid.tsv")]
    translate = ("translate", model, new[0])
    hanyeong(*translate)  # builds the engine's files, if they are missing
    header(f"With {size:,} pairs", "Cost")
    row("The first start", f"{command_seconds(*translate, '--memory', path):.0f} s")
    for name, flags in [("A later start", ["--memory", path]), ("A start without it", [])]:
        row(name, f"{min(command_seconds(*translate, *flags) for _ in range(3)):.2f} s")
    sizes = (each.stat().st_size / 1e6 for each in (*work.rglob("*.sqlite"), path))
    row("The index; the TSV", "{:.0f} MB; {:.0f} MB".format(*sizes))
    memory, translator = Memory(path, "ko-en"), Translator.load(model)
    for name, lookup, texts in [
        ("A lookup that finds its sentence", memory.find, known),
        ("A lookup of a new sentence", memory.find, new),
        ("The nearest match, for a review", memory.nearest, new),
    ]:
        row(name, milliseconds_each(lambda texts, lookup=lookup: list(map(lookup, texts)), texts))
    row("Translating a sentence", milliseconds_each(translator.translate, new[:200]))


def near(corpora, model):
    """The memory is the training set of technical/, and the sentences are its validation set."""
    path = corpora / "technical/train.tsv"
    memory, pairs = Memory(path, "ko-en"), read_pairs(corpora / "technical/valid.tsv")
    new = [(ko, en, memory.nearest(ko)) for ko, en in pairs if not memory.find(ko)]
    reused = [(ko, en, match.text) for ko, en in pairs if (match := memory.find(ko))]
    translator, (sources, references, texts) = Translator.load(model), zip(*reused, strict=True)
    alone = [result.text for result in translator.translate(sources)]
    scores = (CHRF().corpus_score(each, [references]).score for each in (texts, alone))
    print(
        "{} are reused, with a chrF of {:.1f}. The model's is {:.1f}.".format(len(reused), *scores)
    )

    sources, entries = [ko for ko, _, _ in new], [ko for ko, _ in read_pairs(path)]
    best = process.cdist(sources, entries, scorer=fuzz.ratio, score_cutoff=MIN_SIMILARITY).max(1)
    found = [m and m.similarity >= int(b) for (*_, m), b in zip(new, best, strict=True) if b]
    print(f"The index finds the nearest entry for {sum(map(bool, found))} of {len(found)}.")

    sources, references, matches = zip(*(each for each in new if each[2]), strict=True)
    results = translator.translate(sources, n_best=4)
    hypotheses = [[r.text, *(other.text for other in r.alternatives)] for r in results]
    systems = {
        "The model": [texts[0] for texts in hypotheses],
        "Its hypothesis nearest to the match": [
            process.extractOne(match.text, texts, scorer=fuzz.ratio)[0]
            for match, texts in zip(matches, hypotheses, strict=True)
        ],
        "The match itself": [match.text for match in matches],
    }
    header("Similarity", "Sentences", *systems)
    for least in (60, 70, 80):
        kept = [match.similarity >= least for match in matches]
        wanted = [list(compress(references, kept))]
        named = [(name, list(compress(texts, kept))) for name, texts in systems.items()]
        test = PairedTest(named, {"chrF": CHRF(references=wanted)}, None, test_type="bs")
        first, *others = test()[1]["chrF2"]
        scores = (f"{each.score:.1f} (p = {each.p_value:.2f})" for each in others)
        row(f"{least} or more", sum(kept), f"{first.score:.1f}", *scores)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("part", choices=["cost", "near"])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("model", help="from Korean to English")
    parser.add_argument("--pairs", type=int, default=1_000_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        os.environ["HANYEONG_CACHE"] = work
        if options.part == "cost":
            cost(options.corpora, options.model, options.pairs, Path(work))
        else:
            near(options.corpora, options.model)


if __name__ == "__main__":
    main()
