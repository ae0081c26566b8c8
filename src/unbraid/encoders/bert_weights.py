"""A BERT's weights, with its matrices in int8: from safetensors, or from the pinned ONNX file of MiniLM."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from unbraid.core.arrays import Floats, Ints
from unbraid.core.errors import ModelError
from unbraid.encoders.onnx_format import read_weights

SIZE, INNER_SIZE, HEAD_SIZE = 384, 1536, 32

_MATRICES = [
    "attention.self.query",
    "attention.self.key",
    "attention.self.value",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
]
# Processors without VNNI add two 8-bit products in 16 bits, which larger weights would overflow.
LARGEST_WEIGHT = 64
_EMBEDDINGS_ZERO = 128


class Projection(NamedTuple):
    """Takes `x` to `x @ (matrix * scale) + bias`."""

    matrix: NDArray[np.int8]
    scale: Floats
    bias: Floats


class Norm(NamedTuple):
    weight: Floats
    bias: Floats


class Layer(NamedTuple):
    attention: Projection
    """Queries, keys and values, side by side."""
    merge: Projection
    merge_norm: Norm
    widen: Projection
    narrow: Projection
    narrow_norm: Norm

    @property
    def heads(self) -> int:
        return len(self.merge.matrix) // HEAD_SIZE


class Embeddings(NamedTuple):
    words: Callable[[Ints], Floats]
    positions: Floats


class BertWeights(NamedTuple):
    embeddings: Embeddings
    norm: Norm
    layers: list[Layer]


def read_minilm(path: Path) -> BertWeights:
    tensors = read_weights(path.read_bytes())
    # The export kept the order of the matrices, but not their names.
    names = [name for name in tensors if name.startswith("onnx::MatMul") and name.endswith("_quantized")]
    matrices = [(tensors[name], tensors[name.replace("_quantized", "_scale")]) for name in names]

    def table(kind: str) -> Callable[[Ints], Floats]:
        name = f"embeddings.{kind}_embeddings.weight"
        # Copies, so that the file's bytes can go.
        rows, scale = tensors[f"{name}_quantized"].copy(), tensors[f"{name}_scale"].copy()
        return lambda wanted: (rows[wanted].astype(np.float32) - _EMBEDDINGS_ZERO) * scale

    positions = table("position")(tensors["embeddings.position_ids"][0]) + table("token_type")(np.array([0]))
    return _assemble(Embeddings(table("word"), positions), matrices, tensors.__getitem__)


def read_safetensors(path: Path) -> BertWeights:
    """The table of words is most of the file and few of its rows are used, so it stays on disk."""
    file = safe_open(path, framework="numpy")
    shapes = [
        file.get_slice(name).get_shape()
        for name in file.keys()  # noqa: SIM118 (it is no dict)
        if name.startswith("encoder.layer.") and name.endswith("intermediate.dense.weight")
    ]
    if set(map(tuple, shapes)) != {(INNER_SIZE, SIZE)}:
        raise ModelError(
            f"{path} is not a BERT with the layers of MiniLM, of size {SIZE}, the only kind that runs from "
            "safetensors. Export the encoder to ONNX, and name that file in the manifest."
        )
    table = file.get_slice("embeddings.word_embeddings.weight")
    embeddings = Embeddings(
        lambda tokens: np.concatenate([table[token : token + 1] for token in tokens.tolist()]),
        file.get_tensor("embeddings.position_embeddings.weight")
        + file.get_tensor("embeddings.token_type_embeddings.weight")[0],
    )
    matrices = [
        _quantised(file.get_tensor(f"encoder.layer.{layer}.{part}.weight"))
        for layer in range(len(shapes))
        for part in _MATRICES
    ]
    return _assemble(embeddings, matrices, file.get_tensor)


def _quantised(rows: Floats) -> tuple[NDArray[np.int8], Floats]:
    scale = np.abs(rows).max(axis=1).clip(min=1e-12) / LARGEST_WEIGHT
    return np.rint(rows / scale[:, None]).astype(np.int8).T.copy(), scale


def _assemble(
    embeddings: Embeddings,
    matrices: Sequence[tuple[NDArray[np.int8], Floats]],
    tensor: Callable[[str], Floats],
) -> BertWeights:
    def norm(name: str) -> Norm:
        return Norm(tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias"))

    def layer(number: int) -> Layer:
        name = f"encoder.layer.{number}"
        query, key, value, merge, widen, narrow = (
            Projection(*matrices[place], tensor(f"{name}.{part}.bias"))
            for place, part in enumerate(_MATRICES, number * len(_MATRICES))
        )
        attention = Projection(
            np.hstack([query.matrix, key.matrix, value.matrix]),
            np.hstack([query.scale, key.scale, value.scale]),
            np.hstack([query.bias, key.bias, value.bias]),
        )
        return Layer(
            attention, merge, norm(f"{name}.attention.output"), widen, narrow, norm(f"{name}.output")
        )

    layers = [layer(number) for number in range(len(matrices) // len(_MATRICES))]
    return BertWeights(embeddings, norm("embeddings"), layers)
