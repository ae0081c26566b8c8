"""How often a model finds the links that a platform recorded, once they are hidden from it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Bools
from unbraid.core.message import Message
from unbraid.core.native_links import without_native_links
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.predicting import predict_linkings
from unbraid.models.base import Model


@dataclass(frozen=True)
class Recovery:
    replies: Bools
    """For each reply whose parent is in its channel: did the model choose that very message?"""
    thread_replies: Bools
    """For each reply in a recorded thread whose root is there: did it choose a message of that thread?"""
    starts: Bools
    """For every message that is no system line: did it start a thread there?"""


def recover_links(model: Model, channels: Sequence[Sequence[Message]]) -> Recovery:
    logs = [
        TangledLog("", without_native_links(each), dict.fromkeys(range(len(each)), 0)) for each in channels
    ]
    replies, thread_replies, starts = [], [], []
    for messages, linking in zip(channels, predict_linkings(model, logs), strict=True):
        earlier_ids: set[str] = set()
        for at, message in enumerate(messages):
            parent = messages[linking.parents[at][0]]
            if message.reply_to in earlier_ids:
                replies.append(parent.id == message.reply_to)
            if message.thread_root in earlier_ids:
                in_thread = (parent.thread_root or parent.id) == message.thread_root
                thread_replies.append(in_thread and parent is not message)
            if message.kind != "system":
                starts.append(parent is message)
            earlier_ids.add(message.id)
    return Recovery(*(np.array(hits, dtype=bool) for hits in (replies, thread_replies, starts)))
