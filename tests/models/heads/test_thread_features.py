from itertools import product

import numpy as np
import pytest

from unbraid.models.heads.threads.thread_features import same_thread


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
    candidates = np.tile(np.arange(size), (size, 1))
    np.testing.assert_allclose(same_thread(candidates, probabilities), expected, atol=1e-5)
