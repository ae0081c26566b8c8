"""Conversations with known topic boundaries: annotated ones, and ones made by splicing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from unbraid.core.arrays import Floats
from unbraid.corpora.labelled import Dialogue
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.text.mentions import NOBODY
from unbraid.training.heads import variation


@dataclass(frozen=True)
class Segmented:
    chat: Chat
    boundaries: list[int]

    @classmethod
    def of(cls, dialogue: Dialogue, embed: Embed | None, rng: Generator) -> "Segmented":
        if rng.random() < 0.15:
            dialogue = variation.with_careless_endings(dialogue, rng)
        return cls(Chat.of(dialogue.messages, embed), dialogue.boundaries)

    def labels(self) -> Floats:
        return np.isin(np.arange(len(self.chat)), self.boundaries).astype(np.float32)

    def passages(self, rng: Generator) -> list[Chat]:
        """Runs of one or two topics. Beside a passage of another dialogue, each counts as one subject."""
        edges = [0, *self.boundaries, len(self.chat)]
        kept = [edges[0]]
        for edge, following in pairwise(edges[1:]):
            if edge - kept[-1] > 3 and (following - kept[-1] > 10 or rng.random() < 0.5):
                kept.append(edge)
        return [self.chat.take(slice(start, end)) for start, end in pairwise([*kept, edges[-1]])]


def spliced(passages: Sequence[Chat], most: int, rng: Generator) -> Segmented:
    """Unrelated passages end to end, spoken by the same people so that only the words give a join away."""
    chosen = [passages[index] for index in rng.integers(len(passages), size=rng.integers(1, most + 1))]
    chat = Chat.join([_anonymous(passage) for passage in chosen], share_speakers=True)
    if not chat.has_speaker.any() or rng.random() < 0.3:
        chat = variation.without_speakers(chat)
    return Segmented(chat, np.cumsum([len(passage) for passage in chosen[:-1]], dtype=int).tolist())


def run_together(threads: Sequence[Chat], rng: Generator) -> Segmented:
    """Successive threads of one channel as one, which is what a thread becomes when a start is missed."""
    first = int(rng.integers(len(threads)))
    chosen = threads[first : first + int(rng.integers(2, 6))]
    edges = np.cumsum([len(thread) for thread in chosen[:-1]], dtype=int).tolist()
    return Segmented(Chat.join(chosen, share_speakers=True), edges)


def with_two_speakers(example: Segmented) -> Segmented:
    """The annotated dialogues name no speakers, but users' do."""
    size = len(example.chat)
    named = np.zeros((size, 2), dtype=bool)
    chat = replace(
        example.chat, speakers=np.arange(size) % 2, has_speaker=np.ones(size, dtype=bool), named=named
    )
    return replace(example, chat=chat)


def _anonymous(chat: Chat) -> Chat:
    present, speakers = np.unique(chat.speakers, return_inverse=True)
    named = np.zeros((len(chat), len(present)), dtype=bool)
    chat = replace(chat, speakers=speakers, addressees=np.full(len(chat), NOBODY), named=named)
    return variation.without_times(chat)
