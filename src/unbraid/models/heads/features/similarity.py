"""How alike a message and each candidate parent are: letter by letter, and in meaning.

Runs of letters survive typos, inflection, paths and links, and scripts that have no spaces.
"""

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.pairs import band_candidates
from unbraid.models.heads.features.turns import Turns, squash

SIMILARITY_FEATURES = 11
_READ_BYTES = 240
_EARLIER_USES = 6


def similarity_features(chat: Chat, turns: Turns, width: int) -> Floats:
    """(messages, width, SIMILARITY_FEATURES)"""
    features = np.stack([*_in_letters(chat, turns, width), *_in_meaning(chat, turns, width)], axis=2)
    features[:, 0] = 0
    return features.astype(np.float32)


def _in_letters(chat: Chat, turns: Turns, width: int) -> list[np.ndarray]:
    size = len(chat)
    runs, rows = _runs(chat)
    _, first, runs, uses = np.unique(runs, return_index=True, return_inverse=True, return_counts=True)
    weights = 1 / np.sqrt(uses[runs])
    totals = np.bincount(rows, weights, minlength=size) + 2
    # A speaker's first use of a run, which they may have picked up from someone else.
    is_borrowed = np.zeros(len(runs), dtype=bool)
    is_borrowed[np.unique(runs * size + turns.speakers[rows], return_index=True)[1]] = True

    def band(later: Ints, earlier: Ints) -> np.ndarray:
        distances = rows[later] - rows[earlier]
        cells = rows[later] * width + np.where(distances < width, distances, 0)
        return np.bincount(cells, weights[later], minlength=size * width).reshape(size, width)

    places = np.arange(len(runs))
    use = places - first[runs]
    later, lag = np.nonzero(use[:, None] > np.arange(_EARLIER_USES))
    earlier = later - lag - 1
    shared, last_used = band(later, earlier), band(later[lag == 0], earlier[lag == 0])
    mine, theirs = totals[:, None], totals[band_candidates(size, width)]
    return [
        shared / mine * 3,
        shared / theirs * 3,
        last_used / mine * 3,
        squash(last_used),
        squash(band(places, first[runs])),
        squash(band(later[is_borrowed[later]], earlier[is_borrowed[later]])),
    ]


def _runs(chat: Chat) -> tuple[Ints, Ints]:
    """Each run of four bytes in each message, and that message; sorted by run and then by message."""
    texts = [f" {text[:_READ_BYTES].lower()} ".encode(errors="replace") for text in chat.texts]
    letters = np.frombuffer(b"".join(texts), dtype=np.uint8).astype(np.int64)
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    runs = letters[:-3] << 24 | letters[1:-2] << 16 | letters[2:-1] << 8 | letters[3:]
    keys = np.sort((runs * len(texts) + rows[3:])[rows[:-3] == rows[3:]])
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(texts))


def _in_meaning(chat: Chat, turns: Turns, width: int) -> list[np.ndarray]:
    rows, candidates = turns.rows[:, None], band_candidates(len(chat), width)
    # A last row and column of zeros answers for a turn that never came.
    cosines = np.pad(chat.cosines, (0, 1)) * 2
    return [
        cosines[rows, candidates],
        cosines[turns.next_own[rows], candidates],
        cosines[turns.previous_own[rows], candidates],
        cosines[rows, turns.previous_own[candidates]],
        cosines[rows, turns.next_own[candidates]],
    ]
