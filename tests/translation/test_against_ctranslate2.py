"""CTranslate2 as an independent reference for the whole model and for the search's rules."""

import ctranslate2
import pytest
import torch
from ctranslate2.specs import common_spec, transformer_spec
from helpers import MODERN, PAPER, random_model, sentences

from hanyeong.model import sinusoids
from hanyeong.text.tokenizer import EOS, PAD, SOS, UNK
from hanyeong.translation.search import beam_search

VOCAB = [str(id) for id in range(9)]


def convert(model, folder):
    shape = model.shape
    gated, rotary = shape.activation == "swiglu", shape.positions == "rotary"
    options = {
        "pre_norm": shape.norm == "pre",
        "activation": common_spec.Activation.SWISH if gated else common_spec.Activation.RELU,
        "ffn_glu": gated,
        "rotary_dim": 0 if rotary else None,
    }
    encoder = transformer_spec.TransformerEncoderSpec(shape.encoder_layers, shape.heads, **options)
    decoder = transformer_spec.TransformerDecoderSpec(shape.decoder_layers, shape.heads, **options)

    def linear(spec, *ours):
        spec.weight = torch.cat([each.weight for each in ours]).detach().numpy()
        if shape.bias:
            spec.bias = torch.cat([each.bias for each in ours]).detach().numpy()

    def norm(spec, ours):
        spec.gamma, spec.beta = ours.weight.detach().numpy(), ours.bias.detach().numpy()

    for stack, layers, final in [
        (encoder, model.encoder, model.encoder_norm),
        (decoder, model.decoder, model.decoder_norm),
    ]:
        if shape.norm == "pre":
            norm(stack.layer_norm, final)
        table = sinusoids(torch.arange(64), shape.width) * (not rotary)
        if hasattr(stack, "position_encodings"):
            stack.position_encodings.encodings = table.numpy()
        for spec, layer in zip(stack.layer, layers, strict=True):
            own, feed = layer.self_attention, layer.feed_forward
            linear(spec.self_attention.linear[0], own.query, own.key, own.value)
            linear(spec.self_attention.linear[1], own.output)
            norm(spec.self_attention.layer_norm, layer.self_residual.norm)
            linear(spec.ffn.linear_0, feed.gate if gated else feed.up)
            if gated:
                linear(spec.ffn.linear_0_noact, feed.up)
            linear(spec.ffn.linear_1, feed.down)
            norm(spec.ffn.layer_norm, layer.feed_residual.norm)
            if stack is decoder:
                cross = layer.cross_attention
                linear(spec.attention.linear[0], cross.query)
                linear(spec.attention.linear[1], cross.key, cross.value)
                linear(spec.attention.linear[2], cross.output)
                norm(spec.attention.layer_norm, layer.cross_residual.norm)
    encoder.embeddings[0].weight = model.source_embedding.weight.detach().numpy()
    decoder.embeddings.weight = model.target_embedding.weight.detach().numpy()
    decoder.projection.weight = decoder.embeddings.weight

    spec = transformer_spec.TransformerSpec(encoder, decoder)
    spec.register_source_vocabulary(VOCAB)
    spec.register_target_vocabulary(VOCAB)
    spec.config.bos_token = spec.config.decoder_start_token = VOCAB[SOS]
    spec.config.eos_token, spec.config.unk_token = VOCAB[EOS], VOCAB[UNK]
    spec.validate()
    spec.optimize()
    spec.save(str(folder))
    return ctranslate2.Translator(str(folder), intra_threads=1)


@pytest.mark.parametrize("penalty", [0.6, 1.0])
@pytest.mark.parametrize("kind", [MODERN, PAPER], ids=["modern", "paper"])
def test_beam_search_finds_what_ctranslate2_finds(kind, penalty, tmp_path):
    model = random_model(vocab=len(VOCAB), seed=4, **kind)
    model.target_embedding.weight.data *= 0.3  # a flatter distribution, so that some end
    source = sentences(*range(1, 21), vocab=len(VOCAB))
    ours = beam_search(model, source, torch.full((20,), 12), beam=3, penalty=penalty)
    theirs = convert(model, tmp_path).translate_batch(
        [[VOCAB[id] for id in row if id != PAD] for row in source],
        beam_size=3,
        num_hypotheses=3,
        length_penalty=penalty,
        min_decoding_length=0,
        max_decoding_length=12,
        disable_unk=True,
        suppress_sequences=[[VOCAB[PAD]], [VOCAB[SOS]]],
        return_scores=True,
    )
    assert {h.ended for found in ours for h in found} == {True, False}
    for found, result in zip(ours, theirs, strict=True):
        assert [[VOCAB[id] for id in h.tokens] for h in found] == result.hypotheses
        assert [h.score for h in found] == pytest.approx(result.scores, abs=1e-4)
