"""Labels for unannotated chat, from a model that is shown more than its student will be."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unbraid.core.message import Message
from unbraid.core.native_links import without_native_links
from unbraid.core.window import Window
from unbraid.corpora.labelled import TangledLog
from unbraid.engine.decoding import decode
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.models.heads.model import Heads
from unbraid.training.heads.links.examples import UNKNOWN, LinkedChat
from unbraid.training.heads.threads.community_examples import recorded_parents

_LINES = 560
_WARM_UP = 48
"""The first messages lack the context to be labelled well."""
_GUESSES = 6


def model_labelled(logs: Sequence[TangledLog], teacher: Heads, embed: Embed | None) -> Iterator[LinkedChat]:
    """The lines before each log's annotation, with the teacher's likeliest parents and their chances.

    Since the teacher reads the mentions, its labels stay good when a student is shown the lines without them.
    """
    for log in logs:
        end = min(log.threads)
        messages = [
            message for message in log.messages[max(0, end - _LINES) : end] if message.kind != "system"
        ]
        if len(messages) >= 2 * _WARM_UP:
            yield _guessed(messages, teacher, Chat.of(messages, embed))


def completed(messages: Sequence[Message], teacher: Heads) -> LinkedChat:
    """Native links, which are a biased sample, made whole by the guesses of a teacher that sees them."""
    chat = Chat.of(without_native_links(messages), teacher.vectors).glossed()
    guessed, recorded = _guessed(messages, teacher, chat), recorded_parents(messages)
    # Where a recorded parent is out of its reach, the teacher was only allowed to start a thread.
    is_too_far = (recorded != UNKNOWN) & (guessed.parents[:, 0] != recorded)
    return replace(
        guessed, parents=np.where(is_too_far[:, None], UNKNOWN, guessed.parents), recorded=recorded
    )


def _guessed(messages: Sequence[Message], teacher: Heads, chat: Chat) -> LinkedChat:
    window, rows = Window.whole(messages), np.arange(len(messages))
    band = teacher.link(window)
    threads = np.full(len(rows), UNKNOWN)
    for number, members in enumerate(decode(window, band, pool_threads=True).threads()):
        threads[members[members >= _WARM_UP]] = number
    band = np.pad(band, ((0, 0), (0, _GUESSES)))
    distances = np.argsort(-band, axis=1, kind="stable")[:, :_GUESSES]
    parents = np.where(rows[:, None] < _WARM_UP, UNKNOWN, rows[:, None] - distances)
    return LinkedChat(chat, rows, parents, threads, chances=np.take_along_axis(band, distances, axis=1))
