import json

import pytest
from helpers import PAIRS, TINY

import hanyeong
from hanyeong import Pair
from hanyeong.config import Settings
from hanyeong.text.marks import MARK, SLOTS, TAGS
from hanyeong.text.tokenizer import Tokenizer
from hanyeong.training.marking import Marker, noun_translations

NOUNS = {"사과": "apple", "기차": "train", "의자": "chair"}
FRAMES = {"{}를 봐요.": "I see a {}.", "{}가 있다.": "There is a {}.", "{}의 색": "The {} colour"}
FRAMED = [Pair(ko.format(k), en.format(e)) for ko, en in FRAMES.items() for k, e in NOUNS.items()]


def marker_of(sample, direction, settings):
    return Marker(sample, direction, settings, Tokenizer.learn(["ab"], size=300))


def test_nouns_are_matched_with_their_translations():
    assert noun_translations(FRAMED) == NOUNS


def test_a_slot_stands_for_the_same_thing_on_both_sides():
    marker = marker_of(FRAMED, "ko-en", Settings(slot_share=0.99))
    pair = Pair("os.path의 사과 3개와 3배", "3 times the apple of os.path")
    seen = set()
    for ko, en in (marker(pair) for _ in range(60)):
        slots = MARK.findall(ko)
        assert sorted(slots) == sorted(MARK.findall(en)) == sorted(set(slots))
        for slot in slots:
            korean, english = ("os.path",) * 2 if ko.startswith(slot) else ("사과", "apple")
            ko, en = ko.replace(slot, korean), en.replace(slot, english)
        assert (ko, en) == pair  # the 3 is in Korean twice, so it is left alone
        seen.update(slots)
    assert seen == set(SLOTS)


@pytest.mark.parametrize("direction", ["ko-en", "en-ko"])
def test_most_literals_and_identifiers_get_slots_unless_the_share_is_zero(direction):
    pair = Pair("%s를 https://a.org/x에서 a_b로", "%s at https://a.org/x by a_b, not a_bc")
    marker = marker_of([], direction, Settings(slot_share=1e-9))
    forms = [MARK.sub("□", " / ".join(marker(pair))) for _ in range(100)]
    assert 70 < forms.count("□를 □에서 □로 / □ at □ by □, not a_bc") < 100
    assert marker_of([], "ko-en", Settings(slot_share=0))(pair) == pair


def test_part_of_the_english_sources_are_tagged_with_the_targets_level():
    pair = Pair("학교에 가요.", "I go to school.")
    marker = marker_of([], "en-ko", Settings())
    marked = [marker(pair) for _ in range(200)]
    assert set(marked) == {pair, Pair(pair.ko, pair.en + TAGS["polite"])}
    assert 70 < marker.seen["polite"] == 200 - marked.count(pair) < 130
    assert {marker_of([], "ko-en", Settings())(pair) for _ in range(20)} == {pair}


def test_the_folder_stores_how_often_each_level_was_seen(corpus, tmp_path):
    settings = TINY | {"style_share": 0.999}
    given = {"direction": "en-ko", "steps": 1, "settings": settings}
    hanyeong.train(corpus, tmp_path / "m", **given)
    run = json.loads((tmp_path / "m/config.json").read_bytes())["run"]
    levels = {level: run["marks"].get(level, 0) for level in TAGS}
    assert max(levels, key=levels.get) == "polite"
    assert len(PAIRS) / 2 < sum(levels.values()) <= run["corpus"]["train"]
