"""Word and PowerPoint files. python-docx and python-pptx make them, and lxml reads the results."""

import io
import re
import zipfile
from collections import Counter
from itertools import count

import docx
import pptx
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from helpers import run
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from pptx.chart.data import CategoryChartData

from hanyeong import CorpusError, SettingsError, Translator, translate_file
from hanyeong.documents import FORMATS, ooxml
from hanyeong.documents.protocol import Input
from hanyeong.translation.documents import placed_warnings, translate_section
from hanyeong.translation.results import Translation

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
A = "http://schemas.openxmlformats.org/drawingml/2006/main"
R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
NAMESPACES = f'xmlns:w="{W}" xmlns:a="{A}" xmlns:r="{R}" xmlns:v="urn:schemas-microsoft-com:vml"'


def translated(data, change, format="docx"):
    """The new file, the segments' texts, and the warnings."""
    notices = []
    file = Input("a", len(data), lambda: io.BytesIO(data), progress=notices.append, format=format)
    (section,) = FORMATS[format].read(file)
    written, results = translate_section(
        section, lambda texts: [Translation(text, change(text), -1.0) for text in texts]
    )
    texts = [segment.text for segment in section.segments]
    return written, texts, [*notices, *placed_warnings(section, results)]


def zipped(parts, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(output := io.BytesIO(), "w", compression) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return output.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def saved(document):
    document.save(output := io.BytesIO())
    return output.getvalue()


def r(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def mark(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def field(code, shown):
    code = f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return mark("begin") + code + mark("separate") + shown + mark("end")


def link(inside):
    return f'<w:hyperlink w:anchor="top">{inside}</w:hyperlink>'


def inserted(inside):
    return f'<w:ins w:id="7" w:author="Kim">{inside}</w:ins>'


def bookmark(name, inside):
    return f'<w:bookmarkStart w:id="{name}" w:name="{name}"/>{inside}<w:bookmarkEnd w:id="{name}"/>'


def text_box(inside):
    box = f"<v:textbox><w:txbxContent><w:p>{inside}</w:p></w:txbxContent></v:textbox>"
    return f"<w:r><w:pict><v:shape>{box}</v:shape></w:pict></w:r>"


def body(*paragraphs):
    inside = "".join(f"<w:p>{each}</w:p>" for each in paragraphs)
    return f"<w:document {NAMESPACES}><w:body>{inside}</w:body></w:document>"


def word_file(*paragraphs):
    return zipped({"word/document.xml": body(*paragraphs)})


BOLD = "<w:b/>"
DELETED = '<w:del w:id="8" w:author="Kim"><w:r><w:delText>지움</w:delText></w:r></w:del>'
NOTE = '<w:r><w:footnoteReference w:id="1"/></w:r>'
SPELLING = '<w:proofErr w:type="spellStart"/>'


def shown(data):
    """The paragraphs, with *bold*, [links], {insertions} and other marks spelled out."""

    def spell(element):
        name = etree.QName(element).localname
        inside = (element.text or "") + "".join(map(spell, element))
        if name == "r" and element.find(f"*/{{{W}}}b") is not None:
            return f"*{inside}*"
        forms = {"hyperlink": "[%]", "ins": "{%}", "del": "~%~", "instrText": "%:", "p": "%\n"}
        forms |= {"bookmarkStart": "(", "bookmarkEnd": ")", "footnoteReference": "¹"}
        forms |= {"tab": "\t", "br": "↵", "fldChar": "|"}
        return forms.get(name, "%").replace("%", inside)

    root = etree.fromstring(unzipped(data)["word/document.xml"])
    return spell(root).replace("**", "").removesuffix("\n")


KNOWN = {
    "설정 페이지를 여세요.": "Open the settings page.",
    "설정 페이지": "Settings page",
    "설정": "Settings",
    "여세요.": "Open",
    "이름": "Name",
    "그림 \ue000을 보세요.": "See figure \ue000.",
    "넓이는 5m\ue000이다.": "The area is 5m\ue000.",
    "the 1st day": "첫날",
    "태그": '<b> & "c"\0\x0b',
}
OPEN = "를 여세요."


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        (
            r("설정 페") + SPELLING + r("이지", '<w:rFonts w:hint="eastAsia"/>') + r(OPEN),
            "Open the settings page.",
        ),
        (r("설정 ", BOLD) + r("페이지", BOLD) + r(OPEN), "Open the *settings page*."),
        (r("설정", BOLD) + r(" ") + r("페이지", BOLD) + r(OPEN), "Open the *settings page*."),
        (r("설정 페이지를 여세요", BOLD) + r("."), "*Open the settings page.*"),
        (link(r("설정", BOLD) + r(" 페이지")) + r(OPEN), "Open the [*settings* page]."),
        (link(r("설정 페이지", BOLD)) + r(OPEN), "Open the [*settings page*]."),
        (
            field("HYPERLINK x", r("설정 페이지")) + r(OPEN),
            "Open the |HYPERLINK x:|settings page|.",
        ),
        (inserted(r("설")) + inserted(r("정")) + r(" 페이지" + OPEN), "Open the {settings} page."),
        (r("설정") + inserted(r(" ")) + r("페이지" + OPEN), "Open the settings page."),
        (r("설정 페") + DELETED + r("이지" + OPEN), "Open the settings page.~지움~"),
        (r("설정 페") + bookmark("_GoBack", "") + r("이지" + OPEN), "(Open the settings page.)"),
        (bookmark("_Ref1", r("설정 페이지")) + r(OPEN), "Open the (settings page)."),
        (r("설정 페이지" + OPEN) + NOTE, "Open the settings page.¹"),
        (r("그림 ") + field("SEQ x", r("3")) + r("을 보세요."), "See figure |SEQ x:|3|."),
        (
            r("넓이는 5m") + r("2", '<w:vertAlign w:val="superscript"/>') + r("이다."),
            "The area is 5m2.",
        ),
        (r("the 1") + r("st", '<w:vertAlign w:val="superscript"/>') + r(" day"), "첫날"),
        ("<w:r><w:t>이름</w:t><w:tab/><w:t>설정</w:t><w:br/></w:r>", "Name\tSettings↵"),
        (r(" 이름 ") + r("   설정 "), " Name    Settings "),
        (link(r("이름")) + r(" ") + link(r("설정")), "[Name] [Settings]"),
        (r("이름") + text_box(r("설정")), "NameSettings\n"),
        (
            r("설정", '<w:rFonts w:asciiTheme="minor"/>') + r(" 페이지" + OPEN),
            "Open the settings page.",
        ),
        (r("태그"), '<b> & "c"'),
    ],
)
def test_a_sentence_is_translated_whole_and_its_marks_land_on_its_words(paragraph, expected):
    written, _, warnings = translated(word_file(paragraph), KNOWN.__getitem__)
    assert shown(written) == expected
    assert {warning.code for warning in warnings} <= {"not-translated"}


def test_a_table_of_contents_is_translated_but_for_its_page_numbers():
    def entry(title):
        return link(r(title) + "<w:r><w:tab/></w:r>" + field("PAGEREF x", r("2")))

    start = field("TOC", "").removesuffix(mark("end"))
    written, *_ = translated(
        word_file(start + entry("이름"), entry("설정") + mark("end")), KNOWN.get
    )
    assert shown(written) == "|TOC:|[Name\t|PAGEREF x:|2|]\n[Settings\t|PAGEREF x:|2|]|"


def test_a_sign_from_a_symbol_font_keeps_its_font():
    arrow = a("\uf0e0", "", '<a:sym typeface="Wingdings"/>')
    source = make_pptx([a("이름 ") + arrow + a(" 설정")])
    written, *_ = translated(source, lambda text: "Name \ue000 Settings", "pptx")
    (line,) = pptx.Presentation(io.BytesIO(written)).slides[0].shapes.title.text_frame.paragraphs
    fonts = [(each.text, each._r.xpath(".//@typeface")) for each in line.runs]
    assert fonts == [("Name ", []), ("\uf0e0", ["Wingdings"]), (" Settings", [])]


def test_a_warning_names_the_part_and_the_first_words():
    _, _, (warning,) = translated(word_file(r("설정 페이지" + OPEN)), lambda text: "")
    assert warning.message.startswith("document, at “설정 페이지를 여세요.”: ")


@pytest.mark.parametrize(
    ("paragraph", "kind"),
    [
        (DELETED, "deleted text"),
        (field("REF x", r("제목")), "fields"),
        (f'<w:fldSimple w:instr="TITLE">{r("제목")}</w:fldSimple>', "fields"),
        (
            f"<w:sdt><w:sdtPr><w:dataBinding/></w:sdtPr><w:sdtContent>{r('제목')}</w:sdtContent></w:sdt>",
            "fields",
        ),
        (r("비밀", "<w:vanish/>"), "hidden text"),
        ('<oMath xmlns="math"><r><t>속도</t></r></oMath>', "equations"),
        ('<w:r><w:drawing><docPr descr="고양이"/></w:drawing></w:r>', "alt text"),
        ('<w:r><w:pict><v:textpath string="대외비"/></w:pict></w:r>', "WordArt and watermarks"),
        ("<w:r><w:object><OLEObject/></w:object></w:r>", "embedded files"),
        (f"<w:unknown>{r('제목')}</w:unknown>", "other text"),
    ],
)
def test_what_is_left_untranslated_stays_and_is_named(paragraph, kind):
    data = word_file(r("이름") + "<w:r><w:tab/></w:r>" + paragraph)
    written, texts, (warning,) = translated(data, KNOWN.get)
    assert (texts, shown(written)) == (["이름"], shown(data).replace("이름", "Name"))
    assert (warning.code, warning.warning) == ("not-translated", True)
    assert warning.message == f"These are left untranslated: {kind}."


def test_a_chart_has_its_title_translated_and_its_labels_named():
    deck, numbers = pptx.Presentation(), CategoryChartData()
    numbers.categories = ["서울"]
    numbers.add_series("sales", [1])
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    chart = shapes.add_chart(pptx.enum.chart.XL_CHART_TYPE.PIE, 0, 0, 9, 9, numbers).chart
    chart.chart_title.text_frame.text = "이름"
    written, texts, (warning,) = translated(saved(deck), KNOWN.get, "pptx")
    (shape,) = pptx.Presentation(io.BytesIO(written)).slides[0].shapes
    assert (texts, shape.chart.chart_title.text_frame.text) == (["이름"], "Name")
    assert "the labels of charts" in warning.message


def test_smartart_and_both_forms_of_a_slides_comments_are_translated():
    paragraph = f"<a:p {NAMESPACES}><a:r><a:t>이름</a:t></a:r></a:p>"
    parts = {
        "ppt/diagrams/data1.xml": f"<dataModel><pt><t>{paragraph}</t></pt></dataModel>",
        "ppt/comments/modernComment_1.xml": f"<cm><txBody>{paragraph}</txBody></cm>",
        "ppt/comments/comment1.xml": "<cm><text>이름\n이름</text></cm>",
    }
    written, _, warnings = translated(zipped(parts), KNOWN.get, "pptx")
    assert unzipped(written) == {k: v.replace("이름", "Name").encode() for k, v in parts.items()}
    assert not warnings


@pytest.mark.parametrize(
    "save",
    [
        lambda xml: xml.encode("utf-16"),
        lambda xml: xml.encode("utf-8-sig"),
        lambda xml: xml.replace("w:", "word:").replace("xmlns:w", "xmlns:word"),
        lambda xml: re.sub("(</?)w:", r"\1", xml).replace("xmlns:w", f'xmlns="{W}" xmlns:w'),
        lambda xml: xml.replace("<w:r>", "<!-- <w:r> --><w:r w:rsidR='>'>"),
        lambda xml: xml.replace("설정", "&#49444;<![CDATA[정]]>"),
    ],
)
def test_any_spelling_of_the_xml_gives_the_same_result(save):
    data = zipped({"word/document.xml": save(body(r("설정 페이지", BOLD) + r(OPEN)))})
    assert shown(translated(data, KNOWN.get)[0]) == "Open the *settings page*."


# Property tests. Each @ becomes a word that no other place has, so each can be followed.


def scrambled(text):
    return " ".join(text.upper().split()[::-1])


def joined(parts, separator, most=4):
    return st.lists(parts, min_size=1, max_size=most).map(separator.join)


def numbered(paragraphs):
    numbers = count(100)
    return [re.sub("@", lambda _: f"말{next(numbers)}x", each) for each in paragraphs]


word_runs = st.sampled_from(
    [
        r("@ @"),
        r("@ @", BOLD),
        r("@", "<w:i/>"),
        r("@") + SPELLING + r("끝", '<w:lang w:val="en-US"/>'),
        r("@") + DELETED + r("끝"),
        r("@") + bookmark("_GoBack", "") + r("끝"),
        "<w:r><w:t>@</w:t><w:tab/><w:t>@</w:t></w:r>",
    ]
)
word_phrases = joined(word_runs, r(" "), 2)
word_paragraphs = joined(
    word_runs
    | word_phrases.map(link)
    | word_phrases.map(inserted)
    | word_phrases.map(text_box)
    | word_phrases.map(lambda inside: field("HYPERLINK x", inside))
    | word_phrases.map(lambda inside: bookmark("_Ref1", inside))
    | st.sampled_from([NOTE, field("PAGE", r("1")), "<w:r><w:br/></w:r>"]),
    r(" "),
)


def a(text, attributes="", inside=""):
    return f"<a:r><a:rPr {attributes}>{inside}</a:rPr><a:t>{text}</a:t></a:r>"


slide_paragraphs = joined(
    st.sampled_from(
        [
            a("@ @"),
            a("@ @", 'b="1"'),
            a("@ @ @", "", '<a:hlinkClick r:id="" action="ppaction://noaction"/>'),
            a("@", 'lang="ko-KR" err="1"') + a("끝", 'lang="en-US" dirty="0"'),
            a("@\t@"),
            "<a:br/>",
            '<a:fld id="{1}" type="slidenum"><a:t>1</a:t></a:fld>',
        ]
    ),
    a(" "),
    6,
)


def fill(paragraph, content):
    paragraph._p.extend(etree.fromstring(f"<p {NAMESPACES}>{content}</p>"))


def make_docx(texts):
    document = docx.Document()
    (section,) = document.sections
    comment = document.add_comment(document.add_paragraph().add_run("의견"))
    cell = document.add_table(1, 2).cell(0, 1)
    for place, text in zip(
        [document, cell, section.header, section.footer, comment], texts, strict=False
    ):
        fill(place.add_paragraph(style="Heading 1"), text)
    for note, text in zip(["footnote", "endnote"], texts[5:], strict=True):
        xml = f'<w:{note}s {NAMESPACES}><w:{note} w:id="1"><w:p>{text}</w:p></w:{note}></w:{note}s>'
        kind = f"application/vnd.openxmlformats-officedocument.wordprocessingml.{note}s+xml"
        part = Part(PackURI(f"/word/{note}s.xml"), kind, xml.encode(), document.part.package)
        document.part.relate_to(part, f"{R}/{note}s")
    return saved(document)


def make_pptx(texts):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    cell = slide.shapes.add_table(1, 2, 0, 0, 9, 9).table.cell(0, 1)
    boxes = [
        each.add_textbox(0, 0, 9, 9)
        for each in (slide.shapes, slide.shapes.add_group_shape().shapes)
    ]
    places = [*slide.placeholders, cell, *boxes, slide.notes_slide.notes_placeholder]
    for place, text in zip(places, texts, strict=False):
        fill(place.text_frame.paragraphs[0], text)
    return saved(deck)


def structure(element, change):
    """The tree. A paragraph is its lines, each with its marks, its words and their looks."""
    name = etree.QName(element).localname
    if name != "p":
        return element.tag, dict(element.attrib), [structure(child, change) for child in element]
    lines, is_link = [["", [], Counter()]], False  # the text, the look of each letter, the marks
    for each in element.iter():
        if next(each.iterancestors("{*}p"), None) is not element:
            continue
        name = etree.QName(each).localname
        if name in ("tab", "br"):
            lines += [[name, [name] * len(name), Counter()], ["", [], Counter()]]
        elif name == "t":
            tests = ["../*/*[local-name()='b']", "../*/@b", "../*/*[local-name()='i']"]
            tests += ["../*/*[local-name()='hlinkClick']"]
            around = (etree.QName(parent).localname for parent in each.iterancestors())
            look = (*(bool(each.xpath(test)) for test in tests), is_link, *around)
            for index, text in enumerate(each.text.split("\t")):
                lines += [["", [], Counter()]] if index else []
                lines[-1][0] += text
                lines[-1][1] += [look] * len(text)
        elif name == "p":
            lines[-1][2][str(structure(each, change))] += 1
        elif name not in ("r", "rPr", "proofErr") and not each.getparent().tag.endswith("rPr"):
            lines[-1][2][name, *each.values(), each.text] += 1
            is_link = each.text == "HYPERLINK x" or (is_link and "end" not in each.values())
    return [
        (
            sorted(
                (change(word[0]), sorted(set(looks[word.start() : word.end()])))
                for word in re.finditer(r"말\w{4}끝?|\w", text)
            ),
            sorted(marks.items(), key=str),
        )
        for text, looks, marks in lines
    ]


KINDS = {
    "docx": (make_docx, word_paragraphs, docx.Document),
    "pptx": (make_pptx, slide_paragraphs, pptx.Presentation),
}


@pytest.mark.parametrize("format", KINDS)
@settings(max_examples=8)
@given(st.data())
def test_a_copy_changes_no_byte_and_scrambled_words_keep_their_marks(format, data):
    make, paragraphs, load = KINDS[format]
    source = make(numbered(data.draw(st.lists(paragraphs, min_size=7, max_size=7))))
    before = unzipped(source)
    assert list(unzipped(translated(source, str, format)[0]).items()) == list(before.items())

    written = translated(source, scrambled, format)[0]
    load(io.BytesIO(written))
    after = unzipped(written)
    assert list(after) == list(before)
    for name, content in before.items():
        if "말".encode() in content:
            expected = structure(etree.fromstring(content), lambda word: word.replace("x", "X"))
            assert structure(etree.fromstring(after[name]), str) == expected
        else:
            assert after[name] == content


@settings(max_examples=40)
@given(
    st.recursive(
        word_runs
        | st.sampled_from([*map(mark, ["begin", "separate", "end"]), NOTE, r(", ", BOLD)]),
        lambda inside: joined(inside | inside.map(link) | inside.map(inserted), ""),
        max_leaves=12,
    ),
    st.integers(0, 30),
    st.sampled_from([scrambled, lambda text: "네", lambda text: f"{text} </w:t> {text}"]),
)
def test_marks_out_of_order_and_any_translation_lose_no_mark(paragraph, depth, change):
    def marks(data):
        root = etree.fromstring(unzipped(data)["word/document.xml"])
        names = ["fldChar", "hyperlink", "footnoteReference", "bookmarkEnd", "tab", "del"]
        return Counter(each.tag for each in root.iter(*(f"{{*}}{name}" for name in names)))

    for _ in range(depth):
        paragraph = link(r("@ ", BOLD) + paragraph)
    source = word_file(*numbered([paragraph]))
    assert marks(translated(source, change)[0]) == marks(source)


def with_entity(declaration):
    xml = f"<!DOCTYPE d [<!ENTITY e {declaration}>]>" + body(r("&e;"))
    return zipped({"word/document.xml": xml})


GOOD = word_file(r("이름"))
ENTRY = GOOD.index(b"PK\1\2")  # in the archive's directory; the flags are at 8 and the size at 24
BAD = {
    "empty": (b"", "damaged"),
    "cut off": (GOOD[:-30], "damaged"),
    "changed bytes": (GOOD[:60] + bytes(9) + GOOD[69:], "damaged"),
    "false size": (GOOD[: ENTRY + 24] + b"\5\0\0\0" + GOOD[ENTRY + 28 :], "damaged"),
    "bzip2": (zipped(unzipped(GOOD), zipfile.ZIP_BZIP2), "compression"),
    "broken XML": (word_file("<w:r>"), "word/document.xml: mismatched tag"),
    "not UTF-8": (zipped({"word/document.xml": body(r("이름")).encode("cp949")}), "damaged"),
    "another zip": (zipped({"xl/workbook.xml": "<a/>"}), "not a Word or PowerPoint file"),
    "encrypted": (bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504), "password"),
    "encrypted zip": (GOOD[: ENTRY + 8] + b"\1" + GOOD[ENTRY + 9 :], "password"),
    "entity": (with_entity('"이름"'), "DOCTYPE"),
    "external entity": (with_entity('SYSTEM "missing.txt"'), "DOCTYPE"),
    "deep": (word_file("<w:ins>" * 2000 + "</w:ins>" * 2000), "limit of 120 deep"),
    "large": (GOOD[: ENTRY + 27] + b"\x10" + GOOD[ENTRY + 28 :], "limit of 100 MB of XML"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_file_is_refused_with_its_cause(case):
    data, cause = BAD[case]
    with pytest.raises(CorpusError, match=cause):
        translated(data, str)


@pytest.mark.parametrize(
    ("limit", "part", "cause"),
    [("MAX_XML_BYTES", "word/a.png", "MB of content"), ("MAX_TAGS", "word/a.xml", "1,000 tags")],
)
def test_a_small_file_that_unpacks_to_too_much_is_refused(monkeypatch, limit, part, cause):
    monkeypatch.setattr(ooxml, limit, 1000)
    with pytest.raises(CorpusError, match=cause):
        translated(zipped(unzipped(GOOD) | {part: "<a/>" * 100_000}), str)


def test_the_deepest_nesting_allowed_is_translated():
    paragraph = r("이름")
    for _ in range(19):
        paragraph = r("이름") + text_box(paragraph)
    assert shown(translated(word_file(paragraph), KNOWN.get)[0]).count("Name") == 20


def test_a_real_model_translates_both_and_never_to_standard_output(trained, tmp_path):
    source, output = tmp_path / "a.docx", tmp_path / "b.docx"
    source.write_bytes(make_docx([r("비가 ") + SPELLING + r("와요.")] * 7))
    translator = Translator.load(trained)
    translate_file(translator, source, output)
    assert docx.Document(output).paragraphs[-1].text == "It is raining."
    with pytest.raises(SettingsError, match="no format 'docx'"):
        translator.translate("비가 와요.", format="docx")

    source, output = tmp_path / "a.PPTX", tmp_path / "b.pptx"
    source.write_bytes(make_pptx([a("비가 와요.")]))
    translate_file(translator, source, output)
    assert pptx.Presentation(output).slides[0].shapes.title.text == "It is raining."
    done = run("translate", trained, "-i", source)
    assert (done.returncode != 0, done.stdout) == (True, b"")
    assert b"-o" in done.stderr
