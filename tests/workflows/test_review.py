"""The whole loop: translate, correct the review file, and translate again."""

import csv
import json
import re
from xml.etree import ElementTree

import docx
import openpyxl
import polib
import pptx
import pytest
from helpers import TINY, messages, snapshot, write_tsv
from typer.testing import CliRunner

from hanyeong import CorpusError, SettingsError, read_corpus, train, translate_file
from hanyeong.cli import app
from hanyeong.documents import FORMATS

KO, EN = "비가 와요.", "It is raining."
MARKDOWN = f"""# {KO}

[설정](/settings)에서 `debug`를 켜세요. ![](on.png)

- 뷁뷁 꿹꿹 쉟쉟
- 내일 만나자.
"""
PO = f"""msgid "{KO}"
msgstr ""

msgid "열기(_O)"
msgstr ""

#, c-format
msgid "%s의 파일 %d개\\n"
msgstr ""
"""


def command(*arguments):
    arguments = ["translate", *map(str, arguments)]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def read_rows(path):
    if path.suffix == ".csv":
        with path.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))
    header, *rows = openpyxl.load_workbook(path).active.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def write_rows(path, rows):
    cells = [list(rows[0]), *(list(row.values()) for row in rows)]
    if path.suffix == ".csv":
        with path.open("w", encoding="cp949", newline="") as file:  # as a Korean Excel does
            csv.writer(file).writerows(cells)
    else:
        book = openpyxl.Workbook()
        for row in cells:
            book.active.append(row)
        book.save(path)


def correct(path, corrections):
    rows = read_rows(path)
    assert corrections.keys() <= {row["source"] for row in rows}
    write_rows(path, [row | {"correction": corrections.get(row["source"])} for row in rows])


@pytest.fixture(scope="module")
def translator(scripted):
    return scripted(lambda text: re.sub("[가-힣]+", "word", text))


@pytest.fixture
def review(translator, tmp_path):
    source, review = write(tmp_path / "in.txt", f"{KO}\n눈이 와요.\n"), tmp_path / "review.xlsx"
    translate_file(translator, source, tmp_path / "out.txt", review=review)
    return review


@pytest.mark.parametrize("name", ["review.xlsx", "review.csv"])
def test_the_loop_on_markdown(trained, tmp_path, name):
    source, review, second = write(tmp_path / "a.md", MARKDOWN), tmp_path / name, tmp_path / "2.csv"
    first = command(trained, "-i", source, "--review", review).splitlines()
    rows = read_rows(review)
    assert sorted(row["place"] for row in rows) == ["line 1", "line 3", "line 5", "line 6"]
    assert (sure := [float(row["confidence"]) for row in rows]) == sorted(sure)
    assert not any(row["correction"] for row in rows)

    tagged = "<1>설정</1>에서 `debug`를 켜세요. <2/>"
    correct(review, {tagged: "<2/> Turn `debug` on in <1>Settings</1>.", "뷁뷁 꿹꿹 쉟쉟": "2 * 3"})
    again = command(trained, "-i", source, "--memory", review, "--review", second).splitlines()
    assert again[2] == "![](on.png) Turn `debug` on in [Settings](/settings)."
    assert again[4] == r"- 2 \* 3"
    assert (again[0], again[5]) == (first[0], first[5]) == (f"# {EN}", "- See you tomorrow.")
    origins = {row["place"]: row["origin"] for row in read_rows(second)}
    assert origins == {"line 1": "model", "line 3": "memory", "line 5": "memory", "line 6": "model"}


def test_the_loop_on_a_po_file(trained, tmp_path):
    source, review = write(tmp_path / "a.pot", PO), tmp_path / "review.xlsx"
    assert all(
        entry.fuzzy for entry in polib.pofile(command(trained, "-i", source, "--review", review))
    )
    correct(review, {"열기": "Open", "%1$s의 파일 %2$d개": "%2$d files of %1$s"})
    written = command(trained, "-i", source, "--memory", review)
    expected = [(EN, True), ("_Open", False), ("%2$d files of %1$s\n", False)]
    assert [(entry.msgstr, entry.fuzzy) for entry in polib.pofile(written)] == expected
    # The result is a memory in turn, without its fuzzy entry.
    assert command(trained, "-i", source, "--memory", write(tmp_path / "en.po", written)) == written


def test_only_an_exact_match_needs_no_review(translator, tmp_path):
    memory = write_tsv(tmp_path / "m.tsv", [("3쪽", "Page 3"), ("%d개", "%d items")])
    po = 'msgid "3쪽"\nmsgstr ""\n\nmsgid "4쪽"\nmsgstr ""\n\n'
    po += 'msgid "%d개"\nmsgid_plural "%d개"\nmsgstr[0] ""\nmsgstr[1] ""\n'
    written = translator.translate(po, format="po", memory=memory).text
    assert [entry.fuzzy for entry in polib.pofile(written)] == [False, True, True]

    for version, unit, awaiting in [
        (
            "1.2",
            "<trans-unit id='{0}'><source>{0}쪽</source></trans-unit>",
            "needs-review-translation",
        ),
        ("2.0", "<unit id='{0}'><segment><source>{0}쪽</source></segment></unit>", "initial"),
    ]:
        xliff = f"<xliff version='{version}'><file>{unit.format(3)}{unit.format(4)}</file></xliff>"
        written = translator.translate(xliff, format="xliff", memory=memory).text
        marked = ElementTree.fromstring(written).iterfind(".//*[@state]")
        assert [each.get("state") for each in marked] == ["translated", awaiting]
        assert list(read_corpus(write(tmp_path / "a.xlf", written))) == [("3쪽", "Page 3")]


