"""Bursts: the runs of messages that one person sends in quick succession, and others answer as one."""

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.models.heads.features.turns import Turns

_LONGEST_PAUSE_MINUTES = 3


class Bursts:
    """Every array has a row for each message."""

    def __init__(self, turns: Turns) -> None:
        opens = (np.diff(turns.speakers, prepend=-1) != 0) | (turns.pauses > _LONGEST_PAUSE_MINUTES)
        self._openings = np.flatnonzero(opens)
        self.numbers = opens.cumsum() - 1
        self.first = self._openings[self.numbers]
        self.last = np.append(self._openings[1:], turns.size)[self.numbers] - 1

    def total(self, values: np.ndarray) -> Floats:
        """The sum over each message's burst."""
        return np.add.reduceat(values, self._openings, dtype=np.float32)[self.numbers]

    def most(self, values: np.ndarray) -> Floats:
        return np.maximum.reduceat(values, self._openings)[self.numbers]

    def best_rows(self, matrix: Floats) -> Floats:
        """A row for each burst: the maximum of its messages' rows. `reduceat` is slow on a matrix."""
        best, lengths = matrix[self._openings], np.bincount(self.numbers)
        for step in range(1, lengths.max()):
            longer = np.flatnonzero(lengths > step)
            best[longer] = np.maximum(best[longer], matrix[self._openings[longer] + step])
        return best
