"""Write the starter corpus: `python scripts/starter [OUTPUT]`."""

import argparse
import random
from pathlib import Path

import actions  # noqa: F401 (importing a module registers its frames)
import clauses  # noqa: F401
import states  # noqa: F401
import things  # noqa: F401
from basics import basics
from grammar import FRAMES, Draw, Pair
from korean import attach_particles
from phrases import phrases

SEED = 1446
UNPUNCTUATED = 0.12
OUTPUT = Path(__file__).resolve().parents[2] / "src" / "hanyeong" / "corpus" / "starter.tsv"


def polish(ko: str, en: str) -> Pair:
    ko, en = attach_particles(" ".join(ko.split())), " ".join(en.split())
    en = en[0].upper() + en[1:]
    return (ko, f"{en}?") if ko.endswith("?") else (f"{ko}.", f"{en}.")


def repeats_a_person(ko: str) -> bool:
    return any(ko.count(person) > 1 for person in ("친구", "엄마"))


def add(corpus: dict[str, str], ko: str, en: str) -> bool:
    """Add a pair and say whether it is new. A second translation is a bug in the frames."""
    new = ko not in corpus
    if corpus.setdefault(ko, en) != en:
        raise ValueError(f"{ko} has two translations: {corpus[ko]} / {en}")
    return new


def generate() -> list[Pair]:
    rng = random.Random(SEED)
    corpus: dict[str, str] = {}
    for pair in phrases():
        add(corpus, *pair)
    for ko, en in basics(rng):
        if not repeats_a_person(ko):
            add(corpus, *polish(ko, en))
    listed = len(corpus)
    for frame, count in sorted(FRAMES, key=lambda entry: entry[0].__name__):
        goal = len(corpus) + count
        for _ in range(count * 100):
            ko, en = frame(Draw(rng))
            if ko and not repeats_a_person(ko):
                add(corpus, *polish(ko, en))
            if len(corpus) == goal:
                break
        else:
            raise ValueError(f"{frame.__name__} has fewer than {count} distinct sentences")
    pairs = [
        (ko.removesuffix(".") if index >= listed and rng.random() < UNPUNCTUATED else ko, en)
        for index, (ko, en) in enumerate(corpus.items())
    ]
    return sorted(pairs, key=lambda _: rng.random())


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the starter corpus.")
    parser.add_argument("output", nargs="?", type=Path, default=OUTPUT)
    output = parser.parse_args().output
    pairs = generate()
    output.write_text("".join(f"{ko}\t{en}\n" for ko, en in pairs), encoding="utf-8", newline="\n")
    print(f"Wrote {len(pairs):,} pairs to {output}")


if __name__ == "__main__":
    main()