def write_docx(path):
    document = docx.Document()
    paragraph = document.add_paragraph()
    paragraph.add_run("비가").bold = True
    paragraph.add_run(" 와요.")
    document.save(path)


def write_pptx(path):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = KO
    deck.save(path)


def write_xlsx(path):
    write_rows(path, [{"문장": KO}])


SAMPLES = {
    **dict.fromkeys(["text", "markdown", "mdx"], "{}\n"),
    **dict.fromkeys(["csv", "tsv"], "문장\n{}\n"),
    "html": "<p>{}</p>",
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n{}\n",
    "vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n{}\n",
    "smi": "<SAMI><BODY><SYNC Start=1000><P Class=KRCC>{}\n</BODY></SAMI>",
    "ass": "[Events]\nFormat: Start, End, Text\nDialogue: 0:00:01.00,0:00:02.00,{}\n",
    "po": 'msgid "{}"\nmsgstr ""\n',
    "xliff": "<xliff><file><trans-unit><source>{}</source></trans-unit></file></xliff>",
    "json": '["{}"]',
    "yaml": "a: {}\n",
    "properties": "a={}\n",
    "android": '<resources><string name="a">{}</string></resources>',
}
READERS = {
    "docx": lambda path: "".join(
        f"*{run.text}*" if run.bold else run.text for run in docx.Document(path).paragraphs[0].runs
    ),
    "pptx": lambda path: pptx.Presentation(path).slides[0].shapes.title.text,
    **dict.fromkeys(["xlsx", "xlsm"], lambda path: openpyxl.load_workbook(path).active["B2"].value),
}


@pytest.mark.parametrize("format", FORMATS)
def test_a_correction_holds_in_every_format(translator, tmp_path, format):
    suffix, review = FORMATS[format].suffixes[0], tmp_path / "review.csv"
    source, output = tmp_path / f"in{suffix}", tmp_path / f"out{suffix}"
    if format in SAMPLES:
        write(source, SAMPLES[format].format(KO))
    else:
        {"docx": write_docx, "pptx": write_pptx}.get(format, write_xlsx)(source)
    translate_file(translator, source, output, review=review)
    is_bold = format == "docx"
    correct(review, {"<1>비가</1> 와요.": "Down <1>rain</1>."} if is_bold else {KO: "Down rain."})
    translate_file(translator, source, output, memory=review)
    written = READERS.get(format, lambda path: path.read_text(encoding="utf-8"))(output)
    assert ("Down *rain*." if is_bold else "Down rain.") in written


@pytest.mark.parametrize(
    ("correction", "expected", "warns"),
    [
        ("word is on: <2/>", "[word](/s) is on: ![](a.png)", False),
        ("</1>word<1> is on: <2/>", "[word](/s) is on: ![](a.png)", False),
        ("<1>Settings</1> are on", "[Settings](/s) are on![](a.png)", True),
    ],
    ids=["no pair", "a pair in the wrong order", "no placeholder"],
)
def test_a_correction_cannot_lose_markup(translator, tmp_path, correction, expected, warns):
    memory = write_tsv(tmp_path / "m.tsv", [("<1>설정</1> 켬: <2/>", correction)])
    result = translator.translate("[설정](/s) 켬: ![](a.png)", format="markdown", memory=memory)
    assert (result.text, bool(result.warnings)) == (expected, warns)


def test_a_row_has_its_warnings_and_its_nearest_match(scripted, tmp_path):
    near = ("파일을 휴지통에 3개 둡니다.", "Put 3 files in the trash.")
    source, review = (
        write(tmp_path / "in.txt", "\n사진을 휴지통에 3개 둡니다.\n"),
        tmp_path / "r.xlsx",
    )
    memory = write_tsv(tmp_path / "m.tsv", [near])
    translator = scripted(lambda _: "Put photos in the trash.")
    translate_file(translator, source, tmp_path / "out", memory=memory, review=review)
    (row,) = read_rows(review)
    assert (row["place"], row["translation"]) == ("line 2", "Put photos in the trash.")
    assert (row["match source"], row["match translation"], row["match"]) == (*near, 87)
    assert "3" in row["warnings"]


def test_text_stays_text_in_a_review(translator, tmp_path):
    source, text = write(tmp_path / "in.txt", "=합계(A1)\n"), "=합계(A1)"
    for name in ("r.xlsx", "r.csv"):
        translate_file(translator, source, tmp_path / "out", review=tmp_path / name)
    cell = openpyxl.load_workbook(tmp_path / "r.xlsx").active["B2"]
    assert (cell.value, cell.data_type) == (text, "s")
    correct(tmp_path / "r.csv", {f" {text}": "Sum"})
    assert translator.translate(text, memory=tmp_path / "r.csv").text == "Sum"


