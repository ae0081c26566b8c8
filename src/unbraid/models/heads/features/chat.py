"""A run of messages as arrays: the one reading of a window that all three heads share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import chain, count, pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unbraid.core import clock
from unbraid.core.arrays import Bools, Floats, Ints
from unbraid.core.message import Message
from unbraid.models.heads.features.precision import dot_products
from unbraid.text.glossing import gloss
from unbraid.text.mentions import NOBODY, find_mentions
from unbraid.text.words import CUE_COUNT, LEADING, TRAILING, Words, encoder_text, read_words

FEATURE_VERSION = 4
"""Recorded in each model folder, since weights only fit the features that they were trained on.

Version 2 adds `similarity.py` and version 3 `flow.py` and glosses. A linker reads them if its shape says so.
Version 4 adds the request heads' reader of words.
"""

Embed = Callable[[Sequence[str]], Floats]


@dataclass(frozen=True)
class Chat:
    """Every field has a row for each message."""

    channels: Ints
    """A number for its channel, in a pack of several. No feature reaches from one into another."""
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
    def of(
        cls, messages: Sequence[Message], embed: Embed | None, spans: Sequence[slice] = (slice(None),)
    ) -> "Chat":
        """Each of the `spans` is a channel."""
        mentions = find_mentions(messages, spans)
        speakers, addressees, named = mentions.speakers, mentions.addressees, mentions.named
        channels, seconds = np.zeros(len(messages), dtype=np.int64), np.zeros(len(messages))
        for number, span in enumerate(spans):
            channels[span], seconds[span] = number, clock.seconds(messages[span])
            positions = {message.id: index for index, message in enumerate(messages[span], span.start or 0)}
            for index, message in enumerate(messages[span], span.start or 0):
                # Pressing Reply addresses someone, just as typing their name does.
                parent = positions.get(message.reply_to) if message.reply_to else None
                if parent is not None and speakers[parent] != speakers[index]:
                    addressees[index] = speakers[parent]
                    named[index, speakers[parent]] = True
        texts = ["" if m.kind == "system" else text for m, text in zip(messages, mentions.texts, strict=True)]
        words = [read_words(text) for text in texts]
        return cls(
            channels=channels,
            kinds=np.array([message.kind for message in messages], dtype="U8"),
            speakers=speakers,
            has_speaker=np.array([bool(m.speaker or m.speaker_id) for m in messages], dtype=bool),
            addressees=addressees,
            addresses=(addressees != NOBODY) | np.array([w.salutes for w in words], dtype=bool),
            named=named,
            is_reply=np.array([bool(message.reply_to) for message in messages], dtype=bool),
            seconds=seconds,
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
        glosses = list(map(gloss, self.texts.tolist()))
        if glosses == self.texts.tolist():
            return self
        return replace(self, **_word_columns([read_words(text) for text in glosses]))

    def spoken(self) -> "Chat":
        """Without the system lines."""
        rows = np.flatnonzero(self.kinds != "system")
        if len(rows) == len(self):
            return self
        chat = self.take(rows)
        # Those lines have no words, so the others' overlaps need not be found again.
        vars(chat)["overlaps"] = self.overlaps.take(rows, axis=0).take(rows, axis=1)
        return chat

    def take(self, rows: Ints | slice) -> "Chat":
        return Chat(**{name: column[rows] for name, column in self._columns().items()})

    @staticmethod
    def join(chats: Sequence["Chat"], *, share_speakers: bool = False) -> "Chat":
        """One after another. With `share_speakers`, speakers of the same number are the same person."""
        counts = [chat.named.shape[1] for chat in chats]
        offsets = [0] * len(chats) if share_speakers else np.cumsum([0, *counts[:-1]]).tolist()
        total = max(offset + size for offset, size in zip(offsets, counts, strict=True))
        parts = []
        for chat, offset, size in zip(chats, offsets, counts, strict=True):
            named = np.zeros((len(chat), total), dtype=bool)
            named[:, offset : offset + size] = chat.named
            addressees = np.where(chat.addressees == NOBODY, NOBODY, chat.addressees + offset)
            renumbered = {"speakers": chat.speakers + offset, "addressees": addressees, "named": named}
            parts.append(chat._columns() | renumbered)
        return Chat(**{name: np.concatenate([part[name] for part in parts]) for name in parts[0]})

    def _columns(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def spans(self) -> list[slice]:
        """The rows of each channel."""
        openings = np.flatnonzero(self.channels[1:] != self.channels[:-1]) + 1
        return list(starmap(slice, pairwise([0, *openings.tolist(), len(self)])))

    @cached_property
    def cosines(self) -> Floats:
        """Between different messages, less what they have in common, which is the channel's subject."""
        if not self.vectors.size:
            return np.zeros((len(self), len(self)), dtype=np.float32)
        own = np.concatenate([self.vectors[span] - self.vectors[span].mean(axis=0) for span in self.spans])
        own /= np.sqrt(np.einsum("nd,nd->n", own, own))[:, None] + 1e-3
        cosines = dot_products(own, own)
        np.fill_diagonal(cosines, 0)
        return cosines * (self.channels == self.channels[:, None]) if len(self.spans) > 1 else cosines

    @cached_property
    def overlaps(self) -> Floats:
        """The cosines between the `bags`."""
        return dot_products(self.bags, self.bags)

    @cached_property
    def bags(self) -> Floats:
        """Unit vectors over the words that recur, each weighted by how rare it is in its channel here."""
        words: list[int] = []
        for span in self.spans:
            used = list(chain.from_iterable(self.content[span]))
            # Sorted, because the order of a set changes from process to process, and with it the rounding.
            numbers = dict(zip(sorted(set(used)), count(len(words))))
            words += map(numbers.__getitem__, used)
        rows = np.repeat(np.arange(len(self)), list(map(len, self.content)))
        columns = np.sort(rows * len(words) + np.array(words, dtype=np.int64)) - rows * len(words)
        counts = np.bincount(columns)
        weights = 1 / np.log2(2 + counts[columns])
        norms = np.sqrt(np.bincount(rows, weights**2, minlength=len(self)))
        recurs = counts > 1
        kept = recurs[columns]
        bags = np.zeros((len(self), recurs.sum()), dtype=np.float32)
        bags[rows[kept], (recurs.cumsum() - 1)[columns[kept]]] = (weights / norms[rows])[kept]
        return bags


def _word_columns(words: Sequence[Words]) -> dict[str, Any]:
    tokens = np.fromiter(chain.from_iterable([w.tokens for w in words]), np.int64)
    cues = np.frombuffer(b"".join([bytes(w.cues) for w in words]), np.uint8)
    return {
        "tokens": tokens.reshape(-1, LEADING + TRAILING),
        "lengths": np.array([w.length for w in words], dtype=np.float32),
        "cues": cues.reshape(-1, CUE_COUNT).astype(np.float32),
        "content": np.fromiter((w.content for w in words), dtype=object, count=len(words)),
    }
