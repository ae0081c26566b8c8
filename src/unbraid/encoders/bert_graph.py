"""A BERT's layers as an ONNX graph over the tokens of many texts, packed into one matrix.

Only attention sees texts. It gathers each one's rows into a padded grid, by indices that `batches.py` makes.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.encoders.bert_weights import HEAD_SIZE, BertWeights, Norm, Projection
from unbraid.encoders.onnx_format import FUSED, GraphWriter

Project = Callable[[GraphWriter, str, Projection], str]
"""Adds a projection to a graph. The integer ones are exact, so no row's result depends on another row."""

_EPSILON = 1e-12


def write_layers(
    graph: GraphWriter,
    weights: BertWeights,
    project: Project,
    opening_attention: Floats | list[Floats] | None = None,
) -> str:
    """Each token's last state. `opening_attention` is each layer's row for an opening token left out."""
    node, constant = graph.node, graph.constant
    padding = graph.input("padding")
    grids = {
        heads: [graph.input(f"{name}{heads}", np.int64) for name in ("packing", "queries", "keys", "values")]
        for heads in sorted({layer.heads for layer in weights.layers})
    }
    by_head = constant(np.array([-1, HEAD_SIZE], np.int64))

    def normalise(states: str, norm: Norm) -> str:
        return node("LayerNormalization", states, *map(constant, norm), epsilon=_EPSILON)

    def attend(projected: str, packing: str, *spreading: str) -> str:
        heads = node("Reshape", projected, by_head)
        queries, keys, values = (node("Gather", heads, grid) for grid in spreading)
        scores = node(f"{FUSED}.FusedMatMul", queries, keys, transB=1, alpha=HEAD_SIZE**-0.5)
        attended = node("MatMul", node("Softmax", node("Add", scores, padding)), values)
        return node("Flatten", node("Gather", node("Reshape", attended, by_head), packing))

    states = normalise(graph.input("embeddings"), weights.norm)
    for number, layer in enumerate(weights.layers):
        projected = project(graph, states, layer.attention)
        if opening_attention is not None:
            projected = node("Concat", projected, constant(opening_attention[number][None]), axis=0)
        merged = project(graph, attend(projected, *grids[layer.heads]), layer.merge)
        states = normalise(node("Add", merged, states), layer.merge_norm)
        widened = node(f"{FUSED}.Gelu", project(graph, states, layer.widen))
        states = normalise(node("Add", project(graph, widened, layer.narrow), states), layer.narrow_norm)
    return states


def in_floats(graph: GraphWriter, rows: str, projection: Projection) -> str:
    """For CUDA, which lacks the integer operators."""
    matrix, scale, bias = projection
    return graph.node("Gemm", rows, graph.constant(matrix * scale), graph.constant(bias))


def with_token_scales(graph: GraphWriter, rows: str, projection: Projection) -> str:
    """In integers, each row scaled by its own largest number."""
    node, constant = graph.node, graph.constant
    matrix, scale, bias = _constants(graph, projection)
    one, zero = constant(np.float32(1)), constant(np.uint8(128))
    largest = node("Max", node("ReduceMax", node("Abs", rows), axes=[1]), constant(np.float32(_EPSILON)))
    steps = node("Mul", largest, constant(np.float32(1 / 127)))
    integers = node("QuantizeLinear", node("Mul", rows, node("Reciprocal", steps)), one, zero)
    product = node(f"{FUSED}.MatMulIntegerToFloat", integers, matrix, one, scale, zero)
    return node("Add", node("Mul", product, steps), bias)


@dataclass
class WithFixedScales:
    """In integers, over a range known for each projection of one graph, in order."""

    ranges: Floats
    written: int = 0

    def __call__(self, graph: GraphWriter, rows: str, projection: Projection) -> str:
        least, greatest = self.ranges[self.written]
        self.written += 1
        size = np.float32((greatest - least) / 255)
        step, zero = graph.constant(size), graph.constant(np.uint8(round(-least / size)))
        matrix, scale, bias = _constants(graph, projection)
        integers = graph.node("QuantizeLinear", rows, step, zero)
        return graph.node(f"{FUSED}.MatMulIntegerToFloat", integers, matrix, step, scale, zero, "", bias)


def _constants(graph: GraphWriter, projection: Projection) -> tuple[str, str, str]:
    matrix, scale, bias = projection
    return graph.constant(matrix), graph.constant(scale), graph.constant(bias)