def test_unreviewed_rows_are_not_approved(translator, review):
    for _ in range(2):  # the second time, its index is in the cache
        events = []
        assert translator.translate(KO, memory=review, progress=events.append).origin == "model"
        assert "has no corrections yet" in messages(events, "memory")[0]
    with pytest.raises(CorpusError, match="column `correction`"):
        list(read_corpus(review))


def test_a_review_is_a_corpus_of_its_corrections_without_their_tags(review, corpus, tmp_path):
    correct(review, {KO: "It <1>pours</1>."})
    assert list(read_corpus(review)) == [(KO, "It pours.")]
    events, valid = [], write_tsv(tmp_path / "valid.tsv", [("춥다.", "It is cold.")])
    train(
        [corpus, review],
        tmp_path / "m",
        valid=valid,
        steps=1,
        settings=TINY,
        progress=events.append,
    )
    assert "Kept 17 of 18 rows. Dropped: 1 no correction." in messages(events, "dropped")


def test_a_review_of_english_is_read_the_right_way_round(scripted, tmp_path):
    source, review = write(tmp_path / "in.txt", f"{EN}\nWi-Fi on\n"), tmp_path / "r.csv"
    translate_file(scripted(lambda _: "모델", "en-ko"), source, tmp_path / "out", review=review)
    correct(review, {EN: KO, "Wi-Fi on": "Wi-Fi ON"})
    assert sorted(read_corpus(review)) == [("Wi-Fi ON", "Wi-Fi on"), (KO, EN)]


@pytest.mark.parametrize("name", ["r.csv", "r.xlsx"])
def test_a_long_review_may_follow_an_empty_one_and_be_corrected_at_its_end(
    translator, tmp_path, name
):
    for lines in ([], [f"{chr(0xAC00 + n)} 항목" for n in range(310)]):
        source = write(tmp_path / "in.txt", "\n".join(lines))
        translate_file(translator, source, tmp_path / "out", review=tmp_path / name)
    last = read_rows(tmp_path / name)[-1]["source"]
    correct(tmp_path / name, {last: "The last item"})
    assert list(read_corpus(tmp_path / name)) == [(last, "The last item")]


def test_columns_may_be_moved_added_or_deleted(review):
    rows = [
        {"메모": "확인함", "Correction": "It pours.", "Source": KO, "translation": EN},
        {"메모": "", "Correction": "", "Source": "눈이 와요.", "translation": "It snows."},
    ]
    write_rows(review, rows)
    assert list(read_corpus(review)) == [(KO, "It pours.")]


def test_a_review_without_its_corrections_is_not_taken_for_a_corpus(review):
    rows = read_rows(review)
    write_rows(review, [{k: v for k, v in row.items() if k != "correction"} for row in rows])
    with pytest.raises(CorpusError, match="is a review file, and needs"):
        list(read_corpus(review))


def test_a_review_never_replaces_someone_s_work(translator, review, tmp_path):
    def translate(path):
        translate_file(translator, tmp_path / "in.txt", tmp_path / "out.csv", review=path)

    translate(review)  # nobody has written in it yet
    with pytest.raises(SettingsError, match="both the review and"):
        translate_file(
            translator, tmp_path / "in.txt", tmp_path / "o", review=review, memory=review
        )
    correct(review, {KO: "It pours."})
    other = write(tmp_path / "terms.csv", "ko,en\n비,rain\n")
    before = snapshot(tmp_path)
    for path, cause in [
        (review, "would replace"),
        (other, "would replace"),
        (tmp_path / "review.txt", r"\.xlsx or \.csv"),
    ]:
        with pytest.raises(SettingsError, match=cause):
            translate(path)
    with pytest.raises(SettingsError, match="would replace"):
        translate_file(translator, tmp_path / "in.txt", review, memory=review)
    with pytest.raises(SettingsError, match="both the review and"):
        translate_file(
            translator, tmp_path / "in.txt", tmp_path / "a.csv", review=tmp_path / "a.csv"
        )
    assert snapshot(tmp_path) == before


def test_json_gives_a_line_for_each_segment_of_a_document(trained, tmp_path):
    memory = write_tsv(tmp_path / "m.tsv", [("<1>비가</1> 와요.", "It <1>pours</1>.")])
    write_docx(source := tmp_path / "in.docx")
    (line,) = map(
        json.loads, command(trained, "-i", source, "--json", "--memory", memory).splitlines()
    )
    assert (line["text"], line["origin"], line["confidence"]) == ("It <1>pours</1>.", "memory", 1)
    source = write(tmp_path / "in.md", f"# {KO}\n\n    code\n\n내일 만나자.\n")
    lines = map(json.loads, command(trained, "-i", source, "--json").splitlines())
    assert [(line["place"], line["text"], line["origin"]) for line in lines] == [
        ("line 1", EN, "model"),
        ("line 5", "See you tomorrow.", "model"),
    ]
