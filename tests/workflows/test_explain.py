import json
import math
import shutil
import warnings
from dataclasses import asdict, replace
from statistics import fmean

import numpy as np
import pytest
import torch
from helpers import PAIRS, TINY, write_tsv
from PIL import Image
from playwright.sync_api import expect
from typer.testing import CliRunner

import hanyeong
from hanyeong import CorpusError, Notice, SettingsError, Translator
from hanyeong.cli import app
from hanyeong.report.pages import explanation_page
from hanyeong.store.folder import ModelFolder
from hanyeong.store.weights import load_model
from hanyeong.text.tokenizer import EOS, SOS
from hanyeong.translation.options import DecodeOptions
from hanyeong.translation.results import Alternative
from hanyeong.workflows.explain import Explainer, explain

SCRIPT = "</script><script>alert(1)</script>"


def explained(model, text, **options):
    return Explainer(model).explain(text, DecodeOptions(**options))


@pytest.fixture(scope="module")
def deep(tmp_path_factory):
    """An en-ko model of 2 + 3 layers that is said to know slots and the polite style."""
    root = tmp_path_factory.mktemp("deep")
    shape = TINY | {"encoder_layers": 2, "decoder_layers": 3, "max_length": 150}
    corpus = write_tsv(root / "pairs.tsv", PAIRS)
    folder = hanyeong.train(corpus, root / "m", direction="en-ko", steps=2, settings=shape).folder
    model = ModelFolder.read(folder)
    model.run.marks = {"slots": 10**6, "polite": 10**6}
    model.save()
    return folder


@pytest.mark.parametrize(
    ("text", "beam"),
    [
        ("비가 와요.", 1),
        ("뷁 `ls` 와요 🍕", 4),
        ("1. 비가 와요. 3", 4),
        ("https://example.com/a. 비가 와요.", 1),
    ],
)
def test_it_explains_what_translate_writes(trained, text, beam):
    found = explained(trained, text, beam=beam)
    expected = Translator.load(trained, engine="torch").translate(text, beam=beam, n_best=beam)
    assert (found.text, found.alternatives) == (expected.text, expected.alternatives)
    assert fmean(map(math.log, found.probabilities)) == pytest.approx(expected.score, abs=1e-4)
    assert json.loads(json.dumps(asdict(found)))["cross"] == found.cross


def test_a_sentence_that_is_searched_again_for_its_slots_is_explained(deep):
    found = explained(deep, "See %s and {x}.")  # this model has not learned to place them
    assert "literal" in [warning.code for warning in found.warnings]


def test_the_pieces_spell_the_sentences(trained):
    found = explained(trained, "비가 와요. 우산 있어요?")
    assert "".join(found.source_pieces) == "[SOS]▁비가▁와요.[EOS]"
    assert "".join(found.target_pieces) == "▁It▁is▁raining.[EOS]"
    assert [warning.code for warning in found.warnings] == ["first-sentence"]


@pytest.mark.parametrize("text", ["비가\n와요.", "- 비가 와요.\t내일 만나자.", "OK. 네. 와요."])
def test_the_first_sentence_is_the_translators(trained, text):
    found = explained(trained, text)
    first, *_ = Translator.load(trained, engine="torch").translate(text).sentences
    assert (found.source, found.text) == (first.source, first.text)
    assert found.warnings[0].code == "first-sentence"


def test_every_layer_and_head_is_the_models_own(deep):
    found, folder = explained(deep, "Open the window."), ModelFolder.read(deep)
    read, written = len(found.source_pieces), len(found.target_pieces)
    assert np.shape(found.encoder) == (2, 2, read, read)
    assert np.shape(found.decoder) == (3, 2, written, written)
    assert np.shape(found.cross) == (3, 2, written, read)
    assert not np.triu(found.decoder, 1).any()
    source = torch.tensor([[SOS, *folder.tokenizer("en").encode("Open the window."), EOS]])
    first = load_model(folder).attention_weights(source, torch.tensor([[SOS]]))
    expected = first["decoder.1.cross_attention"][0, 1, 0].tolist()
    assert found.cross[1][1][0] == pytest.approx(expected, abs=1e-4)


