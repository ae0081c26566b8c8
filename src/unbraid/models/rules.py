"""Trivial rules. A model that does not beat them has learnt nothing, so every table shows them."""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.core.clock import seconds
from unbraid.core.message import Message
from unbraid.core.window import BEHIND, Window
from unbraid.models.base import Model


class Previous(Model):
    """A message responds to the one before it. System lines stand alone."""

    name = "previous"
    tasks = frozenset({"threads", "relations"})

    def link(self, window: Window) -> Floats:
        distances = self._distances(window.messages)
        band = np.zeros((len(window), distances.max(initial=0) + 1), np.float32)
        band[np.arange(len(window)), distances] = 1
        return band

    def parse(self, window: Window) -> Floats:
        return self.link(window)

    def _distances(self, messages: Sequence[Message]) -> Ints:
        distances = np.zeros(len(messages), np.int64)
        for index, message in enumerate(messages):
            if message.kind != "system":
                reach = range(1, min(index, BEHIND) + 1)
                distances[index] = next((d for d in reach if self._fits(messages[index - d], message)), 0)
        return distances

    def _fits(self, parent: Message, reply: Message) -> bool:
        return parent.kind != "system"


class PreviousOther(Previous):
    """A message responds to the last one by someone else."""

    name = "previous-other"

    def _fits(self, parent: Message, reply: Message) -> bool:
        author = parent.speaker_id or parent.speaker
        return super()._fits(parent, reply) and (not author or author != (reply.speaker_id or reply.speaker))


class TimeGap(Previous):
    """A message responds to the one before it, unless it ends a long silence."""

    name = "time-gap"
    tasks = frozenset({"threads"})
    SILENCE_SECONDS = 1800
    """The best of 2 to 120 minutes by mean exact F1 on the dev parts of Slack and Gitter."""

    def _distances(self, messages: Sequence[Message]) -> Ints:
        distances, times = super()._distances(messages), seconds(messages)
        silences = times - times[np.arange(len(messages)) - distances]
        return np.where(silences > self.SILENCE_SECONDS, 0, distances)


class NoBoundary(Model):
    """A thread is one topic."""

    name = "no-boundary"
    tasks = frozenset({"topics"})

    def segment(self, window: Window, threads: Sequence[Ints], parents: Ints, detail: float) -> set[int]:
        return set()


class EveryFourth(Model):
    """Every fourth message opens a topic."""

    name = "every-fourth"
    tasks = frozenset({"topics"})
    reads_whole_dialogues = True

    def segment(self, window: Window, threads: Sequence[Ints], parents: Ints, detail: float) -> set[int]:
        step = max(1, round(4 / detail))
        return {int(index) for thread in threads for index in thread[step::step]}


class EvenlySpaced(Model):
    """A thread has five topics of equal length: about the mean number in the topic corpora."""

    name = "evenly-spaced"
    tasks = frozenset({"topics"})
    reads_whole_dialogues = True

    def segment(self, window: Window, threads: Sequence[Ints], parents: Ints, detail: float) -> set[int]:
        count = max(1, round(5 * detail))
        parts = (np.array_split(thread, min(count, len(thread)))[1:] for thread in threads)
        return {int(part[0]) for later_parts in parts for part in later_parts}


def _random_matrix() -> Model:
    return resolve_name("unbraid.research.papers.mutual.decoding:RandomMatrix")()


RULES: dict[str, Callable[[], Model]] = {
    **{rule.name: rule for rule in (Previous, PreviousOther, TimeGap, NoBoundary, EveryFourth, EvenlySpaced)},
    "random-matrix": _random_matrix,
}
