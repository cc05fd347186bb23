"""Our model in CTranslate2's format: the same tensors under other names, some of them stacked."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from hanyeong.config import Architecture
from hanyeong.store.folder import ModelFolder
from hanyeong.store.tensors import Array, sinusoids
from hanyeong.text.tokenizer import EOS, SOS, UNK

_ACTIVATIONS = {"relu": "RELU", "gelu": "GELU", "swish": "SWISH", "swiglu": "SWISH"}


def open_engine(files: dict[str, bytes], **options: Any) -> Any:
    """A `ctranslate2.Translator`. Loading one sets the calling thread's number of OpenMP threads,
    which would leave PyTorch with a single core, so another thread does it."""
    import ctranslate2

    with ThreadPoolExecutor(1) as other:
        return other.submit(ctranslate2.Translator, "hanyeong", files=files, **options).result()


def convert(folder: ModelFolder, destination: Path, *, quantization: str | None = None) -> None:
    """Write the model into an existing directory. It takes sources with their end token."""
    from ctranslate2.specs import common_spec, transformer_spec

    shape, weights = folder.architecture, folder.weights()

    def options(shape: Architecture) -> dict[str, Any]:
        return {
            "num_heads": shape.heads,
            "pre_norm": shape.norm == "pre",
            "activation": common_spec.Activation[_ACTIVATIONS[shape.activation]],
            "ffn_glu": shape.activation == "swiglu",
            "rotary_dim": 0 if shape.positions == "rotary" else None,  # 0 turns every dimension
        }

    encoder = transformer_spec.TransformerEncoderSpec(
        shape.encoder_layers, layernorm_embedding=bool(shape.pretrained), **options(shape.encoder)
    )
    decoder = transformer_spec.TransformerDecoderSpec(shape.decoder_layers, **options(shape))
    for name, stack, side in [("encoder", encoder, shape.encoder), ("decoder", decoder, shape)]:
        if side.norm == "pre":
            _norm(stack.layer_norm, weights, f"{name}_norm")
        if hasattr(stack, "position_encodings"):
            # Without a table, CTranslate2 would add sinusoids of its own, not the paper's.
            table = sinusoids(2 * folder.settings.max_length + 2, side.width)
            rotary = side.positions == "rotary"
            stack.position_encodings.encodings = np.zeros_like(table) if rotary else table
        for index, layer in enumerate(stack.layer):
            _layer(layer, weights, f"{name}.{index}")
    if shape.pretrained:
        encoder.scale_embeddings = False
        encoder.position_encodings.encodings = weights["source_positions.weight"]
        _norm(encoder.layernorm_embedding, weights, "source_norm")
    embedding = decoder.embeddings.weight = weights["target_embedding.weight"]
    encoder.embeddings[0].weight = weights.get("source_embedding.weight", embedding)
    decoder.projection.weight = embedding
    if shape.output_bias:
        decoder.projection.bias = weights["output_bias"]

    source, target = (tokenizer.vocabulary() for tokenizer in folder.tokenizers())
    spec = transformer_spec.TransformerSpec(encoder, decoder)
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.config.bos_token = spec.config.decoder_start_token = target[SOS]
    spec.config.eos_token, spec.config.unk_token = target[EOS], target[UNK]
    spec.config.layer_norm_epsilon = shape.norm_epsilon
    spec.validate()
    spec.optimize(quantization)
    spec.save(str(destination))


def _layer(spec: Any, weights: Mapping[str, Array], layer: str) -> None:
    def linear(spec: Any, block: str, *stacked: str) -> None:
        for part in ("weight", "bias"):
            names = [f"{layer}.{block}.{name}.{part}" for name in stacked]
            if names[0] in weights:
                setattr(spec, part, np.concatenate([weights[name] for name in names]))

    linear(spec.self_attention.linear[0], "self_attention", "query", "key", "value")
    linear(spec.self_attention.linear[1], "self_attention", "output")
    _norm(spec.self_attention.layer_norm, weights, f"{layer}.self_residual.norm")
    if layer.startswith("decoder"):
        linear(spec.attention.linear[0], "cross_attention", "query")
        linear(spec.attention.linear[1], "cross_attention", "key", "value")
        linear(spec.attention.linear[2], "cross_attention", "output")
        _norm(spec.attention.layer_norm, weights, f"{layer}.cross_residual.norm")
    gated = f"{layer}.feed_forward.gate.weight" in weights
    linear(spec.ffn.linear_0, "feed_forward", "gate" if gated else "up")
    if gated:
        linear(spec.ffn.linear_0_noact, "feed_forward", "up")
    linear(spec.ffn.linear_1, "feed_forward", "down")
    _norm(spec.ffn.layer_norm, weights, f"{layer}.feed_residual.norm")


def _norm(spec: Any, weights: Mapping[str, Array], name: str) -> None:
    spec.gamma, spec.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]
