"""How alike a message and each candidate parent are: letter by letter, and in meaning.

Runs of letters survive typos, inflection, paths and links, and scripts that have no spaces.
"""

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.band import Band
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.turns import Turns, pick, squash

SIMILARITY_FEATURES = 11
_READ_BYTES = 240
_EARLIER_USES = 6


def similarity_features(chat: Chat, turns: Turns, width: int) -> Floats:
    """(messages, width, SIMILARITY_FEATURES)"""
    band = Band(turns, width)
    return band.stack([*_in_letters(chat, turns, band), *_in_meaning(chat, turns, band)])


def _in_letters(chat: Chat, turns: Turns, band: Band) -> list[np.ndarray]:
    size, width = band.candidates.shape
    runs, rows = _runs(chat)
    first = np.flatnonzero(np.diff(runs, prepend=-1))
    uses = np.diff(first, append=len(runs))
    first, weights = first.repeat(uses), (1 / np.sqrt(uses)).repeat(uses)
    totals = (np.bincount(rows, weights, minlength=size) + 2).astype(np.float32)
    # A speaker's first use of a run, which they may have picked up from someone else.
    places = np.arange(len(runs))
    bits = len(runs).bit_length()
    keys = np.sort((first * size + turns.speakers[rows]) << bits | places)
    is_borrowed = np.zeros(len(runs), dtype=bool)
    is_borrowed[keys & (1 << bits) - 1] = np.diff(keys >> bits, prepend=-1) > 0

    def cells(later: Ints, earlier: Ints) -> Ints:
        distances = rows[later] - rows[earlier]
        return rows[later] * width + distances * (distances < width)

    def total(cells: Ints, weights: np.ndarray) -> Floats:
        return np.bincount(cells, weights, minlength=size * width).astype(np.float32).reshape(size, width)

    use = places - first
    repeats = [np.flatnonzero(use > lag) for lag in range(_EARLIER_USES)]
    echoes = [cells(later, later - lag) for lag, later in enumerate(repeats, 1)]
    every_repeat, every_echo = np.concatenate(repeats), np.concatenate(echoes)
    shared, last_used = total(every_echo, weights[every_repeat]), total(echoes[0], weights[repeats[0]])
    mine, theirs = totals[band.rows], totals[band.candidates]
    return [
        shared / mine * 3,
        shared / theirs * 3,
        last_used / mine * 3,
        squash(last_used),
        squash(total(cells(repeats[0], first[repeats[0]]), weights[repeats[0]])),
        squash(total(every_echo, (weights * is_borrowed)[every_repeat])),
    ]


def _runs(chat: Chat) -> tuple[Ints, Ints]:
    """Each run of four bytes in each message, and that message; sorted by run and then by message.

    The same bytes in another channel are another run.
    """
    texts = [f" {text[:_READ_BYTES].lower()} ".encode(errors="replace") for text in chat.texts]
    letters = b"".join(texts)
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    runs = np.ndarray(max(len(letters) - 3, 0), ">u4", letters, strides=1) | (chat.channels << 32)[rows[3:]]
    bits = len(texts).bit_length()
    keys = np.sort((runs << bits | rows[3:])[rows[:-3] == rows[3:]])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return keys >> bits, keys & (1 << bits) - 1


def _in_meaning(chat: Chat, turns: Turns, band: Band) -> list[np.ndarray]:
    rows, candidates = band.rows, band.candidates
    # A last row and column of zeros answers for a turn that never came.
    cosines = np.zeros((len(chat) + 1, len(chat) + 1), dtype=np.float32)
    np.multiply(chat.cosines, 2, out=cosines[:-1, :-1])
    return [
        pick(cosines, rows, candidates),
        pick(cosines, turns.next_own[rows], candidates),
        pick(cosines, turns.previous_own[rows], candidates),
        pick(cosines, rows, turns.previous_own[candidates]),
        pick(cosines, rows, turns.next_own[candidates]),
    ]
