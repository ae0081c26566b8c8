"""What the models of this package share: a dialogue in, one tree and its topics out."""

import zlib
from collections.abc import Sequence

import numpy as np

from unbraid.arrays import Floats, Ints
from unbraid.message import Message
from unbraid.models.base import Model
from unbraid.papers.mutual.eisner import eisner
from unbraid.papers.mutual.tiling import text_tiling
from unbraid.window import Window


class DialogueModel(Model):
    tasks = frozenset({"relations", "topics"})
    reads_whole_dialogues = True

    def tree(self, messages: Sequence[Message]) -> tuple[Ints, Floats]:
        """Each message's parent, or -1 for the first, and the confidence in it."""
        raise NotImplementedError

    def boundaries(self, messages: Sequence[Message], detail: float = 1.0) -> list[int]:
        """The messages that open a new topic."""
        raise NotImplementedError

    def parse(self, window: Window) -> Floats:
        if len(window) < 2:
            return np.ones((len(window), 1), dtype=np.float32)
        parents, confidence = self.tree(window.messages)
        rows = np.arange(len(parents))
        distances = np.where(parents < 0, 0, rows - parents)
        # Only the tree's own arcs are filled in, so that picking each row's best gives the tree back.
        band = np.zeros((len(rows), distances.max() + 1), dtype=np.float32)
        band[rows, distances] = np.maximum(confidence, 1e-4)
        return band

    def segment(self, window: Window, threads: Sequence[Ints], parents: Ints, detail: float) -> set[int]:
        return {
            int(thread[position])
            for thread in threads
            if len(thread) > 1
            for position in self.boundaries([window.messages[index] for index in thread], detail)
        }


def best_tree(scores: Floats) -> tuple[Ints, Floats]:
    """Eisner's tree over non-negative scores, with each arc's share of the scores into its dependent."""
    parents = eisner(scores)
    chosen = scores[parents, np.arange(len(parents))]
    shares = chosen / np.maximum(np.triu(scores, 1).sum(axis=0), 1e-12)
    return parents, np.where(parents < 0, 1, shares).astype(np.float32)


class RandomMatrix(DialogueModel):
    """Eisner and TextTiling on uniform noise: what the decoders score with no model behind them."""

    name = "random-matrix"

    def __init__(self, seed: int = 42) -> None:
        self.seed = seed

    def tree(self, messages: Sequence[Message]) -> tuple[Ints, Floats]:
        return best_tree(self._noise(messages, len(messages), len(messages)))

    def boundaries(self, messages: Sequence[Message], detail: float = 1.0) -> list[int]:
        return text_tiling(self._noise(messages, len(messages) - 1), detail=detail)

    def _noise(self, messages: Sequence[Message], *shape: int) -> Floats:
        # Seeded by the text, so that a dialogue's result does not depend on those scored before it.
        digest = zlib.crc32("\n".join(message.text for message in messages).encode(errors="replace"))
        return np.random.default_rng([self.seed, digest]).random(shape, dtype=np.float32)
