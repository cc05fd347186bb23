import json
import shutil
from collections import Counter

import pytest
import sacrebleu
from helpers import PAIRS, TINY, messages, snapshot, write_tsv
from typer.testing import CliRunner

import hanyeong
from hanyeong import SettingsError
from hanyeong.cli import app
from hanyeong.evaluation.metrics import score


def test_scores_are_sacrebleus_on_what_translate_writes(trained, tmp_path):
    pairs = [(f"그리고 {ko}", f"And {en}") for ko, en in PAIRS] * 2  # duplicates stay in a test set
    scores = hanyeong.evaluate(trained, write_tsv(tmp_path / "test.tsv", pairs))
    texts = [t.text for t in hanyeong.Translator.load(trained).translate([ko for ko, _ in pairs])]
    references = [[en for _, en in pairs]]
    assert scores.bleu == pytest.approx(sacrebleu.corpus_bleu(texts, references).score)
    assert scores.chrf == pytest.approx(sacrebleu.corpus_chrf(texts, references).score)
    assert (scores.pairs, scores.overlap) == (32, 0)
    assert "tok:13a" in scores.signatures["bleu"]


def test_korean_bleu_counts_morphemes():
    texts, references = ["나는 오늘 아침 학교로 갑니다."], ["나는 오늘 아침 학교에 갑니다."]
    scores = score(texts, references, "ko")
    assert scores.bleu == sacrebleu.corpus_bleu(texts, [references], tokenize="ko-mecab").score
    assert scores.bleu > sacrebleu.corpus_bleu(texts, [references]).score


def test_test_sentences_seen_in_training_are_reported(trained, tmp_path):
    pairs = [
        ("비가와요", "Rain!"),
        ("새 문장", "WHERE is the station"),
        ("처음 봐요.", "It is new."),
    ]
    events = []
    scores = hanyeong.evaluate(
        trained, write_tsv(tmp_path / "test.tsv", pairs), progress=events.append
    )
    assert scores.overlap == 2
    assert "2 of the 3 pairs" in messages(events, "overlap")[0]


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    """An en-ko model and a ko-en one that have learned nothing."""
    root = tmp_path_factory.mktemp("untrained")
    corpus = write_tsv(root / "pairs.tsv", PAIRS)
    return {
        way: hanyeong.train(corpus, root / way, direction=way, steps=1, settings=TINY).folder
        for way in ("ko-en", "en-ko")
    }


