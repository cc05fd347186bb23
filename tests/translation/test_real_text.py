"""Whole texts, literals, terms, styles and warnings, with engines whose output is known."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hanyeong import SettingsError, Translator
from hanyeong.text.marks import MARK, SLOTS, TAGS
from hanyeong.text.sentences import LINE_END
from hanyeong.translation.results import Hypothesis

LITERALS = "{user}님, https://example.com/a_b?x=1에서 %s를 보세요"
A, B, C = SLOTS[:3]


@pytest.fixture(scope="module", params=["torch", "ctranslate2"])
def real(trained, request):
    return Translator.load(trained, engine=request.param)


def codes(result):
    return [warning.code for warning in result.warnings]


def test_seven_lines_give_seven_lines(real):
    lines = real.translate("안녕\n\n \n\u200b\n---\n12345\n잘 가").text.split("\n")
    assert len(lines) == 7
    assert lines[1:6] == ["", " ", "\u200b", "---", "12345"]


def test_every_sentence_is_translated_and_the_layout_stays(real):
    result = real.translate("  비가 와요.  지금 몇 시예요?\t내일 만나자. \r\n")
    assert result.text == "  It is raining.  What time is it?\tSee you tomorrow. \r\n"


def test_three_sentences_reach_the_model_one_by_one(scripted):
    translator = scripted(lambda text: f"<{len(text)}>")
    assert translator.translate("비가 온다. 우산이 없다. 택시를 타자.").text == "<6> <7> <7>"


def test_an_english_sentence_in_a_korean_line_stays(real):
    result = real.translate("비가 와요. (Reported by Kim in 38944.)")
    assert (result.text, result.warnings) == ("It is raining. (Reported by Kim in 38944.)", ())


def test_400_clauses_are_translated_in_parts_and_none_is_cut(scripted):
    text = " ".join(f"그리고 {n}번이 오고," for n in range(400))
    result = scripted(lambda text: text).translate(text)
    assert result.text == text
    assert "in-parts" in codes(result)


@pytest.mark.parametrize(("tokens", "bound"), [(2, 18), (40, 132), (100, 240)])
def test_a_model_that_never_ends_is_stopped_by_the_sources_length(scripted, tokens, bound):
    translator = scripted(None, "en-ko")
    letter = translator._searcher.target.encode("q")[-1:]
    translator._searcher.engine.search = lambda _, limits, *__: [
        [Hypothesis(letter * limit, -1.0, ended=False)] for limit in limits
    ]
    text = "z" * (tokens - 1)
    assert (
        len(translator._searcher.source.encode(text)) == tokens
    )  # with the one that starts a word
    result = translator.translate(text)
    assert result.text == "q" * bound
    assert "length-limit" in codes(result)


def test_a_loop_raises_a_warning(scripted):
    assert "loop" in codes(scripted(lambda _: "Yes, " + "yes, " * 20).translate("네"))


def test_a_short_sentence_is_the_same_beside_a_long_one(trained):
    translator = Translator.load(trained, engine="torch")
    beside = translator.translate(["네.", "고양이가 소파에서 자고 동생이 노래를 불러요."])
    assert beside[0].text == translator.translate("네.").text


def test_both_clauses_and_both_emoji_survive(scripted):
    known = {"맛있다": "Tasty", "내일 또 오자": "Let's come again tomorrow"}
    result = scripted(known.get).translate("맛있다 😋 내일 또 오자 👍🏽")
    assert (result.text, result.warnings) == ("Tasty 😋 Let's come again tomorrow 👍🏽", ())


@pytest.mark.parametrize(("slots", "names"), [(1000, (A, B, C)), (0, ("X1", "X2", "X3"))])
def test_literals_go_where_the_model_puts_their_stand_ins(scripted, slots, names):
    given = "{}님, {}에서 {}를 보세요".format(*names)
    translator = scripted({given: "{0}, see {2} at {1}.".format(*names)}.get, slots=slots)
    result = translator.translate(LITERALS)
    assert (result.text, result.warnings) == ("{user}, see %s at https://example.com/a_b?x=1.", ())


@pytest.mark.parametrize(
    ("source", "given"),
    [
        ("os.path와 MAX_SIZE, KeyError, Najera는 the Zoë 3.5다", "{}와 {}, {}, {}는 the Zoë 3.5다"),
        ("Call run() on os.path, e.g. from YouTube", "Call {} on {}, e.g. from YouTube"),
    ],
)
def test_identifiers_go_through_slots_too(scripted, source, given):
    translator = scripted(lambda text: text, "en-ko" if source.isascii() else "ko-en")
    assert translator.translate(source).text == source
    assert translator._searcher.engine.asked == [given.format(*SLOTS)]


def test_a_hypothesis_with_the_right_number_beats_a_likelier_one(scripted):
    result = scripted(lambda _: ["See issue 3894.", "See issue 38944."]).translate(
        "38944번을 보세요."
    )
    assert (result.text, result.warnings) == ("See issue 38944.", ())


@pytest.mark.parametrize("slots", [0, 1000])
@pytest.mark.parametrize("broken", [1, 10])
def test_broken_bytes_lose_to_any_clean_hypothesis_of_a_wider_beam(scripted, slots, broken):
    answers = ["3개의 \ufffd과"] * broken + ["사과"]
    result = scripted(lambda _: answers, "en-ko", slots=slots).translate("3 apples")
    assert (result.text, codes(result)) == ("사과", ["number"])


def test_broken_bytes_give_a_warning_unless_the_source_has_them(scripted):
    translator = scripted(lambda _: "\ufffd과", "en-ko")
    assert codes(translator.translate("apples")) == ["broken-character"]
    assert codes(translator.translate("app\ufffdes")) == []


@pytest.mark.parametrize(
    ("source", "answers", "best"),
    [
        ("골프를 쳐요.", ["I play golflflf.", "I play golf."], 1),
        ("냄비예요.", ["It is a pot pot pot.", "It is a pot."], 1),
        ("하하하", ["ha ha ha", "Ha"], 0),
        ("냄비 2개", ["2 pot pot pot", "3 pots"], 0),
    ],
)
def test_a_stutter_loses_to_a_hypothesis_that_is_otherwise_as_good(scripted, source, answers, best):
    assert scripted(lambda _: answers).translate(source).text == answers[best]


def test_any_model_gives_each_literal_once(real):
    text = real.translate(LITERALS).text
    assert [text.count(each) for each in ("{user}", "https://example.com/a_b?x=1", "%s")] == [1] * 3


def test_lost_repeated_and_invented_slots_are_repaired_with_warnings(scripted):
    result = scripted(lambda _: f"Dear {A}, see {A} {SLOTS[7]} the page {C}.").translate(LITERALS)
    assert result.text == "Dear {user}, see the page %s https://example.com/a_b?x=1."
    assert codes(result) == ["literal", "literal"]
    assert "https://example.com" in result.warnings[0].message
    assert [warning.fields for warning in result.warnings] == [
        {"text": "https://example.com/a_b?x=1", "fault": "missing"},
        {"text": "{user}", "fault": "repeated"},
    ]


def test_a_hypothesis_with_every_slot_beats_a_likelier_one_without(scripted):
    result = scripted(lambda _: ["Please look.", f"Look at {A}."]).translate("`a  b`를 보세요.")
    assert (result.text, result.score, result.warnings) == ("Look at `a  b`.", -2.0, ())


def test_a_wider_beam_is_tried_before_any_repair_unless_the_search_is_greedy(scripted):
    translator = scripted(lambda _: ["Please look."] * 10 + [f"Look at {A}."])
    result = translator.translate("%s를 보세요.")
    assert (result.text, result.warnings) == ("Look at %s.", ())
    assert codes(translator.translate("%s를 보세요.", beam=1)) == ["literal"]


def test_searching_again_costs_at_most_what_the_first_search_did(scripted):
    translator = scripted(lambda _: "Please look.")  # so every sentence fails, at any beam
    engine, costs = translator._searcher.engine, {4: 0, 16: 0}

    def search(sources, limits, beam, penalty, real=engine.search):
        costs[beam] += beam * sum(len(engine.tokenizer.decode(ids).encode()) for ids in sources)
        return real(sources, limits, beam, penalty)

    engine.search, engine.workers = search, 1
    results = translator.translate([f"%s에서 {n}쪽을 보세요." for n in range(400)])
    assert 0.9 * costs[4] < costs[16] <= costs[4]
    assert all("%s" in result.text and "literal" in codes(result) for result in results)


def test_more_literals_than_slots_all_come_through(scripted):
    text = " ".join(f"{{name{n}}} 그리고" for n in range(30))
    assert scripted(lambda text: text).translate(text).text == text


def test_users_text_cannot_forge_a_slot(scripted):
    translator = scripted(lambda text: text)
    assert translator.translate(f"가 {B} 나 \ufffc 다 %s 라").text == "가 나 \ufffc 다 %s 라"


def test_repeats_are_searched_once_even_with_other_literals(scripted):
    translator = scripted(lambda _: f"Look at {A}.")
    results = translator.translate(["%s를 보세요.", "{x}를 보세요.", "%s를 보세요."])
    assert [r.text for r in results] == ["Look at %s.", "Look at {x}.", "Look at %s."]
    assert len(translator._searcher.engine.asked) == 1


def test_terms_are_found_under_particles_among_literals(scripted):
    translator = scripted({f"{A}에서 {B}를 {C}으로 여세요.": f"Open {B} with {C} in {A}."}.get)
    result = translator.translate(
        "한빛 메일에서 %s를 iPhone으로 여세요.",
        glossary={"한빛": "Hanbit", "한빛 메일": "HanMail", "iPhone": "iPhone"},
    )
    assert result.text == "Open %s with iPhone in HanMail."


def test_a_glossary_file_and_a_line_that_is_only_a_term(scripted, tmp_path):
    (tmp_path / "terms.csv").write_text("ko,en\n한빛,Hanbit\niPhone,iPhone\n", encoding="utf-8")
    assert scripted(None).translate("한빛", glossary=tmp_path / "terms.csv").text == "Hanbit"


@pytest.mark.parametrize(
    ("term", "expected"), [("지갑", "지갑을"), ("지도", "지도를"), ("S3", "S3을"), ("PC", "PC를")]
)
def test_the_particle_agrees_with_an_inserted_term(scripted, term, expected):
    translator = scripted(lambda _: f"{A}를 여세요.", "en-ko")
    result = translator.translate("Open the wallet.", glossary={"wallet": term})
    assert result.text == f"{expected} 여세요."


def test_a_lost_term_is_flagged(scripted):
    result = scripted(lambda _: "Open it.").translate("지갑을 여세요.", glossary={"지갑": "Wallet"})
    assert (result.text, codes(result)) == ("Open it Wallet.", ["term"])


@pytest.mark.parametrize(
    ("source", "output", "flagged"),
    [
        ("1,207,330원", "1,207,330 won", False),
        ("1,207,330원", "1,207,300 won", True),
        ("3억 5천만 원", "350 million won", False),
        ("3억 5천만 원", "35 million won", True),
    ],
)
def test_a_changed_value_is_flagged(scripted, source, output, flagged):
    assert codes(scripted(lambda _: output).translate(source)) == ["number"] * flagged


def test_shouting_is_translated_like_its_sentence_case(scripted):
    translator = scripted(lambda _: "문을 열지 마세요", "en-ko")
    translator.translate(["DO NOT OPEN THE DOOR", "NOW I OPEN IT"])
    assert sorted(translator._searcher.engine.asked) == ["Do not open the door", "Now I open it"]


@pytest.mark.parametrize("text", ["The weather is nice today.", "今天天气很好。"])
def test_the_wrong_language_is_named(real, text):
    (warning,) = [w for w in real.translate(text).warnings if w.code == "wrong-language"]
    assert "Korean" in warning.message


def test_a_style_is_asked_for_by_its_tag_and_preferred_in_the_beam(scripted):
    answers = {f"I go.{TAGS['polite']}": ["갑니다.", "가요."], f"I go.{TAGS['plain']}": "갑니다."}
    translator = scripted(answers.get, "en-ko", polite=500, plain=500, casual=3)
    assert translator.styles == ("polite", "plain")
    polite, plain = (translator.translate("I go.", style=style) for style in translator.styles)
    assert (polite.text, polite.warnings) == ("가요.", ())
    assert [w.message for w in plain.warnings] == ["The translation is formal, not plain."]


def test_a_model_that_cannot_honour_a_style_says_so(scripted):
    result = scripted({"I go.": "갑니다."}.get, "en-ko", casual=3).translate(
        "I go.", style="casual"
    )
    assert (result.text, codes(result)) == ("갑니다.", ["style"])


@pytest.mark.parametrize("option", [{"style": "polite"}, {"style": "rude"}, {"format": "pdf"}])
def test_an_impossible_style_or_format_is_refused(real, option):
    with pytest.raises(SettingsError, match=next(iter(option))):
        real.translate("네", **option)


def test_html_keeps_its_markup(real):
    result = real.translate("<p><b>비가 와요.</b></p><pre>비가 와요.</pre>", format="html")
    assert result.text == "<p><b>It is raining.</b></p><pre>비가 와요.</pre>"


PIECES = [*"가다. ?\n\r\t\u2028\u200b\ufffc😋`", "비가 와요", "%s", "http://a.b", "X1", A, "OK"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from([0, 1000]))
def test_lines_out_equal_lines_in_whatever_the_model_writes(scripted, text, slots):
    result = scripted(lambda _: f"one\ntwo\r{B}\ufffc X2 three", slots=slots).translate(text)
    assert LINE_END.findall(result.text) == LINE_END.findall(text)
    assert result.text.count("😋") == text.count("😋")
    assert set(MARK.findall(result.text)) <= set(text)
