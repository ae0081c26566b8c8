"""Sentence vectors: a byte a number, on disk and in memory, searched by brute force."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unbraid.archive.store.database import IN_LIST, Connection, as_json, scalar, setting
from unbraid.core.arrays import Floats, Ints

_BLOCK = 512
"""So many vectors, as floats, stay in the processor's cache. That beats keeping them all as floats."""
_SAMPLE = 5000


def pack(vectors: Floats) -> list[bytes | None]:
    """Only the direction is kept. A zero vector has none."""
    peaks = np.abs(vectors).max(axis=1, initial=0)
    scaled = np.rint(vectors * (127 / np.maximum(peaks, 1e-9))[:, None]).astype(np.int8)
    return [row.tobytes() if peak else None for row, peak in zip(scaled, peaks, strict=True)]


def unpack(packed: Sequence[bytes]) -> Floats:
    vectors = _as_matrix(packed).astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _as_matrix(packed: Sequence[bytes]) -> NDArray[np.int8]:
    return np.frombuffer(b"".join(packed), dtype=np.int8).reshape(len(packed), -1)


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


class _Block(NamedTuple):
    keys: Ints
    vectors: NDArray[np.int8]
    lengths: Floats

    @classmethod
    def of(cls, rows: Sequence[tuple[int, bytes]]) -> "_Block":
        vectors = _as_matrix([row[1] for row in rows])
        lengths = np.linalg.norm(vectors.astype(np.float32), axis=1)
        return cls(np.array([row[0] for row in rows], dtype=np.int64), vectors, lengths)


@dataclass(frozen=True)
class VectorIndex:
    """The passages' vectors. Passages never change, so catching up means reading the new ones."""

    revision: int = -1
    encoder: object = None
    blocks: tuple[_Block, ...] = ()
    spread: tuple[Floats, Floats] | None = None

    def caught_up(self, database: Connection) -> "VectorIndex":
        revision, encoder = setting(database, "revision"), setting(database, "encoder")
        if revision <= self.revision and encoder == self.encoder:
            return self
        blocks = list(self.blocks[:-1])  # The last may have room.
        many_replaced = len(blocks) * _BLOCK > 1.1 * scalar(database, "SELECT count(*) FROM passages")
        if many_replaced or encoder != self.encoder:
            blocks = []
        # A large archive's spread hardly moves.
        spread = self.spread if len(blocks) * _BLOCK > _SAMPLE else _spread(database)
        query = "SELECT key, vector FROM passage_vectors WHERE key > ? ORDER BY key"
        cursor = database.execute(query, (int(blocks[-1].keys[-1]) if blocks else 0,))
        while rows := cursor.fetchmany(_BLOCK):
            blocks.append(_Block.of(rows))
        return VectorIndex(revision, encoder, tuple(blocks), spread)

    def meaning(self, query: Floats) -> Meaning | None:
        return Meaning(query, *self.spread) if self.spread else None

    def similarities(self, query: Floats, size: int, among: Ints | None) -> Floats:
        """Indexed by key, up to `size`; 0 where there is no vector, or none was asked for."""
        scores = np.zeros(max(size, int(self.blocks[-1].keys[-1]) + 1 if self.blocks else 0), np.float32)
        wanted = np.zeros(len(scores), dtype=bool)
        wanted[slice(None) if among is None else among] = True
        for keys, vectors, lengths in self.blocks:
            rows = slice(None) if among is None else np.flatnonzero(wanted[keys])
            scores[keys[rows]] = vectors[rows].astype(np.float32) @ query / lengths[rows]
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
