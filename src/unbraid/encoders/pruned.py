"""MiniLM with its weakest attention heads and neurons dropped, as `scripts/prune-encoder` chose them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from unbraid.core.arrays import Floats, Ints
from unbraid.encoders.bert_weights import SIZE, BertWeights, Layer, Projection
from unbraid.encoders.calibration import Calibration

MINILM_CUTS = Path(__file__).with_name("minilm_cuts.safetensors")


class Cut(NamedTuple):
    """What remains of an attention or feed-forward block."""

    kept: Ints
    """The inputs of its second projection."""
    matrix_change: NDArray[np.int8]
    bias_change: Floats
    """Both are added to that projection, to make up for the other inputs."""

    def of_second(self, projection: Projection) -> Projection:
        matrix, scale, bias = projection
        return Projection(matrix[self.kept] + self.matrix_change, scale, bias + self.bias_change)


def columns(projection: Projection, kept: Ints) -> Projection:
    return Projection(projection.matrix[:, kept], projection.scale[kept], projection.bias[kept])


def attention_columns(kept: Ints) -> Ints:
    """Those of the queries, keys and values."""
    return np.concatenate([kept, kept + SIZE, kept + 2 * SIZE])


def prune(weights: BertWeights, calibration: Calibration) -> tuple[BertWeights, Calibration]:
    stored = load_file(MINILM_CUTS)
    layers, openings = [], []
    for number, layer in enumerate(weights.layers):
        heads, neurons = _cut(stored, 2 * number), _cut(stored, 2 * number + 1)
        layers.append(_cut_layer(layer, heads, neurons))
        openings.append(calibration.opening_attention[number][attention_columns(heads.kept)])
    return weights._replace(layers=layers), calibration._replace(opening_attention=openings)


def _cut(stored: Mapping[str, NDArray[Any]], block: int) -> Cut:
    return Cut(*(stored[f"{block}.{field}"] for field in Cut._fields))


def _cut_layer(layer: Layer, heads: Cut, neurons: Cut) -> Layer:
    return layer._replace(
        attention=columns(layer.attention, attention_columns(heads.kept)),
        merge=heads.of_second(layer.merge),
        widen=columns(layer.widen, neurons.kept),
        narrow=neurons.of_second(layer.narrow),
    )
