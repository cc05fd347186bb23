"""Our model in CTranslate2's format: the same tensors under other names, some of them stacked.

CTranslate2's own converter imports torch, which takes seconds. This one is quick enough to run at
every start. The file has a version, which later releases of CTranslate2 go on reading.
"""

import json
import struct
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from hanyeong.config import Architecture
from hanyeong.store.folder import ModelFolder
from hanyeong.store.tensors import Array, sinusoids
from hanyeong.text.tokenizer import EOS, SOS, UNK

Variables = Iterator[tuple[str, Any]]  # by CTranslate2's names: arrays and numbers

# Without VNNI, a CPU adds two products of 8-bit numbers in 16 bits. 2 * 255 * 63 still fits.
LARGEST_INT8 = 63

_FILE_VERSION, _SPEC, _SPEC_REVISION = 6, "TransformerSpec", 7
_TYPES = ("float32", "int8", "int16", "int32")  # a type is written as its index
_ACTIVATIONS = {"relu": 0, "swish": 2, "swiglu": 2, "gelu": 3}


def open_engine(files: dict[str, bytes], **options: Any) -> Any:
    """A `ctranslate2.Translator`. Loading one sets the calling thread's number of OpenMP threads,
    which would leave PyTorch with a single core, so another thread does it."""
    import ctranslate2

    with ThreadPoolExecutor(1) as other:
        return other.submit(ctranslate2.Translator, "hanyeong", files=files, **options).result()


def convert(
    folder: ModelFolder, *, int8: bool = False, outputs: Sequence[int] | None = None
) -> dict[str, bytes]:
    """The files by name. The model takes sources with their end token, and can write only the
    target ids in `outputs`, if they are given."""
    source, target = (tokenizer.vocabulary() for tokenizer in folder.tokenizers())
    weights = folder.weights()
    weights.setdefault("source_embedding.weight", weights["target_embedding.weight"])
    if outputs is not None:
        target = [target[id] for id in outputs]
        for name in weights.keys() & {"target_embedding.weight", "output_bias"}:
            weights[name] = weights[name].take(outputs, axis=0)
    config = {
        "add_source_bos": False,
        "add_source_eos": False,
        "bos_token": target[SOS],
        "decoder_start_token": target[SOS],
        "eos_token": target[EOS],
        "unk_token": target[UNK],
        "layer_norm_epsilon": folder.architecture.norm_epsilon,
    }
    texts = {"config": config, "source_vocabulary": source, "target_vocabulary": target}
    files = {f"{name}.json": json.dumps(content).encode() for name, content in texts.items()}
    return files | {"model.bin": _serialize(_model(folder, weights), int8)}


def _model(folder: ModelFolder, weights: Mapping[str, Array]) -> Variables:
    shape, positions = folder.architecture, 2 * folder.settings.max_length + 2
    yield "encoder/embeddings_0/weight", weights["source_embedding.weight"]
    yield "decoder/embeddings/weight", weights["target_embedding.weight"]
    yield "decoder/projection/weight", weights["target_embedding.weight"]
    if shape.output_bias:
        yield "decoder/projection/bias", weights["output_bias"]
    if shape.pretrained:
        yield from _norm("encoder/layernorm_embedding", weights, "source_norm")
    stacks = (
        ("encoder", shape.encoder, shape.encoder_layers),
        ("decoder", shape, shape.decoder_layers),
    )
    for stack, side, layers in stacks:
        is_bert = stack == "encoder" and shape.pretrained is not None
        yield f"{stack}/num_heads", np.int16(side.heads)
        yield f"{stack}/pre_norm", np.int8(side.norm == "pre")
        yield f"{stack}/activation", np.int8(_ACTIVATIONS[side.activation])
        yield f"{stack}/scale_embeddings", np.int8(not is_bert)
        if side.norm == "pre":
            yield from _norm(f"{stack}/layer_norm", weights, f"{stack}_norm")
        if is_bert:
            yield "encoder/position_encodings/encodings", weights["source_positions.weight"]
        elif side.positions != "rotary":  # CTranslate2's own sinusoids are not the paper's
            yield f"{stack}/position_encodings/encodings", sinusoids(positions, side.width)
        for index in range(layers):
            for name, value in _layer(side, weights, f"{stack}.{index}"):
                yield f"{stack}/layer_{index}/{name}", value


