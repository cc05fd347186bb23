"""The starter corpus and the generator that writes it."""

import os
import re
import runpy
import subprocess
import sys
import unicodedata
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
GENERATOR = ROOT / "scripts" / "starter"
CORPUS = ROOT / "src" / "hanyeong" / "corpus" / "starter.tsv"

korean = runpy.run_path(str(GENERATOR / "korean.py"))
english = runpy.run_path(str(GENERATOR / "english.py"))
LEVELS = korean["LEVELS"]


@pytest.fixture(scope="module")
def pairs():
    return [line.split("\t") for line in CORPUS.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_the_committed_file_is_what_the_generator_writes(tmp_path, hash_seed):
    output = tmp_path / "starter.tsv"
    environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
    subprocess.run([sys.executable, GENERATOR, output], check=True, env=environment)
    assert output.read_bytes() == CORPUS.read_bytes(), "run: python scripts/starter"


def test_size_and_form(pairs):
    assert 11_000 <= len(pairs) <= 12_000
    assert CORPUS.stat().st_size < 950_000
    for ko, en in pairs:
        assert unicodedata.is_normalized("NFC", ko)
        assert re.fullmatch(r"[가-힣]+( [가-힣]+)*[.?!]?", ko)
        assert re.fullmatch(r"[A-Z][A-Za-z']*(,? [A-Za-z']+)*[.?]", en)
    assert 0.05 < sum(ko[-1] not in ".?!" for ko, _ in pairs) / len(pairs) < 0.2


def test_no_korean_sentence_has_two_translations(pairs):
    assert len(dict(pairs)) == len(pairs)
    translations = {}
    for ko, en in pairs:
        assert translations.setdefault(ko.removesuffix("."), en) == en


def test_the_humble_pronoun_takes_only_polite_endings(pairs):
    humble = [ko for ko, _ in pairs if re.search(r"(^| )(저는|저도|제) ", ko)]
    assert len(humble) > 1000
    assert [ko for ko in humble if not re.search(r"(요|니다|니까)[.?]?$", ko)] == []


def test_a_small_vocabulary_recurs(pairs):
    counts = Counter(word for _, en in pairs for word in re.findall(r"[a-z']+", en.lower()))
    assert len(counts) < 750
    assert sum(count >= 10 for count in counts.values()) >= 500


def test_every_action_verb_occurs_in_every_level_and_tense(pairs):
    activities = runpy.run_path(str(GENERATOR / "activities.py"))["ACTIVITIES"]
    text = "".join(f" {ko.rstrip('.')}\n" for ko, _ in pairs)
    forms = {
        korean["conjugate"](activity.verb[0], level, tense)
        for activity in activities
        for level in LEVELS
        for tense in ("present", "past", "future")
    }
    assert {form for form in forms if f" {form}\n" not in text} == set()


@pytest.mark.parametrize(
    ("ko", "en"),
    [
        ("나는 학교에 갑니다.", "I go to school."),
        ("저는 학생입니다.", "I am a student."),
        ("비가 와요.", "It is raining."),
        ("오늘 날씨가 좋아요.", "The weather is nice today."),
        ("커피를 좋아해요?", "Do you like coffee?"),
        ("화장실이 어디예요?", "Where is the bathroom?"),
        ("안녕하세요.", "Hello."),
        ("감사합니다.", "Thank you."),
        ("사랑해.", "I love you."),
        ("배고파요.", "I am hungry."),
        ("이거 얼마예요?", "How much is this?"),
    ],
)
def test_first_sentences_are_covered(pairs, ko, en):
    assert dict(pairs)[ko] == en


@pytest.mark.parametrize(
    "row",
    [
        "가다, 갑니다, 가요, 가, 간다, 갔어요, 갈 거예요, 가면",
        "먹다, 먹습니다, 먹어요, 먹어, 먹는다, 먹었어요, 먹을 거예요, 먹으면",
        "오다, 옵니다, 와요, 와, 온다, 왔어요, 올 거예요, 오면",
        "하다, 합니다, 해요, 해, 한다, 했어요, 할 거예요, 하면",
        "되다, 됩니다, 돼요, 돼, 된다, 됐어요, 될 거예요, 되면",
        "쉬다, 쉽니다, 쉬어요, 쉬어, 쉰다, 쉬었어요, 쉴 거예요, 쉬면",
        "마시다, 마십니다, 마셔요, 마셔, 마신다, 마셨어요, 마실 거예요, 마시면",
        "듣다, 듣습니다, 들어요, 들어, 듣는다, 들었어요, 들을 거예요, 들으면",
        "닫다, 닫습니다, 닫아요, 닫아, 닫는다, 닫았어요, 닫을 거예요, 닫으면",
        "돕다, 돕습니다, 도와요, 도와, 돕는다, 도왔어요, 도울 거예요, 도우면",
        "입다, 입습니다, 입어요, 입어, 입는다, 입었어요, 입을 거예요, 입으면",
        "짓다, 짓습니다, 지어요, 지어, 짓는다, 지었어요, 지을 거예요, 지으면",
        "살다, 삽니다, 살아요, 살아, 산다, 살았어요, 살 거예요, 살면",
        "쓰다, 씁니다, 써요, 써, 쓴다, 썼어요, 쓸 거예요, 쓰면",
        "모르다, 모릅니다, 몰라요, 몰라, 모른다, 몰랐어요, 모를 거예요, 모르면",
        "춥다, 춥습니다, 추워요, 추워, 춥다, 추웠어요, 추울 거예요, 추우면",
        "바쁘다, 바쁩니다, 바빠요, 바빠, 바쁘다, 바빴어요, 바쁠 거예요, 바쁘면",
        "그렇다, 그렇습니다, 그래요, 그래, 그렇다, 그랬어요, 그럴 거예요, 그러면",
    ],
)
def test_conjugation(row):
    word, *expected = row.split(", ")
    conjugate, adjective = korean["conjugate"], word in ("춥다", "바쁘다", "그렇다")
    forms = [conjugate(word, level, adjective=adjective) for level in LEVELS]
    forms += [conjugate(word, korean["POLITE"], tense) for tense in ("past", "future")]
    assert [*forms, korean["link"](word, "면")] == expected


def test_copula():
    forms = [korean["copula"](noun, level) for noun in ("학생", "의사") for level in LEVELS]
    assert " ".join(forms[:4]) == "학생입니다 학생이에요 학생이야 학생이다"
    assert " ".join(forms[4:]) == "의사입니다 의사예요 의사야 의사다"


def test_particles():
    attach = korean["attach_particles"]
    assert (
        attach("책(은) 책(이) 책(을) 책(과) 책(이랑) 집(으로)")
        == "책은 책이 책을 책과 책이랑 집으로"
    )
    assert (
        attach("비(은) 비(이) 비(을) 비(과) 비(이랑) 차(으로)") == "비는 비가 비를 비와 비랑 차로"
    )
    assert attach("지하철(으로)") == "지하철로"


def test_english_agreement():
    clause = english["clause"]
    assert clause("she", "wash ~ hands") == "she washes her hands"
    assert clause("he", "study", "past") == "he studied"
    assert clause("we", "swim", "progressive") == "we are swimming"
    assert clause("he", "go home", ask=True) == "does he go home"
    assert clause("I", "be busy", "past", negative=True) == "I wasn't busy"
