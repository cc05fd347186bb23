"""AI Hub's layouts, filled with sentences of our own."""

from datetime import datetime

import pytest
from corpus.corpus_files import (
    HEADER,
    PAIRS,
    as_json,
    delimited,
    numbered,
    read,
    read_aloud,
    save,
    xlsx,
    zipped,
)

from hanyeong.corpus import split_corpus

LAYOUTS = {
    "1_구어체(1).xlsx": {"SID": 1.0},
    "2_대화체.xlsx": {
        "대분류": "여행",
        "소분류": "호텔",
        "상황": "손님이 {}번째로 방을 바꾸어 달라고 하는 상황",
        "Set Nr.": 7,
        "발화자": "A-{}",
    },
    "3_문어체_뉴스(1)_200226.xlsx": {
        "ID": 10001,
        "날짜": datetime(2019, 3, 2),
        "자동분류1": "사회,교육",
        "자동분류2": None,
        "자동분류3": "IT_과학",
        "URL": "http://example.com/news/{}",
        "언론사": "한빛일보",
    },
    "4_문어체_한국문화.xlsx": {"ID": 1, "키워드": "판소리 {}"},
    "5_문어체_조례.xlsx": {"ID ": 1, " 지자체": "한빛시"},
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_ten_workbooks(tmp_path, name):
    rows = [[*LAYOUTS[name], "원문 ", "번역문", None]]
    for n, (ko, en) in enumerate(PAIRS):
        cells = [v.format(n) if isinstance(v, str) else v for v in LAYOUTS[name].values()]
        rows.append([*cells, f"\u200b{ko}", en, "check this" if n == 1 else None])
    assert read(save(tmp_path / name, xlsx(rows))) == PAIRS


def test_a_zip_with_cp949_names(tmp_path):
    name = "구어체".encode("cp949")
    content = zipped({"XXXXXX.xlsx": xlsx([HEADER, *PAIRS])}).replace(b"XXXXXX", name)
    pairs, said = read_aloud(save(tmp_path / "a.zip", content))
    assert pairs == PAIRS
    assert "a.zip/구어체.xlsx" in said


@pytest.mark.parametrize("korean", ["한국어", "원문"])
@pytest.mark.parametrize("reviewed", ["영어검수", "영어 검수", "Review"])
def test_the_older_sample_gives_its_reviewed_column(tmp_path, korean, reviewed):
    rows = [(korean, "영어", reviewed), *((ko, en.lower(), en) for ko, en in PAIRS)]
    assert read(save(tmp_path / "a.xlsx", xlsx(rows))) == PAIRS


def newer(pairs, original="ko"):
    return [
        {
            "sn": f"INTSAL{n:05}",
            "data_set": "일상생활및구어체",
            "domain": "일상생활",
            f"{original}_original": f"{ko if original == 'ko' else en} (raw)",
            "ko": f">{ko}" if n % 2 else ko,
            "mt": f"Machine says {en}",
            "en": f"> {en}" if n % 2 else en,
            "source_language": original,
            "word_ratio": 1.5,
            "file_name": "일상생활.xlsx",
            "source": "Crowd sourcing",
            "included_unknown_words": False,
            "ner": {"text": f"<LOC>{ko}</LOC>", "tags": [{"tag": "LOC"}]} if n % 3 else None,
        }
        for n, (ko, en) in enumerate(pairs)
    ]


@pytest.mark.parametrize("original", ["ko", "en"])
def test_the_newer_sets(tmp_path, original):
    records = newer(PAIRS, original)
    table = delimited([records[0].keys(), *(record.values() for record in records)])
    assert read(save(tmp_path / "a.zip", zipped({"a.json": as_json({"data": records})}))) == PAIRS
    assert read(save(tmp_path / "a.csv", table)) == PAIRS


def test_the_specialized_set(tmp_path):
    header = ["sid", "분야", "한국어", "영어", "한국어_어절수", "영어_단어수", "난이도", "수행기관"]
    rows = [[n, "의료", *pair, 3, 4, "중", "한빛 번역 연구소"] for n, pair in enumerate(PAIRS)]
    records = [dict(zip(header, row, strict=True)) for row in rows]
    assert read(save(tmp_path / "a.json", as_json(records))) == PAIRS
    assert read(save(tmp_path / "a.csv", delimited([header, *rows]).encode("cp949"))) == PAIRS


def test_the_broadcast_sets(tmp_path):
    pairs = [*PAIRS, *numbered(30)]
    for n, pair in enumerate(pairs):
        original, translation = pair[:: (-1) ** n]
        record = {"제목": "저녁 뉴스", "원문": original, "MT": "초벌", "최종번역문": translation}
        save(tmp_path / f"{n:02}.json", as_json({**record, "태그": ["가"]}).encode("utf-8-sig"))
    found, said = read_aloud(tmp_path)
    assert found == pairs
    assert len(said.splitlines()) < 15


@pytest.fixture
def download(tmp_path):
    parts = {"1.Training": numbered(200), "2.Validation": numbered(60, start=190)}
    for part, pairs in parts.items():
        content = as_json({"data": newer(pairs)})
        for kind in ("원천데이터", "라벨링데이터"):
            save(tmp_path / "download" / part / kind / f"{kind}.zip", zipped({"a.json": content}))
    return tmp_path / "download"


def test_identical_files_are_read_once(download):
    pairs, said = read_aloud(download, clean=False)
    assert len(pairs) == 260
    assert said.count("identical to") == 2


def test_the_validation_part_is_held_out(download, tmp_path):
    split = split_corpus(download, scratch=tmp_path / "scratch")
    assert [(ko, en) for ko, en, _ in split.train] == numbered(190)
    assert len(split.valid) == len(split.test) == 30
    assert set(split.valid + split.test) == set(numbered(60, start=190))
    assert split.summary["overlapping"] == 10


def test_a_validation_part_alone_is_a_corpus_like_any_other(download, tmp_path):
    assert split_corpus(download / "2.Validation", scratch=tmp_path / "scratch").train_count == 57
