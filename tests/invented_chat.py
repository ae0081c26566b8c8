"""Seeded chat, and a model cheap enough to run on thousands of messages."""

import json
import random
import zlib

import numpy as np

from unbraid.core.message import Message
from unbraid.core.relations import RELATIONS
from unbraid.models.base import TASKS, Model
from unbraid.outputs.records import as_dict


def chat(size, *, channels=1, seed=0, native=0.0):
    rng = random.Random(seed)
    messages = []
    for index in range(size):
        messages.append(
            Message(
                f"word{rng.randrange(10**6)} and more",
                id=str(index),
                channel=f"room{rng.randrange(channels)}",
                speaker=f"user{rng.randrange(6)}",
                reply_to=str(rng.randrange(index)) if index and rng.random() < native else None,
            )
        )
    return messages


def write_chat(path, messages):
    path.write_text("".join(json.dumps(as_dict(message)) + "\n" for message in messages))
    return path


def _hash(message):
    return zlib.crc32(message.text.encode())


class Scatter(Model):
    """Arbitrary but repeatable. Its confidence depends on the whole window, so any other cut shows."""

    name = "scatter"
    tasks = frozenset(TASKS)

    def __init__(self):
        self.calls = []

    def link(self, window):
        self.calls.append("link")
        return self._band(window)

    def parse(self, window):
        self.calls.append("parse")
        return self._band(window)

    def label(self, window, parents):
        self.calls.append("label")
        return [RELATIONS[_hash(message) % 16] for message in window.messages]

    def segment(self, window, threads, parents, detail):
        self.calls.append("segment")
        return {index for index, message in enumerate(window.messages) if _hash(message) % 100 < 10 * detail}

    def _band(self, window):
        band = np.full((len(window), 8), sum(map(_hash, window.messages)) % 50 / 1000, np.float32)
        band[np.arange(len(window)), [_hash(message) % 8 for message in window.messages]] = 1
        return band
