"""What the current link probabilities imply about threads, as input to the next round of refinement."""

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.pairs import THREAD_EVIDENCE
from unbraid.models.heads.features.turns import NEVER, Turns

THREAD_FEATURES = THREAD_EVIDENCE + 28


def same_thread(candidates: Ints, probabilities: Floats) -> Floats:
    """(n, n): the exact probability that two messages share a thread, if each draws its parent alone."""
    together = np.eye(len(candidates), dtype=np.float32)
    for index in range(1, len(candidates)):
        # Its own row is still empty here, so the chance of starting a thread adds nothing.
        row = probabilities[index] @ together[candidates[index], :index]
        together[index, :index] = together[:index, index] = row
    return together


def thread_inputs(
    turns: Turns, pairs: Floats, distances: Ints, probabilities: Floats
) -> dict[str, np.ndarray]:
    """For n messages with k shortlisted candidates each, from a band of width w.

    `membership` (n, k, w) says which cells of the band are in each candidate's thread, `replies` (n, n)
    which messages answer which, and `beliefs` (n, k, THREAD_FEATURES) the rest.
    """
    (size, width), shortlist = pairs.shape[:2], distances.shape[1]
    rows = turns.rows[:, None]
    candidates = np.maximum(rows - distances, 0)
    is_link = distances > 0
    me, them = turns.speakers[rows], turns.speakers[candidates]

    # A last row and column of zeros answers for NEVER.
    together = np.pad(same_thread(candidates, probabilities), (0, 1))
    links = np.zeros((size + 1, size + 1), dtype=np.float32)
    links[rows, np.where(is_link & (distances <= rows), candidates, NEVER)] = probabilities
    links[:, NEVER] = 0
    replies = np.ascontiguousarray(links[:size, :size].T)
    starts = np.append(1 - links[:size].sum(axis=1), 0)
    spoke = np.pad(turns.spoke, ((0, 1), (0, 0))).astype(np.float32)
    answers_speaker, answered_by = links @ spoke, links.T @ spoke
    exchanges = spoke.T @ answers_speaker

    backwards = np.pad(together[:size, :size][:, ::-1], ((0, 0), (0, width)))
    stretches = np.lib.stride_tricks.sliding_window_view(backwards, width, axis=1)
    membership = stretches[candidates, size - 1 - rows] * is_link[..., None]
    membership[:, :, 0] = 0
    evidence = pairs[:, :, :THREAD_EVIDENCE]
    thread_evidence = membership @ evidence
    nearer = np.arange(width) < distances[..., None]
    since_candidate = (membership * nearer) @ evidence[:, :, [0, 3, 7]]
    replied_before = replies.cumsum(axis=1)[candidates, rows] - replies[candidates, rows]

    my_last, my_next = turns.previous_own[rows], turns.next_own[rows]
    their_next = turns.next_by[rows, them]
    # For each reply that a message may have: was its writer last seen in each candidate's thread?
    votes = (probabilities * is_link)[..., None] * together[my_last[..., None], candidates[candidates]]
    cells = candidates[..., None] * shortlist + np.arange(shortlist)
    repliers_last = np.bincount(cells.ravel(), votes.ravel(), minlength=size * shortlist).reshape(size, -1)
    columns = [
        probabilities,
        together[rows, candidates],
        starts[rows],
        starts[candidates],
        replied_before,
        replies.sum(axis=1)[candidates] - replied_before - probabilities,
        answered_by[candidates, me] - probabilities,
        answers_speaker[candidates, me],
        answers_speaker[candidates, turns.addressees[rows]],
        answers_speaker[my_last, them],
        links[my_last, candidates],
        links[candidates, my_last],
        starts[my_last],
        together[my_next, candidates],
        links[my_next, rows],
        links[my_next, candidates],
        answers_speaker[my_next, them],
        starts[my_next],
        answered_by[rows, them],
        links[their_next, rows],
        together[their_next, candidates],
        together[np.where(rows + 1 < size, rows + 1, NEVER), candidates],
        repliers_last,
        exchanges[me, them] - answers_speaker[rows, them],
        exchanges[them, me],
    ]
    stacked = np.stack(np.broadcast_arrays(*columns), axis=-1).astype(np.float32)
    features = np.concatenate([thread_evidence, since_candidate, stacked], axis=-1)
    return {
        "probabilities": probabilities,
        "membership": membership,
        "replies": replies,
        "beliefs": np.sign(features) * np.log1p(abs(features)),
    }