def _layer(shape: Architecture, weights: Mapping[str, Array], layer: str) -> Variables:
    def linear(theirs: str, block: str, *stacked: str) -> Variables:
        for part in ("weight", "bias"):
            names = [f"{layer}.{block}.{name}.{part}" for name in stacked]
            if names[0] in weights:
                yield f"{theirs}/{part}", np.concatenate([weights[name] for name in names])

    yield from linear("self_attention/linear_0", "self_attention", "query", "key", "value")
    yield from linear("self_attention/linear_1", "self_attention", "output")
    yield from _norm("self_attention/layer_norm", weights, f"{layer}.self_residual.norm")
    if shape.positions == "rotary":
        yield "self_attention/rotary_dim", np.int32(0)  # 0 turns every dimension
        yield "self_attention/rotary_interleave", np.int8(True)
    if layer.startswith("decoder"):
        yield from linear("attention/linear_0", "cross_attention", "query")
        yield from linear("attention/linear_1", "cross_attention", "key", "value")
        yield from linear("attention/linear_2", "cross_attention", "output")
        yield from _norm("attention/layer_norm", weights, f"{layer}.cross_residual.norm")
    gated = shape.activation == "swiglu"
    yield from linear("ffn/linear_0", "feed_forward", "gate" if gated else "up")
    if gated:
        yield from linear("ffn/linear_0_noact", "feed_forward", "up")
    yield from linear("ffn/linear_1", "feed_forward", "down")
    yield from _norm("ffn/layer_norm", weights, f"{layer}.feed_residual.norm")


def _norm(theirs: str, weights: Mapping[str, Array], ours: str) -> Variables:
    yield f"{theirs}/gamma", weights[f"{ours}.weight"]
    yield f"{theirs}/beta", weights[f"{ours}.bias"]


def _serialize(variables: Variables, int8: bool) -> bytes:
    """model.bin: a header, the variables, and then the second names of tied matrices."""
    stored: dict[str, Any] = {}
    aliases, embeddings = {}, dict[int, str]()
    for name, value in variables:
        if id(value) in embeddings:
            aliases[name] = embeddings[id(value)]
        elif int8 and name.endswith("/weight"):
            stored[name], stored[f"{name}_scale"] = _quantized(value)
        else:
            stored[name] = value
        if "/embeddings" in name:
            embeddings.setdefault(id(value), name)
    parts: list[bytes | memoryview] = [_numbers(_FILE_VERSION), _text(_SPEC)]
    parts.append(_numbers(_SPEC_REVISION, len(stored)))
    for name, value in stored.items():
        parts += _text(name), bytes([value.ndim]), _numbers(*value.shape)
        parts += bytes([_TYPES.index(value.dtype.name)]), _numbers(value.nbytes)
        parts.append(np.ascontiguousarray(value).data)
    parts.append(_numbers(len(aliases)))
    parts += (_text(alias) + _text(name) for alias, name in aliases.items())
    return b"".join(parts)


def _quantized(matrix: Array) -> tuple[Array, Array]:
    """Whole numbers, and what each row was multiplied by."""
    scale = LARGEST_INT8 / np.maximum(matrix.max(axis=1), -matrix.min(axis=1)).clip(min=1e-12)
    scaled = matrix * scale[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scale


def _numbers(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}I", *numbers)


def _text(text: str) -> bytes:
    return struct.pack("H", len(text) + 1) + text.encode() + b"\0"