def test_slots_and_tags_show_by_name(deep):
    found = explained(deep, "Open https://example.com now.", style="polite")
    assert {"[slot 1]", "[polite]"} <= set(found.source_pieces)
    assert found.text.count("https://example.com") == 1
    unlearned = explained(deep, "Open it.", style="formal")
    assert "style" in [warning.code for warning in unlearned.warnings]


def test_a_marian_model_has_no_start_token_and_names_what_it_lacks(tmp_path):
    import marian  # which loads transformers

    marian.build(tmp_path / "marian")
    found = explained(tmp_path / "marian", "비가 뷁", beam=1)
    assert "".join(found.source_pieces) == "▁비가▁[UNK][EOS]"
    assert np.shape(found.cross)[2:] == (len(found.target_pieces), len(found.source_pieces))


def test_the_masks_hide_two_tokens_of_padding_and_the_future(trained):
    found = explained(trained, "지금 몇 시예요?")
    source, target = len(found.source_pieces), len(found.target_pieces)
    assert source != target  # or a mask of the wrong side would pass
    real_source, real_target = (np.arange(length + 2) < length for length in (source, target))
    causal = np.tri(target + 2, dtype=bool)
    assert {mask.name: mask.allowed for mask in found.masks} == {
        "Source padding": [real_source.tolist()] * (source + 2),
        "Causal": causal.tolist(),
        "Target": (causal & real_target).tolist(),
        "Target to source": [real_source.tolist()] * (target + 2),
    }


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (" \u200b", {}, "no words"),
        ("123 https://example.com", {}, "no words"),
        ("비가 " * 5000, {}, "too long"),
        ("비가 와요.", {"beam": 0}, "beam must"),
        ("비가 와요.", {"style": "polite"}, "writes English"),
    ],
    ids=["empty", "no words", "long", "beam", "style"],
)
def test_mistakes_are_named_and_write_nothing(trained, tmp_path, text, options, cause):
    with pytest.raises(SettingsError, match=cause):
        explain(trained, text, tmp_path / "a.html", DecodeOptions(**options))
    assert not list(tmp_path.iterdir())


def test_a_sentence_that_fits_the_model_may_be_too_long_for_a_page(deep):
    with pytest.raises(SettingsError, match="100 tokens"):
        explained(deep, "the " * 120)


def test_a_bad_output_is_named(trained, corpus):
    with pytest.raises(SettingsError, match=r"\.html or \.png"):
        explain(trained, "비", corpus, DecodeOptions())
    with pytest.raises(CorpusError, match="Cannot write"):
        explain(trained, "비", corpus / "a.html", DecodeOptions())


def test_the_output_never_replaces_a_file_of_the_model(trained, tmp_path):
    model = shutil.copytree(trained, tmp_path / "m")
    report = (model / "report.html").read_bytes()
    with pytest.raises(SettingsError, match="would replace"):
        explain(model, "비", model / "report.html", DecodeOptions())
    assert (model / "report.html").read_bytes() == report


def test_the_command_draws_a_picture_without_boxes(trained, tmp_path):
    path = tmp_path / "새 폴더/비.PNG"
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*missing from")
        arguments = ["explain", str(trained), r"뷁 $\x$ ไ 🍕", "-o", str(path)]
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    with Image.open(path) as image:
        assert image.format == "PNG"
        assert np.asarray(image.convert("L")).std() > 10


def shown(page):
    titles = page.locator("#map td").evaluate_all("cells => cells.map(cell => cell.title)")
    return [float(title.rpartition(": ")[2].rstrip("%")) / 100 for title in titles]


