"""TMX, XLIFF and PO as corpora."""

from xml.etree import ElementTree

import pytest
from corpus.corpus_files import PAIRS, numbered, po, read, read_aloud, refusal, save, tmx, xliff

from hanyeong.corpus import read_corpus
from hanyeong.corpus.survey import survey_corpus
from hanyeong.errors import CorpusError

DOOR = ("문을 여세요.", "Open the door.")
UNIT_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en"
trgLang="ko"><file id="f"><group id="g"><unit id="u">{}</unit></group></file></xliff>"""


def english(tmp_path, name, text):
    return read(save(tmp_path / name, text))[0].en


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("<ph>&lt;br/></ph>", " "),
        (r"<ph>\n</ph>", " "),
        ('<ph type="lb"/>', " "),
        ("<ept>&lt;/p></ept><bpt>&lt;p></bpt>", " "),
        ("<ph>&lt;b></ph>", ""),
        ("<ph>%1$s</ph>", "%1$s"),
        ("<ph>{name}</ph>", "{name}"),
        ('<ph x="2"/>', "{2}"),
        ('<ph x="2">&lt;img src="a.png"></ph>', "{2}"),
        ("&#11;", " "),
        ("\x0c", " "),
        ("&#x1;\x02&#xFFFF;", ""),
        ("&#38;&#x3C;&#10;", "&< "),
    ],
)
def test_codes_and_control_characters_in_tmx(tmp_path, code, text):
    content = tmx([("저장", "Save|it")]).replace("|", code)
    assert english(tmp_path, "a.tmx", content) == f"Save{text}it"


def test_control_characters_throughout_a_long_tmx_of_one_line(tmp_path):
    content = tmx(numbered(2000)).replace("Take bus ", "Take&#x0B;bus&#11;").replace("\n", "")
    assert read(save(tmp_path / "a.tmx", content)) == numbered(2000)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ('<g id="1">-</g>', "-"),
        ('<x id="1" ctype="lb"/>', " "),
        ('<x id="INTERPOLATION" equiv-text="{{ name }}"/>', "{{ name }}"),
        ('<x id="START_BOLD_TEXT" equiv-text="&lt;b>"/>', ""),
        ('<bx id="1"/><x id="2"/><ex id="1"/>', "{2}"),
    ],
)
def test_codes_in_xliff_1(tmp_path, code, text):
    content = xliff([("저장", "Save|it")]).replace("|", code)
    assert english(tmp_path, "a.xlf", content) == f"Save{text}it"


def test_segments_and_codes_in_xliff_2(tmp_path):
    unit = """<notes><note>메모</note></notes><originalData><data id="d">%s</data></originalData>
    <segment><source>Open <pc id="1">the</pc><cp hex="B"/><ph id="2" dataRef="d"/>.</source>
    <target><ph id="2" dataRef="d"/> 열기</target></segment>
    <ignorable><source> </source></ignorable>
    <segment state="final"><source>Yes</source><target>네</target></segment>
    <segment state="initial"><source>No</source><target>기계</target></segment>
    <segment state="translated" subState="x:needs-review"><source>A</source><target>기계</target>
    </segment><segment><source>Quit</source></segment>"""
    pairs, said = read_aloud(save(tmp_path / "a.xliff", UNIT_2.format(unit)))
    assert pairs == [("%s 열기", "Open the %s."), ("네", "Yes")]
    assert "3 empty" in said


@pytest.mark.parametrize(
    ("unit", "target", "kept"),
    [
        ("", 'state="translated"', True),
        ('approved="no"', 'state="translated"', True),
        ("", 'state="final" state-qualifier="mt-suggestion"', True),
        ('approved="no"', "", False),
        ("", 'state="new"', False),
        ("", 'state="needs-review-translation"', False),
        ("", 'state="translated" state-qualifier="leveraged-mt"', False),
    ],
)
def test_only_approved_text_is_read_from_xliff_1(tmp_path, unit, target, kept):
    marked = f"""<group><trans-unit id="x" {unit}><source>{DOOR[1]}</source>
    <alt-trans><target>제안</target></alt-trans><target {target}>{DOOR[0]}</target>
    </trans-unit></group></body>"""
    content = xliff(PAIRS).replace("</body>", marked)
    assert read(save(tmp_path / "a.xlf", content)) == PAIRS + [DOOR] * kept


def test_french_is_not_taken_for_english(tmp_path):
    content = xliff([("문", "La porte")]).replace('"en"', '"fr-FR"')
    assert "fr-FR is not Korean or English" in refusal(save(tmp_path / "a.xlf", content))


def test_po_plurals(tmp_path):
    text = po([]) + (
        'msgid "One file"\nmsgid_plural "%d files"\nmsgstr[0] "파일 %d개"\n\n'
        'msgid "A day"\nmsgid_plural "%d days"\nmsgstr[0] "%d일"\nmsgstr[1] "%d일"\n\n'
        'msgid "A man"\nmsgid_plural "Men"\nmsgstr[0] "남자"\nmsgstr[1] "남자들"\n\n'
    )
    pairs = [("파일 %d개", "%d files"), ("%d일", "%d days"), ("남자", "A man"), ("남자들", "Men")]
    assert read(save(tmp_path / "ko.po", text)) == pairs


@pytest.mark.parametrize(("name", "write"), [("ko.po", po), ("ko.xlf", xliff)])
def test_accelerators_and_credits_are_not_text(tmp_path, name, write):
    changed = {
        ("열기(_O)...", "_Open..."): ("열기...", "Open..."),
        ("끝내기 (&X)", "E&xit"): ("끝내기", "Exit"),
        ("찾아 바꾸기(&R)", "Find && &Replace"): ("찾아 바꾸기", "Find && Replace"),
        ("저장(~A)", "~Save"): ("저장", "Save"),
        ("my_file 편집(_E)", "Use my_file to _edit"): ("my_file 편집", "Use my_file to edit"),
        ("닫기", "_Close"): ("닫기", "Close"),
        ("_Open", "열기(_O)"): ("열기", "Open"),
    }
    same = [("_exit 호출", "Call _exit"), ("연구 개발", "R&D"), ("항목 (A)", "Item (A)")]
    credits = [("김철수 <kim@example.org>", "translator-credits"), ("김철수", "Your names")]
    path = save(tmp_path / name, write([*changed, *same, *credits]))
    assert read(path) == [*changed.values(), *same]


def test_a_written_tmx_is_plain_tmx(tmp_path):
    pairs = [*PAIRS, ("<b>가</b> & 나", "<b>A</b> & B")]
    corpus = read_corpus(save(tmp_path / "in.tmx", tmx(pairs)))
    survey_corpus(corpus, output=tmp_path / "out.tmx")
    root = ElementTree.parse(tmp_path / "out.tmx").getroot()
    assert [tuple(each.text for each in unit.iter("seg")) for unit in root.iter("tu")] == pairs
    assert [list(each.attrib.values()) for each in root.find("body/tu")] == [["ko"], ["en"]]
    with pytest.raises(CorpusError, match="no format to write"):
        survey_corpus(corpus, dropped=tmp_path / "dropped.tmx")
