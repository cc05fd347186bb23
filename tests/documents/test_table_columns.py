import csv
import io
import unicodedata

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from hanyeong import translate_file
from hanyeong.documents import delimited
from hanyeong.errors import CorpusError, HanyeongError
from hanyeong.events import Notice
from hanyeong.translation.results import Translation

KNOWN = {"비가 온다.": "It rains, a lot.", "잘 가": "Bye", "수식": "=1+1"}
TABLE = "id,문장,값\n1,비가 온다.,007\n2,잘 가,-1\n"
RESULT = 'id,문장,문장 (en),값\n1,비가 온다.,"It rains, a lot.",007\n2,잘 가,Bye,-1\n'


class Dictionary:
    """Stands in for a translator."""

    path = None

    def __init__(self, direction="ko-en"):
        self.direction = direction

    def prepare(self, options, progress, encoding):
        return options

    def translate_texts(self, texts, options, progress):
        warning = (Notice("number", "Lost.", True),)
        return [Translation(t, KNOWN.get(t, t), -1.0, (), warning * (t == "잘 가")) for t in texts]


def add(source, column=None, direction="ko-en", **options):
    output, notices = source.with_stem("out"), []
    translator = Dictionary(direction)
    translate_file(translator, source, output, column=column, progress=notices.append, **options)
    return output, notices


def add_to_text(folder, content, column=None, suffix=".csv"):
    source = folder / f"in{suffix}"
    source.write_bytes(content.encode() if isinstance(content, str) else content)
    written = add(source, column)[0].read_bytes().decode()
    assert written[0] == "\ufeff"
    return written[1:]


@pytest.mark.parametrize("column", [None, "문장", 2, "2", unicodedata.normalize("NFD", "문장")])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
def test_the_new_column_is_beside_the_original(tmp_path, column, encoding):
    assert add_to_text(tmp_path, TABLE.encode(encoding), column) == RESULT


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (TABLE.replace("\n", "\r\n"), RESULT.replace("\n", "\r\n")),
        (TABLE.replace(",", ", "), RESULT),
        (f"주간 보고\n\n{TABLE}", f"주간 보고\n\n{RESULT}"),
        (f"Details,,Values\n{TABLE}", f"Details,,,Values\n{RESULT}"),
        ("A,,B\nid,문장,값\n1,잘 가,2\n", "A,,,B\nid,문장,문장 (en),값\n1,잘 가,Bye,2\n"),
        ("A,,B\nid,문장,c\n1,잘 가,2\n", "A,,,B\nid,문장,문장 (en),c\n1,잘 가,Bye,2\n"),
        ("sep=;\n" + TABLE.replace(",", ";"), RESULT),
        ("id;문장\n1;비가 온다.\n", "id;문장;문장 (en)\n1;비가 온다.;It rains, a lot.\n"),
        ("문장\n잘 가\n\n수식\n", "문장,문장 (en)\n잘 가,Bye\n\n수식, =1+1\n"),
        ("잘 가\n", "잘 가,Bye\n"),
        ('1,"잘 가\n수식"\n', '"1","잘 가\n수식","Bye\n=1+1"\n'),
    ],
)
def test_however_a_csv_was_saved(tmp_path, content, expected):
    assert add_to_text(tmp_path, content) == expected


def test_quotes_in_a_bare_tsv_stay_bare(tmp_path):
    result = add_to_text(tmp_path, '잘 가\t"a\n수식\tb" c\n', suffix=".tsv")
    assert result == '잘 가\tBye\t"a\n수식\t =1+1\tb" c\n'


def test_a_tsv_of_one_column_is_not_cut_at_commas(tmp_path):
    assert add_to_text(tmp_path, "안녕, Tom\n", suffix=".tsv") == "안녕, Tom\t안녕, Tom\n"


def test_the_format_and_the_encoding_may_be_given(tmp_path):
    (source := tmp_path / "in.json").write_bytes(TABLE.encode("johab"))
    output, _ = add(source, format="csv", encoding="johab")
    assert output.read_text(encoding="utf-8-sig") == RESULT


@settings(max_examples=40)
@given(st.lists(st.lists(st.text('가a ,;"\r\n=', max_size=6), min_size=2, max_size=2), max_size=5))
def test_the_other_cells_are_unchanged(tmp_path_factory, rows):
    rows = [["id", "ko", "note"], *([str(n), *row] for n, row in enumerate(rows))]
    csv.writer(text := io.StringIO()).writerows(rows)
    result = add_to_text(tmp_path_factory.mktemp("csv"), text.getvalue(), "ko")
    assert [row[:2] + row[3:] for row in csv.reader(io.StringIO(result, newline=""))] == rows


def test_a_csv_is_translated_in_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "SECTION_ROWS", 2)
    (source := tmp_path / "in.csv").write_text(f"{TABLE}3,수식, 또,1\n", encoding="utf-8")
    output, notices = add(source, "문장")
    assert output.read_text(encoding="utf-8-sig").startswith(RESULT)
    assert [(n.code, n.message[:7]) for n in notices] == [
        ("extra-cells", "row 4: "),
        ("number", "row 3: "),
    ]


