import numpy as np
import pytest

from unbraid.encoders.bert_weights import SIZE, BertWeights, Embeddings, Layer, Norm, Projection

pytest.importorskip("torch")
from unbraid.training.pruning.fitting import fit_cuts


def test_what_has_no_effect_is_dropped_and_its_constant_goes_to_the_bias():
    rng = np.random.default_rng(0)

    def projection(rows, columns):
        matrix = rng.integers(-32, 32, (rows, columns)).astype(np.int8)
        return Projection(matrix, np.full(columns, 0.003, np.float32), np.zeros(columns, np.float32))

    norm = Norm(np.ones(SIZE, np.float32), np.zeros(SIZE, np.float32))
    layer = Layer(
        *map(projection, [SIZE] * 2, [3 * SIZE, SIZE]),
        norm,
        projection(SIZE, 128),
        projection(128, SIZE),
        norm,
    )
    layer.merge.matrix[32:64] = 0
    layer.widen.matrix[:, :64], layer.widen.bias[:64] = 0, 4
    table = rng.normal(size=(200, SIZE)).astype(np.float32)
    weights = BertWeights(Embeddings(table.__getitem__, table[:8]), norm, [layer])
    heads, neurons = fit_cuts(weights, rng.integers(0, 200, (100, 8)).tolist(), share=0.9)
    assert heads.kept.tolist() == [*range(32), *range(64, SIZE)]
    assert neurons.kept.tolist() == list(range(64, 128))
    lost = 4 * (layer.narrow.matrix[:64] * layer.narrow.scale).sum(axis=0)
    assert np.corrcoef(neurons.bias_change, lost)[0, 1] > 0.99
