"""Sentence vectors: a byte a number on disk, and the passages' own as one matrix in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.archive.store.database import IN_LIST, Connection, as_json, scalar, setting
from unbraid.core.arrays import Floats, Ints

_BLOCK = 16_384
_SAMPLE = 5000


def pack(vectors: Floats) -> list[bytes | None]:
    """Only the direction is kept. A zero vector has none."""
    peaks = np.abs(vectors).max(axis=1, initial=0)
    scaled = np.rint(vectors * (127 / np.maximum(peaks, 1e-9))[:, None]).astype(np.int8)
    return [row.tobytes() if peak else None for row, peak in zip(scaled, peaks, strict=True)]


def unpack(packed: Sequence[bytes]) -> Floats:
    vectors = np.frombuffer(b"".join(packed), dtype=np.int8).reshape(len(packed), -1).astype(np.float32)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
    return vectors


def pooling_weights(texts: Sequence[str]) -> Floats:
    """A longer message says more about the subject, up to about as much as the encoder reads."""
    return np.sqrt([min(len(text), 200) for text in texts], dtype=np.float32)


@dataclass(frozen=True)
class Meaning:
    """A query's vector, and a map that flattens the directions in which all of this chat varies most."""

    vector: Floats
    mean: Floats
    whitening: Floats

    def distinct_cosines(self, vectors: Floats) -> Floats:
        whitened = (np.vstack([vectors, self.vector]) - self.mean) @ self.whitening
        whitened /= np.linalg.norm(whitened, axis=1, keepdims=True).clip(1e-9)
        return whitened[:-1] @ whitened[-1]


@dataclass(frozen=True)
class VectorIndex:
    """Blocks of passages' vectors. Passages never change, so catching up means reading the new ones."""

    revision: int = -1
    encoder: object = None
    keys: tuple[Ints, ...] = ()
    blocks: tuple[Floats, ...] = ()
    spread: tuple[Floats, Floats] | None = None

    def caught_up(self, database: Connection) -> "VectorIndex":
        revision, encoder = setting(database, "revision"), setting(database, "encoder")
        if revision <= self.revision and encoder == self.encoder:
            return self
        keys, blocks = list(self.keys), list(self.blocks)
        many_replaced = sum(map(len, keys)) > 1.1 * scalar(database, "SELECT count(*) FROM passages")
        if many_replaced or encoder != self.encoder:
            keys, blocks = [], []
        elif keys and len(keys[-1]) < _BLOCK:
            del keys[-1], blocks[-1]
        # A large archive's spread hardly moves.
        spread = self.spread if len(keys) > 1 else _spread(database)
        query = "SELECT key, vector FROM passage_vectors WHERE key > ? ORDER BY key"
        cursor = database.execute(query, (int(keys[-1][-1]) if keys else 0,))
        while rows := cursor.fetchmany(_BLOCK):
            keys.append(np.array([row[0] for row in rows], dtype=np.int64))
            blocks.append(unpack([row[1] for row in rows]))
        return VectorIndex(revision, encoder, tuple(keys), tuple(blocks), spread)

    def meaning(self, query: Floats) -> Meaning | None:
        return Meaning(query, *self.spread) if self.spread else None

    def similarities(self, query: Floats, size: int) -> Floats:
        """Indexed by key, up to `size`; 0 where there is no vector."""
        scores = np.zeros(max(size, int(self.keys[-1][-1]) + 1 if self.keys else 0), dtype=np.float32)
        for keys, block in zip(self.keys, self.blocks, strict=True):
            scores[keys] = block @ query
        return scores[:size]


def _spread(database: Connection) -> tuple[Floats, Floats] | None:
    """The mean of a sample of the messages, and their whitening. Both are shrunk for a small archive."""
    last = scalar(database, "SELECT max(key) FROM vectors") or 0
    keys = as_json(range(last, 0, -(last // _SAMPLE + 1)))
    query = f"SELECT vector, text FROM vectors JOIN messages USING (key) WHERE key {IN_LIST}"
    rows = database.execute(query, (keys,)).fetchall()
    if not rows:
        return None
    vectors, weights = unpack([row[0] for row in rows]), pooling_weights([row[1] for row in rows])
    trust = len(rows) / (len(rows) + vectors.shape[1])
    weights *= trust / max(weights.sum(), 1)
    mean = weights @ vectors
    centred = (vectors - mean) * np.sqrt(weights)[:, None]
    variances, directions = np.linalg.eigh(centred.T @ centred)
    return mean, (directions / np.sqrt(variances + 1 / (trust * vectors.shape[1]))).astype(np.float32)
