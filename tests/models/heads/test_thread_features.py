from itertools import product

import numpy as np
import pytest

from unbraid.models.heads.threads.sharing import same_thread


@pytest.mark.parametrize("seed", range(5))
def test_same_thread_matches_enumerating_every_forest(seed):
    size = 5
    probabilities = np.tril(np.random.default_rng(seed).random((size, size), dtype=np.float32))
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    expected = np.zeros((size, size))
    for parents in product(*(range(index + 1) for index in range(size))):
        roots = []
        for index, parent in enumerate(parents):
            roots.append(index if parent == index else roots[parent])
        expected += np.prod(probabilities[range(size), parents]) * np.equal.outer(roots, roots)
    distances = np.subtract.outer(range(size), range(size)) % size
    together = same_thread(distances, np.tril(probabilities, -1))
    np.testing.assert_allclose(together, np.pad(expected, (0, 1)), atol=1e-5)


@pytest.mark.parametrize(("size", "width"), [(1, 3), (16, 40), (33, 2), (150, 24)])
def test_same_thread_by_blocks_matches_row_by_row(size, width):
    distances = np.tile(np.arange(width), (size, 1))
    chances = np.random.default_rng(size).dirichlet(np.full(width, 0.2), size)
    links = (np.tril(chances) * (distances > 0)).astype(np.float32)
    expected = np.eye(size)
    for row in range(1, size):
        parents = np.maximum(row - distances[row], 0)
        expected[row, :row] = expected[:row, row] = links[row] @ expected[parents, :row]
    np.testing.assert_allclose(same_thread(distances, links), np.pad(expected, (0, 1)), atol=1e-6)
