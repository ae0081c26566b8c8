"""Ways in which chat differs between communities, applied at random so that the heads do not lean on them."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from unbraid.core.arrays import Bools, Ints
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


def with_shorter_silences(chat: Chat, rng: Generator) -> Chat:
    """So that a new subject has to be told by its words."""
    pauses = np.diff(chat.seconds, prepend=chat.seconds[:1])
    longest = np.exp(rng.uniform(np.log(20), np.log(1200))) * rng.lognormal(0, 1, len(chat))
    return replace(chat, seconds=np.minimum(pauses, longest).cumsum())


def to_the_minute(chat: Chat) -> Chat:
    return replace(chat, seconds=chat.seconds // 60 * 60)


def without_meaning(chat: Chat, rng: Generator) -> Chat:
    """Roughly what an English encoder makes of another script: vectors that are all much alike."""
    vectors = rng.normal(size=chat.vectors.shape[1]) + rng.normal(size=chat.vectors.shape)
    return replace(
        chat, vectors=(vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
    )


def with_reply_pressed(log: LinkedChat, rng: Generator) -> LinkedChat:
    """Invent native links. People press Reply where they would have typed a name, and on older messages."""
    rows, chat = np.arange(len(log)), log.chat
    parents = _rows_of(log, log.parents[:, 0])
    is_other = (parents >= 0) & (chat.speakers[parents] != chat.speakers)
    urge = np.where(chat.addressees == chat.speakers[parents], 1.5, np.where(rows - parents > 1, 1.0, 0.4))
    habits = rng.uniform(0.3, 1) * np.take(rng.uniform(0.2, 1.6, chat.named.shape[1]), chat.speakers)
    pressed = is_other & (rng.random(len(log)) < urge * habits)
    recorded = np.where(pressed, log.parents[:, 0], UNKNOWN)
    return showing_native_links(replace(log, chat=without_mentions(chat, 0.85, rng), recorded=recorded))


def showing_native_links(log: LinkedChat) -> LinkedChat:
    """As `Chat.of` reads an export that keeps them."""
    if log.recorded is None:
        return log
    return replace(log, chat=with_replies(log.chat, log.recorded != UNKNOWN, _rows_of(log, log.recorded)))


def with_replies(chat: Chat, is_reply: Bools, parents: Ints) -> Chat:
    """`parents` has the row that each reply answers, and -1 elsewhere or where that is out of view."""
    whom = chat.speakers[parents]
    addresses = (parents >= 0) & (whom != chat.speakers)
    named = chat.named.copy()
    named[addresses, whom[addresses]] = True
    return replace(
        chat,
        is_reply=is_reply,
        addressees=np.where(addresses, whom, chat.addressees),
        addresses=chat.addresses | addresses,
        named=named,
    )


def _rows_of(log: LinkedChat, positions: Ints) -> Ints:
    """-1 for a position that is not among its rows."""
    matches = positions[:, None] == log.positions
    return np.where(matches.any(axis=1), matches.argmax(axis=1), -1)


def quieter(log: LinkedChat, rng: Generator) -> LinkedChat:
    """Some of the threads, the longer ones first: most channels hold few conversations at once."""
    _, threads, sizes = np.unique(log.threads, return_inverse=True, return_counts=True)
    chances = rng.uniform(0.15, 0.7) * np.minimum(1, (sizes / 12) ** rng.uniform(0, 1.2))
    kept = (rng.random(len(sizes)) < chances)[threads] & (log.threads != UNKNOWN)
    return log.take(np.flatnonzero(kept)) if kept.sum() > 1 else log


def entangled(log: LinkedChat, rng: Generator, closest: float = 300) -> LinkedChat:
    """Move threads that were sampled days apart close together, so that they overlap."""
    _, first, threads = np.unique(log.threads, return_index=True, return_inverse=True)
    elapsed = log.chat.seconds - log.chat.seconds[first][threads]
    spacing = np.exp(rng.uniform(np.log(closest), np.log(7200)))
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
