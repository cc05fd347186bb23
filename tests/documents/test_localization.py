"""What each localization format changes, and what it keeps. The samples are model-written."""

import io
import json

import pytest

from hanyeong.documents import FORMATS, format_of
from hanyeong.documents.protocol import Input
from hanyeong.errors import CorpusError
from hanyeong.translation.documents import placed_warnings, translate_section
from hanyeong.translation.results import Translation


def run(format, text, change, direction="en-ko", encoding="utf-8"):
    """The translated file and its warnings. `change` is a function, or the texts that it knows."""
    data = text.encode(encoding)
    change = change.__getitem__ if isinstance(change, dict) else change
    file = Input("file", len(data), lambda: io.BytesIO(data), format=format, direction=direction)
    (section,) = FORMATS[format].read(file)
    written, results = translate_section(
        section, lambda texts: [Translation(each, change(each), -1.0) for each in texts]
    )
    return written.decode(), list(placed_warnings(section, results))


def translated(*arguments, **options):
    return run(*arguments, **options)[0]


def message(text, change, direction="en-ko"):
    return json.loads(translated("json", json.dumps([text]), change, direction))[0]


def test_json_changes_only_its_text():
    source = '{\n  "open": "파일을 엽니다.",\n  "close": "파일을 닫습니다",\n  "count": "{{count}}개의 항목"\n}\n'  # noqa: E501
    known = {
        "파일을 엽니다.": 'Open "file."',
        "파일을 닫습니다": "Close the file",
        "{{count}}개의 항목": "{{count}} items",
    }
    assert translated("json", source, known, "ko-en") == (
        '{\n  "open": "Open \\"file.\\"",\n  "close": "Close the file",\n'
        '  "count": "{{count}} items"\n}\n'
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_properties_change_only_their_text(encoding):
    source = "menu.open=파일을 엽니다\nlogin.title=사용자 이름\n"
    known = {"파일을 엽니다": "Open the file", "사용자 이름": "User name"}
    written = translated("properties", source, known, "ko-en", encoding)
    assert written == "menu.open=Open the file\nlogin.title=User name\n"


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("json", '{"a" : ["b", 1.50, null], "a":"c"}', '{"a" : ["B", 1.50, null], "a":"C"}'),
        ("json", '["a\\u00e9", "\\u0031"]', '["A\\u00c9", "\\u0031"]'),
        (
            "json",
            '{"@@locale": "en_US", "a": "b", "@a": {"description": "c"}}',
            '{"@@locale": "ko", "a": "B", "@a": {"description": "c"}}',
        ),
        (
            "json",
            '{"a": {"message": "b", "description": "c", "placeholders": {"d": {"example": "e"}}}}',
            '{"a": {"message": "B", "description": "c", "placeholders": {"d": {"example": "e"}}}}',
        ),
        ("json", '{"a": {"description": "b"}}', '{"a": {"description": "B"}}'),
        ("yaml", "a: &b c # d\ne: *b\nf: !!str g\n", "a: &b C # d\ne: *b\nf: !!str G\n"),
        ("yaml", "- no\n- 1e3\n- :day\n- !x y\n- 'no'", "- no\n- 1e3\n- :day\n- !x y\n- 'NO'"),
        ("yaml", "? [a, {b: c}]\n: d\n---\ne", "? [a, {b: c}]\n: D\n---\nE"),
        ("yaml", "a: |+ # b\n  c\n   d\n\ne: f", "a: |+ # b\n  C\n   D\n\ne: F"),
        ("yaml", "a: >\r\n  b\r\n  c\r\n\r\n  d\r\n", "a: >\r\n  B C\r\n\r\n  D\r\n"),
        ("yaml", "a: |\nb: c\n  d\ne:\n", "a: |\nb: C D\ne:\n"),
        ("properties", "# a\\\nb\\ c : d \\\n   e\n!f\ng", "# a\\\nb\\ c : D E\n!f\ng"),
        ("properties", "a=\\ b\\n\\u00e9\\\\\nc d", "a=\\ B\\n\\u00c9\\\\\nc D"),
    ],
)
def test_only_values_change(format, text, expected):
    assert translated(format, text, str.upper) == expected


@pytest.mark.parametrize("text", ["No", "off", "null", "~", "12", "1e3", "a: b", "*a", "a #b", "="])
def test_a_yaml_translation_stays_a_string(text):
    assert translated("yaml", "a: 가", lambda _: text, "ko-en") == f'a: "{text}"'


