import pytest
from corpus.corpus_files import (
    HEADER,
    PAIRS,
    jsonl,
    numbered,
    read,
    read_aloud,
    refusal,
    save,
    tsv,
    xlsx,
)

CREDIT = "CC-BY 2.0 (France) Attribution: tatoeba.org #{} (Ann)"


@pytest.mark.parametrize("count", [1, 5])
def test_no_header_english_first_and_a_column_of_credits(tmp_path, count):
    rows = [(en, ko, CREDIT.format(100 + n)) for n, (ko, en) in enumerate(PAIRS[:count])]
    pairs, said = read_aloud(save(tmp_path / "kor.txt", tsv(rows)))
    assert pairs == PAIRS[:count]
    assert "Korean from column 2, English from column 1" in said


def test_ids_addresses_and_labels_are_not_sentences(tmp_path):
    rows = [
        (f"doc_{n}", "일상", "daily life", f"https://example.com/{n}", *pair)
        for n, pair in enumerate(PAIRS)
    ]
    assert read(save(tmp_path / "a.tsv", tsv(rows))) == PAIRS


@pytest.mark.parametrize(
    "header",
    [
        ("Korean", "English"),
        (" 한국어 (KO) ", "영어 (EN)"),
        ("text_ko", "text_en"),
        ("source", "target"),
        ("en", "ko"),
        ("first", "second"),
        ("우리말", "외국어"),
    ],
)
def test_a_header_is_not_a_pair(tmp_path, header):
    assert read(save(tmp_path / "a.tsv", tsv([header, *PAIRS])), clean=False) == PAIRS


@pytest.mark.parametrize("first", [("한국어", "Korean"), ("원문", "Source"), ("OK", "OK")])
def test_a_pair_is_not_a_header(tmp_path, first):
    assert read(save(tmp_path / "a.tsv", tsv([first, *PAIRS])), clean=False) == [first, *PAIRS]


@pytest.fixture
def two_english(tmp_path):
    rows = [("문장", "draft", "final"), *((ko, en.upper(), en) for ko, en in PAIRS)]
    return save(tmp_path / "a.tsv", tsv(rows))


def test_two_unknown_english_columns(two_english):
    message = refusal(two_english)
    assert "--en" in message and "--ko" not in message
    assert "2. draft: IT IS RAINING" in message and "3. final: It is raining" in message
    assert "--en" in refusal(two_english.parent)


@pytest.mark.parametrize("en", ["final", " Final", "3", 3])
def test_choosing_a_column(two_english, en):
    assert read(two_english, en=en) == PAIRS


@pytest.mark.parametrize("en", ["finnal", 0, 4])
def test_choosing_a_column_that_is_not_there(two_english, en):
    assert f"no column {en} for --en" in refusal(two_english, en=en)


def test_choosing_one_column_twice(two_english):
    assert "both name 문장" in refusal(two_english, ko=1, en=1)


def test_a_machine_draft_never_stands_in(tmp_path):
    path = save(tmp_path / "a.jsonl", jsonl({"ko": ko, "mt": en} for ko, en in PAIRS))
    assert "no English column" in refusal(path)
    assert read(path, en="mt") == PAIRS


def test_a_column_that_starts_empty_is_not_replaced(tmp_path):
    rows = [("ko", "en", "note"), *((ko, "", en) for ko, en in numbered(400)), *PAIRS]
    assert read(save(tmp_path / "a.tsv", tsv(rows))) == PAIRS


def test_a_reviewers_remarks_are_not_the_translation(tmp_path):
    for remarks in (["OK"] * 5, [f"{n}번째 오타를 고쳤습니다" for n in range(5)]):
        rows = [(*HEADER, "Review"), *((*p, r) for p, r in zip(PAIRS, remarks, strict=True))]
        assert read(save(tmp_path / "a.tsv", tsv(rows))) == PAIRS


def test_originals_in_both_languages(tmp_path):
    rows = [HEADER, *(pair[:: (-1) ** n] for n, pair in enumerate(PAIRS[:4]))]
    assert read(save(tmp_path / "a.tsv", tsv(rows))) == PAIRS[:4]


@pytest.fixture
def domains(tmp_path):
    names = ["의료", "법률", "의료", "IT", "금융"]
    rows = [(name, n % 2, *PAIRS[n]) for n, name in enumerate(names)]
    return save(tmp_path / "a.xlsx", xlsx([("분야", "난이도", *HEADER), *rows]))


def test_where(domains):
    pairs, said = read_aloud(domains, where={"분야": "의료"})
    assert pairs == [PAIRS[0], PAIRS[2]]
    assert "3 not selected" in said
    assert read(domains, where={"분야": ["it", "의료"], "난이도": "1"}) == [PAIRS[3]]


def test_where_skips_a_file_without_the_column(domains, tmp_path):
    other = save(tmp_path / "b.tsv", tsv(numbered(3)))
    pairs, said = read_aloud([other, domains], where={"분야": "금융"})
    assert pairs == [PAIRS[4]]
    assert "Skipped b.tsv: no column 분야" in said


def test_where_that_matches_nothing(domains):
    assert "--where" in refusal(domains, where={"분야": "요리"})
    assert "1. 분야: 의료" in refusal(domains, where={"영역": "의료"})
