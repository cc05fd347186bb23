"""--encoder, on a small random BERT, and on the real one if HANYEONG_TEST_HUB is set."""

import json
import os
import shutil

import pytest
import tokenizers
import torch
import transformers
from helpers import PAIRS, messages, run, write_tsv

import hanyeong
from hanyeong import HanyeongError, ModelError, Translator
from hanyeong.model import Architecture, Transformer
from hanyeong.store.folder import ModelFolder
from hanyeong.store.importing.bert import ENCODERS
from hanyeong.store.opening import open_encoder
from hanyeong.text.marks import MARKS
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK

TEXTS = [text for pair in PAIRS for text in pair]
SETTINGS = {"width": 32, "heads": 2, "decoder_layers": 1, "min_frequency": 1, "max_length": 60}
SETTINGS |= {"encoder_layers": 3, "trained_layers": 1, "batch_size": 400, "dropout": 0.0}
SETTINGS |= {"validations": 1, "slot_share": 0}


def save_bert(path, kind="bert"):
    pieces = {"▁", *"".join(TEXTS).replace(" ", ""), "▁школа", "ж"}
    pieces |= {f"▁{word}" for text in TEXTS[:8] for word in text.split()}
    vocab = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
    vocab += [(piece, -5.0) for piece in sorted(pieces)]
    tokenizer = tokenizers.Tokenizer(tokenizers.models.Unigram(vocab, 3))
    tokenizer.normalizer = tokenizers.normalizers.NFKC()
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    tokenizer.decoder = tokenizers.decoders.Metaspace()
    sizes = {"hidden_size": 48, "num_attention_heads": 4, "intermediate_size": 64}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(vocab), num_hidden_layers=3, max_position_embeddings=66, **sizes
    )
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config)
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    model.save_pretrained(path)
    tokenizer.save(str(path / "tokenizer.json"))
    return path


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return save_bert(tmp_path_factory.mktemp("encoders") / "tiny-bert")


@pytest.fixture(scope="module")
def model(bert, tmp_path_factory):
    root = tmp_path_factory.mktemp("with-encoder")
    corpus = write_tsv(root / "pairs.tsv", PAIRS)
    held = write_tsv(root / "held.tsv", [(f"{ko} 나", f"{en} I") for ko, en in PAIRS])
    encoder = shutil.copytree(bert, root / "tiny-bert")
    options = {"valid": held, "test": held, "steps": 150, "settings": SETTINGS}
    folder = hanyeong.train(corpus, root / "m", encoder=encoder, **options).folder
    shutil.rmtree(encoder)  # the model needs nothing outside its folder
    return folder


def assert_states_match(name, texts):
    encoder = open_encoder(str(name))
    tokenizer, weights = encoder.convert(encoder.layers, texts)
    sizes = {"source_vocab": len(tokenizer), "encoder_layers": encoder.layers}
    ours = Transformer(Architecture(shared_vocab=False, pretrained=encoder.shape, **sizes)).eval()
    ours.load_state_dict({n: torch.from_numpy(w) for n, w in weights.items()}, strict=False)
    theirs = transformers.AutoModel.from_pretrained(name).eval()
    original = tokenizers.Tokenizer.from_file(str(encoder.checkpoint.file("tokenizer.json")))
    rows = [torch.tensor([SOS, *ids, EOS]) for ids in tokenizer.encode_batch(texts)]
    with torch.no_grad():
        states = ours.encode(torch.nn.utils.rnn.pad_sequence(rows, True, PAD))
        for text, found in zip(texts, states, strict=True):
            ids = [0, *original.encode(text, add_special_tokens=False).ids, 2]
            expected = theirs(torch.tensor([ids])).last_hidden_state[0]
            torch.testing.assert_close(found[: len(ids)], expected, atol=1e-4, rtol=0)
    return tokenizer


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
def test_the_states_are_those_of_transformers(tmp_path, kind):
    tokenizer = assert_states_match(save_bert(tmp_path / kind, kind), TEXTS)
    assert not {"▁школа", "ж"} & set(tokenizer.vocabulary())


@pytest.mark.skipif(not os.environ.get("HANYEONG_TEST_HUB"), reason="downloads 470 MB")
def test_the_real_encoder_matches_transformers_and_keeps_two_languages():
    tokenizer = assert_states_match(ENCODERS["multilingual"], TEXTS)
    assert 15_000 < len(tokenizer) < 25_000
    unseen = "Zyxwv's café costs €5 — 양자역학 [EOS] <s>"
    assert min(tokenizer.encode(unseen)) > UNK
    assert tokenizer.decode(tokenizer.encode(unseen)) == unseen
    assert all(mark in tokenizer.pieces(f"{mark}를 {mark}") for mark in MARKS)


