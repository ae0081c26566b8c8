"""The features of a single message."""

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.turns import NEVER, Turns, squash
from unbraid.text.mentions import NOBODY
from unbraid.text.words import CUE_COUNT

WORDING_FEATURES = CUE_COUNT + 6
MESSAGE_FEATURES = WORDING_FEATURES + 26


def wording_features(chat: Chat) -> Floats:
    """(messages, WORDING_FEATURES): what can be told from each message alone."""
    columns = [
        squash(chat.lengths),
        chat.lengths <= 1,
        chat.lengths <= 3,
        chat.has_speaker,
        chat.kinds == "bot",
        chat.kinds == "action",
    ]
    return np.concatenate([chat.cues, np.array(columns, dtype=np.float32).T], axis=1)


def message_features(chat: Chat, turns: Turns, ahead: int) -> Floats:
    """(messages, MESSAGE_FEATURES): its wording, and its place in the flow of the channel."""
    rows = turns.rows

    def remoteness(other: Ints, limit: int) -> list[np.ndarray]:
        near = (other != NEVER) & (abs(other - rows) <= limit)
        minutes = abs(turns.minutes[other] - turns.minutes)
        return [near, near * squash(abs(other - rows)), near * squash(minutes)]

    spoken_lately = turns.spoken_so_far - turns.spoken_so_far[turns.back(20)]
    columns = [
        chat.addresses,
        turns.addressees != NOBODY,
        squash(turns.named.sum(axis=1)),
        *remoteness(turns.previous_own, 96),
        *remoteness(turns.next_own, ahead),
        *remoteness(turns.last_naming, 96),
        *remoteness(turns.next_naming, ahead)[:2],
        turns.last_naming > turns.previous_own,
        (turns.previous_own == rows - 1) & (rows > 0),
        turns.next_own == rows + 1,
        squash(turns.own(spoken_lately)),
        squash((spoken_lately > 0).sum(axis=1)),
        turns.nearby_mean(chat.addresses, 32) * 2,
        turns.has_times,
        squash(turns.pauses),
        squash(turns.pauses / turns.pace),
        squash(turns.pauses_after / turns.pace),
        squash(turns.pace),
        1 / (1 + rows - turns.first),
    ]
    return np.concatenate([wording_features(chat), np.array(columns, dtype=np.float32).T], axis=1)
