"""Approved translations come back as they are, or with only their variables exchanged."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from helpers import messages, write_tsv

from hanyeong import CorpusError
from hanyeong.translation.memory import Memory
from hanyeong.translation.options import DecodeOptions

RAIN, SNOW = ("비가 와요.", "It rains."), ("눈이 와요.", "It snows.")


@pytest.fixture(scope="module")
def translators(scripted):
    return {"ko-en": scripted(lambda _: "Model."), "en-ko": scripted(lambda _: "모델.", "en-ko")}


@pytest.fixture
def translate(translators, tmp_path):
    def translate(text, *pairs, direction="ko-en", **options):
        memory = write_tsv(tmp_path / "memory.tsv", pairs)
        return translators[direction].translate(text, memory=memory, **options)

    return translate


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HANYEONG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_an_exact_match_never_reaches_the_model(scripted, tmp_path):
    translator = scripted(lambda text: pytest.fail(text))
    result = translator.translate(" 비가  와요. ", memory=write_tsv(tmp_path / "m.tsv", [RAIN]))
    assert (result.text, result.origin, result.confidence) == (" It rains. ", "memory", 1)


def test_a_memory_serves_both_directions(translate):
    assert translate("It rains.", RAIN, direction="en-ko").text == "비가 와요."


def test_one_sentence_of_a_line_is_matched(translate):
    result = translate("1. 춥다. 비가 와요.\t눈이 와요.", RAIN, SNOW)
    assert (result.text, result.origin) == ("1. Model. It rains.\tIt snows.", "model")
    assert [each.origin for each in result.sentences] == ["model", "memory", "memory"]


def test_a_whole_entry_wins_over_its_sentences(translate):
    both = ("비가 와요. 눈이 와요.", "It rains and snows.")
    assert translate(both[0], both, RAIN, SNOW).text == both[1]


def test_a_paragraph_keeps_its_approved_sentences_when_another_changes(translate):
    paragraph = ("비가 와요. 눈이 와요.", "Rain falls. Snow falls.")
    result = translate("춥다. 눈이 와요.", paragraph)
    assert (result.text, result.sentences[1].confidence) == ("Model. Snow falls.", 0.95)
    assert translate(SNOW[0], SNOW, paragraph).text == SNOW[1]
    assert translate(SNOW[0], (paragraph[0], "Rain and snow fall.")).text == "Model."


def test_a_later_entry_or_file_wins(translate, translators, tmp_path):
    later = (RAIN[0], "Rain falls.")
    assert translate(RAIN[0], RAIN, later).text == later[1]
    files = [write_tsv(tmp_path / "b.tsv", [RAIN, SNOW]), write_tsv(tmp_path / "a.tsv", [later])]
    for order, expected in [(files, later), (files[::-1], RAIN)]:
        found = translators["ko-en"].translate([RAIN[0], SNOW[0]], memory=order)
        assert [each.text for each in found] == [expected[1], SNOW[1]]


def test_an_exact_match_wins_over_a_later_one_with_other_numbers(translators, tmp_path):
    exact = write_tsv(tmp_path / "a.tsv", [("12개 남음", "A dozen left")])
    other = write_tsv(tmp_path / "b.tsv", [("5개 남음", "5 left")])
    found = translators["ko-en"].translate(["12개 남음", "7개 남음"], memory=[exact, other])
    assert [(each.text, each.confidence) for each in found] == [
        ("A dozen left", 1),
        ("7 left", 0.99),
    ]


def test_two_aligned_files_are_one_memory(translators, tmp_path):
    sides = [tmp_path / "memory.ko", tmp_path / "memory.en"]
    for path, text in zip(sides, RAIN, strict=True):
        path.write_text(f"{text}\n", encoding="utf-8")
    assert translators["ko-en"].translate(RAIN[0], memory=sides).text == RAIN[1]


@pytest.mark.parametrize(
    ("ko", "en", "text", "expected"),
    [
        ("5개 중 3개 완료", "3 of 5 done", "10개 중 7개 완료", "7 of 10 done"),
        ("파일 3을 지웁니다.", "Delete file 3.", "파일 2를 지웁니다.", "Delete file 2."),
        ("2단계: 설치", "Step 2: Install", "1단계: 설치", "Step 1: Install"),
        ("{name} 님, 안녕", "Hi, {name}", "%s 님, 안녕", "Hi, %s"),
        ("`a`를 `b`에 더함", "To `b`, add `a`", "`x`을 `y`에 더함", "To `y`, add `x`"),
        ("<b>굵게</b> 씁니다", "Write <b>bold</b>", "<i>굵게</i> 씁니다", "Write <i>bold</i>"),
        ("3월 5일에 만나요", "Meet on March 5", "3월 9일에 만나요", "Meet on March 9"),
        ("8비트 정수", "An 8-bit integer", "16비트 정수", "A 16-bit integer"),
        (
            "flock이 OSError를 냄",
            "flock raises an OSError",
            "os.kill이 KeyError를 냄",
            "os.kill raises a KeyError",
        ),
        ("%s의 %s 열기", "Open %2$s of %1$s", "{a}의 %s 열기", "Open %s of {a}"),
        # Each of these would be a guess.
        ("3월 5일에 만나요", "Meet on March 5", "4월 5일에 만나요", None),
        ("파일 2개 남음", "2 files left", "파일 1개 남음", None),
        ("파일 1개 남음", "1 file left", "파일 2개 남음", None),
        ("2개 중 2개 완료", "2 of 2 done", "5개 중 3개 완료", None),
        ("2번째 줄", "The 2nd line", "3번째 줄", None),
        ("3만 원입니다", "It is 30,000 won", "4만 원입니다", None),
        ("Future를 기다림", "Wait for Futures", "Task를 기다림", None),
        ("a의 목록", "Is a list of a", "b의 목록", None),
        ("{a}의 {b} 열기", "Open {b} of {a}", "%s의 %d 열기", None),
        ("<b>굵게</b> 씁니다", "Write <b>bold</b>", "{a}굵게{b} 씁니다", None),
    ],
)
def test_variables_are_exchanged_where_that_is_safe(translate, ko, en, text, expected):
    result = translate(text, (ko, en))
    assert (result.text if result.origin == "memory" else None) == expected


@pytest.mark.parametrize(
    ("ko", "en", "text", "expected"),
    [
        ("3을 고르세요.", "Pick 3.", "Pick 2.", "2를 고르세요."),
        ("2로 나눔", "Divide by 2", "Divide by 6", "6으로 나눔"),
        ("6으로 나눔", "Divide by 6", "Divide by 7", "7로 나눔"),
        ("`list`는 빠름", "`list` is fast", "`main` is fast", "`main`은 빠름"),
        ("<b>3</b>을 고름", "Pick <b>3</b>", "Pick <b>4</b>", "<b>4</b>를 고름"),
        ("<b>사과</b>를 고름", "Pick <b>apples</b>", "Pick <1>apples</1>", "<1>사과</1>를 고름"),
        ("get_list를 부름", "Call get_list", "Call os.kill", "os.kill을 부름"),
        ("Tom을 부름", "Call Tom", "Call home", "모델."),
        ("3가지 방법", "3 ways", "10 ways", "10가지 방법"),
    ],
)
def test_particles_agree_with_the_new_values(translate, ko, en, text, expected):
    assert translate(text, (ko, en), direction="en-ko").text == expected


def test_an_entry_without_a_word_is_no_pattern(translate):
    assert [each.text for each in translate(["12", "7"], RAIN, ("12", "12 sharp"))] == [
        "12 sharp",
        "7",
    ]


def test_an_entry_that_lost_a_placeholder_is_used_with_a_warning(translate):
    result = translate("{name} 님, 안녕", ("{name} 님, 안녕", "Hello"))
    assert (result.text, [w.fields["text"] for w in result.warnings]) == ("Hello", ["{name}"])


@pytest.mark.parametrize(
    ("format", "text", "expected"),
    [
        ("markdown", "[설정](/s)에서 `a`를 켬", "Turn `a` on in [Settings](/s)"),
        ("markdown", "**설정**에서 ![](a.png)를 켬", "Turn ![](a.png) on in **Settings**"),
        (
            "html",
            "<p><a href=s>설정</a>에서 <code>a</code>를 켬",
            "<p>Turn <code>a</code> on in <a href=s>Settings</a>",
        ),
        ("json", '{"a": "<i>설정</i>에서 {x}를 켬"}', '{"a": "Turn {x} on in <i>Settings</i>"}'),
    ],
)
def test_an_entry_with_tags_fits_any_format_s_markup(translate, format, text, expected):
    result = translate(
        text, ("<b>설정</b>에서 %s를 켬", "Turn %s on in <b>Settings</b>"), format=format
    )
    assert (result.text, result.origin, result.warnings) == (expected, "memory", ())


def test_the_nearest_entry_is_found_with_its_similarity(tmp_path):
    pairs = [(f"파일을 {chr(0xAC00 + n)}번 폴더에 둡니다.", "Other") for n in range(500)]
    pairs.insert(0, ("파일을 휴지통에 둡니다.", "Put it in the trash."))
    memory = Memory(write_tsv(tmp_path / "m.tsv", pairs), "ko-en")
    # Of 13 characters on each side, 11 are shared: 2 * 11 / 26.
    assert memory.nearest("사진을 휴지통에 둡니다.") == (*pairs[0], 84)
    assert memory.nearest('전혀 다른 "문장" AND NOT *') is None


def test_a_second_start_does_not_read_the_corpus_but_a_change_is_noticed(tmp_path, cache):
    def start():
        events = []
        found = Memory(path, "ko-en", progress=events.append).find(RAIN[0])
        return found.text, bool(messages(events, "columns"))

    path = write_tsv(tmp_path / "m.tsv", [RAIN])
    assert [start(), start()] == [(RAIN[1], True), (RAIN[1], False)]
    written = path.stat().st_mtime_ns
    write_tsv(path, [(RAIN[0], "It pours.")])  # of the same size
    os.utime(path, ns=(written, written - 10**9))
    assert start() == ("It pours.", True)
    (index,) = cache.rglob("*.sqlite")
    index.write_bytes(index.read_bytes()[:5000])
    assert start() == ("It pours.", True)


def test_an_open_memory_follows_its_folder_and_outlasts_a_damaged_file(translators, tmp_path):
    (folder := tmp_path / "approved").mkdir()
    write_tsv(folder / "1.tsv", [RAIN])
    translator, events = translators["ko-en"], []
    options = translator.prepare(DecodeOptions(memory=folder))
    write_tsv(folder / "2.tsv", [SNOW])
    assert translator.translate_texts([SNOW[0]], options)[0].text == SNOW[1]
    (folder / "3.tmx").write_text("<tmx><body><tu>")
    assert translator.translate_texts([SNOW[0]], options, events.append)[0].text == SNOW[1]
    assert "3.tmx" in messages(events, "memory")[0]


def test_a_memory_needs_no_cache(translate, cache):
    cache.write_text("A file is in the folder's way.")
    assert translate(RAIN[0], RAIN).text == RAIN[1]


def test_threads_share_a_memory(tmp_path):
    pairs = [(f"{chr(0xAC00 + n)} 항목", f"Item {n}") for n in range(200)]
    memory = Memory(write_tsv(tmp_path / "m.tsv", pairs), "ko-en")
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(memory.find, [ko for ko, _ in pairs])
    assert [match.text for match in found] == [en for _, en in pairs]


def test_a_missing_memory_is_an_error(translators, tmp_path):
    with pytest.raises(CorpusError, match=r"nothing\.tmx does not exist"):
        translators["ko-en"].translate(RAIN[0], memory=tmp_path / "nothing.tmx")
