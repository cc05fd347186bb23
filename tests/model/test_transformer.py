import math

import pytest
import torch
import torch.nn.functional as F
from helpers import MODERN, PAPER, random_model, sentences
from torch import nn

from hanyeong.config import PRESETS, build
from hanyeong.model import (
    Transformer,
    attend,
    causal_mask,
    masks,
    padding_mask,
    rotate,
    sinusoids,
    target_mask,
)
from hanyeong.model.dropout import Dropout, seed_dropout
from hanyeong.text.tokenizer import PAD

both = pytest.mark.parametrize("kind", [MODERN, PAPER], ids=["modern", "paper"])


@pytest.fixture(scope="module")
def classic():
    torch.manual_seed(0)
    shape, _ = build(PRESETS["classic"] | {"source_vocab": 20000, "target_vocab": 20000})
    return Transformer(shape).eval()


def test_classic_has_the_recipes_parameter_count(classic):
    assert sum(p.numel() for p in classic.parameters() if p.requires_grad) == 64_618_496


@torch.no_grad()
def test_the_first_loss_is_near_a_uniform_guess(classic):
    source, target = sentences(9, 9, vocab=20000), sentences(9, 9, vocab=20000)
    loss = F.cross_entropy(classic(source, target[:, :-1]).mT, target[:, 1:])
    assert loss == pytest.approx(math.log(20000), abs=1.5)


def test_the_four_masks_are_as_their_module_draws_them():
    source, target = torch.tensor([[5, 6, PAD, PAD]]), torch.tensor([[5, 6, 7, PAD]])
    four = [causal_mask(4), padding_mask(source), padding_mask(source), target_mask(target)]
    side_by_side = torch.cat([mask.expand(1, 1, 4, 4)[0, 0] for mask in four], dim=1)
    drawn = [
        [cell == "■" for cell in line.split()] for line in masks.__doc__.splitlines() if "■" in line
    ]
    assert side_by_side.tolist() == drawn


def torch_layer(ours, kind, norm):
    theirs = kind(16, 4, 24, dropout=0, batch_first=True, norm_first=norm == "pre")
    attentions = {"self_attn": ours.self_attention}
    residuals = [ours.self_residual, ours.feed_residual]
    if kind is nn.TransformerDecoderLayer:
        attentions["multihead_attn"] = ours.cross_attention
        residuals.insert(1, ours.cross_residual)
    weights = {}
    for part in ("weight", "bias"):
        for name, a in attentions.items():
            projections = [getattr(linear, part) for linear in (a.query, a.key, a.value)]
            weights[f"{name}.in_proj_{part}"] = torch.cat(projections)
            weights[f"{name}.out_proj.{part}"] = getattr(a.output, part)
        for number, residual in enumerate(residuals, 1):
            weights[f"norm{number}.{part}"] = getattr(residual.norm, part)
        weights[f"linear1.{part}"] = getattr(ours.feed_forward.up, part)
        weights[f"linear2.{part}"] = getattr(ours.feed_forward.down, part)
    theirs.load_state_dict(weights)
    return theirs


@pytest.mark.parametrize("norm", ["pre", "post"])
def test_layers_match_pytorchs_own(norm):
    model = random_model(**PAPER | {"norm": norm})
    source, target = sentences(5, 2), sentences(1, 4)
    memory, x = torch.randn(2, 7, 16), torch.randn(2, 6, 16)

    encoder = torch_layer(model.encoder[0], nn.TransformerEncoderLayer, norm)
    expected = encoder(memory, src_key_padding_mask=source == PAD)
    torch.testing.assert_close(model.encoder[0](memory, padding_mask(source)), expected)

    decoder = torch_layer(model.decoder[0], nn.TransformerDecoderLayer, norm)
    expected = decoder(
        x,
        memory,
        tgt_mask=nn.Transformer.generate_square_subsequent_mask(6).isinf(),
        tgt_key_padding_mask=target == PAD,
        memory_key_padding_mask=source == PAD,
    )
    ours = model.decoder[0](x, memory, target_mask(target), padding_mask(source))
    torch.testing.assert_close(ours, expected)


def test_spelled_out_attention_matches_the_fused_kernel():
    queries, keys, values = torch.randn(3, 2, 4, 6, 8)
    mixed, weights = attend(queries, keys, values, causal_mask(6))
    torch.testing.assert_close(
        mixed, F.scaled_dot_product_attention(queries, keys, values, is_causal=True)
    )
    assert not weights.triu(1).any()


@both
def test_attention_weights_cover_every_attention_and_skip_padding(kind):
    model, source, target = random_model(**kind), sentences(5, 2), sentences(3, 3)
    weights = model.attention_weights(source, target)
    assert len(weights) == 6
    cross = weights["decoder.1.cross_attention"]
    assert cross.shape == (2, 4, 5, 7)
    torch.testing.assert_close(cross.sum(-1), torch.ones(2, 4, 5))
    assert not cross[1, :, :, 4:].any()
    assert model.decoder[1].cross_attention.record is None


@both
def test_later_tokens_change_no_logit(kind):
    model, source, target = random_model(**kind), sentences(5), sentences(6)
    changed = target.clone()
    changed[:, 4:] = (changed[:, 4:] + 1) % 16 + 4
    before, after = model(source, target), model(source, changed)
    assert torch.equal(before[:, :4], after[:, :4])
    assert not torch.allclose(before[:, 4], after[:, 4])


@both
def test_padding_changes_no_logit(kind):
    model, source, target = random_model(**kind), sentences(5), sentences(6)
    padded = model(F.pad(source, (0, 4), value=PAD), F.pad(target, (0, 3), value=PAD))
    torch.testing.assert_close(padded[:, :8], model(source, target))


@both
def test_word_order_matters(kind):
    model, source, target = random_model(**kind), torch.tensor([[1, 5, 6, 7, 2]]), sentences(3)
    assert not torch.allclose(model(source, target), model(source.flip(1), target), atol=1e-3)


@both
def test_cached_and_uncached_decoding_agree(kind):
    model, source, target = random_model(**kind), sentences(5, 2), sentences(6, 6)
    memory, mask, cache = model.encode(source), padding_mask(source), model.new_cache()
    steps = [model.decode(target[:, :end], memory, mask, cache=cache) for end in (1, 2, 5, 6, 8)]
    torch.testing.assert_close(torch.cat(steps, dim=1), model.decode(target, memory, mask))


def test_sinusoids_are_the_papers_table():
    expected = [
        [wave(position / 10000 ** (2 * i / 8)) for i in range(4) for wave in (math.sin, math.cos)]
        for position in range(30)
    ]
    torch.testing.assert_close(sinusoids(torch.arange(30), 8), torch.tensor(expected))


def test_rotated_products_depend_only_on_distance():
    query, key = torch.randn(2, 1, 8)

    def product(i, j):
        return (rotate(query, torch.tensor([i])) @ rotate(key, torch.tensor([j])).T).item()

    assert product(3, 1) == pytest.approx(product(12, 10), abs=1e-5)
    assert product(3, 1) != pytest.approx(product(3, 2), abs=1e-3)


def test_dropout_drops_its_share_keeps_the_mean_and_repeats():
    dropout, x = Dropout(0.3), torch.ones(333, 301)
    seed_dropout(1, x.device)
    first, second = dropout(x), dropout(x)
    assert (first == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert first.mean() == pytest.approx(1, abs=0.01)
    assert not torch.equal(first, second)
    seed_dropout(1, x.device)
    assert torch.equal(dropout(x), first)
    assert dropout.eval()(x) is x
