"""Labels for the unannotated part of the IRC logs, from a stronger model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from unbraid.benchmarks.corpus import TangledLog
from unbraid.features.chat import Chat, Embed
from unbraid.models.heads import Heads
from unbraid.threads.decoding import decode
from unbraid.training.examples import UNKNOWN, LinkedChat
from unbraid.window import Window

_LINES = 560
_WARM_UP = 48
"""The first messages lack the context to be labelled well."""
_DRAWS = 4


def model_labelled(logs: Sequence[TangledLog], teacher: Heads, embed: Embed | None) -> Iterator[LinkedChat]:
    """The lines before each log's annotation, several times over with parents drawn from the teacher.

    The draws carry the teacher's doubts. And since the teacher reads the mentions, its labels stay good
    when a student is shown the same lines without them.
    """
    rng = np.random.default_rng(0)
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
        unlabelled = LinkedChat(Chat.of(messages, embed), rows, np.full((len(rows), 1), UNKNOWN), threads)
        cumulative = band.cumsum(axis=1)
        for _ in range(_DRAWS):
            distances = (cumulative < rng.random((len(rows), 1)) * cumulative[:, -1:]).sum(axis=1)
            yield replace(unlabelled, parents=np.where(rows < _WARM_UP, UNKNOWN, rows - distances)[:, None])
