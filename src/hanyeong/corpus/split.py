"""Training, validation and test pairs, with no held-out sentence left in training."""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hanyeong.corpus.columns import Choice
from hanyeong.corpus.hashes import Hashes, Mask, is_in, sentence_hashes
from hanyeong.corpus.pairs import Column, Pair, Sources, Where
from hanyeong.corpus.reader import Reading, choice_of, locate_corpus
from hanyeong.corpus.sources import Location, locate
from hanyeong.corpus.spool import Selection, Spool, as_lines
from hanyeong.corpus.tally import total
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice, ignore

SHARE = 0.025  # of the corpus, for each set that is held out automatically
MOST = {"valid": 500, "test": 1000}
MOST_GIVEN_VALID = 1000
COMMON = 20  # a sentence in more pairs than this, such as "네.", is worth more in training
MAX_FILES_LISTED = 100
_CHUNK = 1 << 20  # hashes handled at once, which bounds the temporary arrays


@dataclass(frozen=True)
class Split:
    train: Selection  # iterable over pairs, for as long as the scratch folder lasts
    train_count: int
    valid: list[Pair]
    test: list[Pair]
    fingerprint: str  # of the pairs alone, whatever files they came from
    summary: dict[str, Any]  # plain data, with no text of the corpus

    def sample(self, count: int) -> Selection:
        """A fixed sample of at most `count` pairs, spread evenly over the training pairs."""
        return self.train.sample(count)


def split_corpus(
    corpus: Sources,
    *,
    valid: Sources = (),
    test: Sources = (),
    scratch: Path,
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    clean: bool = True,
    progress: Listener = ignore,
) -> Split:
    """Read `corpus` once into `scratch`, and hold out whichever of the two sets is not given."""
    locations, given = locate_corpus(corpus), {"valid": locate(valid), "test": locate(test)}
    choice = choice_of(ko, en, where)
    held = {name: _read_given(given[name], choice, progress) for name in given if given[name]}
    origins = dict.fromkeys(held, "given")

    reading = Reading(locations, choice, clean, progress)
    spool, marks = Spool(scratch / "pairs.tsv"), bytearray()
    for batch in reading.batches(validation_apart=True):
        spool.add(batch.pairs)
        marks += bytes([batch.in_validation]) * len(batch.pairs)
    sides = _Sides(*spool.hashes())
    reserved: Mask = np.frombuffer(marks, dtype=bool)  # the corpus's own validation part
    if reserved.all():
        reserved = ~reserved

    # `free` marks the pairs that share no sentence with anything held out so far.
    free = ~sides.sharing(_Sides.of([pair for pairs in held.values() for pair in pairs]))
    drawn = np.zeros_like(free)
    for name in (name for name in MOST if name not in held):
        picked = np.zeros_like(free)
        if reserved.any():
            origins[name] = "validation part"
            share = 0.5 if name == "valid" and "test" not in held else 1
            picked = _draw(sides, free & reserved, share, MOST[name])
        if not picked.any():
            origins[name] = "held out"
            picked = _draw(sides, free, SHARE, MOST[name])
        held[name] = list(Selection(spool.path, picked))
        free &= ~sides.sharing(sides[picked])
        drawn |= picked
    train = Selection(spool.path, free & ~sides.sharing(sides[reserved]))

    if not (len(train) and all(held.values())):
        raise CorpusError(
            f"Nothing is left to train on in {', '.join(map(str, locations))}: of its "
            f"{len(free):,} pairs, all are held out or share a sentence with a validation or test "
            "pair. Give more pairs, or other --valid and --test sets."
        )
    held["valid"] = _bounded(held["valid"], MOST_GIVEN_VALID)
    summary = {
        "files": [{"name": t.name, **t.counts()} for t in reading.tallies[:MAX_FILES_LISTED]],
        "file_count": len(reading.tallies),
        **total(reading.tallies).counts(),
        "train": len(train),
        "valid": len(held["valid"]),
        "test": len(held["test"]),
        "valid_from": origins["valid"],
        "test_from": origins["test"],
        "validation_part": int(reserved.sum()),
        "overlapping": int((~(train.mask | drawn | reserved)).sum()),
    }
    _announce(summary, progress)
    fingerprint = _fingerprint(train, held["valid"], held["test"])
    return Split(train, len(train), held["valid"], held["test"], fingerprint, summary)


