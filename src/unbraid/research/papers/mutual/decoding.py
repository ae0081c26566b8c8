"""What the models of this package share: a dialogue in, one tree and its topics out."""

import zlib
from collections.abc import Sequence

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.models.base import Model
from unbraid.research.papers.mutual.eisner import eisner
from unbraid.research.papers.mutual.tiling import text_tiling

_FLOOR = 1e-9


class DialogueModel(Model):
    tasks = frozenset({"relations", "topics"})
    reads_whole_dialogues = True

    def arc_strengths(self, messages: Sequence[Message]) -> Floats:
        """(n, n), not negative: how strongly each later message j depends on each message i."""
        raise NotImplementedError

    def best_tree(self, strengths: Floats) -> Ints:
        return eisner(strengths)

    def boundaries(self, messages: Sequence[Message], detail: float = 1.0) -> list[int]:
        """The messages that open a new topic."""
        raise NotImplementedError

    def parse(self, window: Window) -> Floats:
        if len(window) < 2:
            return np.ones((len(window), 1), dtype=np.float32)
        strengths = np.triu(self.arc_strengths(window.messages) + _FLOOR, 1)
        parents = self.best_tree(strengths)
        heads, dependents = np.triu_indices(len(window), 1)
        # The pipeline takes each row's likeliest link, so no rival may outscore the tree's own arc.
        chosen = strengths[parents[dependents], dependents]
        rivals = np.minimum(strengths[heads, dependents], 0.999 * chosen)
        band = np.zeros((len(window), len(window)), dtype=np.float32)
        band[dependents, dependents - heads] = np.where(heads == parents[dependents], chosen, rivals)
        band[0, 0] = 1
        return band / band.sum(axis=1, keepdims=True)

    def segment(self, window: Window, threads: Sequence[Ints], parents: Ints, detail: float) -> set[int]:
        return {
            int(thread[position])
            for thread in threads
            if len(thread) > 1
            for position in self.boundaries([window.messages[index] for index in thread], detail)
        }


class RandomMatrix(DialogueModel):
    """Eisner and TextTiling on uniform noise: what the decoders score with no model behind them."""

    name = "random-matrix"

    def __init__(self, seed: int = 42) -> None:
        self.seed = seed

    def arc_strengths(self, messages: Sequence[Message]) -> Floats:
        return self._noise(messages, len(messages), len(messages))

    def boundaries(self, messages: Sequence[Message], detail: float = 1.0) -> list[int]:
        return text_tiling(self._noise(messages, len(messages) - 1), detail=detail)

    def _noise(self, messages: Sequence[Message], *shape: int) -> Floats:
        # Seeded by the text, so that a dialogue's result does not depend on those scored before it.
        digest = zlib.crc32("\n".join(message.text for message in messages).encode(errors="replace"))
        return np.random.default_rng([self.seed, digest]).random(shape, dtype=np.float32)
