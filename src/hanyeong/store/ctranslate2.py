"""Our model in CTranslate2's format: the same tensors under other names, some of them stacked."""

from pathlib import Path
from typing import Any

import torch
from ctranslate2.specs import common_spec, transformer_spec
from torch import nn

from hanyeong.model import DecoderLayer, Transformer, sinusoids
from hanyeong.store.folder import ModelFolder
from hanyeong.store.weights import load_model
from hanyeong.text.tokenizer import EOS, SOS, UNK

_ACTIVATIONS = {"relu": "RELU", "gelu": "GELU", "swish": "SWISH", "swiglu": "SWISH"}


def convert(folder: ModelFolder, destination: Path, *, quantization: str | None = None) -> None:
    """Write the model into an existing directory. It takes sources with their end token."""
    source, target = (tokenizer.vocabulary() for tokenizer in folder.tokenizers())
    spec = specification(load_model(folder), source, target, 2 * folder.settings.max_length + 2)
    spec.optimize(quantization)
    spec.save(str(destination))


def specification(model: Transformer, source: list[str], target: list[str], positions: int) -> Any:
    shape, rotary = model.shape, model.shape.positions == "rotary"
    options = {
        "pre_norm": shape.norm == "pre",
        "activation": common_spec.Activation[_ACTIVATIONS[shape.activation]],
        "ffn_glu": shape.activation == "swiglu",
        "rotary_dim": 0 if rotary else None,  # 0 turns every dimension
    }
    encoder = transformer_spec.TransformerEncoderSpec(shape.encoder_layers, shape.heads, **options)
    decoder = transformer_spec.TransformerDecoderSpec(shape.decoder_layers, shape.heads, **options)
    # Without a table, CTranslate2 would add sinusoids of its own, which are not the paper's.
    table = sinusoids(torch.arange(positions), shape.width) * (not rotary)
    for stack, layers, final_norm in [
        (encoder, model.encoder, model.encoder_norm),
        (decoder, model.decoder, model.decoder_norm),
    ]:
        if shape.norm == "pre":
            _norm(stack.layer_norm, final_norm)
        if hasattr(stack, "position_encodings"):
            stack.position_encodings.encodings = table.numpy()
        for layer_spec, layer in zip(stack.layer, layers, strict=True):
            _layer(layer_spec, layer)
    encoder.embeddings[0].weight = _array(model.source_embedding.weight)
    decoder.embeddings.weight = decoder.projection.weight = _array(model.target_embedding.weight)
    if model.output_bias is not None:
        decoder.projection.bias = _array(model.output_bias)

    spec = transformer_spec.TransformerSpec(encoder, decoder)
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.config.bos_token = spec.config.decoder_start_token = target[SOS]
    spec.config.eos_token, spec.config.unk_token = target[EOS], target[UNK]
    spec.validate()
    return spec


def _layer(spec: Any, layer: Any) -> None:
    own, feed = layer.self_attention, layer.feed_forward
    _linear(spec.self_attention.linear[0], own.query, own.key, own.value)
    _linear(spec.self_attention.linear[1], own.output)
    _norm(spec.self_attention.layer_norm, layer.self_residual.norm)
    _linear(spec.ffn.linear_0, feed.gate or feed.up)
    if feed.gate:
        _linear(spec.ffn.linear_0_noact, feed.up)
    _linear(spec.ffn.linear_1, feed.down)
    _norm(spec.ffn.layer_norm, layer.feed_residual.norm)
    if isinstance(layer, DecoderLayer):
        cross = layer.cross_attention
        _linear(spec.attention.linear[0], cross.query)
        _linear(spec.attention.linear[1], cross.key, cross.value)
        _linear(spec.attention.linear[2], cross.output)
        _norm(spec.attention.layer_norm, layer.cross_residual.norm)


def _linear(spec: Any, *stacked: nn.Linear) -> None:
    spec.weight = _array(torch.cat([linear.weight for linear in stacked]))
    if stacked[0].bias is not None:
        spec.bias = _array(torch.cat([linear.bias for linear in stacked]))


def _norm(spec: Any, norm: Any) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _array(tensor: torch.Tensor) -> Any:
    return tensor.detach().numpy()
