"""Exact inference over all the ways to cut a dialogue into topics."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core.arrays import Floats

LONGEST = 40
"""The most turns in one topic."""
_LENGTH_SHAPE = 4
_WHOLE_EXCHANGES = 1.0

Table = NDArray[np.float64]


def segment_scores(evidence: Floats, mean_length: float) -> Table:
    """(n, LONGEST): the score of the topic that opens at message i and has k + 1 messages.

    `evidence[i]` is the log odds, beyond the prior, that message i opens a topic. Lengths follow a
    gamma distribution, under which a topic of one message is rare. Even ones are favoured, as a turn and
    its response tend to stay together.
    """
    lengths = np.arange(1, LONGEST + 1)
    prior = (_LENGTH_SHAPE - 1) * np.log(lengths) - _LENGTH_SHAPE * lengths / mean_length
    return evidence[:, None] + prior - np.logaddexp.reduce(prior) + _WHOLE_EXCHANGES * (-1) ** lengths


def independent_scores(log_odds: Floats) -> Table:
    """The same table where every length up to `LONGEST` is as good as another."""
    return log_odds[:, None] + np.zeros(LONGEST)


def best_boundaries(scores: Table) -> list[int]:
    """The messages that open a topic in the segmentation whose topics score highest in sum."""
    prefixes = _prefix_totals(scores, np.max)
    boundaries, stop = [], len(scores)
    while stop > 0:
        stop -= 1 + int(_last_topics(scores, prefixes, stop).argmax())
        boundaries.append(stop)
    return boundaries[-2::-1]


def opening_probabilities(scores: Table) -> Floats:
    """(n,): the probability that each message opens a topic, over all segmentations."""
    size = len(scores)
    prefixes = _prefix_totals(scores, np.logaddexp.reduce)
    suffixes = np.zeros(size + 1)
    for start in reversed(range(size)):
        rest = suffixes[start + 1 : start + 1 + LONGEST]
        suffixes[start] = np.logaddexp.reduce(scores[start, : len(rest)] + rest)
    return np.exp(prefixes + suffixes - prefixes[-1])[:-1].astype(np.float32)


def _prefix_totals(scores: Table, combine: Callable[[Table], Any]) -> Table:
    totals = np.zeros(len(scores) + 1)
    for stop in range(1, len(totals)):
        totals[stop] = combine(_last_topics(scores, totals, stop))
    return totals


def _last_topics(scores: Table, prefixes: Table, stop: int) -> Table:
    """The total up to `stop`, for each length of the topic that ends there."""
    extra = np.arange(min(stop, LONGEST))
    return prefixes[stop - 1 - extra] + scores[stop - 1 - extra, extra]
