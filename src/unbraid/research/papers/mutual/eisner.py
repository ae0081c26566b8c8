"""Eisner's algorithm for trees whose arcs all point forward in time."""

import numpy as np

from unbraid.core.arrays import Floats, Ints


def eisner(scores: Floats) -> Ints:
    """Each unit's parent in the best projective tree, where `scores[i, j]` rewards the arc i -> j.

    The first unit is the only root, with parent -1, and only the strict upper triangle is read.
    Without backward arcs Eisner's four charts reduce to one: a span is a shorter span with the
    same head, followed by the subtree of that head's last child. Ties go to the nearer parent.
    """
    size = len(scores)
    # The chart is kept under two indexings, so that all the splits of one width are plain slices.
    by_start = np.zeros((size, size))
    by_end = np.zeros((size, size))
    last_child = np.zeros((size, size), dtype=np.int64)
    by_distance = np.zeros((size, size))
    for width in range(1, size):
        spans = size - width
        by_distance[:spans, width] = scores.diagonal(width)
        totals = (
            by_start[:spans, :width] + by_distance[:spans, 1 : width + 1] + by_end[width:, width - 1 :: -1]
        )
        by_start[:spans, width] = by_end[width:, width] = totals.max(axis=1)
        last_child[:spans, width] = totals.argmax(axis=1) + 1

    parents = np.full(size, -1, dtype=np.int64)
    pending = [(0, size - 1)]
    while pending:
        head, end = pending.pop()
        if end > head:
            child = head + last_child[head, end - head]
            parents[child] = head
            pending += [(head, child - 1), (child, end)]
    return parents
