"""The features of a message and each candidate parent, laid out as a band."""

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.turns import NEVER, Turns, squash
from unbraid.text.mentions import NOBODY

PAIR_FEATURES = 42
THREAD_EVIDENCE = 12
"""The first features are evidence about a candidate's whole thread too, and get summed over it."""


def band_candidates(size: int, width: int) -> Ints:
    """(size, width): the index that each cell of a band stands for; cells before the start repeat 0."""
    return np.maximum(np.arange(size)[:, None] - np.arange(width), 0)


def pair_features(chat: Chat, turns: Turns, width: int) -> Floats:
    """(messages, width, PAIR_FEATURES). "I" am the message; "they" wrote the candidate."""
    rows, candidates = turns.rows[:, None], band_candidates(len(chat), width)
    distance = rows - candidates
    me, them = turns.speakers[rows], turns.speakers[candidates]
    my_addressee, their_addressee = turns.addressees[rows], turns.addressees[candidates]
    my_last_addressee = turns.last_addressed[rows, me]
    same_speaker = me == them
    i_address_them, they_address_me = my_addressee == them, their_addressee == me
    they_name_me = turns.named[candidates, me]
    is_their_latest = turns.last_by[rows, them] == candidates
    is_my_latest = same_speaker & is_their_latest
    earlier = distance > 0
    their_next = turns.next_by[rows, them]
    minutes = turns.minutes[rows] - turns.minutes[candidates]

    overlap = (chat.bags @ chat.bags.T)[rows, candidates]
    cosine = (chat.vectors @ chat.vectors.T)[rows, candidates] * earlier
    spoke = turns.spoke.astype(np.float32)
    addressed = spoke.T @ turns.named.astype(np.float32)
    followed = spoke[1:].T @ spoke[:-1]
    turn_counts = spoke.sum(axis=0)

    def with_their_others(vectors: Floats) -> Floats:
        totals = spoke.T @ vectors
        return (vectors @ (totals / (np.linalg.norm(totals, axis=1, keepdims=True) + 0.5)).T)[rows, them]

    columns = [
        earlier,
        earlier * np.exp(-distance / np.float32(4)),
        distance == 1,
        same_speaker,
        is_my_latest,
        i_address_them,
        i_address_them & is_their_latest,
        they_name_me,
        turns.last_naming[rows] == candidates,
        is_their_latest,
        overlap * 2,
        cosine,
        # End of the thread evidence.
        squash(distance),
        distance == 2,
        squash(minutes),
        squash(minutes / turns.pace[rows]),
        squash(np.maximum.accumulate(turns.pauses[candidates[:, :-1]], axis=1) / turns.pace[rows])[
            :, np.maximum(np.arange(width) - 1, 0)
        ],
        turns.named[rows, them],
        they_address_me,
        (my_addressee != NOBODY) & (my_addressee == their_addressee),
        (my_addressee != NOBODY) & ~i_address_them,
        (their_addressee != NOBODY) & ~they_address_me,
        my_last_addressee == them,
        (my_last_addressee != NOBODY) & (my_last_addressee == their_addressee),
        turns.last_addressed[rows, them] == me,
        turns.next_addressed[rows, me] == them,
        turns.next_addressed[rows, them] == me,
        squash(turns.spoken_so_far[rows, them] - turns.spoken_so_far[candidates, them] - same_speaker),
        squash(turns.spoken_so_far[rows, me] - turns.spoken_so_far[candidates, me] - 1),
        candidates >= turns.previous_own[rows],
        squash(np.cumsum(they_name_me & earlier, axis=1) - they_name_me),
        squash(np.cumsum(is_their_latest & ~same_speaker, axis=1)),
        np.where(their_next == NEVER, 0, 1 / np.maximum(their_next - rows, 1)),
        squash(addressed[me, them] - turns.named[rows, them]),
        squash(addressed[them, me]),
        (followed + followed.T)[me, them] / (turn_counts[me] + turn_counts[them] + 2) * 2,
        overlap > 0,
        np.sqrt(overlap),
        cosine - cosine.max(axis=1, keepdims=True),
        with_their_others(chat.bags) * ~same_speaker * 2,
        with_their_others(chat.vectors) * ~same_speaker,
    ]
    features = np.empty((PAIR_FEATURES, len(chat), width), dtype=np.float32)
    for feature, column in zip(features, [*columns, 0], strict=True):
        feature[...] = column
    # Column 0 pairs a message with itself, and stands for starting a thread.
    features[:, :, 0] = 0
    features[-1, :, 0] = 1
    return np.ascontiguousarray(features.transpose(1, 2, 0))
