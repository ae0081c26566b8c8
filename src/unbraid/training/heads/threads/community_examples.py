"""Real community chat in the form that the linker trains on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from unbraid.core.arrays import Ints
from unbraid.core.message import Message
from unbraid.core.window import BEHIND
from unbraid.corpora.communities import Channel
from unbraid.corpora.labelled import TangledLog
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.training.heads import variation
from unbraid.training.heads.links.examples import OUT_OF_VIEW, UNKNOWN, LinkedChat
from unbraid.training.heads.threads.irc_examples import Mixture, excerpt, pick

_PIECE = 700
_SHORTEST_PIECE = 200


def labelled_stretches(logs: Sequence[TangledLog], embed: Embed | None) -> Iterator[LinkedChat]:
    """With their native links hidden, and ready to be shown."""
    for log in logs:
        hidden = LinkedChat.from_log(log.without_native_links(), embed)
        parents = np.where(hidden.parents < 0, UNKNOWN, hidden.parents)
        recorded = recorded_parents(log.messages)[hidden.positions]
        yield replace(hidden, chat=hidden.chat.glossed(), parents=parents, recorded=recorded)


def unlabelled_pieces(channels: Sequence[Channel]) -> Iterator[list[Message]]:
    """What lies between the labelled stretches, each piece with its context."""
    for channel in channels:
        edges = [-1, *sorted(channel.labels), len(channel.messages)]
        for before, after in pairwise(edges):
            for start in range(before + 1, after - _SHORTEST_PIECE, _PIECE):
                piece = channel.messages[max(0, start - BEHIND // 2) : min(start + _PIECE, after)]
                yield [message for message in piece if message.kind != "system"]


def recorded_parents(messages: Sequence[Message]) -> Ints:
    positions = {message.id: at for at, message in enumerate(messages)}
    return np.array([positions.get(m.reply_to, OUT_OF_VIEW) if m.reply_to else UNKNOWN for m in messages])


@dataclass(frozen=True)
class Source:
    logs: Sequence[LinkedChat]
    share: float
    is_english: bool


@dataclass(frozen=True)
class CommunityMixture:
    """Community chat, half of the time with its native links in view; for the remaining share, `irc`."""

    sources: Sequence[Source]
    irc: Mixture
    spliced_share: float

    def example(self, rng: Generator) -> LinkedChat:
        draw = rng.random()
        for source in self.sources:
            draw -= source.share
            if draw < 0:
                return self._from(source, rng)
        example = self.irc.example(rng)
        return variation.with_reply_pressed(example, rng) if rng.random() < 0.2 else example

    def _from(self, source: Source, rng: Generator) -> LinkedChat:
        example = excerpt(pick(source.logs, rng), rng)
        if rng.random() < self.spliced_share:
            example = _spliced(example, rng)
        example = replace(example, chat=_varied(example.chat, source.is_english, rng))
        if rng.random() < 0.5:
            return example
        if example.recorded is not None and (example.recorded != UNKNOWN).any():
            return variation.showing_native_links(example)
        return variation.with_reply_pressed(example, rng)


def _spliced(example: LinkedChat, rng: Generator) -> LinkedChat:
    """New subjects raised during a live conversation, and by the people in it."""
    known = np.flatnonzero(example.threads != UNKNOWN)
    if len(known) < 2:
        return example
    example = example.take(known)
    if rng.random() < 0.6:
        example = replace(example, chat=variation.with_shorter_silences(example.chat, rng))
    if rng.random() < 0.6:
        example = variation.entangled(example, rng, closest=40)
    return variation.among_regulars(example, rng) if rng.random() < 0.5 else example


def _varied(chat: Chat, is_english: bool, rng: Generator) -> Chat:
    if not is_english and chat.vectors.size and rng.random() < 0.06:
        chat = variation.without_meaning(chat, rng)
    draw = rng.random()
    if draw < 0.03:
        return variation.without_times(chat)
    return variation.to_the_minute(chat) if draw < 0.15 else chat
