"""Random pairs survive every format, and damaged files give nothing worse than a clear error."""

import csv
import io

import openpyxl
import pytest
from corpus.corpus_files import FORMATS, PAIRS, read, save, tsv
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hanyeong.corpus import Pair
from hanyeong.errors import CorpusError
from hanyeong.tables import writing
from hanyeong.text.normalize import normalize

AWKWARD = [*'""\',;| =+-@<>&\\#{}😋é', '""', "<r>", "</r>", "_x0041_", "NaN", "msgid"]
NOISE = st.lists(st.sampled_from(AWKWARD), max_size=4).map("".join)


def texts(letters):
    return (
        st.tuples(NOISE, st.text(letters, min_size=1, max_size=6), NOISE)
        .map("".join)
        .map(normalize)
    )


HANGUL = st.characters(min_codepoint=0xAC00, max_codepoint=0xD7A3)
RANDOM_PAIRS = st.lists(st.tuples(texts(HANGUL), texts("abcXYZ")), min_size=1, max_size=5)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def write(path, pairs):
    with writing.writing(path, Pair._fields) as write_row:
        for pair in pairs:
            write_row(pair)
    return path


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=20, deadline=None)
@given(RANDOM_PAIRS)
def test_reading_what_others_wrote(folder, name, pairs):
    # openpyxl writes "_x0041_" unescaped, so that it means "A".
    pairs = [*PAIRS, *((ko.replace("_x", ""), en.replace("_x", "")) for ko, en in pairs)]
    assert read(save(folder / name, FORMATS[name](pairs)), clean=False) == pairs


@pytest.mark.parametrize("suffix", [".tsv", ".jsonl", ".csv", ".xlsx", ".tmx"])
@settings(max_examples=40, deadline=None)
@given(RANDOM_PAIRS)
@example([('"안녕"', '"Hello"')])
@example([("가", "=;X")])
@example([("가", "X_1")])
@example([("<r>안녕</r>", "_x0041_ Hello")])
def test_reading_what_we_wrote(folder, suffix, pairs):
    assert read(write(folder / f"out{suffix}", pairs), clean=False) == pairs


@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=25, deadline=None)
@given(place=st.floats(0, 1), junk=st.binary(max_size=3), cut=st.booleans())
def test_damage_gives_pairs_or_a_clear_error(folder, name, place, junk, cut):
    content = save(folder / name, FORMATS[name](PAIRS)).read_bytes()
    at = int(place * len(content))
    path = save(folder / name, content[:at] + junk + (b"" if cut else content[at + len(junk) :]))
    try:
        assert all(ko and en for ko, en in read(path))
    except CorpusError as error:
        assert name in str(error)


FORMULAS = [("=1+1 입니다", '=HYPERLINK("x")'), ("-하나", "+one"), ("@이름", "http://example.com")]


def test_a_written_workbook_holds_only_text(tmp_path):
    sheet = openpyxl.load_workbook(write(tmp_path / "a.xlsx", FORMULAS)).active
    assert list(sheet.values) == [("ko", "en"), *FORMULAS]
    assert {(cell.data_type, cell.hyperlink) for row in sheet for cell in row} == {("s", None)}


def test_a_written_csv_is_safe_and_readable_in_excel(tmp_path):
    text = write(tmp_path / "a.csv", FORMULAS).read_text("utf-8")
    assert text.startswith("\ufeff")
    assert not [cell for row in csv.reader(io.StringIO(text)) for cell in row if cell[0] in "=+-@"]


def test_a_written_tsv_is_bare_pairs(tmp_path):
    assert write(tmp_path / "a.tsv", PAIRS).read_bytes() == tsv(PAIRS).encode()


def test_a_full_sheet_continues_on_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "SHEET_ROWS", 3)
    path = write(tmp_path / "a.xlsx", PAIRS)
    assert len(openpyxl.load_workbook(path).sheetnames) == 3
    assert read(path) == PAIRS


def test_a_text_too_long_for_a_cell_is_not_cut(tmp_path):
    with pytest.raises(CorpusError, match="too long for a spreadsheet"):
        write(tmp_path / "a.xlsx", [("가" * 40_000, "long")])
    assert not list(tmp_path.iterdir())