def test_ids_are_not_taken_for_english(tmp_path):
    (source := tmp_path / "in.csv").write_text("id,text\nA_1,Good day\nA_2,Bye now\n")
    assert "text (ko)" in add(source, None, "en-ko")[0].read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        ("id,제목,본문\n1,잘 가,수식\n", None, r"(?s)several Korean.*--column.*2\. 제목.*3\. 본문"),
        ("id,text\n1,Bye\n", None, "no Korean column"),
        (TABLE, "없음", "no column 없음 for --column"),
        (TABLE, 4, "no column 4"),
        ("", None, "no rows"),
        (TABLE + "3,가,1\n" * 400 + '4,"가', None, "line 404: a quoted cell"),
    ],
    ids=["several", "none", "name", "number", "empty", "quote"],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, content, column, message):
    with pytest.raises(CorpusError, match=message):
        add_to_text(tmp_path, content, column)
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_the_output_is_another_file_of_the_same_kind(tmp_path):
    (source := tmp_path / "in.csv").write_text(TABLE, encoding="utf-8")
    for output, message in ((source, "would replace"), (tmp_path / "out.xlsx", r"in \.csv")):
        with pytest.raises(HanyeongError, match=message):
            translate_file(Dictionary(), source, output)


def workbook(folder, more=lambda book, sheet: None):
    with xlsxwriter.Workbook(folder / "in.xlsx") as book:
        sheet = book.add_worksheet("목록")
        sheet.write_row("A2", ["id", "문장", "값"], book.add_format({"bold": True}))
        sheet.write_row("A3", [1, "잘 가", 5])
        sheet.write_row("A4", [2, "수식", "https://example.com/"])
        sheet.set_column("B:B", 40)
        sheet.set_column("C:D", 5)
        book.add_worksheet("other").write_row("A1", [1, 2])
        more(book, sheet)
    return folder / "in.xlsx"


def test_a_workbook_keeps_its_sheets_styles_and_links(tmp_path):
    output, notices = add(workbook(tmp_path))
    values = CalamineWorkbook.from_path(output)
    assert values.get_sheet_by_name("목록").to_python() == [
        ["id", "문장", "문장 (en)", "값"],
        [1, "잘 가", "Bye", 5],
        [2, "수식", "=1+1", "https://example.com/"],
    ]
    assert values.get_sheet_by_name("other").to_python() == [[1, 2]]
    sheet = openpyxl.load_workbook(output)["목록"]
    assert sheet["C2"].font.bold and sheet["C4"].data_type == "s"
    assert sheet["D4"].hyperlink and not sheet["C4"].hyperlink
    widths = [(each.min, each.max, int(each.width)) for each in sheet.column_dimensions.values()]
    assert widths == [(2, 3, 40), (4, 5, 5)]
    assert [each.code for each in notices] == ["skipped", "number"]
    assert notices[1].fields["place"] == "목록, row 3"
    assert notices[1].message == "목록, row 3: Lost."


def add_chart(book, sheet):
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "=목록!$C$3:$C$3"})
    sheet.insert_chart("F1", chart)


@pytest.mark.parametrize(
    ("more", "codes"),
    [
        (lambda book, sheet: book.worksheets()[1].write("A2", "=목록!C3"), {"formulas"}),
        (lambda book, sheet: sheet.merge_range("A1:C1", "보고서"), set()),
        (lambda book, sheet: sheet.autofilter("A2:C4"), set()),
        (lambda book, sheet: sheet.insert_textbox("F1", "메모"), {"not-kept"}),
        (add_chart, {"not-kept"}),
    ],
)
def test_no_cell_moves_where_something_refers_to_it(tmp_path, more, codes):
    output, notices = add(workbook(tmp_path, more), "문장")
    book = openpyxl.load_workbook(output)
    assert [cell.value for cell in book["목록"][3]] == [1, "잘 가", 5, "Bye"]
    assert {each.code for each in notices} == {"skipped", "number", "column-at-end", *codes}
    assert book["other"]["A2"].value == ("=목록!C3" if "formulas" in codes else None)


def test_a_chart_is_in_the_copy(tmp_path):
    output, _ = add(workbook(tmp_path, add_chart), "문장")
    assert len(openpyxl.load_workbook(output)["목록"]._charts) == 1


def test_a_formula_is_translated_by_its_value(tmp_path):
    source = workbook(tmp_path, lambda _, sheet: sheet.write_formula("B5", "=B3", None, "잘 가"))
    sheet = openpyxl.load_workbook(add(source)[0])["목록"]
    assert (sheet["B5"].value, sheet["D5"].value) == ("=B3", "Bye")


def test_a_damaged_workbook_is_named(tmp_path):
    source = workbook(tmp_path)
    source.write_bytes(source.read_bytes()[:900])
    with pytest.raises(CorpusError, match=r"in\.xlsx is damaged"):
        add(source)
