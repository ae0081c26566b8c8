"""Conversations with known topic boundaries: annotated ones, and ones made by splicing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from unbraid.core.arrays import Floats
from unbraid.corpora.labelled import Dialogue
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.text.mentions import NOBODY
from unbraid.training.heads import variation

_MEETING_STRETCH = 200
_MEETING_BLUR = 2.5


@dataclass(frozen=True)
class Segmented:
    chat: Chat
    boundaries: list[int]
    blur: float = 0.0
    """By how many messages, as a standard deviation, a boundary might as well have been put elsewhere."""

    @classmethod
    def of(cls, dialogue: Dialogue, embed: Embed | None, rng: Generator) -> "Segmented":
        if rng.random() < 0.15:
            dialogue = variation.with_careless_endings(dialogue, rng)
        return cls(Chat.of(dialogue.messages, embed), dialogue.boundaries)

    def labels(self) -> Floats:
        rows = np.arange(len(self.chat))
        labels = np.isin(rows, self.boundaries).astype(np.float32)
        return (labels + gaussian_filter1d(labels, self.blur)) / 2 if self.blur else labels

    def passages(self, rng: Generator) -> list[Chat]:
        """Runs of one or two topics. Beside a passage of another dialogue, each counts as one subject."""
        edges = [0, *self.boundaries, len(self.chat)]
        kept = [edges[0]]
        for edge, following in pairwise(edges[1:]):
            if edge - kept[-1] > 3 and (following - kept[-1] > 10 or rng.random() < 0.5):
                kept.append(edge)
        return [self.chat.take(slice(start, end)) for start, end in pairwise([*kept, edges[-1]])]

    def stretches(self) -> Iterator["Segmented"]:
        """Overlapping parts of a meeting, as the pipeline would see it."""
        for start in range(0, max(1, len(self.chat) - _MEETING_STRETCH // 2), _MEETING_STRETCH // 2):
            end = start + _MEETING_STRETCH
            boundaries = [boundary - start for boundary in self.boundaries if start < boundary < end]
            yield Segmented(self.chat.take(slice(start, end)), boundaries, _MEETING_BLUR)


def spliced(passages: Sequence[Chat], most: int, rng: Generator) -> Segmented:
    """Unrelated passages end to end, spoken by the same people so that only the words give a join away."""
    chosen = [passages[index] for index in rng.integers(len(passages), size=rng.integers(1, most + 1))]
    chat = Chat.join([_anonymous(passage) for passage in chosen], share_speakers=True)
    if not chat.has_speaker.any() or rng.random() < 0.3:
        chat = variation.without_speakers(chat)
    return Segmented(chat, np.cumsum([len(passage) for passage in chosen[:-1]], dtype=int).tolist())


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