def invoke(*arguments):
    done = CliRunner().invoke(app, ["evaluate", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0
    return done.stdout


def test_against_tells_a_real_lead_from_none(trained, untrained, corpus):
    events = []
    scores = hanyeong.evaluate(trained, corpus, against=untrained["ko-en"], progress=events.append)
    assert scores.against.scores == hanyeong.evaluate(untrained["ko-en"], corpus)
    assert scores.against.p_values["chrf"] < 0.05
    assert messages(events, "few-pairs")
    assert "A leads by" in invoke(trained, corpus, "--against", untrained["ko-en"])
    assert "A tie: not significant (p = 1.000)" in invoke(trained, corpus, "--against", trained)
    with pytest.raises(SettingsError, match="same direction"):
        hanyeong.evaluate(trained, corpus, against=untrained["en-ko"])


def test_json_has_the_scores_and_the_warnings_that_translate_gives(untrained, corpus):
    found = json.loads(invoke(untrained["ko-en"], corpus, "--json"))
    results = hanyeong.Translator.load(untrained["ko-en"]).translate([ko for ko, _ in PAIRS])
    counts = Counter(code for r in results for code in {w.code for w in r.warnings})
    assert found["warnings"] == counts != {}
    assert found.keys() >= {"bleu", "chrf", "pairs", "signatures", "overlap", "by_length"}
    assert found["intervals"]["chrf"][0] <= found["chrf"] <= found["intervals"]["chrf"][1]


def test_the_output_has_a_line_for_each_pair_under_the_options_given(trained, corpus, tmp_path):
    glossary, output = write_tsv(tmp_path / "terms.tsv", [("학교", "Hogwarts")]), tmp_path / "a/b"
    shown = invoke(trained, corpus, "-o", output, "--glossary", glossary, "--engine=torch")
    translator = hanyeong.Translator.load(trained, engine="torch")
    texts = [t.text for t in translator.translate([ko for ko, _ in PAIRS], glossary=glossary)]
    assert output.read_text(encoding="utf-8").splitlines() == texts
    assert "Hogwarts" in texts[0]
    assert f"{sacrebleu.corpus_chrf(texts, [[en for _, en in PAIRS]]).score:.1f}" in shown


def test_an_encoding_holds_for_the_corpus_and_the_glossary(trained, tmp_path):
    corpus, glossary, output = (tmp_path / name for name in ("a.tsv", "terms.tsv", "out.txt"))
    corpus.write_text("학교\tschool\n", encoding="johab")  # which is never detected
    glossary.write_text("학교\tHogwarts\n", encoding="johab")
    invoke(trained, corpus, "-o", output, "--glossary", glossary, "--encoding=johab")
    assert output.read_text(encoding="utf-8") == "Hogwarts\n"


@pytest.mark.parametrize("keyword", ["n_best", "format", "beams"])
def test_a_keyword_that_it_does_not_have_is_refused(trained, corpus, keyword):
    with pytest.raises(TypeError, match=keyword):
        hanyeong.evaluate(trained, corpus, **{keyword: 2})


@pytest.mark.parametrize("mistake", [{"engine": "steam"}, {"style": "polite"}, {"beam": 0}])
def test_a_failure_leaves_the_old_output(trained, corpus, tmp_path, mistake):
    (tmp_path / "out.txt").write_text("old")
    before = snapshot(tmp_path)
    with pytest.raises(SettingsError):
        hanyeong.evaluate(trained, corpus, output=tmp_path / "out.txt", **mistake)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("name", ["pairs.tsv", "more/b.tsv", "terms.tsv", "m/config.json"])
def test_the_output_never_replaces_an_input(trained, corpus, tmp_path, name):
    (tmp_path / "more").mkdir()
    write_tsv(tmp_path / "more/b.tsv", PAIRS[:2])
    terms = write_tsv(tmp_path / "terms.tsv", PAIRS[:1])
    model, before = shutil.copytree(trained, tmp_path / "m"), snapshot(tmp_path)
    with pytest.raises(SettingsError, match="would replace"):
        hanyeong.evaluate(
            model, [corpus, tmp_path / "more"], glossary=terms, output=tmp_path / "more/.." / name
        )
    assert snapshot(tmp_path) == before


def test_the_output_never_replaces_a_memory(trained, corpus, tmp_path):
    memory = write_tsv(tmp_path / "memory.tsv", PAIRS[:2])
    with pytest.raises(SettingsError, match="would replace"):
        hanyeong.evaluate(trained, corpus, memory=memory, output=memory)


def test_an_output_that_cannot_be_written_is_named(trained, corpus, tmp_path):
    for output in (tmp_path, corpus / "below.txt"):
        with pytest.raises(hanyeong.CorpusError, match="Cannot write"):
            hanyeong.evaluate(trained, corpus, output=output)


@pytest.mark.parametrize("name", ["pairs.tsv", "theirs.txt", "out.txt"])
def test_the_sources_replace_neither_an_input_nor_the_output(trained, corpus, tmp_path, name):
    theirs, output = tmp_path / "theirs.txt", tmp_path / "out.txt"
    theirs.write_text("Rain.\n" * len(PAIRS))
    before = snapshot(tmp_path)
    with pytest.raises(SettingsError, match="--sources"):
        hanyeong.evaluate(trained, corpus, against=theirs, output=output, sources=tmp_path / name)
    assert snapshot(tmp_path) == before


def test_the_sources_go_out_and_their_translations_come_back(trained, tmp_path):
    corpus, sources, ours = (tmp_path / name for name in ("a.csv", "sources.txt", "ours.txt"))
    rows = ["en,ko", 'It is raining.,"비가\n와요."', "No Korean,", "", *["Hi,내일  만나자."] * 2]
    corpus.write_text("\n".join(rows), encoding="utf-8")
    invoke(trained, corpus, "--sources", sources, "-o", ours)
    assert sources.read_bytes().decode() == "비가 와요.\n내일 만나자.\n내일 만나자.\n"
    for first, second in ((trained, ours), (ours, trained), (ours, ours)):
        assert "A tie: not significant (p = 1.000)" in invoke(first, corpus, "--against", second)
    with pytest.raises(SettingsError, match=r"is en-ko.*same direction"):
        hanyeong.evaluate(trained, corpus, against=sources)
