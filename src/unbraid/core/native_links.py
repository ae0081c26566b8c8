"""What the platform recorded, as constraints on the links of a window."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from unbraid.core.arrays import Bools, Ints
from unbraid.core.message import Message

NO_PARENT = -1
_NO_THREAD = -1


@dataclass(frozen=True)
class NativeLinks:
    parents: Ints
    """The index of each recorded parent, where it is among the messages."""
    settled: Bools
    """Nothing is left to infer: the message has a recorded parent, or is a recorded thread's root."""
    threads: Ints
    """A number for each message's recorded thread."""
    inside: Bools
    """The message is a reply within a recorded thread."""
    latest_in_thread: Ints
    """The message before it in its recorded thread."""
    first: Ints
    """The first message of each message's channel."""

    @classmethod
    def of(cls, messages: Sequence[Message], spans: Sequence[slice] = (slice(None),)) -> "NativeLinks":
        """Each of the `spans` is a channel."""
        size = len(messages)
        parents, threads, latest = (np.full(size, fill) for fill in (NO_PARENT, _NO_THREAD, NO_PARENT))
        settled, inside = np.zeros(size, dtype=bool), np.zeros(size, dtype=bool)
        first = np.zeros(size, dtype=np.int64)
        for span in spans:
            first[span] = span.start or 0
            channel = list(enumerate(messages[span], span.start or 0))
            roots = {root: index for index, message in channel if (root := message.thread_root)}
            positions: dict[str, int] = {}
            last_seen: dict[str, int] = {}
            for index, message in channel:
                if message.reply_to and message.reply_to != message.id:
                    parents[index], settled[index] = positions.get(message.reply_to, NO_PARENT), True
                if (root := message.thread_root or message.id) in roots:
                    threads[index], inside[index] = roots[root], root != message.id
                    settled[index] |= root == message.id
                    latest[index] = last_seen.get(root, NO_PARENT)
                    last_seen[root] = index
                positions[message.id] = index
        return cls(parents, settled, threads, inside, latest, first)

    def allowed(self, width: int) -> Bools:
        """The cells of a band that may hold a link. A row is empty where none is within reach."""
        rows = np.arange(len(self.parents))[:, None]
        candidates = rows - np.arange(width)
        allowed = candidates >= self.first[:, None]
        if self.inside.any():
            # A reply in a thread stays in it; from outside, only the thread's root is in view.
            reach = np.maximum(candidates, 0)
            same_thread = (self.threads[reach] == self.threads[rows]) & (candidates != rows)
            allowed &= np.where(self.inside[rows], same_thread, ~self.inside[reach])
        if not self.settled.any():
            return allowed
        recorded = np.where(self.parents[rows] == NO_PARENT, rows, self.parents[rows])
        return np.where(self.settled[rows], candidates == recorded, allowed)


def without_native_links(messages: Sequence[Message]) -> list[Message]:
    return [replace(message, reply_to=None, thread_root=None, single_thread=False) for message in messages]
