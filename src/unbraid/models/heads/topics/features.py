"""The evidence that the subject changes just before a message."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.messages import WORDING_FEATURES, wording_features
from unbraid.models.heads.features.turns import squash

DILATIONS = (1, 2, 4, 8, 16)
_BLOCKS = (1, 2, 3, 5, 10, 20, 40)
_NEIGHBOURS = ((0, -1), (0, -2), (0, -3), (1, -1), (1, -2), (0, 1))
LINK_FEATURES = 3
"""The last features: what the reply links say."""
_COHESION_FEATURES = 2 * len(_BLOCKS) + len(_NEIGHBOURS) + 1
_FLOOR_FEATURES = slice(8, 14)
"""Who holds the floor only says something over the longer blocks."""
GAP_FEATURES = WORDING_FEATURES + 2 * _COHESION_FEATURES + 12 + LINK_FEATURES


def topic_inputs(chat: Chat, threads: Sequence[Ints], parents: Ints) -> dict[str, np.ndarray]:
    """A row for each message of `threads`, one thread after another."""
    order = np.concatenate(threads)
    position = np.full(len(chat) + 1, -1)
    position[order] = rows = np.arange(len(order))
    parents, chat = position[parents[order]], chat.take(order)
    sizes = np.array([len(thread) for thread in threads])
    end = np.repeat(sizes.cumsum(), sizes)
    start = end - np.repeat(sizes, sizes)

    def same_speaker(back: int) -> np.ndarray:
        return (rows - back >= start) & (chat.speakers == chat.speakers[np.maximum(rows - back, 0)])

    # "Yeah" says little about the subject, however sure its vector is.
    weights = np.minimum(1, 0.2 + np.array([len(words) for words in chat.content], dtype=np.float32) / 4)
    same_voice = (chat.speakers == chat.speakers[:, None]) & chat.has_speaker
    linked = parents >= 0
    crossing = (
        np.bincount(parents[linked] + 1, minlength=len(rows) + 1)[:-1].cumsum() - linked.cumsum() + linked
    )
    columns = [
        wording_features(chat),
        *_cohesion(chat.vectors @ chat.vectors.T, weights, start, end),
        *_cohesion(chat.bags @ chat.bags.T, weights, start, end),
        *_cohesion(same_voice.astype(np.float32), weights, start, end)[_FLOOR_FEATURES],
        1 / (1 + rows - start),
        1 / (end - rows),
        squash(np.minimum(rows - start, 32)),
        squash(np.minimum(end - rows, 32)),
        same_speaker(1),
        same_speaker(2),
        linked & (parents == rows - 1),
        linked * squash(rows - parents),
        squash(crossing),
    ]
    around = rows[:, None] + np.array([sign * step for step in DILATIONS for sign in (-1, 1)])
    return {
        "gaps": np.column_stack(columns).astype(np.float32),
        "tokens": chat.tokens,
        "vectors": chat.vectors,
        "neighbours": np.where((around >= start[:, None]) & (around < end[:, None]), around, len(rows)),
    }


def _cohesion(cosines: Floats, weights: Floats, start: Ints, end: Ints) -> list[np.ndarray]:
    """How alike the two sides of each gap are, from single messages up to long blocks."""
    rows = np.arange(len(cosines))
    totals = np.pad((cosines * np.outer(weights, weights)).cumsum(0, dtype=np.float64).cumsum(1), (1, 0))

    def block(top: Ints, bottom: Ints, left: Ints, right: Ints) -> np.ndarray:
        return totals[bottom, right] - totals[top, right] - totals[bottom, left] + totals[top, left]

    def between(later: int, earlier: int) -> np.ndarray:
        inside = (rows + min(later, earlier) >= start) & (rows + max(later, earlier) < end)
        return inside * cosines[(rows + later) % len(rows), (rows + earlier) % len(rows)]

    columns = []
    for size in _BLOCKS:
        low, high = np.maximum(rows - size, start), np.minimum(rows + size, end)
        across, before, after = (
            block(low, rows, rows, high),
            block(low, rows, low, rows),
            block(rows, high, rows, high),
        )
        left, right = np.maximum(rows - low, 1), high - rows
        # What cutting here would take off the scatter of the vectors around their means.
        gain = before / left + after / right - (before + after + 2 * across) / (left + right)
        columns += [2 * across / np.sqrt(np.maximum(before * after, 0) + 1e-3), np.log1p(np.maximum(gain, 0))]
    columns += [2 * between(*pair) for pair in _NEIGHBOURS]
    nearest = [between(later, -earlier) for later in range(3) for earlier in range(1, 4)]
    return [*columns, 2 * np.max(nearest, axis=0)]
