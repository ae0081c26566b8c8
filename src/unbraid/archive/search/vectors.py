"""Sentence vectors: a byte a number on disk, and the passages' own as one matrix in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.archive.store.database import Connection, scalar
from unbraid.core.arrays import Floats, Ints

_BLOCK = 16_384


def pack(vectors: Floats) -> list[bytes | None]:
    """Only the direction is kept. A zero vector has none."""
    peaks = np.abs(vectors).max(axis=1, initial=0)
    scaled = np.rint(vectors * (127 / np.maximum(peaks, 1e-9))[:, None]).astype(np.int8)
    return [row.tobytes() if peak else None for row, peak in zip(scaled, peaks, strict=True)]


def unpack(packed: Sequence[bytes]) -> Floats:
    vectors = np.frombuffer(b"".join(packed), dtype=np.int8).reshape(len(packed), -1).astype(np.float32)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors


@dataclass(frozen=True)
class Matrix:
    """Blocks of passages' vectors. Passages never change, so catching up means reading the new ones."""

    keys: tuple[Ints, ...] = ()
    blocks: tuple[Floats, ...] = ()

    def caught_up(self, database: Connection) -> "Matrix":
        size = sum(map(len, self.keys))
        if size > 1.1 * scalar(database, "SELECT count(*) FROM passages"):
            return Matrix().caught_up(database)  # Too many have been replaced.
        keys, blocks = list(self.keys), list(self.blocks)
        if keys and len(keys[-1]) < _BLOCK:
            del keys[-1], blocks[-1]
        query = "SELECT key, vector FROM passage_vectors WHERE key > ? ORDER BY key"
        cursor = database.execute(query, (int(keys[-1][-1]) if keys else 0,))
        while rows := cursor.fetchmany(_BLOCK):
            keys.append(np.array([row[0] for row in rows], dtype=np.int64))
            blocks.append(unpack([row[1] for row in rows]))
        return Matrix(tuple(keys), tuple(blocks))

    def similarities(self, query: Floats, size: int) -> Floats:
        """Indexed by key, up to `size`; 0 where there is no vector."""
        scores = np.zeros(max(size, int(self.keys[-1][-1]) + 1 if self.keys else 0), dtype=np.float32)
        for keys, block in zip(self.keys, self.blocks, strict=True):
            scores[keys] = block @ query
        return scores[:size]
