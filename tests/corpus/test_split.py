import hashlib
import json

import pytest
from corpus.corpus_files import FORMATS, PAIRS, numbered, save, tsv
from hypothesis import given, settings
from hypothesis import strategies as st

from hanyeong.corpus import split_corpus
from hanyeong.errors import CorpusError
from hanyeong.text.normalize import match_key


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    def split(pairs, name="plain.tsv", **sets):
        folder = tmp_path_factory.mktemp("split")
        files = {key: save(folder / f"{key}.tsv", tsv(rows)) for key, rows in sets.items()}
        return split_corpus(save(folder / name, FORMATS[name](pairs)), scratch=folder, **files)

    return split


def bare(examples):
    return [(each.ko, each.en) for each in examples]


def sentences(pairs):
    return {match_key(text) for pair in bare(pairs) for text in pair}


@pytest.mark.parametrize(
    ("count", "valid", "test"), [(3, 1, 1), (20, 1, 1), (2000, 50, 49), (42_000, 500, 1000)]
)
def test_sizes(split, count, valid, test):
    result = split(numbered(count))
    assert (len(result.valid), len(result.test)) == (valid, test)
    assert result.train_count == count - valid - test
    assert sorted([*bare(result.train), *result.valid, *result.test]) == sorted(numbered(count))


@settings(max_examples=40, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40), st.booleans()), min_size=20))
def test_no_held_out_sentence_is_elsewhere_in_any_spelling(split, numbers):
    pairs = [
        (f"{ko}번문장!", f"SENTENCE {en}") if odd else (f"{ko}번 문장.", f"Sentence {en}.")
        for ko, en, odd in numbers
    ]
    result = split(pairs + numbered(3))
    train, valid, test = map(sentences, (result.train, result.valid, result.test))
    assert valid and test and not (train & valid or train & test or valid & test)
    parts = [result.summary[part] for part in ("train", "valid", "test", "overlapping")]
    assert sum(parts) == result.summary["kept"]


def test_many_phrasings_of_one_meaning_cost_little(split):
    result = split([(f"{n}번째 표현", f"Meaning {n // 10}") for n in range(5000)])
    assert result.train_count >= 4500
    assert min(len(result.valid), len(result.test)) >= 20


def test_a_very_common_sentence_stays_in_training(split):
    common = [("네.", f"Yes {n}.") for n in range(300)]
    assert set(common) <= set(bare(split(common + numbered(100)).train))


def test_a_given_test_set_is_whole_and_leaves_training(split):
    test = [("0번버스를 타세요", "Anything"), ("아무거나", "TAKE BUS 1"), *[("OK", "OK")] * 2]
    result = split(numbered(50), valid=PAIRS, test=test)
    assert (result.valid, result.test) == (PAIRS, test)
    assert bare(result.train) == numbered(48, start=2)
    assert result.summary["overlapping"] == 2


def test_a_large_validation_set_is_sampled_but_all_of_it_leaves_training(split):
    result = split(numbered(1600), valid=numbered(1500), test=PAIRS)
    assert len(result.valid) == 1000
    assert bare(result.train) == numbered(100, start=1500)


def test_the_split_depends_on_the_pairs_alone(split):
    pairs = numbered(200)
    first = split(pairs)
    assert split(pairs, "book.xlsx").fingerprint == first.fingerprint
    assert split(pairs[1:]).fingerprint != first.fingerprint
    assert split(pairs, test=PAIRS).fingerprint != first.fingerprint
    assert split(pairs[::-1]).test == first.test[::-1]


def test_the_sample_is_even(split):
    result = split(numbered(100), valid=PAIRS[:2], test=PAIRS[2:])
    assert bare(result.sample(10)) == numbered(100)[::10]
    assert bare(result.sample(1000)) == numbered(100)


def test_the_summary_holds_no_text_and_no_folder(split):
    summary = split([*numbered(20), ("비었다", "")]).summary
    assert summary["files"] == [
        {"name": "plain.tsv", "rows": 21, "kept": 20, "dropped": {"empty": 1}}
    ]
    assert "bus" not in json.dumps(summary)


def test_nothing_left_to_train_on(split):
    with pytest.raises(CorpusError, match="Nothing is left to train on"):
        split(numbered(2))
    with pytest.raises(CorpusError, match="Nothing is left to train on"):
        split(PAIRS, test=PAIRS)


def test_options_apply_to_a_given_set_only_where_they_fit(tmp_path):
    rows = [("분야", "ko", "a", "b"), *(("길", ko, "No.", en) for ko, en in numbered(20))]
    other = [
        rows[0],
        *((name, ko, "No.", en) for name, (ko, en) in zip("길집", PAIRS, strict=False)),
    ]
    result = split_corpus(
        save(tmp_path / "a.tsv", tsv(rows)),
        valid=save(tmp_path / "valid.tsv", tsv(PAIRS[2:])),
        test=save(tmp_path / "test.tsv", tsv(other)),
        scratch=tmp_path,
        ko=2,
        en="b",
        where={"분야": "길"},
    )
    assert (bare(result.train), result.valid, result.test) == (numbered(20), PAIRS[2:], PAIRS[:1])


def test_a_bad_given_set_is_found_before_the_corpus_is_read(tmp_path):
    corpus = save(tmp_path / "a.xlsx", "damaged")
    for test in (tmp_path / "missing.tsv", save(tmp_path / "empty.tsv", "")):
        with pytest.raises(CorpusError, match=test.name):
            split_corpus(corpus, test=test, scratch=tmp_path)


def test_the_fingerprint_is_that_of_format_1(split):
    result = split(numbered(3), valid=PAIRS[:1], test=PAIRS[1:])
    text = "\n".join(map(tsv, (numbered(3), PAIRS[:1], PAIRS[1:])))
    assert result.fingerprint == hashlib.sha256(text.encode()).hexdigest()
    assert "also" not in result.summary


def test_extra_corpora_are_only_trained_on(tmp_path):
    own = save(tmp_path / "own.tsv", tsv(numbered(100)))
    alone = split_corpus(own, test=save(tmp_path / "test.tsv", tsv(PAIRS)), scratch=tmp_path / "a")
    leaks = [(alone.valid[0].ko, "Anything"), ("아무거나", PAIRS[0][1].upper())]
    first, second = numbered(40, start=100), numbered(6, start=200)
    also = [
        save(tmp_path / "first.tsv", tsv([*leaks, *first, first[0]])),
        save(tmp_path / "second" / "Validation" / "a.tsv", tsv(second)).parents[1],
    ]
    result = split_corpus(own, test=tmp_path / "test.tsv", also=also, scratch=tmp_path / "b")
    assert (result.valid, result.test) == (alone.valid, alone.test)
    assert list(result.train) == [
        (*pair, origin)
        for origin, pairs in enumerate([bare(alone.train), first, second])
        for pair in pairs
    ]
    assert [result.train_count, result.count(1), result.count(2)] == [alone.train_count, 40, 6]
    assert list(result.sample(10)) == list(alone.sample(10))
    assert bare(result.sample(4, origin=1)) == first[::10]
    assert result.fingerprint != alone.fingerprint
    counts = {"rows": 43, "kept": 42, "dropped": {"duplicate": 1}, "train": 40, "overlapping": 2}
    assert result.summary.pop("also")[0] == {"name": "first.tsv", **counts}
    assert result.summary == alone.summary


def test_an_extra_corpus_with_nothing_to_add(split):
    with pytest.raises(CorpusError, match=r"Nothing is left to train on in .*also\.tsv"):
        split(numbered(20), test=PAIRS, also=PAIRS)
