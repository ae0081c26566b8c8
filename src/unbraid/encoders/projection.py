"""A linear map from one encoder's vectors to another's, for heads that were trained over the second."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Floats

_RIDGE = 0.3


@dataclass(frozen=True, eq=False)
class Projected:
    embed: Callable[[Sequence[str]], Floats]
    matrix: Floats

    @classmethod
    def load(cls, embed: Callable[[Sequence[str]], Floats], stored: bytes) -> "Projected":
        return cls(embed, np.load(io.BytesIO(stored), allow_pickle=False).astype(np.float32))

    def __call__(self, texts: Sequence[str]) -> Floats:
        # In double precision, a text's vector does not depend on how many others come with it.
        vectors = self.embed(texts).astype(np.float64) @ self.matrix
        return (vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)).astype(np.float32)


def fit_projection(sources: Floats, targets: Floats) -> bytes:
    """By ridge regression, from two encodings of the same texts."""
    matrix = np.linalg.solve(sources.T @ sources + _RIDGE * np.eye(sources.shape[1]), sources.T @ targets)
    stored = io.BytesIO()
    np.save(stored, matrix.astype(np.float16))
    return stored.getvalue()
