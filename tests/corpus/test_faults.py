"""Kinds of files that were once misread. Those in faults/ are model-written."""

import io
import os
import random
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
from corpus.corpus_files import (
    HEADER,
    PAIRS,
    as_json,
    delimited,
    jsonl,
    ods,
    parquet,
    read,
    read_aloud,
    refusal,
    save,
    xlsx,
    zipped,
)

from hanyeong.corpus import alignment
from hanyeong.corpus.sources import STARTER
from hanyeong.tables import workbook

FAULTS = Path(__file__).parent / "faults"
BOTH_WAYS = [
    ("버스가 늦어요.", "The bus is late."),
    ("우산을 가져가세요.", "Take an umbrella."),
    ("가게가 닫았어요.", "The shop is closed."),
    ("내일 만나요.", "See you tomorrow."),
]
SEASONS = [("봄이", "Spring"), ("여름이", "Summer"), ("가을이", "Autumn"), ("겨울이", "Winter")]
DOORS = [("문을 여세요.", "Open the door."), ("문을 닫으세요.", "Close the door.")]


@pytest.mark.parametrize(
    ("pattern", "pairs"),
    {
        "language-codes.csv": BOTH_WAYS,
        "stray-cr.*": [(f"{ko} 왔다", f"{en} came") for ko, en in SEASONS],
        "tmx-break.tmx": [("파일을 저장하세요.", "Save the file.")],
        "control-char.tmx": DOORS,
        "nested.json": [("비가 와요.", "It is raining."), ("눈이 와요.", "It is snowing.")],
        "memory.xlf": DOORS[:1],
    }.items(),
)
@pytest.mark.parametrize("clean", [True, False])
def test_the_reported_files(pattern, pairs, clean):
    assert read(list(FAULTS.glob(pattern)), clean=clean) == pairs


@pytest.mark.parametrize("header", [[], [("from", "to", "one", "other")]])
@pytest.mark.parametrize("codes", [("ko", "en"), ("ko-KR", "en-US"), ("한국어", "영어")])
@pytest.mark.parametrize("turned", [0, 1, 2, 3, 4])
def test_language_codes_are_neither_a_header_nor_text(tmp_path, header, codes, turned):
    steps = [-1] * turned + [1] * (4 - turned)
    rows = [(*codes[::step], *pair[::step]) for step, pair in zip(steps, BOTH_WAYS, strict=True)]
    assert read(save(tmp_path / "a.csv", delimited([*header, *rows])), clean=False) == BOTH_WAYS


def test_a_column_of_notes_beside_rows_that_run_both_ways(tmp_path):
    rows = [(*pair[:: (-1) ** n], "checked") for n, pair in enumerate(BOTH_WAYS)]
    text = delimited([("source", "reference", "note"), *rows])
    assert read(save(tmp_path / "a.csv", text), clean=False) == BOTH_WAYS


@pytest.mark.parametrize(("name", "separator"), [("a.tsv", "\t"), ("a.csv", ",")])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n"])
def test_a_stray_cr_ends_no_row(tmp_path, name, separator, end):
    text = "봄이\r왔다|Spring came$여름|Summer$가을|Autumn$겨울이 왔다|Winter\rcame"
    pairs = read(save(tmp_path / name, text.replace("|", separator).replace("$", end)))
    assert pairs[::3] == [("봄이 왔다", "Spring came"), ("겨울이 왔다", "Winter came")]


def test_a_csv_of_cr_lines_with_an_lf_in_a_cell(tmp_path):
    text = '봄,spring\r"여름\n밤",summer night\r가을,autumn\r'
    assert read(save(tmp_path / "a.csv", text))[1] == ("여름 밤", "summer night")


@pytest.fixture(scope="module")
def sides():
    lines = (STARTER / "conversation.tsv").read_text("utf-8").splitlines()
    pairs = [line.split("\t") for line in random.Random(0).sample(lines, 1000)]
    return [[f"{text}\n" for text in side] for side in zip(*pairs, strict=True)]


