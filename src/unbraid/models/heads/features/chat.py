"""A run of messages as arrays: the one reading of a window that all three heads share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core import clock
from unbraid.core.arrays import Bools, Floats, Ints
from unbraid.core.message import Message
from unbraid.text.glossing import gloss
from unbraid.text.mentions import NOBODY, find_mentions
from unbraid.text.words import CUE_COUNT, LEADING, TRAILING, Words, encoder_text, read_words

FEATURE_VERSION = 3
"""Recorded in each model folder, since weights only fit the features that they were trained on.

Version 2 adds `similarity.py` and version 3 `flow.py` and glosses. A linker reads them if its shape says so.
"""

Embed = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class Chat:
    """Every field has a row for each message."""

    kinds: NDArray[np.str_]
    speakers: Ints
    has_speaker: Bools
    addressees: Ints
    addresses: Bools
    """It is addressed to someone, who may be a stranger."""
    named: Bools
    is_reply: Bools
    """The platform recorded its parent."""
    seconds: NDArray[np.float64]
    texts: NDArray[np.object_]
    """Without the names in them."""
    tokens: Ints
    lengths: Floats
    cues: Floats
    content: NDArray[np.object_]
    vectors: Floats
    """Sentence vectors; of width 0 without an encoder."""

    @classmethod
    def of(cls, messages: Sequence[Message], embed: Embed | None) -> "Chat":
        mentions = find_mentions(messages)
        speakers, addressees, named = mentions.speakers, mentions.addressees, mentions.named
        positions = {message.id: index for index, message in enumerate(messages)}
        for index, message in enumerate(messages):
            # Pressing Reply addresses someone, just as typing their name does.
            parent = positions.get(message.reply_to) if message.reply_to else None
            if parent is not None and speakers[parent] != speakers[index]:
                addressees[index] = speakers[parent]
                named[index, speakers[parent]] = True
        texts = ["" if m.kind == "system" else text for m, text in zip(messages, mentions.texts, strict=True)]
        words = [read_words(text) for text in texts]
        return cls(
            kinds=np.array([message.kind for message in messages], dtype="U8"),
            speakers=speakers,
            has_speaker=np.array([bool(m.speaker or m.speaker_id) for m in messages], dtype=bool),
            addressees=addressees,
            addresses=(addressees != NOBODY) | np.array([w.salutes for w in words], dtype=bool),
            named=named,
            is_reply=np.array([bool(message.reply_to) for message in messages], dtype=bool),
            seconds=clock.seconds(messages),
            texts=np.array(texts, dtype=object),
            **_word_columns(words),
            vectors=embed([encoder_text(t) for t in texts])
            if embed
            else np.zeros((len(texts), 0), np.float32),
        )

    def __len__(self) -> int:
        return len(self.speakers)

    def glossed(self) -> "Chat":
        """With the function words of other languages read as English ones."""
        glosses = [gloss(text) for text in self.texts]
        if glosses == self.texts.tolist():
            return self
        return replace(self, **_word_columns([read_words(text) for text in glosses]))

    def take(self, rows: Ints | slice) -> "Chat":
        return Chat(**{name: column[rows] for name, column in self._columns().items()})

    @staticmethod
    def join(chats: Sequence["Chat"], *, share_speakers: bool = False) -> "Chat":
        """One after another. With `share_speakers`, speakers of the same number are the same person."""
        counts = [chat.named.shape[1] for chat in chats]
        offsets = [0] * len(chats) if share_speakers else np.cumsum([0, *counts[:-1]]).tolist()
        total = max(offset + count for offset, count in zip(offsets, counts, strict=True))
        parts = []
        for chat, offset, count in zip(chats, offsets, counts, strict=True):
            named = np.zeros((len(chat), total), dtype=bool)
            named[:, offset : offset + count] = chat.named
            addressees = np.where(chat.addressees == NOBODY, NOBODY, chat.addressees + offset)
            renumbered = {"speakers": chat.speakers + offset, "addressees": addressees, "named": named}
            parts.append(chat._columns() | renumbered)
        return Chat(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def _columns(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def cosines(self) -> Floats:
        """Between different messages, less what they have in common, which is the channel's subject."""
        own = self.vectors - self.vectors.mean(axis=0)
        own /= np.linalg.norm(own, axis=1, keepdims=True) + 1e-3
        return own @ own.T * (1 - np.eye(len(self), dtype=np.float32))

    @cached_property
    def bags(self) -> Floats:
        """Unit vectors over the words that recur, each weighted by how rare it is among these messages."""
        numbers: dict[str, int] = {}
        # Sorted, because the order of a set changes from process to process, and with it the rounding.
        words = [numbers.setdefault(word, len(numbers)) for bag in self.content for word in sorted(bag)]
        columns = np.array(words, dtype=np.int64)
        rows = np.repeat(np.arange(len(self)), [len(bag) for bag in self.content])
        counts = np.bincount(columns)
        weights = 1 / np.log2(2 + counts[columns])
        norms = np.sqrt(np.bincount(rows, weights**2, minlength=len(self)))
        recurs = counts > 1
        kept = recurs[columns]
        bags = np.zeros((len(self), recurs.sum()), dtype=np.float32)
        bags[rows[kept], (recurs.cumsum() - 1)[columns[kept]]] = (weights / norms[rows])[kept]
        return bags


def _word_columns(words: Sequence[Words]) -> dict[str, Any]:
    return {
        "tokens": np.array([w.tokens for w in words], dtype=np.int64).reshape(-1, LEADING + TRAILING),
        "lengths": np.array([w.length for w in words], dtype=np.float32),
        "cues": np.array([w.cues for w in words], dtype=np.float32).reshape(-1, CUE_COUNT),
        "content": np.fromiter((w.content for w in words), dtype=object, count=len(words)),
    }
