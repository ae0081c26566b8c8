"""Labels for the unannotated part of the IRC logs, from a stronger model."""

from collections.abc import Iterator, Sequence

import numpy as np

from unbraid.core.window import Window
from unbraid.corpora.labelled import TangledLog
from unbraid.engine.decoding import decode
from unbraid.models.heads.features.chat import Chat, Embed
from unbraid.models.heads.model import Heads
from unbraid.training.heads.links.examples import UNKNOWN, LinkedChat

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
        if len(messages) < 2 * _WARM_UP:
            continue
        window, rows = Window.whole(messages), np.arange(len(messages))
        band = teacher.link(window)
        threads = np.full(len(rows), UNKNOWN)
        for number, members in enumerate(decode(window, band, pool_threads=True).threads()):
            threads[members[members >= _WARM_UP]] = number
        distances = np.argsort(-band, axis=1, kind="stable")[:, :_GUESSES]
        parents = np.where(rows[:, None] < _WARM_UP, UNKNOWN, rows[:, None] - distances)
        chances = np.take_along_axis(band, distances, axis=1)
        yield LinkedChat(Chat.of(messages, embed), rows, parents, threads, chances=chances)
