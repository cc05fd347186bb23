"""An imported Marian model against transformers, which built it."""

import json
import shutil
import subprocess
import sys

import marian
import pytest
import safetensors.torch
import sentencepiece
import torch
from helpers import PAIRS, messages, snapshot, write_tsv

import hanyeong
from hanyeong.errors import ModelError
from hanyeong.store import opening
from hanyeong.store.opening import open_model
from hanyeong.store.weights import load_model
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.engines.reference import TorchEngine
from hanyeong.workflows.export import export

KINDS = {
    "like-opus-mt": {"safetensors": False},
    "separate": {"separate": True, "direction": "en-ko", "activation_function": "relu"},
    "unusual": {
        "scale_embedding": False,
        "activation_function": "gelu",
        "decoder_start_token_id": 0,
        "share_encoder_decoder_embeddings": False,
        "tags": [">>eng<<"],
    },
}
ODD = ["뷁 쀍 ☃ 비가", "ＡＢＣ ㈜ 1,000 school", ">>eng<< 비가 와요.", ">>xx<<비", "", ">> 비가"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HANYEONG_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("marian")
    return {name: marian.build(root / name, **options) for name, options in KINDS.items()}


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built["separate"], tmp_path / "copy")


@torch.no_grad()
def assert_same(folder, path):
    """Token ids, logits and greedy output."""
    tokenizer, reference = marian.load(path)
    (source, target), model = folder.tokenizers(), load_model(folder)
    sources, targets = map(list, zip(*map(folder.oriented, PAIRS[:5]), strict=True))
    for text in sources + targets + ODD:
        ids = [*source.start, *source.encode(text), EOS]
        assert [source.original_ids[id] for id in ids] == tokenizer(text).input_ids
        labels = tokenizer(text_target=text).input_ids
        assert [target.original_ids[id] for id in [*target.encode(text), EOS]] == labels

    framed = [[*ids, EOS] for ids in source.encode_batch(sources)]
    inputs = tokenizer(sources, return_tensors="pt", padding=True)
    rows = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, framed)), batch_first=True)
    prefix = torch.tensor([[SOS, *target.encode(" ".join(targets))]]).expand(len(rows), -1)
    theirs = torch.tensor(target.original_ids)[prefix]
    theirs[:, 0] = reference.config.decoder_start_token_id
    expected = reference(**inputs, decoder_input_ids=theirs).logits[..., target.original_ids[EOS:]]
    torch.testing.assert_close(model(rows, prefix)[..., EOS:], expected, atol=1e-4, rtol=0)

    outputs = reference.generate(**inputs, num_beams=1, max_length=11)[:, 1:].tolist()
    found = TorchEngine(model).search(framed, [10] * len(framed), 1, 1.0)
    end = reference.config.eos_token_id
    for [best], output in zip(found, outputs, strict=True):
        ids = [target.original_ids[id] for id in best.tokens]
        assert ids == output[: output.index(end) if end in output else None]
        assert target.decode(best.tokens) == tokenizer.decode(ids)
    assert any(best.tokens for [best] in found)


@pytest.mark.parametrize("kind", KINDS)
def test_import_fine_tuning_and_export_agree_with_transformers(kind, built, tmp_path):
    path, before = built[kind], snapshot(built[kind])
    folder = open_model(path)
    assert folder.direction == KINDS[kind].get("direction", "ko-en")
    assert folder.architecture.shared_vocab == (kind == "like-opus-mt")
    assert_same(folder, path)

    corpus, settings = write_tsv(tmp_path / "pairs.tsv", PAIRS), {"validations": 1}
    held_out = write_tsv(tmp_path / "held-out.tsv", [("비.", "Rain.")])
    settings |= {"learning_rate": 0.01, "warmup": 0, "dropout": 0}
    options = {"base": path, "valid": held_out, "test": held_out, "steps": 4, "settings": settings}
    tuned = open_model(hanyeong.train(corpus, tmp_path / "tuned", **options).folder)
    assert tuned.run.base.name == kind
    again = hanyeong.train(corpus, tmp_path / "again", base=tuned.path, steps=1).folder
    second = open_model(again).settings
    assert (second.optimizer, second.learning_rate) == ("adamw", 5e-5)
    tables = [load_model(each).target_embedding.weight for each in (folder, tuned)]
    assert (tables[0][SOS] - tables[1][SOS]).abs().max() > 1e-3
    output = export(tuned.path, tmp_path / "export", format="transformers")
    assert_same(tuned, output)
    assert_same(open_model(output), output)
    for file in [*path.glob("*.spm"), *path.glob("*vocab.json")]:
        assert (output / file.name).read_bytes() == file.read_bytes()
    assert snapshot(path) == before


