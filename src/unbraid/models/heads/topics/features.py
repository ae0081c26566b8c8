"""The evidence that the subject changes just before a message."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.messages import WORDING_FEATURES, wording_features
from unbraid.models.heads.features.turns import pick, squash

DILATIONS = (1, 2, 4, 8, 16)
_BLOCKS = (1, 2, 3, 5, 10, 20, 40)
_NEIGHBOURS = ((0, -1), (0, -2), (0, -3), (1, -1), (1, -2), (0, 1))
_ACROSS = tuple((later, -earlier) for later in range(3) for earlier in range(1, 4))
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
        *wording_features(chat).T,
        *_cohesion(chat.vectors @ chat.vectors.T if chat.vectors.size else None, weights, start, end),
        *_cohesion(chat.overlaps, weights, start, end),
        *_cohesion(same_voice, weights, start, end)[_FLOOR_FEATURES],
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
        "gaps": np.ascontiguousarray(np.array(columns, dtype=np.float32).T),
        "tokens": chat.tokens,
        "vectors": chat.vectors,
        "neighbours": np.where((around >= start[:, None]) & (around < end[:, None]), around, len(rows)),
    }


def _cohesion(cosines: np.ndarray | None, weights: Floats, start: Ints, end: Ints) -> np.ndarray:
    """(_COHESION_FEATURES, messages): how alike the two sides of each gap are, from messages up to blocks."""
    rows = np.arange(len(start))
    features = np.zeros((_COHESION_FEATURES, len(rows)), dtype=np.float32)
    if cosines is None:
        return features

    sizes = np.array(_BLOCKS)[:, None]
    low = np.maximum(rows - sizes, start)
    left, right = rows - low, np.minimum(sizes, end - rows)
    squares = _squares(cosines, weights, (left + right).max())
    before, after, both = (
        pick(squares, low, left),
        pick(squares, rows, right),
        pick(squares, low, left + right),
    )
    left = np.maximum(left, 1)
    # What cutting here would take off the scatter of the vectors around their means.
    gain = before / left + after / right - both / (left + right)
    features[: 2 * len(_BLOCKS) : 2] = (both - before - after) / np.sqrt(np.maximum(before * after, 0) + 1e-3)
    features[1 : 2 * len(_BLOCKS) : 2] = np.log1p(np.maximum(gain, 0))

    later, earlier = rows + np.array(_NEIGHBOURS + _ACROSS).T[..., None]
    inside = (np.minimum(later, earlier) >= start) & (np.maximum(later, earlier) < end)
    pairs = 2 * inside * pick(cosines, later * inside, earlier * inside)
    features[2 * len(_BLOCKS) : -1], features[-1] = (
        pairs[: len(_NEIGHBOURS)],
        pairs[len(_NEIGHBOURS) :].max(0),
    )
    return features


def _squares(cosines: np.ndarray, weights: Floats, longest: int) -> np.ndarray:
    """Entry (i, n): the weighted sum of the cosines among the n messages from message i on."""
    rows, steps = np.arange(len(cosines))[:, None], np.arange(longest)
    earlier = np.maximum(rows - steps, 0)
    band = pick(cosines, rows, earlier) * weights[earlier] * weights[rows]
    # What a message adds to a block that begins so many steps before it.
    added = 2 * band.cumsum(axis=1, dtype=np.float64) - band[:, :1]
    squares = np.zeros((len(cosines), longest + 1))
    pick(added, np.minimum(rows + steps, len(cosines) - 1), steps).cumsum(axis=1, out=squares[:, 1:])
    return squares
