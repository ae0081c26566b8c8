"""How often the one chosen parent is right, and whether the confidence in it means what it says."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from unbraid.corpora.labelled import TangledLog
from unbraid.corpora.mentions import named_speakers
from unbraid.metrics.threads import Parents

CALIBRATION_BINS = 10


def chosen_parent(predicted: Parents, position: int) -> int:
    """The nearest of several parents. A message with none starts a thread."""
    return max(predicted.get(position) or [position])


def parent_hits(log: TangledLog, predicted: Parents) -> dict[int, bool]:
    """For each labelled message, whether its chosen parent is one of its gold ones."""
    return {position: chosen_parent(predicted, position) in gold for position, gold in log.parents.items()}


def thread_hits(log: TangledLog, predicted: Parents) -> dict[int, bool]:
    """The same without reply labels: is the parent in the right thread, or does it rightly start one?"""
    hits, seen = {}, set()
    for position, thread in sorted(log.threads.items()):
        parent = chosen_parent(predicted, position)
        hits[position] = thread not in seen if parent == position else log.threads.get(parent) == thread
        seen.add(thread)
    return hits


def addressed_replies(log: TangledLog) -> dict[int, list[int]]:
    """The messages that name the author of a parent, who is someone else; each with those parents."""
    named = named_speakers(log.messages)
    authors = [(message.speaker or "").lower() for message in log.messages]
    replies = {
        reply: [parent for parent in parents if authors[parent] in named[reply] - {authors[reply]}]
        for reply, parents in log.parents.items()
    }
    return {reply: parents for reply, parents in replies.items() if parents}


def replies_to_others(log: TangledLog) -> dict[int, list[int]]:
    """The messages with a parent by someone else, named or not; each with those parents."""
    replies = {
        reply: [parent for parent in parents if log.messages[parent].speaker != log.messages[reply].speaker]
        for reply, parents in log.parents.items()
    }
    return {reply: parents for reply, parents in replies.items() if parents}


def calibration_error(confidence: ArrayLike, hits: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy over ten bins of equal width, from 0 to 1."""
    claimed = np.asarray(confidence, np.float64)
    bins = np.minimum((claimed * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, weights=claimed - np.asarray(hits))).sum() / len(hits))


def confident_half_accuracy(confidence: ArrayLike, hits: Sequence[bool]) -> float:
    """Links that tie at the median share the places that are left, so that their order does not matter."""
    claimed, right = np.asarray(confidence), np.asarray(hits)
    half = (len(right) + 1) // 2
    cut = np.sort(claimed)[-half]
    above = right[claimed > cut]
    return float(100 * (above.sum() + (half - len(above)) * right[claimed == cut].mean()) / half)
