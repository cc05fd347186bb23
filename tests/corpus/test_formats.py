import csv
import unicodedata

import openpyxl
import pytest
from corpus.corpus_files import (
    FORMATS,
    HEADER,
    PAIRS,
    as_json,
    delimited,
    jsonl,
    numbered,
    ods,
    po,
    read,
    read_aloud,
    refusal,
    save,
    tsv,
    xls,
    xlsx,
)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_unicode_separator_ends_no_line(tmp_path, end):
    ko = save(tmp_path / "a.txt", f"하나\u2028둘{end}셋\x85넷{end}")
    en = save(tmp_path / "b.txt", f"one two{end}three four")
    assert read([en, ko]) == [("하나 둘", "one two"), ("셋 넷", "three four")]


def test_aligned_files_of_different_lengths(tmp_path):
    ko = save(tmp_path / "a.ko", "봄\n여름\n가을\n")
    en = save(tmp_path / "a.en", "spring\nsummer\nautumn\nwinter\n")
    assert "a.ko has 3 lines and a.en has 4" in refusal([ko, en])


def test_an_empty_line_shifts_nothing(tmp_path):
    save(tmp_path / "a.ko", "봄\n\n가을\n\n\n")
    save(tmp_path / "a.en", "spring\nsummer\nautumn\n")
    pairs, said = read_aloud(tmp_path)
    assert pairs == [("봄", "spring"), ("가을", "autumn")]
    assert "1 empty" in said


def test_one_side_alone_asks_for_the_other(tmp_path):
    assert "other language's file" in refusal(save(tmp_path / "a.ko", "네, 봄이에요.\n여름\n"))


@pytest.mark.parametrize(
    "pairs",
    [
        [('"가자', '"Go'), ("좋아", "Fine")],
        [('"가자', "Go"), ('좋아"', "Fine")],
        [("가자", '"Go'), ("좋아", 'Fine"')],
        [("가자", '"Go'), ('좋아"', "Fine")],
        [('"가자."', '"Go."'), ("좋아", "Fine")],
        [('"가자" 했다', '"Go," I said'), ('""는 비었다', '"" is empty')],
    ],
)
def test_quotes_in_a_plain_tsv_are_text(tmp_path, pairs):
    assert read(save(tmp_path / "a.tsv", tsv(pairs))) == pairs


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_tsv_saved_by_a_spreadsheet(tmp_path, quoting):
    text = delimited([*PAIRS, ("첫 줄\n둘째 줄", "One\nTwo")], "\t", quoting=quoting)
    path = save(tmp_path / "a.txt", text.encode("utf-16"))
    assert read(path) == [*PAIRS, ("첫 줄 둘째 줄", "One Two")]


@pytest.mark.parametrize("separator", ",;|\t")
@pytest.mark.parametrize(
    "top", [[], [HEADER], [("번역 자료, 2024년",), (), ("작성자", "Kim"), ("", ""), HEADER]]
)
def test_csv_however_it_was_saved(tmp_path, separator, top):
    rows = [(ko.replace(" ", "\r\n", 1), en) for ko, en in PAIRS]
    assert read(save(tmp_path / "a.csv", delimited([*top, *rows], separator))) == PAIRS


@pytest.mark.parametrize(
    "text",
    ["안녕;Hello, Tom\n", "sep=;\n안녕;Hello, Tom\n", '안녕, "Hello, Tom"', "안녕 ||| Hello, Tom"],
)
def test_a_comma_in_a_sentence_is_not_the_separator(tmp_path, text):
    assert read(save(tmp_path / "a.csv", text)) == [("안녕", "Hello, Tom")]


@pytest.mark.parametrize("separator", ";|\t")
def test_a_csv_in_which_most_rows_lack_the_separator(tmp_path, separator):
    rows = [("ko", "en"), PAIRS[0], *((ko,) for ko, _ in numbered(7))]
    assert read(save(tmp_path / "a.csv", delimited(rows, separator))) == PAIRS[:1]


def test_an_unquoted_comma_never_cuts_a_sentence_short(tmp_path):
    path = save(tmp_path / "a.csv", "ko,en\n봄,spring\n네,Yes, I see\n가을,autumn\n")
    pairs, said = read_aloud(path)
    assert pairs == [("봄", "spring"), ("가을", "autumn")]
    assert "1 extra cells" in said
    assert "a.csv, row 3 has 3 cells" in refusal(path, clean=False)


def test_an_unclosed_quote_in_a_csv(tmp_path):
    path = save(tmp_path / "a.csv", 'ko,en\n봄,spring\n가자,"Go\n가을,autumn\n')
    assert "a.csv, line 3" in refusal(path)


@pytest.mark.parametrize("name", ["book.xlsx", "comma.csv"])
def test_excels_escaped_line_break(tmp_path, name):
    path = save(tmp_path / name, FORMATS[name]([("첫 줄_x000D_\n둘째 줄", "Two lines")]))
    assert read(path) == [("첫 줄 둘째 줄", "Two lines")]


@pytest.mark.parametrize("name", ["book.xlsx", "book.xls", "comma.csv", "list.json"])
def test_cells_that_look_missing_or_numeric_are_text(tmp_path, name):
    rows = [("없음", "None"), ("해당 없음", "N/A"), ("일곱", 7), ("빈칸", None)]
    pairs, said = read_aloud(save(tmp_path / name, FORMATS[name](rows)))
    assert pairs == [("없음", "None"), ("해당 없음", "N/A"), ("일곱", "7")]
    assert "1 empty" in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize(
    "name", ["plain.tsv", "comma.csv", "list.json", "memory.tmx", "messages.po"]
)
def test_encodings(tmp_path, name, encoding):
    pairs = [("똠얌 주세요", "Tom yum please")]
    assert read(save(tmp_path / name, FORMATS[name](pairs).encode(encoding))) == pairs


