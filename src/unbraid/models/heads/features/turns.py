"""Who spoke and was addressed when: lookups that the features of messages and pairs share."""

import numpy as np

from unbraid.core.arrays import Bools, Floats, Ints
from unbraid.models.heads.features.chat import Chat
from unbraid.text.mentions import NOBODY

NEVER = -1
_LONGEST_PAUSE = 6 * 3600


class Turns:
    """Tables are (messages, speakers). Only those present are numbered; the last column is nobody."""

    def __init__(self, chat: Chat) -> None:
        self.size = len(chat)
        self.rows = np.arange(self.size)
        self.first = np.searchsorted(chat.channels, chat.channels)
        """The first message of each message's channel."""
        self.last = np.searchsorted(chat.channels, chat.channels, side="right") - 1
        present = np.flatnonzero(np.bincount(chat.speakers))
        renumber = np.full(chat.named.shape[1] + 1, NOBODY)
        renumber[present] = np.arange(len(present))
        self.speakers, self.addressees = renumber[chat.speakers], renumber[chat.addressees]
        self.spoke = self.speakers[:, None] == np.arange(len(present) + 1)
        self.named = np.zeros_like(self.spoke)
        self.named[:, :-1] = chat.named[:, present]

        self.spoken_so_far = self.spoke.cumsum(axis=0, dtype=np.int32)
        self.last_by, self.next_by = _before_and_after(self.spoke)
        self.previous_own, self.next_own = self.own(self.last_by), self.own(self.next_by)
        self.last_naming, self.next_naming = map(self.own, _before_and_after(self.named))
        """The nearest earlier and later messages that name each message's speaker."""
        addressing = self.spoke & (self.addressees != NOBODY)[:, None]
        whom = np.append(self.addressees, NOBODY)
        self.last_addressed, self.next_addressed = map(whom.take, _before_and_after(addressing))
        """Whom each speaker last addressed before each message, and will next address."""

        self.has_times = ~np.isnan(chat.seconds[self.first])
        self.minutes = np.where(self.has_times, chat.seconds / 60, 0)
        self.pauses = self.minutes - self.minutes[self.back(1)]
        self.pauses_after = self.minutes[self.on(1)] - self.minutes
        usual_pause = np.sqrt(np.clip(self.pauses, 0, _LONGEST_PAUSE / 60))
        self.pace = self.nearby_mean(usual_pause, 24) ** 2 + 0.1
        """The minutes from one message to the next that are usual around each message."""

    def back(self, steps: int) -> Ints:
        """The message so many before each, or the first of its channel."""
        return np.maximum(self.rows - steps, self.first)

    def on(self, steps: int) -> Ints:
        return np.minimum(self.rows + steps, self.last)

    def own(self, table: np.ndarray) -> np.ndarray:
        """Each message's entry for its own speaker."""
        return table[self.rows, self.speakers]

    def nearby_mean(self, values: np.ndarray, reach: int) -> Floats:
        """The mean over each row and the `reach` rows on either side."""
        low, high = self.back(reach), self.on(reach)
        totals = np.cumsum(values)
        return ((totals[high] - totals[low] + values[low]) / (high - low + 1)).astype(np.float32)


def squash(counts: np.ndarray) -> Floats:
    """A count or duration on a scale near that of a flag."""
    scaled = counts.astype(np.float32)
    np.log1p(scaled.clip(np.float32(0), np.float32(1e4), out=scaled), out=scaled)
    scaled *= 0.5
    return scaled


def pick(table: np.ndarray, rows: Ints, columns: Ints) -> np.ndarray:
    """`table[rows, columns]`, in a third of the time. Column -1 needs a last column that is all alike."""
    return table.take(rows * table.shape[1] + columns)


def _before_and_after(events: Bools) -> tuple[Ints, Ints]:
    """For each cell, the row of the nearest event above it in its column, and of the nearest below."""
    rows, columns = np.nonzero(events.T)[::-1]
    # The columns' events in one list, with NEVER around those of each column.
    listed = np.full(len(rows) + events.shape[1] + 1, NEVER)
    listed[np.arange(len(rows)) + columns + 1] = rows
    every_column = np.arange(events.shape[1])
    reached = events.cumsum(axis=0) + (np.searchsorted(columns, every_column) + every_column)
    return listed.take(reached - events), listed.take(reached + 1)
