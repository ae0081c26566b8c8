"""The exact probability that two messages share a thread, if each draws its parent alone.

A message's row is the mean of its candidates' rows, weighted by its links. This is the recurrence of kinship
in a pedigree, and has the same solution: `A diag(d) A.T`, where `A` holds the chance that
one message descends from another and `d` makes the diagonal 1. So a block of rows takes a few products.
"""

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.precision import precision_for

_DOUBLINGS = 5
_BLOCK = 2**_DOUBLINGS


def same_thread(distances: Ints, links: Floats) -> Floats:
    """(n + 1, n + 1), with a last row and column of zeros.

    `links` (n, k) are the chances of the parents at `distances`; those of no parent must be 0.
    """
    size, reach = len(distances), int(distances.max())
    blocks = -(-size // _BLOCK)
    rows = np.arange(size)[:, None]
    precision = precision_for(size)
    # For each block, the links to the `reach` messages before it and to its own.
    parents = np.zeros((blocks * _BLOCK, reach + _BLOCK), precision)
    parents[rows, reach + rows % _BLOCK - distances] = links
    parents = parents.reshape(blocks, _BLOCK, -1)
    descent = _any_number_of(parents[:, :, reach:])
    # Through which earlier message each message's ancestry leaves its block.
    entries = descent @ parents[:, :, :reach]
    unmeeting = _any_number_of(np.eye(_BLOCK, dtype=precision) - descent**2)

    together = np.zeros((blocks * _BLOCK + 1, blocks * _BLOCK + 1), precision)
    for block in range(blocks):
        start, stop = block * _BLOCK, (block + 1) * _BLOCK
        near = slice(max(0, start - reach), start)
        entry = entries[block, :, reach - (start - near.start) :]
        with_earlier = entry @ together[near, :start]
        together[start:stop, :start], together[:start, start:stop] = with_earlier, with_earlier.T
        met_earlier = with_earlier[:, near] @ entry.T
        own = unmeeting[block] @ (1 - met_earlier.diagonal())
        together[start:stop, start:stop] = met_earlier + descent[block] * own @ descent[block].T
    together[size] = together[:, size] = 0
    return np.ascontiguousarray(together[: size + 1, : size + 1], dtype=np.float32)


def _any_number_of(steps: np.ndarray) -> np.ndarray:
    """The sum of all powers of strictly lower triangular blocks, which is the inverse of `I - steps`."""
    total = np.eye(_BLOCK, dtype=steps.dtype) + steps
    for _ in range(_DOUBLINGS - 1):
        steps = steps @ steps
        total += total @ steps
    return total
