"""What the chapters share: the corpus, two small models, and ways to show and check things."""

import hashlib
import inspect
import os
import re
import tempfile
import textwrap
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import torch
from IPython.display import display

import hanyeong
from hanyeong.config import Settings
from hanyeong.corpus import Pair, read_corpus, split_corpus
from hanyeong.files import write_file
from hanyeong.model import Architecture, Transformer
from hanyeong.text.tokenizer import EOS, SOS, Tokenizer
from hanyeong.training.loss import Objective
from hanyeong.training.optimizer import Optimizer, learning_rate
from hanyeong.training.tokens import TokenPairs
from hanyeong.training.workers import Worker
from hanyeong.translation.search import greedy_search

WORK = Path(__file__).resolve().parent / "work"
EASY = WORK / "easy.tsv"  # the starter corpus's easy pairs; corpus() writes it

# To learn from your own workbook, put its full path here, or in the environment variable.
# 내 데이터로 실습하려면 여기에, 또는 환경 변수에 파일의 전체 경로를 적습니다.
CORPUS = os.environ.get("HANYEONG_CORPUS") or EASY

KOREAN, ENGLISH = "저는 도서관에서 책을 읽었어요.", "I read a book at the library."
SETTINGS = Settings(batch_size=600, learning_rate=0.02, label_smoothing=0.0)

WORK.mkdir(exist_ok=True)
torch.manual_seed(0)
torch.set_printoptions(precision=2, sci_mode=False)


def easy_pairs():
    """The starter corpus's pairs whose English has at most 9 words, all of them common."""
    words = {pair: re.findall(r"\w+", pair.en.lower()) for pair in read_corpus("starter")}
    short = {pair: each for pair, each in words.items() if len(each) <= 9}
    counts = Counter(word for each in short.values() for word in each)
    common = {word for word, _ in counts.most_common(1500)}
    return [pair for pair, each in short.items() if common.issuperset(each)]


def corpus():
    """The path of the course's corpus."""
    if CORPUS == EASY and not EASY.exists():
        write_file(EASY, "".join(f"{ko}\t{en}\n" for ko, en in easy_pairs()))
    return CORPUS


@cache
def split():
    """Training, validation and test pairs. Of a large corpus, a sample is enough to learn on."""
    with tempfile.TemporaryDirectory() as scratch:
        parts = split_corpus(corpus(), scratch=Path(scratch))
        return [Pair(ko, en) for ko, en, _ in parts.sample(20_000)], parts.valid, parts.test


@cache
def subwords():
    """The Korean tokenizer and the English one."""
    korean, english = zip(*split()[0], strict=True)
    return Tokenizer.learn(korean, size=2500), Tokenizer.learn(english, size=1500)


def encoded(pairs):
    return TokenPairs.encode(pairs, subwords(), max_length=32)[0]


def as_batch(tokenizer, text):
    """One sentence as ids, (1, length), and a label for each id."""
    ids = tokenizer.encode(text)
    inner = tokenizer.pieces(text)
    if len(inner) != len(ids):  # a rare character is several ids, one for each of its bytes
        inner = [tokenizer.decode([id]).replace("\ufffd", "<byte>") or "▁" for id in ids]
    return torch.tensor([[SOS, *ids, EOS]]), ["[SOS]", *inner, "[EOS]"]


def tiny_model(**changes):
    """An untrained Transformer that learns in seconds. Every call gives the same weights."""
    ko, en = subwords()
    shape = {"source_vocab": len(ko), "target_vocab": len(en), "shared_vocab": False}
    shape |= {"width": 64, "heads": 4, "feed_forward": 128}
    shape |= {"encoder_layers": 1, "decoder_layers": 1}
    torch.manual_seed(0)
    return Transformer(Architecture(**shape | changes))


def optimizer_of(model):
    objective = Objective(model, SETTINGS.label_smoothing)
    return Optimizer(model, SETTINGS, Worker(objective, torch.device("cpu"), torch.float32))


def take_step(optimizer, batch, rate):
    """What `Trainer.step` does, without a model folder. Returns the loss for a token."""
    optimizer.model.zero_grad()
    loss = optimizer.worker.backward(batch.parts, optimizer.scale / batch.tokens)
    return float(optimizer.step(loss, rate)) / batch.tokens


def fit(model, stream, steps=200):
    """Train on a stream of batches. Returns each step's loss for a token."""
    optimizer, losses = optimizer_of(model), []
    for step, batch in zip(range(steps), stream, strict=False):
        rate = learning_rate(SETTINGS, model.shape.width, step + 1, spent=step / steps)
        losses.append(take_step(optimizer, batch, rate))
    return losses


def translate(model, texts):
    """Greedy translations by a tiny model."""
    ko, en = subwords()
    rows = [as_batch(ko, text)[0][0] for text in texts]
    source = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    found = greedy_search(model.eval(), source, torch.full((len(rows),), 16))
    return [en.decode(hypotheses[0].tokens) for hypotheses in found]


def trained():
    """The course's translator. The first call trains it, and later calls find it finished."""
    folder = WORK / f"model-{hashlib.sha256(str(CORPUS).encode()).hexdigest()[:8]}"
    settings = {"width": 64, "heads": 4, "encoder_layers": 2, "decoder_layers": 1}
    settings |= {"batch_size": 600, "dropout": 0.0, "validations": 5, "valid_pairs": 150}
    settings |= {"slot_share": 0.0}  # slots are for glossaries, which the course does not use
    return hanyeong.train(corpus(), folder, steps=750, settings=settings, device="cpu")


def show(*things):
    """Display functions or classes as they are written in their files."""
    for thing in things:
        code = textwrap.dedent(inspect.getsource(thing))
        text = f"`{thing.__module__}.{thing.__qualname__}`\n\n```python\n{code}```"
        display({"text/markdown": text}, raw=True, metadata={"listing": True})


def table(header, rows):
    def cell(value):
        text = f"{value:.2f}" if isinstance(value, float) else str(value)
        return re.sub(r"([\\`*_<>|~$&]|(?<=\])\()", r"\\\1", text)

    lines = [map(cell, header), ["---"] * len(header), *(map(cell, row) for row in rows)]
    display({"text/markdown": "\n".join(f"| {' | '.join(line)} |" for line in lines)}, raw=True)


def expect(claim):
    """Hold a result to what the text says of it. The text speaks only of the easy pairs."""
    assert claim or CORPUS != EASY, "The result is not what the text describes."


@contextmanager
def checking():
    """Mark an exercise without stopping the notebook."""
    try:
        yield
    except NotImplementedError:
        print("… Not solved yet · 아직 풀지 않았습니다")
    except AssertionError as error:
        print("✗ Not quite · 다시 생각해 보세요", error, sep="\n")
    else:
        print("✓ Correct · 정답입니다")
