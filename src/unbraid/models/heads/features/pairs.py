"""The features of a message and each candidate parent, laid out as a band."""

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.band import Band, Column
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.precision import dot_products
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
    band = Band(turns, width)
    rows, candidates, me, them = band.rows, band.candidates, band.me, band.them
    distance = (rows - candidates).astype(np.float32)
    my_addressee, their_addressee = turns.addressees[rows], turns.addressees[candidates]
    my_last_addressee = turns.own(turns.last_addressed)[rows]
    same_speaker = me == them
    i_address_them, they_address_me = my_addressee == them, their_addressee == me
    i_name_them = band.for_them(turns.named)
    to_me = candidates * turns.spoke.shape[1] + me
    they_name_me = turns.named.take(to_me)
    is_their_latest = band.for_them(turns.last_by) == candidates
    is_my_latest = same_speaker & is_their_latest
    earlier = distance > 0
    their_next = band.for_them(turns.next_by)
    minutes = (turns.minutes[rows] - turns.minutes[candidates]).astype(np.float32)
    longest_pause = np.maximum.accumulate(turns.pauses.astype(np.float32)[candidates[:, :-1]], axis=1)
    own_turns = turns.own(turns.spoken_so_far)

    spoke = turns.spoke.astype(np.float32)
    addressed = spoke.T @ turns.named.astype(np.float32)
    followed = spoke[1:].T @ spoke[:-1]
    turn_counts = spoke.sum(axis=0)
    alternation = (followed + followed.T) / (turn_counts[:, None] + turn_counts + 2) * 2

    def with_their_others(cosines: Floats) -> Floats:
        """The cosine with the sum of all that they said."""
        products = dot_products(cosines, spoke.T)
        lengths = np.sqrt(np.bincount(turns.speakers, turns.own(products), spoke.shape[1]).clip(0))
        return band.for_them(products / (lengths.astype(np.float32) + 0.5)) * ~same_speaker

    overlap = band.between(chat.overlaps)
    cosine: Column = 0
    below_best: Column = 0
    with_their_meaning: Column = 0
    if chat.vectors.size:
        cosines = dot_products(chat.vectors, chat.vectors)
        cosine = band.between(cosines) * earlier
        below_best, with_their_meaning = (
            cosine - cosine.max(axis=1, keepdims=True),
            with_their_others(cosines),
        )

    columns: list[Column] = [
        earlier,
        earlier * np.exp(distance / -4),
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
        squash(np.hstack([longest_pause[:, :1], longest_pause]) / turns.pace[rows]),
        i_name_them,
        they_address_me,
        (my_addressee != NOBODY) & (my_addressee == their_addressee),
        (my_addressee != NOBODY) & ~i_address_them,
        (their_addressee != NOBODY) & ~they_address_me,
        my_last_addressee == them,
        (my_last_addressee != NOBODY) & (my_last_addressee == their_addressee),
        band.for_them(turns.last_addressed) == me,
        turns.own(turns.next_addressed)[rows] == them,
        band.for_them(turns.next_addressed) == me,
        squash(band.for_them(turns.spoken_so_far) - own_turns[candidates] - same_speaker),
        squash(own_turns[rows] - 1 - turns.spoken_so_far.take(to_me)),
        candidates >= turns.previous_own[rows],
        squash(np.cumsum(they_name_me & earlier, axis=1, dtype=np.int32) - they_name_me),
        squash(np.cumsum(is_their_latest & ~same_speaker, axis=1, dtype=np.int32)),
        (their_next != NEVER) / np.maximum((their_next - rows).astype(np.float32), 1),
        squash(band.for_them(addressed[turns.speakers]) - i_name_them),
        band.for_them(squash(addressed.T)[turns.speakers]),
        band.for_them(alternation[turns.speakers]),
        overlap > 0,
        np.sqrt(overlap),
        below_best,
        with_their_others(chat.overlaps) * 2,
        with_their_meaning,
        0,
    ]
    features = band.stack(columns)
    # Column 0 pairs a message with itself, and stands for starting a thread.
    features[:, 0, -1] = 1
    return features