def test_decomposed_hangul_in_text_headers_and_names(tmp_path):
    text = delimited(
        [("분야", "상황", *HEADER), *(("일상", "길에서 만남", *pair) for pair in PAIRS)]
    )
    save(tmp_path / unicodedata.normalize("NFD", "구어체.csv"), unicodedata.normalize("NFD", text))
    pairs, said = read_aloud(tmp_path, where={"분야": "일상"})
    assert pairs == PAIRS
    assert "구어체.csv: Korean from 원문" in said


@pytest.mark.parametrize(("name", "write"), [("a.xlsx", xlsx), ("a.xls", xls), ("a.ods", ods)])
def test_every_sheet_is_read_or_listed(tmp_path, name, write):
    english_first = [("English", "Korean"), *(pair[::-1] for pair in PAIRS[2:])]
    book = write(notes=[("읽어 주세요",)], one=[HEADER, *PAIRS[:2]], blank=[], two=english_first)
    pairs, said = read_aloud(save(tmp_path / name, book))
    assert pairs == PAIRS
    assert f"Skipped {name} [notes]" in said


def test_rows_and_columns_are_numbered_as_in_the_sheet(tmp_path):
    book = openpyxl.Workbook()
    for cell, text in {
        "B2": "제목",
        "B4": "원문",
        "C4": "번역문",
        "B5": "봄",
        "C5": "spring",
    }.items():
        book.active[cell] = text
    book.save(tmp_path / "a.xlsx")
    pairs, said = read_aloud(tmp_path / "a.xlsx", ko=2, en=3)
    assert pairs == [("봄", "spring")]
    assert "header in row 4" in said


def test_a_workbook_under_another_name(tmp_path):
    assert read(save(tmp_path / "a.csv", xlsx(PAIRS))) == PAIRS


RECORDS = [{"ko": ko, "en": en} for ko, en in PAIRS]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        jsonl(RECORDS),
        as_json(PAIRS),
        as_json({"tags": [{"id": 1}], "train": RECORDS[:2], "more": {"test": RECORDS[2:]}}),
        as_json([{**record, "score": float("nan"), "ner": [{"ko": "서울"}]} for record in RECORDS]),
    ],
    ids=["lines", "lists", "several lists", "NaN"],
)
def test_shapes_of_json(tmp_path, name, text):
    assert read(save(tmp_path / name, text)) == PAIRS


def test_nan_throughout_a_long_json_file(tmp_path):
    pairs = [(ko, f'"x": NaN {en}') for ko, en in numbered(3000)]
    records = [{"ko": ko, "en": en, "mt": float("nan")} for ko, en in pairs]
    assert read(save(tmp_path / "a.json", as_json(records))) == pairs


def test_a_bad_json_line_is_named(tmp_path):
    assert "a.jsonl, line 6" in refusal(save(tmp_path / "a.jsonl", jsonl(RECORDS) + '{"ko": "봄'))


def test_tmx_drops_markup_and_other_languages(tmp_path):
    text = """<!DOCTYPE tmx SYSTEM "tmx14.dtd"><tmx xmlns="http://www.lisa.org/tmx14"><body><tu>
        <tuv lang="FR"><seg>Enregistrer</seg></tuv>
        <tuv lang="EN">
        <seg><bpt i="1">&lt;b></bpt>Save<ept i="1">&lt;/b></ept> <hi>it</hi></seg></tuv>
        <tuv lang="KO"><note>메모</note><seg>저장하세요</seg></tuv></tu></body></tmx>"""
    assert read(save(tmp_path / "a.tmx", text)) == [("저장하세요", "Save it")]


def test_po_entries(tmp_path):
    text = po([]) + (
        'msgctxt "menu"\nmsgid ""\n"Open "\n"it"\nmsgstr "여세요\u2028\\n"\n\n'
        '#, fuzzy\nmsgid "Close"\nmsgstr "열기"\n\n'
        'msgid "Quit"\nmsgstr ""\n\n'
        '#~ msgid "Old"\n#~ msgstr "옛것"\n'
    )
    pairs, said = read_aloud(save(tmp_path / "ko.po", text))
    assert pairs == [("여세요", "Open it")]
    assert "2 empty" in said


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", "", "empty"),
        ("a.csv", "원문,번역문\n", "no rows"),
        ("a.csv", "ko,en\n봄,\n", "1 empty"),
        ("a.tsv", "one\tuno\ntwo\tdos\n", "no Korean column"),
        ("a.json", "[]", "no rows"),
        ("a.xlsx", xlsx(PAIRS)[:-200], "cut off"),
        ("a.xlsx", "<html>Sign in</html>", "damaged"),
        ("a.pdf", "%PDF-1.7", "PDF"),
        ("a.csv", "%PDF-1.7", "PDF"),
        ("a.hwp", "text", ".hwp is not a corpus format"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_a_file_without_pairs_is_an_error_even_beside_a_good_one(tmp_path, name, content, cause):
    message = refusal([save(tmp_path / "good.tsv", tsv(PAIRS)), save(tmp_path / name, content)])
    assert name in message
    assert cause in message
