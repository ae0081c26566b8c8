"""The band: a row for each message, and a column for each distance at which its parent may lie."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.models.heads.features.turns import Turns

Column = np.ndarray | Literal[0]

_CACHED_BYTES = 600_000


class Band:
    """Looks things up for every cell at once. "I" am the message; "they" wrote the candidate."""

    def __init__(self, turns: Turns, width: int) -> None:
        self.rows = turns.rows[:, None]
        self.candidates = np.maximum(self.rows - np.arange(width), turns.first[:, None])
        """Cells before the start of the channel repeat its first message."""
        self.me, self.them = turns.speakers[self.rows], turns.speakers[self.candidates]
        self._pairs = self.rows * turns.size + self.candidates
        self._theirs = self.rows * turns.spoke.shape[1] + self.them

    def between(self, matrix: np.ndarray) -> np.ndarray:
        """From (messages, messages): the entry for me and the candidate."""
        return matrix.take(self._pairs)

    def for_them(self, table: np.ndarray) -> np.ndarray:
        """From (messages, speakers): my entry for them."""
        return table.take(self._theirs)

    def stack(self, columns: Sequence[Column]) -> Floats:
        """(messages, width, columns), with zeros where a message is paired with itself, or a column is 0."""
        size, width = self.candidates.shape
        features = np.empty((size, width, len(columns)), dtype=np.float32)
        given = [(at, column) for at, column in enumerate(columns) if isinstance(column, np.ndarray)]
        # A few rows at a time, so that they are turned about within the processor's cache.
        step = 1 + _CACHED_BYTES // (4 * width * len(columns))
        planes = np.zeros((len(columns), min(step, size), width), dtype=np.float32)
        for start in range(0, size, step):
            rows, count = slice(start, start + step), min(step, size - start)
            for at, column in given:
                planes[at, :count] = column[rows]
            features[rows] = planes[:, :count].transpose(1, 2, 0)
        features[:, 0] = 0
        return features