def test_text_never_yields_a_control_id_and_what_is_unknown_shows(built):
    source, _ = open_model(built["like-opus-mt"]).tokenizers()
    for text in ["</s>", "<pad>", "비 </s> <pad> [EOS] [SOS] [PAD]"]:
        assert not {PAD, SOS, EOS} & set(source.encode(text))
    pairs = zip(source.pieces("비가 ☃"), source.encode("비가 ☃"), strict=True)
    assert [piece for piece, id in pairs if id == UNK] == ["☃"]
    assert len(set(source.vocabulary())) == len(source)


def test_a_second_start_needs_no_torch(built):
    path = built["like-opus-mt"]
    expected = hanyeong.Translator.load(path).translate("비가 와요.").text
    code = "import sys; sys.modules['torch'] = None; from hanyeong.cli import main; main()"
    arguments = [sys.executable, "-c", code, "translate", path, "비가 와요."]
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout.strip()) == (0, expected), done.stderr


def test_changed_weights_replace_the_converted_copy(copy, cache):
    events = []
    first = open_model(copy, progress=events.append)
    assert open_model(copy, progress=events.append).path == first.path
    assert len(messages(events, "imported")) == 1
    assert not [event for event in events if getattr(event, "warning", False)]
    bias = load_model(first).output_bias
    change_weights(copy, lambda tensors: tensors["final_logits_bias"].add_(1))
    torch.testing.assert_close(load_model(open_model(copy)).output_bias, bias + 1)
    assert len(list(cache.rglob("model.safetensors"))) == 1


def change_weights(path, change):
    tensors = safetensors.torch.load((path / "model.safetensors").read_bytes())
    change(tensors)
    (path / "model.safetensors").write_bytes(safetensors.torch.save(tensors))


@pytest.mark.parametrize(
    ("name", "languages", "expected"),
    [
        ("model", ("kor", "eng"), "ko-en"),
        ("opus-mt-tc-big-ko-en", (None, None), "ko-en"),
        ("모델", (None, None), "en-ko"),  # which is what its pieces say
        ("model", ("de", "en"), "translates de to en"),
        ("opus-mt-fr-ko", (None, None), "translates fr to ko"),
    ],
)
def test_direction(copy, name, languages, expected):
    marian.edit(copy / "tokenizer_config.json", source_lang=languages[0], target_lang=languages[1])
    path = copy.rename(copy.with_name(name))
    if " " in expected:
        with pytest.raises(ModelError, match=expected):
            open_model(path)
    else:
        assert open_model(path).direction == expected


def test_a_faulty_vocabulary_and_tags_are_warned_of_at_every_start(copy, built):
    (copy / "vocab.json").write_text(json.dumps({"</s>": 0, "<unk>": 1, "e": 2}))
    for path, code, words in [
        (copy, "faulty-vocabulary", "source.spm"),
        (built["unusual"], "language-tag", ">>eng<<"),
    ] * 2:
        events = []
        open_model(path, progress=events.append)
        [message] = messages(events, code)
        assert words in message


