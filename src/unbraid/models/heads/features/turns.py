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
        present, self.speakers = np.unique(chat.speakers, return_inverse=True)
        renumber = np.full(chat.named.shape[1] + 1, NOBODY)
        renumber[present] = np.arange(len(present))
        self.addressees = renumber[chat.addressees]
        self.spoke = self.speakers[:, None] == np.arange(len(present) + 1)
        self.named = np.pad(chat.named[:, present], ((0, 0), (0, 1)))

        self.spoken_so_far = self.spoke.cumsum(axis=0, dtype=np.int32)
        self.last_by, self.next_by = _last_before(self.spoke), _first_after(self.spoke)
        self.previous_own = self.last_by[self.rows, self.speakers]
        self.next_own = self.next_by[self.rows, self.speakers]
        self.last_naming = _last_before(self.named)[self.rows, self.speakers]
        """The latest earlier message that names each message's speaker."""
        self.next_naming = _first_after(self.named)[self.rows, self.speakers]
        addressing = self.spoke & (self.addressees != NOBODY)[:, None]
        whom = np.append(self.addressees, NOBODY)
        self.last_addressed = whom[_last_before(addressing)]
        """Whom each speaker last addressed before each message."""
        self.next_addressed = whom[_first_after(addressing)]

        self.has_times = self.size > 0 and not np.isnan(chat.seconds[0])
        self.minutes = chat.seconds / 60 if self.has_times else np.zeros(self.size)
        self.pauses = np.diff(self.minutes, prepend=self.minutes[:1])
        usual_pause = np.sqrt(np.clip(self.pauses, 0, _LONGEST_PAUSE / 60))
        self.pace = nearby_mean(usual_pause, 24) ** 2 + 0.1
        """The minutes from one message to the next that are usual around each message."""


def nearby_mean(values: np.ndarray, reach: int) -> Floats:
    """The mean over each row and the `reach` rows on either side."""
    rows = np.arange(len(values))
    low, high = np.maximum(rows - reach, 0), np.minimum(rows + reach + 1, len(values))
    totals = np.append(0, np.cumsum(values))
    return ((totals[high] - totals[low]) / (high - low)).astype(np.float32)


def squash(counts: np.ndarray) -> Floats:
    """A count or duration on a scale near that of a flag."""
    return np.log1p(np.clip(counts, 0, 1e4).astype(np.float32)) * np.float32(0.5)


def _last_before(events: Bools) -> Ints:
    latest = np.maximum.accumulate(np.where(events, np.arange(len(events))[:, None], NEVER), axis=0)
    return np.concatenate([np.full_like(latest[:1], NEVER), latest[:-1]])


def _first_after(events: Bools) -> Ints:
    mirrored = _last_before(events[::-1])[::-1]
    return np.where(mirrored == NEVER, NEVER, len(events) - 1 - mirrored)