def test_message_format_needs_its_apostrophes_doubled():
    known = {"{0} 없음": "{0} isn't here", "없음": "isn't here", "'{0}' 없음": "no '{0}'"}
    written = translated("properties", "a={0} 없음\nb=없음\nc='{0}' 없음", known, "ko-en")
    assert written == "a={0} isn''t here\nb=isn't here\nc=no '{0}'"


def test_tags_go_around_their_words():
    known = {"Open the settings page.": "설정 페이지를 여세요.", "settings page": "설정 페이지"}
    for start, end in [("<a href='/s'>", "</a>"), ("<1>", "</1>"), ("[", "](/s)")]:
        written = message(f"Open the {start}settings page{end}.", known)
        assert written == f"{start}설정 페이지{end}를 여세요."


def test_spaces_lines_and_bars_stay():
    known = {"one": "하나", "{{ a | b }} two": "{{ a | b }} 둘"}
    written = message(" one\n\tone  one<br>one | {{ a | b }} two ", known)
    assert written == " 하나\n\t하나  하나<br>하나 | {{ a | b }} 둘 "


def test_tags_around_a_line_break_stay_there():
    assert message("<b>a b\nc d</b>&nbsp;e", swap) == "<b>b a\nd c</b>&nbsp;e"


def test_an_icu_message_is_one_segment():
    text = "{n, plural,\n  one {<b>#</b> cat}\n  other {# cats}\n}"
    assert message(f"{text}\n", {text: text.replace("cat", "dog")}) == (
        "{n, plural,\n  one {<b>#</b> dog}\n  other {# dogs}\n}\n"
    )


HEADER = (
    'msgid ""\nmsgstr ""\n"Language: {}\\n"\n"Content-Type: text/plain; charset=UTF-8\\n"\n'
    '"Plural-Forms: nplurals={};\\n"\n\n'
)
KOREAN, ENGLISH = HEADER.format("ko", "1; plural=0"), HEADER.format("en", "2; plural=(n != 1)")
PLURAL = 'msgid "cat"\nmsgid_plural "cats"\n'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('msgid "a"\nmsgstr "b"\n', None),
        ('#, fuzzy\nmsgid "a"\nmsgstr ""\n"b"\n', None),
        ('msgid "translator-credits"\nmsgstr ""\n\n#~ msgid "a"\n#~ msgstr ""\n', None),
        (f'{PLURAL}msgstr[0] "a"\nmsgstr[1] ""\n', None),
        (
            '#a\n#: b:1\n#| msgid "c"\nmsgctxt "d"\nmsgid ""\n"e \\"f\\""\nmsgstr ""',
            '#a\n#: b:1\n#, fuzzy\n#| msgid "c"\nmsgctxt "d"\nmsgid ""\n"e \\"f\\""\n'
            'msgstr "E \\"F\\""',
        ),
        (
            '#, c-format\nmsgid "a\\nb\\303\\251\\n"\nmsgstr ""\n',
            '#, fuzzy, c-format\nmsgid "a\\nb\\303\\251\\n"\nmsgstr ""\n"A\\n"\n"BÉ\\n"\n',
        ),
        (
            '#, fuzzy\n#~ msgid "a"\n#~ msgstr "b"\n\nmsgid "c"\nmsgstr ""\n',
            '#, fuzzy\n#~ msgid "a"\n#~ msgstr "b"\n\n#, fuzzy\nmsgid "c"\nmsgstr "C"\n',
        ),
        (f'{PLURAL}msgstr[0] ""\nmsgstr[1] ""\n', f'#, fuzzy\n{PLURAL}msgstr[0] "CATS"\n'),
    ],
)
def test_po_fills_only_empty_entries(text, expected):
    assert translated("po", KOREAN + text, str.upper) == KOREAN + (expected or text)


def test_english_has_two_plural_forms():
    written = translated("po", f'{ENGLISH}{PLURAL}msgstr[0] ""\n', str.upper, "ko-en")
    assert written == f'{ENGLISH}#, fuzzy\n{PLURAL}msgstr[0] "CAT"\nmsgstr[1] "CATS"\n'


@pytest.mark.parametrize(
    "header", ["", HEADER.format("", "INTEGER; plural=EXPRESSION").replace("UTF-8", "CHARSET")]
)
def test_a_template_gets_its_header(header):
    written = translated("po", f'{header}{PLURAL}msgstr[0] ""\nmsgstr[1] ""\n', str.upper)
    assert written == f'{KOREAN}#, fuzzy\n{PLURAL}msgstr[0] "CATS"\n'


def swap(text):
    return " ".join(text.split()[::-1])


