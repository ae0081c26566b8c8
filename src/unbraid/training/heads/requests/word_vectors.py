"""Vectors in which words lie close if they stand among the same words, so that one stands for its like."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.requests.reading import Vocabulary
from unbraid.models.heads.requests.wording import word_sequence

_WORDS, _SIZE = 6000, 48
_NEIGHBOURS = {-2: 300, -1: 1000, 1: 1000, 2: 300}
"""At each distance, how many of the commonest words are counted."""


def choose_vocabulary(weighted_texts: Iterable[tuple[str, float]]) -> Vocabulary:
    """The commonest first."""
    counts: dict[str, float] = defaultdict(float)
    for text, weight in weighted_texts:
        for word in dict.fromkeys(word_sequence(text)):
            counts[word] += weight
    return Vocabulary(sorted(counts, key=lambda word: -counts[word])[:_WORDS])


def word_vectors(numbered: Sequence[Ints], size: int) -> Floats:
    """(size, _SIZE): the main components of each word's positive mutual information with its neighbours."""
    words, blocks = np.concatenate(numbered), []
    for distance, kept in _NEIGHBOURS.items():
        cells = words * (kept + 1) + np.minimum(np.roll(words, distance), kept)
        counts = np.bincount(cells, minlength=size * (kept + 1)).reshape(size, -1).astype(np.float32)
        lift = counts * len(words) / (counts.sum(axis=1, keepdims=True) + 1) / (counts.sum(axis=0) + 5)
        blocks.append(np.log(np.maximum(lift[:, :kept], 1)) / abs(distance))
    company = np.hstack(blocks)
    company /= np.linalg.norm(company, axis=1, keepdims=True) + 1e-3
    # A randomised SVD, since few components are wanted.
    probe = np.random.default_rng(0).standard_normal((company.shape[1], 2 * _SIZE), dtype=np.float32)
    basis = np.linalg.qr(company @ (company.T @ (company @ probe)))[0]
    axes, strengths, _ = np.linalg.svd(basis.T @ company, full_matrices=False)
    vectors = (basis @ axes * np.sqrt(strengths))[:, :_SIZE]
    vectors -= vectors.mean(axis=0)
    return np.asarray(vectors / vectors.std(), dtype=np.float32)
