"""What the current link probabilities imply about threads, as input to the next round of refinement."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.pairs import THREAD_EVIDENCE
from unbraid.models.heads.features.turns import Turns, pick
from unbraid.models.heads.threads.sharing import same_thread

THREAD_FEATURES = THREAD_EVIDENCE + 28
_EVIDENCE_SINCE = [0, 3, 7]
"""The messages, my own and those that name me are also counted from the candidate on."""
_GRAIN = 2**18
"""Sums of up to 64 in such steps are exact, and so the same in any order: alone, or in a pack."""


def thread_inputs(
    turns: Turns, pairs: Floats, distances: Ints, probabilities: Floats
) -> dict[str, np.ndarray]:
    """For n messages with k shortlisted candidates each, from a band of width w.

    `membership` (n, k, w) says which cells of the band are in each candidate's thread, `replies` (n, n)
    which messages answer which, and `beliefs` (n, k, THREAD_FEATURES) the rest.
    """
    (size, width), shortlist = pairs.shape[:2], distances.shape[1]
    rows = turns.rows[:, None]
    candidates = np.maximum(rows - distances, turns.first[rows])
    is_link = distances > 0
    me, them = turns.speakers[rows], turns.speakers[candidates]
    chances = np.rint(probabilities * (is_link & (candidates == rows - distances)) * _GRAIN) / _GRAIN

    # In each table, a last row and column of zeros answers for NEVER and NOBODY.
    def table(tops: Ints, sides: Ints, height: int, breadth: int) -> Floats:
        totals = np.zeros(height * breadth, dtype=np.float32)
        np.add.at(totals, (tops * breadth + sides).ravel(), chances.ravel())
        return totals.reshape(height, breadth)

    people = turns.spoke.shape[1]
    together = same_thread(distances, chances)
    links, replies = table(rows, candidates, size + 1, size + 1), table(candidates, rows, size, size)
    answers_speaker, answered_by = table(rows, them, size + 1, people), table(candidates, me, size, people)
    exchanges = table(me, them, people, people)
    replies_within = table(candidates, distances, size, width).cumsum(axis=1)
    starts = np.append(1 - chances.sum(axis=1), np.float32(0))

    backwards = np.zeros((size, size + width), dtype=np.float32)
    backwards[:, :size] = together[:size, size - 1 :: -1]
    membership = sliding_window_view(backwards, width, axis=1)[candidates, size - 1 - rows]
    membership[~is_link] = membership[:, :, 0] = 0
    evidence = pairs[:, :, :THREAD_EVIDENCE]
    since_candidate = np.tri(width, k=-1, dtype=np.float32).take(distances, axis=0)
    since_candidate *= membership
    replied_before = pick(replies_within, candidates, distances) - chances

    my_last, my_next = turns.previous_own[rows], turns.next_own[rows]
    their_next = pick(turns.next_by, rows, them)
    # For each reply that a message may have: was its writer last seen in each candidate's thread?
    votes = chances[..., None] * pick(together, my_last[..., None], candidates.take(candidates, axis=0))
    cells = candidates[..., None] * shortlist + np.arange(shortlist)
    repliers_last = np.bincount(cells.ravel(), votes.ravel(), minlength=size * shortlist).reshape(size, -1)
    columns = [
        probabilities,
        pick(together, rows, candidates),
        starts[rows],
        starts[candidates],
        replied_before,
        replies_within[:, -1][candidates] - replied_before - probabilities,
        pick(answered_by, candidates, me) - probabilities,
        pick(answers_speaker, candidates, me),
        pick(answers_speaker, candidates, turns.addressees[rows]),
        pick(answers_speaker, my_last, them),
        pick(links, my_last, candidates),
        pick(links, candidates, my_last),
        starts[my_last],
        pick(together, my_next, candidates),
        pick(links, my_next, rows),
        pick(links, my_next, candidates),
        pick(answers_speaker, my_next, them),
        starts[my_next],
        pick(answered_by, rows, them),
        pick(links, their_next, rows),
        pick(together, their_next, candidates),
        pick(together, rows + 1, candidates),
        repliers_last,
        pick(exchanges, me, them) - pick(answers_speaker, rows, them),
        pick(exchanges, them, me),
    ]
    beliefs = np.empty((size, shortlist, THREAD_FEATURES), dtype=np.float32)
    np.matmul(membership, evidence, out=beliefs[:, :, :THREAD_EVIDENCE])
    beliefs[:, :, THREAD_EVIDENCE : -len(columns)] = (since_candidate @ evidence)[:, :, _EVIDENCE_SINCE]
    for at, column in enumerate(columns, -len(columns)):
        beliefs[:, :, at] = column
    squashed = np.abs(beliefs)
    np.copysign(np.log1p(squashed, out=squashed), beliefs, out=beliefs)
    return {"probabilities": probabilities, "membership": membership, "replies": replies, "beliefs": beliefs}
