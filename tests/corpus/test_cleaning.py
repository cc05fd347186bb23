import numpy as np
import pytest
from corpus.corpus_files import PAIRS, numbered, read, read_aloud, save, tsv
from hypothesis import given
from hypothesis import strategies as st

from hanyeong.corpus.cleaning import fault
from hanyeong.corpus.hashes import HashSet

FAULTY = {
    "too long": ("말 " * 4999 + "끝", "word " * 4999 + "end"),
    "garbled": ("안\ufffd하세요", "Hello"),
    "untranslated": ("Open file", "Open File"),
    "wrong script": ("고맙습니다", "ありがとう"),
    "length ratio": ("네.", "This is a long sentence that has nothing to do with that one."),
    "duplicate": PAIRS[0],
}


@pytest.mark.parametrize("reason", FAULTY)
def test_each_fault_is_dropped_and_counted_unless_cleaning_is_off(tmp_path, reason):
    path = save(tmp_path / "a.tsv", tsv([*PAIRS, FAULTY[reason]]))
    pairs, said = read_aloud(path)
    assert pairs == PAIRS
    assert f"Kept 5 of 6 rows. Dropped: 1 {reason}." in said
    assert read(path, clean=False) == [*PAIRS, FAULTY[reason]]


@pytest.mark.parametrize(
    "pair",
    [
        ("네.", "Yes, that is right."),
        ("ㅋㅋㅋ", "LOL"),
        ("수고!", "Thank you for your hard work!"),
        ("새옹지마", "A blessing in disguise, you never know."),
        ("os.path.join()과 pathlib.PurePosixPath를 보세요", "See os.path.join() and PurePosixPath"),
        ("大韓民國 헌법", "The Constitution of Korea"),
        ("'정'은 옮기기 어렵다.", "'정' (情) is hard to translate."),
        ("삼백오십", "350"),
        ("7", "seven"),
        ("카페라테", "café crème"),
    ],
)
def test_sound_pairs_are_kept(pair):
    assert fault(*pair) is None


def test_duplicates_across_files_and_batches(tmp_path):
    save(tmp_path / "a.tsv", tsv(numbered(5000)))
    save(tmp_path / "b.tsv", tsv([*numbered(5000, start=2500), ("0번 버스를 타세요.", "Bus 0.")]))
    assert read(tmp_path) == [*numbered(7500), ("0번 버스를 타세요.", "Bus 0.")]


@given(st.lists(st.lists(st.integers(-30, 30))))
def test_the_hash_set_agrees_with_a_set(batches):
    hashes, seen = HashSet(), set()
    for batch in batches:
        expected = [value not in seen and not seen.add(value) for value in batch]
        assert hashes.add(np.array(batch, dtype=np.int64)).tolist() == expected
