"""Ways in which chat differs between communities, applied at random so that the heads do not lean on them."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from unbraid.corpora.labelled import Dialogue
from unbraid.models.heads.features.chat import Chat
from unbraid.text.mentions import NOBODY
from unbraid.training.heads.links.examples import UNKNOWN, LinkedChat


def without_mentions(chat: Chat, share: float, rng: Generator) -> Chat:
    """Outside IRC, people seldom name whom they answer."""
    kept = rng.random(len(chat)) >= share
    return replace(
        chat,
        addressees=np.where(kept, chat.addressees, NOBODY),
        addresses=chat.addresses & kept,
        named=chat.named & kept[:, None],
    )


def with_careless_endings(dialogue: Dialogue, rng: Generator) -> Dialogue:
    """Many people leave out the full stop, and even the question mark."""
    messages = [
        replace(message, text=message.text.rstrip(".?! ") or message.text) if rng.random() < 0.7 else message
        for message in dialogue.messages
    ]
    return replace(dialogue, messages=messages)


def without_times(chat: Chat) -> Chat:
    return replace(chat, seconds=np.full(len(chat), np.nan))


def without_speakers(chat: Chat) -> Chat:
    size = len(chat)
    return replace(
        chat,
        speakers=np.arange(size),
        has_speaker=np.zeros(size, dtype=bool),
        addressees=np.full(size, NOBODY),
        named=np.zeros((size, size), dtype=bool),
    )


def at_another_pace(chat: Chat, rng: Generator, slowest: float = 4) -> Chat:
    """A quiet channel answers in hours, though a burst still takes seconds."""
    seconds = chat.seconds
    if np.all(seconds % 60 == 0):
        seconds = np.sort(seconds + rng.uniform(0, 60, len(chat)))
    pauses = np.diff(seconds, prepend=seconds[:1])
    slowness = rng.uniform(0, slowest)
    is_slowed = rng.random(len(chat)) < rng.uniform(0.2, 1)
    is_slowed[1:] &= (chat.speakers[1:] != chat.speakers[:-1]) | (pauses[1:] > 60)
    factors = np.exp(is_slowed * slowness * rng.uniform(0.3, 1.3, len(chat)))
    return replace(chat, seconds=(pauses * factors).cumsum())


def quieter(log: LinkedChat, rng: Generator) -> LinkedChat:
    """Some of the threads, the longer ones first: most channels hold few conversations at once."""
    _, threads, sizes = np.unique(log.threads, return_inverse=True, return_counts=True)
    chances = rng.uniform(0.15, 0.7) * np.minimum(1, (sizes / 12) ** rng.uniform(0, 1.2))
    kept = (rng.random(len(sizes)) < chances)[threads] & (log.threads != UNKNOWN)
    return log.take(np.flatnonzero(kept)) if kept.sum() > 1 else log


def entangled(log: LinkedChat, rng: Generator) -> LinkedChat:
    """Move threads that were sampled days apart close together, so that they overlap."""
    _, first, threads = np.unique(log.threads, return_index=True, return_inverse=True)
    elapsed = log.chat.seconds - log.chat.seconds[first][threads]
    spacing = np.exp(rng.uniform(np.log(300), np.log(7200)))
    seconds = rng.exponential(spacing, len(first)).cumsum()[threads] + elapsed
    return replace(log, chat=replace(log.chat, seconds=seconds)).take(np.argsort(seconds, kind="stable"))


def among_regulars(log: LinkedChat, rng: Generator) -> LinkedChat:
    """Give the parts of many speakers to a few: only in a help channel do newcomers open the threads."""
    chat, count = log.chat, log.chat.named.shape[1]
    _, threads = np.unique(log.threads, return_inverse=True)
    takes_part = np.zeros((count, threads.max() + 1), dtype=bool)
    takes_part[chat.speakers, threads] = True
    fewest = int(rng.integers(3, 12))
    cast, busy = np.arange(count), np.zeros((count + fewest, takes_part.shape[1]), dtype=bool)
    for speaker in rng.permutation(count):
        # Two speakers of one thread must stay two people.
        free = np.flatnonzero(~busy[:, takes_part[speaker]].any(axis=1))
        cast[speaker] = rng.choice(free[: max(1, (free < fewest).sum())])
        busy[cast[speaker]] |= takes_part[speaker]
    speakers = cast[chat.speakers]
    named = chat.named @ (cast[:, None] == np.arange(cast.max() + 1))
    named[np.arange(len(chat)), speakers] = False
    addressees = np.append(cast, NOBODY)[chat.addressees]
    addressees[addressees == speakers] = NOBODY
    return replace(log, chat=replace(chat, speakers=speakers, named=named, addressees=addressees))
