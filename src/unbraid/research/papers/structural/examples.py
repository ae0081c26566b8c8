"""The labelled messages of a corpus, as targets for the network."""

from collections.abc import Iterable, Sequence

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.predicting import Linking
from unbraid.research.papers.structural.candidates import Chat, Target
from unbraid.research.papers.structural.settings import StructuralSettings
from unbraid.research.papers.structural.tokens import PairTokenizer


def gold_candidate(position: int, parents: Sequence[int], candidates: int) -> int:
    """The nearest parent; the message itself where that lies beyond the window (section 3.2.1)."""
    distance = position - max(parents)
    return distance if distance < candidates else 0


class Examples:
    """A log is tokenised when it is first drawn on, so a short run pays for few."""

    def __init__(self, split: str, logs: Sequence[TangledLog], settings: StructuralSettings) -> None:
        candidates = settings.candidates
        self.split, self.logs, self.candidates, self.short_lines = (
            split,
            logs,
            candidates,
            settings.short_lines,
        )
        self._places = [(index, position) for index, log in enumerate(logs) for position in log.parents]
        self._rows = [(index, row) for index, log in enumerate(logs) for row in range(len(log.parents))]
        self.labels = np.array([gold_candidate(p, logs[i].parents[p], candidates) for i, p in self._places])
        self._chats: dict[int, tuple[Chat, int]] = {}

    def __len__(self) -> int:
        return len(self._places)

    def by_log(self) -> list[Ints]:
        """The indices of each log's examples."""
        return np.split(np.arange(len(self)), np.cumsum([len(log.parents) for log in self.logs])[:-1])

    def rows(self, indices: Iterable[int]) -> list[tuple[int, int]]:
        """Each example's log, and its number among that log's examples."""
        return [self._rows[index] for index in indices]

    def linkings(self, probabilities: Floats) -> list[Linking]:
        """Each example's likeliest candidate as its parent, log by log."""
        linkings = [Linking() for _ in self.logs]
        for (number, position), row in zip(self._places, probabilities, strict=True):
            linkings[number].parents[position] = [position - int(row.argmax())]
            linkings[number].confidence[position] = float(row.max())
        return linkings

    def targets(self, indices: Iterable[int], tokenizer: PairTokenizer) -> list[Target]:
        targets = []
        for index in indices:
            number, position = self._places[index]
            if number not in self._chats:
                log = self.logs[number]
                first = max(0, min(log.parents) - self.candidates + 1)
                messages = log.messages[first : max(log.parents) + 1]
                self._chats[number] = Chat(messages, tokenizer, self.short_lines), first
            chat, first = self._chats[number]
            targets.append((chat, position - first))
        return targets


def shuffled(start: int, stop: int, size: int, seed: int) -> Ints:
    """Places `start:stop` of an endless series of epochs over `size` examples, each in a new order."""
    epochs = range(start // size, (stop - 1) // size + 1)
    order = np.concatenate([np.random.default_rng([seed, epoch]).permutation(size) for epoch in epochs])
    return order[start % size :][: stop - start]


def some_logs(logs: Sequence[TangledLog], count: int) -> list[TangledLog]:
    """A fixed random sample that holds every smaller one, so that their stored vectors serve it too."""
    return [logs[index] for index in np.random.default_rng(0).permutation(len(logs))[:count]]


def spread(count: int, size: int) -> Ints:
    """`count` evenly spaced examples out of `size`, or all of them."""
    count = min(count, size)
    return np.arange(count) * size // count