def aligned(folder, korean, english, names=("a.ko", "a.en")):
    save(folder / names[0], "".join(korean))
    save(folder / names[1], "".join(english))
    return folder


def shifted_lines(corpus):
    events = []
    read(corpus, progress=events.append)
    return [each.fields["line"] for each in events if getattr(each, "code", "") == "shifted"]


@pytest.mark.parametrize("block", [400, 20_000])
def test_the_line_where_the_sides_part_is_named(tmp_path, sides, monkeypatch, block):
    monkeypatch.setattr(alignment, "BLOCK_LINES", block)
    faults = ((FAULTS / f"shifted.{side}").read_text("utf-8") for side in ("ko", "en"))
    ko, en = (fault.splitlines(keepends=True) for fault in faults)
    korean = [*sides[0][:500], *ko, *sides[0][500:], "끝\n"]
    english = [*sides[1][:500], *en, "The book has 48 pages.\n", *sides[1][500:]]
    assert shifted_lines(aligned(tmp_path, korean, english)) == [pytest.approx(501, abs=3)]
    assert "near line 50" in refusal(aligned(tmp_path, korean[:-1], english))


@pytest.mark.parametrize("lost", [1, 7])
@pytest.mark.parametrize("side", [0, 1])
def test_a_shift_that_a_later_one_undoes(tmp_path, sides, side, lost):
    files = [list(lines) for lines in sides]
    del files[side][300 : 300 + lost], files[1 - side][450 : 450 + lost]
    assert shifted_lines(aligned(tmp_path, *files)) == [pytest.approx(301, abs=10)]


@pytest.mark.parametrize("name", ["basics", "news", "speech", "stories", "grammar"])
def test_sound_files_are_not_called_shifted(tmp_path, name):
    pairs = read(STARTER / f"{name}.tsv")
    files = ([f"{text}\n" for text in side] for side in zip(*pairs, strict=True))
    assert shifted_lines(aligned(tmp_path, *files)) == []


def test_aligned_names_that_differ_in_their_roles(tmp_path):
    for part, pairs in {"chat": PAIRS[:2], "news": PAIRS[2:]}.items():
        files = ([f"{text}\n" for text in side] for side in zip(*pairs, strict=True))
        aligned(tmp_path, *files, names=(f"{part}-ref.kor.txt", f"{part}-src.eng.txt"))
    save(tmp_path / "news-ref.fra.txt", "Un\nDeux\nTrois\n")
    assert read(tmp_path) == PAIRS


def test_other_names_are_joined_only_if_their_lines_fit(tmp_path, sides):
    korean, english = sides
    names = ("kim_korean.txt", "final.en")
    assert len(read(aligned(tmp_path, korean, english, names), clean=False)) == 1000
    assert "other language's file" in refusal(aligned(tmp_path, korean, english[::-1], names))


RECORDS = [{"ko": ko, "en": en} for ko, en in PAIRS]
TERMS = [{"ko": "비", "en": "rain"}]


@pytest.mark.parametrize(
    ("name", "write"), [("a.json", as_json), ("a.jsonl", jsonl), ("a.parquet", parquet)]
)
@pytest.mark.parametrize(
    "records",
    [
        [{"title": "날씨", "level": "easy", "lines": part} for part in (RECORDS[:2], RECORDS[2:])],
        [{"title": TERMS[0], "body": {"lines": part}} for part in (RECORDS[:2], RECORDS[2:])],
        [{"units": [{"id": 1, "lines": RECORDS[:1]}, {"id": 2, "lines": RECORDS[1:]}]}],
        [{"lines": [{"one": ko, "two": en} for ko, en in PAIRS]}],
        [{**record, "terms": TERMS} for record in RECORDS],
    ],
)
def test_lists_within_records(tmp_path, name, write, records):
    assert read(save(tmp_path / name, write(records))) == PAIRS


def test_where_sees_the_outer_record(tmp_path):
    lessons = [{"lesson": 1, "lines": RECORDS[:2]}, {"lesson": 2, "lines": RECORDS[2:]}]
    assert read(save(tmp_path / "a.json", as_json(lessons)), where={"lesson": "2"}) == PAIRS[2:]