def test_the_controls_choose_the_attention_the_layer_and_the_head(page, deep, tmp_path):
    found = explained(deep, "Hi")
    # Random weights, since the heads of a model that has learned nothing look alike.
    rng = np.random.default_rng(0)
    kinds = {k: rng.random(np.shape(getattr(found, k))) for k in ("encoder", "decoder", "cross")}
    found = replace(found, **{kind: weights.tolist() for kind, weights in kinds.items()})
    (tmp_path / "a.html").write_bytes(explanation_page(found))
    page.goto((tmp_path / "a.html").as_uri())
    assert shown(page) == pytest.approx(kinds["cross"][-1].mean(axis=0).ravel(), abs=1e-3)
    for kind, weights in kinds.items():
        page.select_option("#kind", kind)
        page.select_option("#layer", label="1")
        page.select_option("#head", label="2")
        assert shown(page) == pytest.approx(weights[0, 1].ravel(), abs=1e-3)
        assert page.locator("#heads button").count() == 2 * len(weights)
    page.get_by_role("button", name="layer 2, head 1").press("Enter")
    assert shown(page) == pytest.approx(kinds["cross"][1, 0].ravel(), abs=1e-3)
    assert page.locator("[aria-pressed=true]").get_attribute("aria-label").endswith("2, head 1")


def test_back_leaves_the_menus_true_to_the_map(page, deep, tmp_path):
    (tmp_path / "a.html").write_bytes(explanation_page(explained(deep, "Hi")))
    page.goto((tmp_path / "a.html").as_uri())
    maps = {"cross": shown(page)}
    page.select_option("#kind", "encoder")
    maps["encoder"] = shown(page)
    page.goto((deep / "report.html").as_uri())
    page.go_back()
    page.evaluate("new Promise(requestAnimationFrame)")  # menus are restored after the load
    assert shown(page) == maps[page.input_value("#kind")]


def test_the_read_out_follows_the_keys_and_the_map_and_stays_in_sight(page, deep, tmp_path):
    found = explained(deep, "Hi", beam=1)
    cross = np.random.default_rng(0).random((3, 2, 80, 80))
    pieces = tuple(map(str, range(80)))
    found = replace(found, cross=cross.tolist(), source_pieces=pieces, target_pieces=pieces)
    found = replace(found, probabilities=(1.0,) * 80)
    (tmp_path / "a.html").write_bytes(explanation_page(found))
    page.goto((tmp_path / "a.html").as_uri())
    page.focus("#head")
    for key in ("Tab", "ArrowUp", "ArrowDown", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    reading = page.locator("#reading")
    assert reading.inner_text() == f"1 → 2: {cross[-1, :, 1, 2].mean():.1%}"
    expect(reading).to_be_in_viewport()
    expect(page.locator("#map tr").last).not_to_be_in_viewport()
    page.select_option("#head", label="2")
    assert reading.inner_text() == f"1 → 2: {cross[-1, 1, 1, 2]:.1%}"


def test_the_beam_is_listed_by_score_and_names_its_choice(page, deep, tmp_path):
    faulty = Alternative("likelier", -1.0, (Notice("number", "It lost 3.", True),))
    others = (Alternative("least", -3.0), faulty)
    found = replace(explained(deep, "Hi", beam=1), text="sound", score=-2.0, alternatives=others)
    (tmp_path / "a.html").write_bytes(explanation_page(found))
    page.goto((tmp_path / "a.html").as_uri())
    rows = [" ".join(row.split()) for row in page.locator("#beam tr").all_inner_texts()]
    assert rows[1:] == ["likelier It lost 3. -1.000", "sound Chosen -2.000", "least -3.000"]


def test_a_script_in_a_sentence_or_a_piece_stays_text(page, deep, tmp_path):
    found = explained(deep, f"Say {SCRIPT}")
    pieces = (SCRIPT, "<img src=x onerror=alert(2)>", *found.source_pieces[2:])
    (tmp_path / "a.html").write_bytes(
        explanation_page(replace(found, source_pieces=pieces, text="비"))
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "a.html").as_uri())
    assert page.inner_text("h1") == f"Say {SCRIPT}"
    assert page.locator("#read li").all_inner_texts() == list(pieces)
    assert page.locator("#map th[scope=col]").all_inner_texts() == list(pieces)
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert (
        page.evaluate("document.fonts.load('1em Carried', '비').then(fonts => fonts.length)") == 1
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 360