@dataclass(frozen=True)
class _Sides:
    """The hashes of the Korean and the English sentence of each pair."""

    ko: Hashes
    en: Hashes

    @staticmethod
    def of(pairs: list[Pair]) -> "_Sides":
        return _Sides(sentence_hashes(p.ko for p in pairs), sentence_hashes(p.en for p in pairs))

    def __getitem__(self, which: Mask | Hashes | slice) -> "_Sides":
        return _Sides(self.ko[which], self.en[which])

    def sharing(self, other: "_Sides") -> Mask:
        """Which pairs have a sentence, in either language, that `other` has."""
        ko, en = np.sort(other.ko), np.sort(other.en)
        chunks = (self[start : start + _CHUNK] for start in range(0, len(self.ko), _CHUNK))
        return np.concatenate([is_in(chunk.ko, ko) | is_in(chunk.en, en) for chunk in chunks])

    def first(self, among: Mask, count: int) -> Hashes:
        """The places of the first pairs in a shuffle that depends on their text alone."""
        best = np.empty(0, dtype=np.int64)
        for start in range(0, len(among), _CHUNK):
            places = np.append(best, start + np.flatnonzero(among[start : start + _CHUNK]))
            best = places[
                np.argsort(self.ko[places] ^ ~(self.en[places] >> 1), kind="stable")[:count]
            ]
        return best


def _read_given(locations: list[Location], choice: Choice, progress: Listener) -> list[Pair]:
    reading = Reading(locations, replace(choice, strict=False), clean=False, progress=progress)
    return [pair for batch in reading.batches() for pair in batch.pairs]


def _draw(sides: _Sides, among: Mask, share: float, most: int) -> Mask:
    """About `share` of the pairs in `among`, no two of them with a sentence in common.

    A pair costs as many pairs as share a sentence with it, since they all leave training. The
    cost is capped, or ten Korean phrasings of each English line would lose half of a corpus.
    """
    available = int(among.sum())
    size = min(most, max(1, round(share * available)))
    budget = 2 * max(size, share * available)
    places = sides.first(among, 20 * most)
    candidates = sides[places]
    related = sides[among & sides.sharing(candidates)]
    costs = _occurrences(candidates.ko, related.ko) + _occurrences(candidates.en, related.en) - 1

    picked = np.zeros_like(among)
    korean: set[int] = set()
    english: set[int] = set()
    for index in np.argsort(costs > min(COMMON, budget), kind="stable"):
        ko, en = int(candidates.ko[index]), int(candidates.en[index])
        if ko in korean or en in english or (korean and costs[index] > budget):
            continue
        picked[places[index]] = True
        korean.add(ko)
        english.add(en)
        budget -= costs[index]
        if len(korean) == size:
            break
    return picked


def _occurrences(hashes: Hashes, within: Hashes) -> Hashes:
    ordered = np.sort(within)
    return ordered.searchsorted(hashes, "right") - ordered.searchsorted(hashes, "left")


def _bounded(pairs: list[Pair], most: int) -> list[Pair]:
    places = _Sides.of(pairs).first(np.ones(len(pairs), dtype=bool), most)
    return [pairs[place] for place in sorted(places)]


def _fingerprint(train: Selection, valid: list[Pair], test: list[Pair]) -> str:
    digest = hashlib.sha256()
    for line in train.lines():
        digest.update(line)
    digest.update(b"\n" + as_lines(valid) + b"\n" + as_lines(test))
    return digest.hexdigest()


def _announce(summary: dict[str, Any], progress: Listener) -> None:
    if count := summary["validation_part"]:
        message = f"The corpus has a Validation part of {count:,} pairs, which is not trained on."
        progress(Notice("validation-part", message))
    if count := summary["overlapping"]:
        message = f"Removed {count:,} training pairs that share a sentence with a held-out pair."
        progress(Notice("overlap", message))
    sizes = "{train:,} for training, {valid:,} for validation ({valid_from}), {test:,} for testing"
    progress(Notice("split", f"Pairs: {sizes.format_map(summary)} ({summary['test_from']})."))
