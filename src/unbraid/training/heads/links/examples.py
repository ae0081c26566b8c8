"""Labelled chat in the form that a linker trains on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from unbraid.core.arrays import Bools, Floats, Ints
from unbraid.core.window import AHEAD, BEHIND
from unbraid.corpora.labelled import Dialogue, TangledLog
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.models.heads.features.pairs import band_candidates

UNKNOWN = -1
OUT_OF_VIEW = -2
_MOST_PARENTS = 3


@dataclass(frozen=True)
class LinkedChat:
    chat: Chat
    positions: Ints
    """Each message's place in the original log, which `parents` refers to."""
    parents: Ints
    """(messages, _MOST_PARENTS), padded with UNKNOWN. A message that starts a thread names itself."""
    threads: Ints
    is_conversation: bool = False
    """Only its first message may start a thread."""
    chances: Floats | None = None
    """Where the parents are a teacher's guesses: how likely it finds each."""
    recorded: Ints | None = None
    """Each parent that the platform recorded, or UNKNOWN. The linker is shown those where `chat.is_reply`."""

    @classmethod
    def from_log(cls, log: TangledLog, embed: Embed | None) -> "LinkedChat":
        """The labelled part with its context, less the system lines, which the linker never sees."""
        span = np.arange(max(0, min(log.threads) - BEHIND), min(len(log.messages), max(log.threads) + AHEAD))
        chat = Chat.of([log.messages[position] for position in span], embed)
        threads = np.array([log.threads.get(position, UNKNOWN) for position in span.tolist()])
        parents = _padded([log.parents.get(position, []) for position in span.tolist()])
        return cls(chat, span, parents, threads).take(np.flatnonzero(chat.kinds != "system"))

    @classmethod
    def from_dialogue(cls, dialogue: Dialogue, embed: Embed | None) -> "LinkedChat":
        size = len(dialogue.messages)
        parents: list[list[int]] = [[] for _ in range(size)]
        for arc in dialogue.arcs:
            if 0 <= arc.head < arc.dependent < size:
                parents[arc.dependent].append(arc.head)
        chat = Chat.of(dialogue.messages, embed)
        return cls(chat, np.arange(size), _padded(parents), np.full(size, UNKNOWN), is_conversation=True)

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def labelled(self) -> Ints:
        return np.flatnonzero((self.threads != UNKNOWN) | (self.parents[:, 0] != UNKNOWN))

    def take(self, rows: Ints | slice) -> "LinkedChat":
        return replace(
            self,
            chat=self.chat.take(rows),
            positions=self.positions[rows],
            parents=self.parents[rows],
            threads=self.threads[rows],
            chances=None if self.chances is None else self.chances[rows],
            recorded=None if self.recorded is None else self.recorded[rows],
        )

    def conversations(self, shortest: int) -> list["LinkedChat"]:
        """Each gold thread by itself."""
        threads = [
            np.flatnonzero(self.threads == thread) for thread in np.unique(self.threads[self.labelled])
        ]
        return [
            replace(self.take(rows), threads=np.full(len(rows), UNKNOWN), is_conversation=True)
            for rows in threads
            if len(rows) >= shortest
        ]

    def targets(self, width: int) -> tuple[Bools, Bools, Bools]:
        """Three bands: the cells that may be chosen, the gold links, and those within the gold thread.

        A row of the last two is empty where the labels do not say.
        """
        rows, candidates = np.arange(len(self))[:, None], band_candidates(len(self), width)
        allowed = np.arange(width) <= rows
        if self.is_conversation:
            allowed[1:, 0] = False
        if self.recorded is not None:
            given = allowed & (self.positions[candidates] == self.recorded[:, None])
            given[:, 0] = ~given.any(axis=1)
            allowed = np.where(self.chat.is_reply[:, None], given, allowed)
        links = allowed & self._is_parent(width).any(axis=2) & (self.chances is None)
        has_thread = self.threads != UNKNOWN
        in_thread = allowed & has_thread[:, None] & (self.threads[candidates] == self.threads[rows])
        in_thread[:, 0] = False
        in_thread |= links
        # With nothing of its thread in view, a message is as good as a start.
        in_thread[:, 0] |= has_thread & ~in_thread.any(axis=1)
        return allowed, links, in_thread

    def guesses(self, width: int) -> Floats:
        """The band that the teacher gave, if any."""
        if self.chances is None:
            return np.zeros((len(self), width), dtype=np.float32)
        in_view = (np.arange(width) <= np.arange(len(self))[:, None]) & ~self.chat.is_reply[:, None]
        return (self._is_parent(width) * self.chances[:, None]).sum(axis=2) * in_view

    def _is_parent(self, width: int) -> Bools:
        return self.positions[band_candidates(len(self), width)][..., None] == self.parents[:, None]


def _padded(parents: Sequence[Sequence[int]]) -> Ints:
    rows = [[*sorted(row)[::-1], *[UNKNOWN] * _MOST_PARENTS][:_MOST_PARENTS] for row in parents]
    return np.array(rows, dtype=np.int64).reshape(-1, _MOST_PARENTS)
