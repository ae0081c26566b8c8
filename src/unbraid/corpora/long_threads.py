"""Long threads of real chat, made by running a channel's successive conversations together."""

from itertools import accumulate
from pathlib import Path

from unbraid.core.message import Message
from unbraid.core.native_links import without_native_links
from unbraid.corpora.communities import load_channels
from unbraid.corpora.files import check_split
from unbraid.corpora.labelled import Dialogue, TangledLog

CREDIT = "the public chat of eliza, nous, hyperdbg and array-languages; its threads are model-labelled"
SPLITS = ("dev", "test")
_COMMUNITIES = ("eliza", "nous", "hyperdbg", "array-languages")
_SHORTEST_TOPIC, _LONGEST_TOPIC = 4, 40
"""A longer conversation drifts, and its labels do not say where."""
_LONG = 60


def load(data: Path, split: str) -> list[Dialogue]:
    check_split("long-threads", split, SPLITS)
    channels = (channel for name in _COMMUNITIES for channel in load_channels(data, name, split))
    return [
        dialogue for channel in channels for log in channel.stretches() for dialogue in _run_together(log)
    ]


def _run_together(log: TangledLog) -> list[Dialogue]:
    threads: dict[int, list[Message]] = {}
    hidden = without_native_links(log.messages)
    for position, thread in sorted(log.threads.items()):
        threads.setdefault(thread, []).append(hidden[position])
    dialogues: list[Dialogue] = []
    waiting: list[list[Message]] = []
    for topic in threads.values():
        waiting += [topic] * (_SHORTEST_TOPIC <= len(topic) <= _LONGEST_TOPIC)
        if sum(map(len, waiting)) >= _LONG:
            messages = [message for each in waiting for message in each]
            boundaries = list(accumulate(map(len, waiting[:-1])))
            dialogues.append(Dialogue(f"{log.name}/{len(dialogues)}", messages, boundaries=boundaries))
            waiting = []
    return dialogues