@pytest.mark.parametrize(
    ("flag", "change", "expected", "codes"),
    [
        ("c-format", swap, "%2$d of %1$s", []),
        ("c-format", str.upper, "%s OF %d", []),
        ("python-format", lambda text: swap(text).upper(), "%s OF %d", ["argument-order"]),
    ],
)
def test_printf_gets_its_arguments_in_order(flag, change, expected, codes):
    written, warnings = run("po", f'{KOREAN}#, {flag}\nmsgid "%s of %d"\nmsgstr ""', change)
    assert written.endswith(f'msgstr "{expected}"')
    assert [warning.code for warning in warnings] == codes


def test_a_percent_sign_stays_doubled_and_beside_its_number():
    assert message("%d percent off", {"%d percent off": "%d% 할인"}) == "%d%% 할인"
    assert message("half off", {"half off": "50% 할인"}) == "50% 할인"
    assert message("%d%% done", swap) == "done %d%%"
    text, number = "<resources><string>{} {}</string></resources>", "<xliff:g>%d</xliff:g>%%"
    known = {"\ue000 done": "완료 \ue000"}
    assert translated("android", text.format(number, "done"), known) == text.format("완료", number)


def test_arguments_of_chrome_and_of_java_choices_are_not_cut():
    assert message("$1 left", {"\ue000 left": "남음 \ue000"}) == "남음 $1"
    choice = "{0,choice,0#no cat|1<{0} cats}"
    assert message(choice, {choice: choice.replace("cat", "dog")}) == choice.replace("cat", "dog")


@pytest.mark.parametrize(
    ("source", "known", "expected"),
    [
        ("Save _As...", {"Save As...": "다른 이름으로 저장..."}, "다른 이름으로 저장(_A)..."),
        ("E&xit", {"Exit": "끝내기"}, "끝내기(&X)"),
        ("열기(_O)…", {"열기…": "Open…"}, "_Open…"),
        ("닫기(&X)", {"닫기": "Close"}, "Close(&X)"),
        ("R&D", {"R&D": "연구"}, "연구"),
        ("Set max_size", {"Set max_size": "max_size 설정"}, "max_size 설정"),
    ],
)
def test_an_accelerator_keeps_its_key(source, known, expected):
    written = translated("po", f'msgid "{source}"\nmsgstr ""', known)
    assert written.endswith(f'msgstr "{expected}"')


XLIFF_1 = "<xliff version='1.2'><file source-language='en-US'{}><body>{}</body></file></xliff>"
XLIFF_2 = "<xliff version='2.0' srcLang='en'{}><file id='f'>{}</file></xliff>"
REVIEW = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<source>a</source><target state='new'>a</target>", None),
        (
            "\n <source>a &amp;\n  b</source>\n <note>c</note>",
            f"\n <source>a &amp;\n  b</source>\n <target {REVIEW}>A &amp; B</target>\n <note>c</note>",  # noqa: E501
        ),
        (
            "<source>a <ph id='1'>b</ph> <mrk mtype='protected'>c</mrk></source><target state='new' />",  # noqa: E501
            "<source>a <ph id='1'>b</ph> <mrk mtype='protected'>c</mrk></source>"
            f"<target {REVIEW}>A <ph id='1'>b</ph> <mrk mtype='protected'>c</mrk></target>",
        ),
        (
            "<source>a</source><seg-source><mrk mtype='seg'>a</mrk></seg-source>",
            "<source>a</source><seg-source><mrk mtype='seg'>a</mrk></seg-source>"
            f"<target {REVIEW}><mrk mtype='seg'>A</mrk></target>",
        ),
    ],
)
def test_xliff_1_fills_only_empty_targets(text, expected):
    def file(unit):
        kept = "<group translate='no'><trans-unit id='k'><source>a</source></trans-unit></group>"
        return XLIFF_1.format(" target-language='ko'", f"{kept}<trans-unit>{unit}</trans-unit>")

    assert translated("xliff", file(text), str.upper) == file(expected or text)


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<pc id='1'>", "</pc>"),
        ("<sc id='1'/>", "<ec startRef='1'/>"),
        ("<x id='START_LINK_1'/>", "<x id='CLOSE_LINK'/>"),
    ],
)
def test_xliff_2_marks_its_segment_and_places_its_codes(start, end):
    source = f"<source>Open the {start}door{end}.</source>"
    kept = "<unit><segment><source><sm id='1' translate='no'/>a</source></segment></unit>"
    text = XLIFF_2.format("", f"{kept}<unit><segment>{source}</segment></unit>")
    assert translated("xliff", text, {"Open the door.": "문을 여세요.", "door": "문"}) == (
        XLIFF_2.format(
            ' trgLang="ko"',
            f'{kept}<unit><segment state="initial" subState="hanyeong:needs-review">{source}'
            f"<target>{start}문{end}을 여세요.</target></segment></unit>",
        )
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<string translatable='false'>a</string><string>@string/a</string>", None),
        ("<color>red</color><item type='id'>a</item><array><item>true</item></array>", None),
        ("<string>\n a\n b\\'s\\nc\n</string>", "<string>\n A B\\'S\\nC\n</string>"),
        ('<string>"a\'s  b "</string>', "<string>A\\'S \\u0020B\\u0020</string>"),
        ("<string>\\@a &lt;b>c&lt;/b></string>", "<string>\\@A &lt;b&gt;C&lt;/b&gt;</string>"),
        ("<string><![CDATA[a <b>c</b>]]></string>", "<string><![CDATA[A <b>C</b>]]></string>"),
        (
            "<plurals><item>a <xliff:g id='b'>c</xliff:g><!-- d --></item></plurals>",
            "<plurals><item>A <xliff:g id='b'>c</xliff:g><!-- d --></item></plurals>",
        ),
    ],
)
def test_android_strings(text, expected):
    written = translated("android", f"<resources>{text}</resources>", str.upper)
    assert written == f"<resources>{expected or text}</resources>"