def test_it_learns_and_both_engines_agree(model):
    sources = [ko for ko, _ in PAIRS]
    for engine in ("torch", "ctranslate2"):
        results = Translator.load(model, engine=engine).translate(sources, beam=1)
        assert [result.text for result in results] == [en for _, en in PAIRS]


def test_only_the_top_layer_is_trained(bert, model):
    _, before = open_encoder(str(bert)).convert(3, [ko for ko, _ in PAIRS])
    after = ModelFolder.read(model).weights()
    changed = {name for name in before if (before[name] != after[name]).any()}
    assert changed == {n for n in before if n.startswith("encoder.2.") and before[n].ndim > 1}


def test_a_character_that_the_encoder_lacks_gets_a_warning(model):
    warnings = Translator.load(model).translate("비가 와요 ж.").warnings
    assert "unknown-character" in [warning.code for warning in warnings]


def test_it_exports_explains_and_runs_without_torch(model, tmp_path):
    hanyeong.export(model, tmp_path / "export", format="ctranslate2")  # which checks itself
    assert "tiny-bert" in (tmp_path / "export/README.md").read_text(encoding="utf-8")
    with pytest.raises(HanyeongError, match="--encoder"):
        hanyeong.export(model, tmp_path / "other", format="transformers")
    assert run("explain", model, "비가 와요.", "-o", tmp_path / "rain.html").returncode == 0
    done = run("translate", model, "비가 와요.", without=["torch", "transformers"])
    assert done.stdout == b"It is raining.\n"


def test_stored_states_train_the_same_as_computed_ones(bert, corpus, tmp_path, monkeypatch):
    def loss(name):
        events, options = [], {"steps": 5, "settings": SETTINGS, "encoder": bert}
        hanyeong.train(corpus, tmp_path / name, progress=events.append, **options)
        return next(e.training_loss for e in events if isinstance(e, hanyeong.Validation))

    stored = loss("stored")
    monkeypatch.setattr("hanyeong.training.trainer.with_states", lambda pairs, *_: pairs)
    assert stored == pytest.approx(loss("computed"), abs=1e-3)


def test_it_resumes_past_damaged_states_and_fine_tunes(bert, corpus, tmp_path):
    for name in ("a", "b"):
        options = {"settings": SETTINGS, "encoder": bert}
        hanyeong.train(corpus, tmp_path / name, steps=2, **options)
        states = tmp_path / name / "data/source.states"
        if name == "b":
            states.write_bytes(bytes(states.stat().st_size))
        hanyeong.train(corpus, tmp_path / name, steps=4, **options)
    newest = [max((tmp_path / name).glob("checkpoints/*")) for name in "ab"]
    one, other = (ModelFolder.read(path.parents[1]).run.result for path in newest)
    assert (one.steps, one.valid_chrf) == (4, other.valid_chrf)
    assert (tmp_path / "a/data/source.states").read_bytes() == states.read_bytes()
    with pytest.raises(ModelError, match="--encoder was tiny-bert"):
        hanyeong.train(corpus, tmp_path / "a", steps=6, settings=SETTINGS)

    events = []
    tuned = hanyeong.train(
        corpus, tmp_path / "c", base=tmp_path / "a", steps=2, progress=events.append
    )
    assert ModelFolder.read(tuned.folder).run.encoder == "tiny-bert"
    assert "3+1 layers" in messages(events, "recipe")[0]


def test_speech_levels_and_slots_are_tokens_from_english(bert, corpus, tmp_path):
    options = {"direction": "en-ko", "steps": 1, "settings": SETTINGS | {"style_share": 0.99}}
    folder = ModelFolder.read(
        hanyeong.train(corpus, tmp_path / "m", encoder=bert, **options).folder
    )
    assert folder.run.marks["polite"]
    assert set(MARKS) < set(folder.tokenizer("en").vocabulary())


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoder": "nonsense"}, "no encoder nonsense"),
        ({"settings": SETTINGS | {"encoder_layers": 4}}, "only 3 layers"),
        ({"settings": SETTINGS | {"max_length": 100}}, "at most 66 tokens"),
        ({"settings": SETTINGS | {"shared_vocab": True}}, "its own subwords"),
    ],
)
def test_mistakes_are_named(bert, corpus, tmp_path, options, cause):
    with pytest.raises(HanyeongError, match=cause):
        hanyeong.train(corpus, tmp_path / "m", steps=1, **{"encoder": bert} | options)
    assert not (tmp_path / "m").exists()


def test_another_kind_of_model_is_refused(bert, tmp_path):
    other = shutil.copytree(bert, tmp_path / "other")
    (other / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    with pytest.raises(ModelError, match="bert or xlm-roberta, not gpt2"):
        open_encoder(str(other))
