"""How well the language rules do on human translations. No model is needed.

python benchmarks/rules.py CORPORA
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path

from common import header, read_pairs, row

from hanyeong.text.endings import LEVELS, speech_level
from hanyeong.text.literals import find_literals
from hanyeong.text.sentences import split_sentences
from hanyeong.translation.checks import check

CODES = ("number", "loop", "too-short", "copy", "wrong-language")
DIGITS = re.compile(r"[0-9]")
NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)*")


def share(count, total):
    return f"{count / total:.1%} ({count:,} of {total:,})"


def codes(source, translation, direction):
    return {notice.code for notice in check(source, translation, direction)}


def change_a_number(text, rng):
    """One digit of one number becomes another."""
    number = rng.choice(list(NUMBER.finditer(text)))
    place = rng.choice(list(DIGITS.finditer(text, *number.span()))).start()
    digit = rng.choice([each for each in "123456789" if each != text[place]])
    return text[:place] + digit + text[place + 1 :]


def numbers(path):
    """The English is changed. Where it spells all its numbers out, the Korean is."""
    pairs = [(ko, en) for ko, en in read_pairs(path) if DIGITS.search(ko)]
    rng = random.Random(0)
    changed = [
        (ko, change_a_number(en, rng)) if DIGITS.search(en) else (change_a_number(ko, rng), en)
        for ko, en in pairs
    ]
    flagged = [sum("number" in codes(*p, "ko-en") for p in each) for each in (pairs, changed)]
    row(path.name, *(share(count, len(pairs)) for count in flagged))


def sentence_levels(lines):
    return Counter(speech_level(each) for line in lines for each in split_sentences(line)[::2])


def labeller(path):
    lines = [ko for ko, _ in read_pairs(path)]
    header("Half, by sentence", *LEVELS, "none", "Labelled as the half", "On its side of 존댓말")
    for name, half, side in (
        ("polite", lines[:400], LEVELS[:2]),
        ("casual", lines[400:], LEVELS[2:]),
    ):
        counts = sentence_levels(half)
        labelled = counts.total() - counts[None]
        agreed = share(counts[name], labelled), share(sum(counts[each] for each in side), labelled)
        row(name, *(counts[level] for level in (*LEVELS, None)), *agreed)


def false_alarms(corpora):
    header("Human translations", "Direction", *CODES, "µs a pair, all rules")
    for name in ("everyday/valid.tsv", "technical/valid.tsv", "extra/pud.tsv"):
        pairs = read_pairs(corpora / name)
        for direction, sides in (("ko-en", pairs), ("en-ko", [pair[::-1] for pair in pairs])):
            counts = Counter(code for pair in sides for code in codes(*pair, direction))
            started = time.process_time()
            for source, translation in sides:
                (
                    split_sentences(source),
                    find_literals(source),
                    check(source, translation, direction),
                )
            cost = (time.process_time() - started) / len(sides) * 1e6
            row(name, direction, *(f"{counts[c] / len(sides):.1%}" for c in CODES), f"{cost:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="holds everyday/, technical/, extra/, flores/")
    corpora = parser.parse_args().corpora
    header("Pairs with digits", "Human translations flagged", "Flagged with a number changed")
    numbers(corpora / "flores" / "dev.tsv")
    print()
    labeller(corpora / "everyday" / "train-chat.tsv")
    print()
    false_alarms(corpora)
    print()
    header("Training file, by line", *LEVELS, "none")
    for path in sorted((corpora / "everyday").glob("train-*.tsv")):
        counts = Counter(speech_level(ko) for ko, _ in read_pairs(path))
        row(path.name, *(f"{counts[level]:,}" for level in (*LEVELS, None)))


if __name__ == "__main__":
    main()
