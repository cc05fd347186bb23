"""Training, validation and test pairs, with no held-out sentence left in training."""

import hashlib
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hanyeong.corpus.hashes import Hashes, Mask, is_in, sentence_hashes
from hanyeong.corpus.pairs import Example, Pair, Source, Sources, Where
from hanyeong.corpus.reader import Corpus, Reading, read_corpus, total
from hanyeong.corpus.sources import locate
from hanyeong.errors import CorpusError
from hanyeong.events import Listener, Notice, ignore
from hanyeong.tables.table import Column

HELD_OUT_SHARE = 0.025  # of the corpus, for each set that is not given
MAX_HELD_OUT = {"valid": 500, "test": 1000}
MAX_GIVEN_VALID = 1000
COMMON = 20  # a sentence in more pairs than this, such as "네.", is worth more in training
MAX_FILES_LISTED = 100
_CHUNK = 1 << 20  # hashes handled at once, which bounds the temporary arrays


@dataclass(frozen=True, eq=False)
class Selection:
    """Some lines of the scratch file, as examples. It can be iterated any number of times."""

    path: Path
    mask: Mask  # (lines,)
    origins: NDArray[np.uint16]  # (lines,)

    def __iter__(self) -> Iterator[Example]:
        for line, origin in zip(self.lines(), self.origins[self.mask], strict=True):
            ko, en = line[:-1].decode().split("\t")
            yield Example(ko, en, int(origin))

    def __len__(self) -> int:
        return int(self.mask.sum())

    def lines(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from compress(file, self.mask.tobytes())

    def of(self, origin: int) -> "Selection":
        return replace(self, mask=self.mask & (self.origins == origin))


@dataclass(frozen=True)
class Split:
    train: Selection  # of every origin, in order; it lasts as long as the scratch folder
    valid: list[Pair]
    test: list[Pair]
    fingerprint: str  # of the pairs alone, whatever files they came from
    summary: dict[str, Any]  # plain data, with no text of the corpus

    @property
    def train_count(self) -> int:
        """How many of the user's own pairs are trained on."""
        return self.count(0)

    def count(self, origin: int) -> int:
        return len(self.train.of(origin))

    def sample(self, count: int, origin: int = 0) -> Selection:
        """A fixed sample of at most `count` of one origin's training pairs, evenly spaced."""
        places = np.flatnonzero(self.train.of(origin).mask)
        if len(places) > count:
            places = places[np.arange(count) * len(places) // max(count, 1)]
        mask = np.zeros_like(self.train.mask)
        mask[places] = True
        return replace(self.train, mask=mask)


def split_corpus(
    corpus: Sources,
    *,
    valid: Sources = (),
    test: Sources = (),
    also: Sequence[Source] = (),
    scratch: Path,
    ko: Column | None = None,
    en: Column | None = None,
    where: Where | None = None,
    clean: bool = True,
    encoding: str | None = None,
    progress: Listener = ignore,
) -> Split:
    """Read `corpus` once into `scratch`, and hold out whichever of the two sets is not given.

    Each corpus of `also` is only trained on, and loses the pairs that share a held-out sentence.
    """
    own = read_corpus(
        corpus, ko=ko, en=en, where=where, clean=clean, encoding=encoding, progress=progress
    )
    other = replace(own, choice=replace(own.choice, strict=False))
    extras = [replace(other, locations=[location]) for location in locate(also)]
    given = {"valid": locate(valid), "test": locate(test)}
    held = {
        name: list(replace(other, locations=locations, clean=False))
        for name, locations in given.items()
        if locations
    }
    taken_from = dict.fromkeys(held, "given")

    path, reading = scratch / "pairs.tsv", Reading(own)
    _write(path, b"", "wb")
    sides, reserved = _append(path, reading)  # `reserved` is the corpus's own validation part
    if reserved.all():
        reserved = ~reserved
    origins = np.zeros(len(reserved), dtype=np.uint16)

    # `free` marks the pairs that share no sentence with anything held out so far.
    given_sides = _Sides.of([pair for pairs in held.values() for pair in pairs])
    free, drawn = ~sides.sharing(given_sides), np.zeros_like(reserved)
    for name in (name for name in MAX_HELD_OUT if name not in held):
        picked = np.zeros_like(free)
        if reserved.any():
            taken_from[name] = "validation part"
            share = 0.5 if name == "valid" and "test" not in held else 1
            picked = _draw(sides, free & reserved, share, MAX_HELD_OUT[name])
        if not picked.any():
            taken_from[name] = "held out"
            picked = _draw(sides, free, HELD_OUT_SHARE, MAX_HELD_OUT[name])
        held[name] = [Pair(each.ko, each.en) for each in Selection(path, picked, origins)]
        free &= ~sides.sharing(sides[picked])
        drawn |= picked
    free &= ~sides.sharing(sides[reserved])
    if not (free.any() and all(held.values())):
        raise _nothing_left(str(own), len(free))

    held["valid"] = _bounded(held["valid"], MAX_GIVEN_VALID)
    summary = {
        "files": [{"name": t.name, **t.counts()} for t in reading.tallies[:MAX_FILES_LISTED]],
        "file_count": len(reading.tallies),
        **total(reading.tallies).counts(),
        "train": int(free.sum()),
        "valid": len(held["valid"]),
        "test": len(held["test"]),
        "valid_from": taken_from["valid"],
        "test_from": taken_from["test"],
        "validation_part": int(reserved.sum()),
        "overlapping": int((~(free | drawn | reserved)).sum()),
    }
    masks = [free]
    for extra in extras:
        mask, account = _add_extra(path, extra, [given_sides, sides[drawn | reserved]])
        masks.append(mask)
        summary.setdefault("also", []).append(account)
    origins = np.repeat(np.arange(len(masks), dtype=np.uint16), list(map(len, masks)))
    train = Selection(path, np.concatenate(masks), origins)
    _announce(summary, progress)
    fingerprint = _fingerprint(train, held["valid"], held["test"])
    return Split(train, held["valid"], held["test"], fingerprint, summary)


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


def _append(path: Path, reading: Reading, validation_apart: bool = True) -> tuple[_Sides, Mask]:
    """Add the pairs to the scratch file. Gives their hashes, and which are in a validation part."""
    ko, en, marks = array("q"), array("q"), bytearray()  # these grow in place, unlike numpy's
    for batch in reading.batches(validation_apart=validation_apart):
        _write(path, _as_lines(batch.pairs), "ab")
        sides = _Sides.of(batch.pairs)
        ko.frombytes(sides.ko.tobytes())
        en.frombytes(sides.en.tobytes())
        marks += bytes([batch.in_validation]) * len(batch.pairs)
    sides = _Sides(np.frombuffer(ko, np.int64), np.frombuffer(en, np.int64))
    return sides, np.frombuffer(marks, dtype=bool)


def _add_extra(path: Path, extra: Corpus, held: list[_Sides]) -> tuple[Mask, dict[str, Any]]:
    """Add a corpus of `also`. Gives which of its pairs to train on, and its part of the summary."""
    reading = Reading(extra)
    sides, _ = _append(path, reading, validation_apart=False)
    mask: Mask = ~np.logical_or.reduce([sides.sharing(each) for each in held])
    if not mask.any():
        raise _nothing_left(str(extra), len(mask))
    name = Path(str(extra).partition("?")[0]).name  # with no folder, and no key from a URL
    counts = {"train": int(mask.sum()), "overlapping": int((~mask).sum())}
    return mask, {"name": name, **total(reading.tallies).counts(), **counts}


def _nothing_left(name: str, count: int) -> CorpusError:
    return CorpusError(
        f"Nothing is left to train on in {name}: of its {count:,} pairs, all are held out or share "
        "a sentence with a validation or test pair. Give more pairs, or other --valid and --test "
        "sets."
    )


def _write(path: Path, content: bytes, mode: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open(mode) as file:
            file.write(content)
    except OSError as error:
        raise CorpusError(
            f"{path} cannot be written ({error.strerror}). "
            "Its disk needs room for a copy of the corpus's text."
        ) from None


def _as_lines(pairs: list[Pair]) -> bytes:
    """Normalized text holds no tab and no line break, so it needs no quoting."""
    return "".join([f"{ko}\t{en}\n" for ko, en in pairs]).encode()


def _draw(sides: _Sides, among: Mask, share: float, most: int) -> Mask:
    """About `share` of the pairs in `among`, no two of them with a sentence in common.

    A pair costs as many pairs as share a sentence with it, since they all leave training. The
    cost is capped, or ten Korean phrasings of each English line would lose half of a corpus.
    """
    available = int(among.sum())
    size = min(most, max(1, round(share * available)))
    budget = 2 * max(size, share * available)
    places = sides.first(among, 20 * most)  # enough to choose from, when many are passed over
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
    for origin in range(int(train.origins[-1]) + 1):
        for line in train.of(origin).lines():
            digest.update(line)
        digest.update(b"\n" if origin else b"\n" + _as_lines(valid) + b"\n" + _as_lines(test))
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
    for extra in summary.get("also", []):
        message = "Also {train:,} pairs of {name}, without {overlapping:,} that share a sentence"
        progress(Notice("also", f"{message.format_map(extra)} with a held-out pair."))
