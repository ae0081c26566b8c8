"""Run a BERT from its safetensors weights, without PyTorch.

`bert.onnx`, which `scripts/make-bert-graph` writes, is the layers of MiniLM-L12 with their weights left out.
They are quantised to int8 here and handed to it. The embedding table is most of the file and few of its rows
are used, so it stays on disk.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from unbraid.core.arrays import Floats, Ints
from unbraid.core.errors import ModelError
from unbraid.encoders.runtime import Graph

LAYERS, SIZE, INNER_SIZE, HEADS = 12, 384, 1536, 12
GRAPH = Path(__file__).with_name("bert.onnx")

_PROJECTIONS = {
    "attention": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "merge": ["attention.output.dense"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
}
_NORMS = {"merge": "attention.output.LayerNorm", "narrow": "output.LayerNorm"}
# Processors without VNNI add two 8-bit products in 16 bits, which larger weights would overflow.
_LARGEST_WEIGHT = 64


class Bert:
    def __init__(self, weights: Path, device: str = "cpu") -> None:
        self._file = safe_open(weights, framework="numpy")
        shapes = [
            self._file.get_slice(name).get_shape()
            for name in self._file.keys()  # noqa: SIM118 (it is no dict)
            if name.startswith("encoder.layer.") and name.endswith("intermediate.dense.weight")
        ]
        if shapes != [[INNER_SIZE, SIZE]] * LAYERS:
            raise ModelError(
                f"{weights} is not a BERT of {LAYERS} layers of size {SIZE}, the only kind that runs from "
                "safetensors. Export the encoder to ONNX, and name that file in the manifest."
            )
        self._words = self._file.get_slice("embeddings.word_embeddings.weight")
        self._positions = (
            self._file.get_tensor("embeddings.position_embeddings.weight")
            + self._file.get_tensor("embeddings.token_type_embeddings.weight")[0]
        )
        self._graph = Graph(GRAPH.read_bytes(), device, dict(self._weights()))

    def __call__(self, tokens: Ints) -> Floats:
        """Each token's state in the last layer."""
        words = np.concatenate([self._words[token : token + 1] for token in tokens.tolist()])
        return self._graph({"embeddings": (words + self._positions[: len(tokens)])[None]})[0][0]

    def _weights(self) -> Iterator[tuple[str, NDArray[Any]]]:
        def joined(prefix: str, parts: list[str], kind: str) -> Floats:
            return np.concatenate([self._file.get_tensor(f"{prefix}.{part}.{kind}") for part in parts])

        for kind in ("weight", "bias"):
            yield f"input.norm.{kind}", joined("embeddings", ["LayerNorm"], kind)
        for layer in range(LAYERS):
            prefix = f"encoder.layer.{layer}"
            for name, parts in _PROJECTIONS.items():
                matrix = joined(prefix, parts, "weight")
                scale = np.abs(matrix).max(axis=1).clip(min=1e-12) / _LARGEST_WEIGHT
                yield f"{layer}.{name}.weight", np.rint(matrix / scale[:, None]).astype(np.int8).T.copy()
                yield f"{layer}.{name}.scale", scale
                yield f"{layer}.{name}.bias", joined(prefix, parts, "bias")
            for name, part in _NORMS.items():
                for kind in ("weight", "bias"):
                    yield f"{layer}.{name}.norm.{kind}", joined(prefix, [part], kind)
