"""What the two learners train on. Each task takes the current belief about where topics open."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from unbraid.core.arrays import Floats
from unbraid.research.papers.mutual.plus.learners import BoundaryDetector, ReplyScorer, Utterances
from unbraid.research.papers.mutual.plus.turns import IMPOSSIBLE, Turns

_SPLICES, _SPLICE_TURNS = 24, 12
_PIECE_TURNS = (2, 7)
_EDGE_SHARE = 0.35
"""This share of first pieces open a dialogue, and as many close one: those are true edges of topics."""


class Lesson(NamedTuple):
    turns: Turns
    openings: Floats | None = None
    """The probability that each message opens a topic, once there is a teacher."""


def reply_loss(scorer: ReplyScorer, lessons: Sequence[Lesson]) -> Tensor:
    """Pick each utterance out of the batch, given those before it. Which one it answers stays latent.

    With topics known, a parent is sought within the topic, and an utterance that opens one is not asked for.
    """
    device = scorer.likeness.device
    scores = scorer(Utterances.of([lesson.turns for lesson in lessons], device))
    prior = torch.block_diag(*(torch.from_numpy(parent_weights(lesson)) for lesson in lessons)).to(device)
    weights = prior.sum(dim=0)
    logits = (prior.T @ scores.clamp(max=30).exp() + 1e-12).log()
    # An earlier utterance would win merely by matching itself.
    earlier = torch.block_diag(*(torch.ones(len(turns), len(turns)) for turns, _ in lessons)).tril(-1)
    logits = logits.masked_fill(earlier.bool().to(device), IMPOSSIBLE)
    losses = cross_entropy(logits, torch.arange(len(logits), device=device), reduction="none")
    return (weights * losses).sum() / weights.sum()


def parent_weights(lesson: Lesson) -> Floats:
    """(n, n): the prior over each message's parents, less what crosses a topic boundary."""
    if lesson.openings is None:
        return np.exp(lesson.turns.prior)
    topics_so_far = lesson.openings.cumsum()
    boundaries_between = np.abs(topics_so_far - topics_so_far[:, None])
    return np.exp(lesson.turns.prior - 2 * boundaries_between)


def splice_loss(
    detector: BoundaryDetector, lessons: Sequence[Lesson], generator: np.random.Generator
) -> Tensor:
    """Find the joins in dialogues that were pieced together from several.

    With topics known, the pieces are whole topics, and the boundaries inside a piece count too.
    """
    offsets = np.cumsum([0, *(len(lesson.turns) for lesson in lessons)])
    rows: list[int] = []
    targets: list[float] = []
    while len(rows) < _SPLICES * _SPLICE_TURNS:
        chosen = int(generator.integers(len(lessons)))
        start, stop = _piece(lessons[chosen], generator)
        openings = lessons[chosen].openings
        rows += range(offsets[chosen] + start, offsets[chosen] + stop)
        targets += [1.0, *(np.zeros(stop - start - 1) if openings is None else openings[start + 1 : stop])]

    device = next(detector.parameters()).device
    index, target = (
        torch.tensor(values[: _SPLICES * _SPLICE_TURNS], device=device).view(_SPLICES, -1)
        for values in (rows, targets)
    )
    utterances = Utterances.of([lesson.turns for lesson in lessons], device)
    logits = detector(Utterances(*(column[index] for column in utterances)))
    return binary_cross_entropy_with_logits(logits[:, 1:], target[:, 1:].float())


def _piece(lesson: Lesson, generator: np.random.Generator) -> tuple[int, int]:
    size = len(lesson.turns)
    if lesson.openings is not None:
        edges = np.flatnonzero(generator.random(size + 1) < np.r_[1, lesson.openings[1:], 1])
        start, stop = np.sort(generator.choice(edges, 2, replace=False))
        return int(start), int(stop)
    length, place = min(size, int(generator.integers(*_PIECE_TURNS))), generator.random()
    if place < 2 * _EDGE_SHARE:
        start = 0 if place < _EDGE_SHARE else size - length
    else:
        start = generator.integers(size - length + 1)
    return int(start), int(start) + length