def test_an_android_translation_stays_a_string():
    text = "<resources><array><item>{}</item></array></resources>"
    assert translated("android", text.format("참"), {"참": "true"}) == text.format('"true"')


def test_tags_that_would_cross_are_not_written():
    text = "<resources><string>a <b>b <i>c <!-- d --> e</i> f&lt;p>g</b></string></resources>"
    written, warnings = run("android", text, swap)
    assert written == text
    assert "untranslated" in [warning.code for warning in warnings]


def test_no_entity_is_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    head = f'<!DOCTYPE r [<!ENTITY e0 "ha">{laughs}<!ENTITY f SYSTEM "{secret.as_uri()}">]>'
    text = head + "<resources><string name='&e12;'>{} &e12; &f;</string></resources>"
    assert translated("android", text.format("a"), str.upper) == text.format("A")


def test_the_declared_encoding_is_corrected():
    text = "<?xml version='1.0' encoding='{}'?><resources><string>{}</string></resources>"
    written = translated("android", text.format("EUC-KR", "사용자 이름"), swap, "ko-en", "cp949")
    assert written == text.format("UTF-8", "이름 사용자")


@pytest.mark.parametrize(
    ("format", "text", "error"),
    [
        ("po", HEADER.format("de_DE", "2"), "Language is de_DE, but this model translates en-ko"),
        ("xliff", XLIFF_1.format(" target-language='en'", ""), "target-language is en"),
        ("xliff", XLIFF_2.format("", "").replace("'en'", "'ja'"), "srcLang is ja"),
        ("json", '{"@@locale": "ko"}', "@@locale is ko"),
        ("po", 'msgid "a"\nmsgstr ""\n\nmsgid "b\n', "line 4: this is not valid PO"),
        ("json", '{\n"a": "b",,}', "line 2: this is not valid JSON"),
        ("yaml", "a: b\nc: d: e", "line 2: this is not valid YAML"),
        ("yaml", "a: b\nc: \x01", "line 2: this is not valid YAML"),
        ("yaml", 'a: "\\UFFFFFFFF"', "this is not valid YAML"),
        ("yaml", "%YAML 1.9\n---\na: b", "this is not valid YAML"),
        ("properties", "a=b\nc=C:\\users", "line 2: this is not valid in a properties file"),
        ("xliff", "<xliff>\n<a></xliff>", "line 2: this is not valid XML"),
        ("xliff", "<tmx/>", "is not XLIFF"),
        ("android", "<project/>", "only Android's <resources> is supported"),
        pytest.param("json", "[" * 1500 + "]" * 1500, "more than 100 deep", id="deep json"),
        pytest.param("yaml", "- " * 1500, "more than 100 deep", id="deep yaml"),
        pytest.param("android", "<resources>" * 1500, "more than 100 deep", id="deep xml"),
    ],
)
def test_bad_input_is_refused_with_its_cause(format, text, error):
    with pytest.raises(CorpusError, match=error):
        run(format, text, str.upper)


def test_the_extension_gives_the_format(tmp_path):
    names = ["a.pot", "a.xlf", "a.arb", "a.yml", "a.properties", "strings.xml"]
    formats = ["po", "xliff", "json", "yaml", "properties", "android"]
    assert [format_of(tmp_path / name) for name in names] == formats