@pytest.mark.parametrize("depth", [1500, 50_000])
@pytest.mark.parametrize(
    ("name", "opening", "middle", "closing"),
    [
        ("a.json", "[", "", "]"),
        ("a.json", '{"a":', "1", "}"),
        ("a.json", '[{"ko":', "1", "}]"),
        ("a.jsonl", "[", "", "]"),
        ("a.tmx", "<tu>", "", "</tu>"),
    ],
)
def test_the_limit_on_depth(tmp_path, name, opening, middle, closing, depth):
    path = save(tmp_path / name, f"{opening * depth}{middle}{closing * depth}\n")
    assert "levels deep" in refusal(path)


def with_stray(path, place, value="x"):
    book = openpyxl.Workbook()
    for row in [(), ("", *HEADER), *(("", *pair) for pair in PAIRS)]:
        book.active.append(row)
    book.active[place] = value
    book.active[place].number_format = "0.00"
    book.save(path)
    return path


def test_cells_keep_their_numbers_in_a_sheet_with_a_stray_one(tmp_path):
    path = with_stray(tmp_path / "a.xlsx", "XFD1048576")
    pairs, said = read_aloud(path, ko=2, en=3)
    assert pairs == PAIRS
    assert "Kept 5 of 6 rows" in said
    (table,) = workbook.read_sheets(workbook.File.on_disk(path, "a.xlsx"))
    rows = list(table.rows)
    assert [number for number, _ in rows] == [2, 3, 4, 5, 6, 7, 1_048_576]
    assert rows[-1][1].index("x") == 16_383


def test_cells_scattered_all_over_are_refused(tmp_path):
    book = openpyxl.Workbook()
    for number in range(1, 5000):
        book.active.cell(number, number, 1)
    book.save(tmp_path / "a.xlsx")
    assert "scattered over 4,999 rows" in refusal(tmp_path / "a.xlsx")


IN_LITTLE_MEMORY = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1_900_000 * 1024,) * 2)
from pathlib import Path
from hanyeong import read_corpus
from hanyeong.documents import workbook
from hanyeong.documents.protocol import Input
for path in map(Path, sys.argv[1:]):
    print(len(list(read_corpus(path))))
    if path.suffix == ".xlsx":
        file = Input(path.name, path.stat().st_size, lambda: path.open("rb"), format="xlsx")
        for section in workbook.read(file):
            path.with_suffix(".out.xlsx").write_bytes(section.write({"똠얌 주세요": "Tom yum"}))
print(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it measures memory as Linux does")
def test_a_stray_cell_takes_little_memory_in_a_corpus_or_a_document(tmp_path):
    strays = {"B1048576": "끝", "Z900000": "x", "XFD3": "x", "XFD1048576": "x", "E1048576": None}
    paths = [with_stray(tmp_path / f"{place}.xlsx", place, strays[place]) for place in strays]
    paths += [save(tmp_path / "plain.xlsx", xlsx(PAIRS)), save(tmp_path / "a.ods", far_ods())]
    command = [sys.executable, "-c", IN_LITTLE_MEMORY, *paths]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    *counts, kilobytes = map(int, subprocess.check_output(command, env=environment).split())
    assert counts == [len(PAIRS)] * len(paths)
    assert kilobytes < 150_000
    for place, value in strays.items():
        sheet = openpyxl.load_workbook(tmp_path / f"{place}.out.xlsx").active
        assert [cell.value for cell in sheet["B6:D6"][0]] == [PAIRS[3][0], "Tom yum", PAIRS[3][1]]
        assert sheet[place.replace("Z", "AA")].value == value


def far_ods():
    with zipfile.ZipFile(io.BytesIO(ods([*PAIRS, ("GAP",), ("",) * 20 + ("x",)]))) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    gap = '<table:table-row table:number-rows-repeated="1048570"><table:table-cell/>'
    row = r"<table:table-row><[^<]*<text:p>GAP</text:p></table:table-cell>"
    return zipped(parts | {"content.xml": re.sub(row, gap, parts["content.xml"])})
