"""The labelled messages of a corpus, as targets for the network."""

from collections.abc import Iterable, Sequence

import numpy as np

from unbraid.core.arrays import Ints
from unbraid.corpora.labelled import TangledLog
from unbraid.research.papers.structural.candidates import Chat
from unbraid.research.papers.structural.tokens import PairTokenizer


def gold_candidate(position: int, parents: Sequence[int], candidates: int) -> int:
    """The nearest parent; the message itself where that lies beyond the window (section 3.2.1)."""
    distance = position - max(parents)
    return distance if distance < candidates else 0


class Examples:
    """A log is tokenised when it is first drawn on, so a short run pays for few."""

    def __init__(self, logs: Sequence[TangledLog], candidates: int) -> None:
        self.logs, self.candidates = logs, candidates
        self._places = [(index, position) for index, log in enumerate(logs) for position in log.parents]
        self.labels = np.array([gold_candidate(p, logs[i].parents[p], candidates) for i, p in self._places])
        self._chats: dict[int, tuple[Chat, int]] = {}

    def __len__(self) -> int:
        return len(self._places)

    def targets(self, indices: Iterable[int], tokenizer: PairTokenizer) -> list[tuple[Chat, int]]:
        targets = []
        for index in indices:
            number, position = self._places[index]
            if number not in self._chats:
                log = self.logs[number]
                first = max(0, min(log.parents) - self.candidates + 1)
                self._chats[number] = Chat(log.messages[first : max(log.parents) + 1], tokenizer), first
            chat, first = self._chats[number]
            targets.append((chat, position - first))
        return targets


def shuffled(start: int, stop: int, size: int, seed: int) -> Ints:
    """Places `start:stop` of an endless series of epochs over `size` examples, each in a new order."""
    epochs = range(start // size, (stop - 1) // size + 1)
    order = np.concatenate([np.random.default_rng([seed, epoch]).permutation(size) for epoch in epochs])
    return order[start % size :][: stop - start]


def spread(count: int, size: int) -> Ints:
    """`count` evenly spaced examples out of `size`, or all of them."""
    count = min(count, size)
    return np.arange(count) * size // count