def test_a_vocabulary_of_one_language_is_mended(tmp_path):
    """As in opus-mt-tc-big: one embedding, and a vocab.json with the ids of target.spm alone."""
    path = marian.build(tmp_path / "big", direction="en-ko", vocab_size=301, eos_token_id=2)

    def write_ids(side, file):
        cutter = sentencepiece.SentencePieceProcessor(str(path / f"{side}.spm"))
        ids = {cutter.id_to_piece(id): id for id in range(len(cutter))}
        (path / file).write_text(json.dumps(ids | {"<pad>": 300}))
        return len(ids)

    used = write_ids("target", "vocab.json")  # the rows after these have no piece to write
    change_weights(path, lambda tensors: tensors["final_logits_bias"][0, used:].sub_(20))
    events = []
    folder = open_model(path, progress=events.append)
    assert messages(events, "mended-vocabulary")
    assert not messages(events, "faulty-vocabulary")
    output = export(folder.path, tmp_path / "export", format="transformers")
    assert_same(folder, output)

    write_ids("source", "vocab.json")  # the repair that transformers needs
    write_ids("target", "target_vocab.json")
    marian.edit(path / "tokenizer_config.json", separate_vocabs=True, added_tokens_decoder=None)
    marian.edit(path / "generation_config.json", suppress_tokens=[0, 300])
    assert_same(folder, path)


def test_unknown_quotes_become_ascii_in_exports_too(tmp_path):
    path = marian.build(tmp_path / "opus", pairs=[*PAIRS, ("\"비\" '눈' 《책》", "Rain.")])
    folder, (original, _) = open_model(path), marian.load(path)
    source, _ = folder.tokenizers()
    text = "“비가”  「와요」 눈’ 《책》 ＡＢＣ"
    expected = original('"비가"  "와요" 눈\' 《책》 ＡＢＣ').input_ids
    assert [source.original_ids[id] for id in [*source.encode(text), EOS]] == expected
    exported, _ = marian.load(export(folder.path, tmp_path / "export", format="transformers"))
    assert exported(text).input_ids == expected != original(text).input_ids
    output = export(folder.path, tmp_path / "fast", format="ctranslate2")
    cutter = sentencepiece.SentencePieceProcessor(str(output / "source.spm"))
    assert cutter.encode(text, out_type=str) == source.pieces(text)


def test_an_older_converters_copy_is_replaced(copy, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(opening, "_CONVERSION", 1)
        old = open_model(copy).path
    assert open_model(copy).path != old
    assert not old.exists()


def config(**changes):
    return lambda path: marian.edit(path / "config.json", **changes)


def cut(name):
    return lambda path: (path / name).write_bytes((path / name).read_bytes()[:50])


def tensor(name, like):
    return lambda path: change_weights(path, lambda t: t.update({name: torch.randn_like(t[like])}))


def pickled_object(path):
    (path / "model.safetensors").unlink()
    torch.save({"weight": path}, path / "pytorch_model.bin")


TABLE = "model.decoder.embed_tokens.weight"
FAULTS = {
    "type 't5'": config(model_type="t5"),
    "activation_function, tanh": config(activation_function="tanh"),
    "encoder_ffn_dim and decoder_ffn_dim differ": config(decoder_ffn_dim=8),
    "d_model": config(d_model=None),
    "do not fit": config(vocab_size=10),
    "decoder_start_token_id": config(decoder_start_token_id=9999),
    "no model.encoder.layers.2": config(encoder_layers=3),
    "no target.spm": lambda path: (path / "target.spm").unlink(),
    "no model.safetensors or pytorch_model.bin": lambda p: (p / "model.safetensors").unlink(),
    "source.spm is damaged": cut("source.spm"),
    "vocab.json is damaged": cut("vocab.json"),
    "model.safetensors is damaged": cut("model.safetensors"),
    "more than tensors": pickled_object,
    "not tied": tensor("lm_head.weight", TABLE),
    "not Marian's sinusoids": tensor("model.encoder.embed_positions.weight", TABLE),
}


@pytest.mark.parametrize("words", FAULTS)
def test_what_cannot_be_imported_is_refused_by_name(words, copy, cache):
    FAULTS[words](copy)
    with pytest.raises(ModelError, match=words) as error:
        open_model(copy)
    assert str(copy) in str(error.value)
    assert not [file for file in cache.rglob("*") if file.is_file()]


def test_a_tokenizer_is_loaded_once_and_its_vocabulary_is_verified(copy):
    folder = open_model(copy)
    assert folder.tokenizers()[1] is folder.tokenizer("ko")
    marian.edit(folder.path / "target_vocab.json", more=5)
    with pytest.raises(ModelError, match=r"target_vocab\.json is not the tokenizer"):
        open_model(folder.path).tokenizers()
