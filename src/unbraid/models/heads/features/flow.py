"""The flow of a chat in which few name whom they answer: bursts, seconds, Reply and changes of subject."""

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.models.heads.features.bursts import Bursts
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.pairs import band_candidates
from unbraid.models.heads.features.turns import NEVER, Turns, nearby_mean, squash

FLOW_FEATURES = 55
FLOW_PAIR_FEATURES = 18
_QUESTION_CUE = 0
_CHARACTERS_A_SECOND = 6
_NEAR, _FAR = 5, 24


def flow_features(chat: Chat, turns: Turns, width: int) -> tuple[Floats, Floats]:
    """(messages, FLOW_FEATURES) and (messages, width, FLOW_PAIR_FEATURES)"""
    bursts = Bursts(turns)
    characters = np.array([len(text) for text in chat.texts], dtype=np.float32)
    apart = 1 - np.eye(len(chat), dtype=np.float32)
    likenesses = [chat.cosines * 2, np.sqrt(chat.bags @ chat.bags.T) * apart * 2]
    columns = [
        *_typography(chat, characters),
        *_use_of_reply(chat, turns),
        *_timing(turns, bursts, characters),
        *_place_in_burst(chat, turns, bursts, characters),
        *_change_of_speakers(turns),
        *(column for likeness in likenesses for column in _change_of_subject(likeness, turns, bursts)),
    ]
    pairs = _pairs(chat, turns, bursts, characters, likenesses, width)
    return np.stack(columns, axis=1, dtype=np.float32), pairs


def _in_seconds(minutes: np.ndarray) -> Floats:
    return np.log1p(np.clip(minutes * 60, 0, 3e5).astype(np.float32)) * np.float32(0.25)


def _time_to_type(minutes: np.ndarray, characters: Floats) -> Floats:
    """Below zero where a message came too soon to have been written in that time."""
    return np.tanh(np.log((minutes * 60 + 1) / (characters / _CHARACTERS_A_SECOND + 2), dtype=np.float32) / 2)


def _typography(chat: Chat, characters: Floats) -> list[np.ndarray]:
    marks = [
        (
            text[:1].isupper(),
            "\n" in text,
            text.startswith("http"),
            text[:1] == ">",
            "```" in text,
            "@" in text,
        )
        for text in chat.texts
    ]
    return [*np.array(marks).T, chat.kinds == "media", squash(characters) - 1.5]


def _use_of_reply(chat: Chat, turns: Turns) -> list[np.ndarray]:
    """From someone who usually presses Reply, a message without it is seldom an answer."""
    counts = turns.spoken_so_far[-1][turns.speakers] - 1
    own_replies = np.bincount(turns.speakers, chat.is_reply)[turns.speakers] - chat.is_reply
    return [
        chat.is_reply,
        np.sqrt(nearby_mean(chat.is_reply, 48)) * 2,
        own_replies / (counts + 2) * 2,
        squash(counts),
    ]


def _timing(turns: Turns, bursts: Bursts, characters: Floats) -> list[np.ndarray]:
    after = np.append(turns.pauses[1:], 0)
    return [
        _in_seconds(turns.pauses),
        _in_seconds(after),
        _in_seconds(turns.pauses[bursts.first]),
        _in_seconds(after[bursts.last]),
        _in_seconds(turns.minutes - turns.minutes[np.maximum(turns.rows - _NEAR, 0)]),
        _in_seconds(turns.minutes[np.minimum(turns.rows + _NEAR, turns.size - 1)] - turns.minutes),
        *(
            (own != NEVER) * _in_seconds(abs(turns.minutes[own] - turns.minutes))
            for own in (turns.previous_own, turns.next_own)
        ),
        _time_to_type(turns.pauses, characters) * turns.has_times,
        nearby_mean(turns.pauses > 30, 48) * 3,
        nearby_mean(turns.pauses < 1, 48) * 2,
    ]


def _place_in_burst(chat: Chat, turns: Turns, bursts: Bursts, characters: Floats) -> list[np.ndarray]:
    length = bursts.total(characters)
    return [
        bursts.first == turns.rows,
        bursts.last == turns.rows,
        squash(turns.rows - bursts.first),
        squash(bursts.last - turns.rows),
        squash(length) - 1.5,
        characters / (length + 1),
        bursts.most(chat.cues[:, _QUESTION_CUE]),
        bursts.most(chat.is_reply),
        bursts.most(chat.addresses),
        nearby_mean(bursts.first == turns.rows, 48) * 2,
    ]


def _change_of_speakers(turns: Turns) -> list[np.ndarray]:
    so_far = np.pad(turns.spoken_so_far, ((1, 0), (0, 0)))
    before = so_far[turns.rows] - so_far[np.maximum(turns.rows - _NEAR, 0)]
    after = so_far[np.minimum(turns.rows + 1 + _NEAR, turns.size)] - so_far[turns.rows + 1]
    return [
        ((before > 0) * after).sum(axis=1) / _NEAR,
        before[turns.rows, turns.speakers] / _NEAR * 2,
        after[turns.rows, turns.speakers] / _NEAR * 2,
        (before > 0).sum(axis=1) / _NEAR,
    ]


def _change_of_subject(likeness: Floats, turns: Turns, bursts: Bursts) -> list[np.ndarray]:
    """A message that opens a subject is unlike what came before it, and like what follows."""
    padded = np.pad(likeness, ((0, 0), (_FAR, _FAR)))
    around = padded[turns.rows[:, None], turns.rows[:, None] + np.arange(2 * _FAR + 1)]
    before, after = around[:, _FAR - 1 :: -1], around[:, _FAR + 1 :]
    # For each of the next few messages, its best match among the few before this one.
    later = np.pad(before, ((0, _NEAR), (0, 0)))
    across = [later[step : step + turns.size, step : step + _NEAR].max(axis=1) for step in range(1, _NEAR)]
    before_burst = np.arange(_FAR) >= (turns.rows - bursts.first)[:, None]
    return [
        before[:, 0],
        before[:, :_NEAR].max(axis=1),
        before[:, :_NEAR].mean(axis=1) * 2,
        before.max(axis=1),
        bursts.most((before * before_burst).max(axis=1)),
        after[:, :_NEAR].max(axis=1),
        after[:, :_NEAR].mean(axis=1) * 2,
        after.max(axis=1),
        np.mean(across, axis=0) * 2,
    ]


def _pairs(
    chat: Chat, turns: Turns, bursts: Bursts, characters: Floats, likenesses: list[Floats], width: int
) -> Floats:
    rows, candidates = turns.rows[:, None], band_candidates(len(chat), width)
    minutes = (turns.minutes[rows] - turns.minutes[candidates]).astype(np.float32)
    turns_apart = bursts.numbers[rows] - bursts.numbers[candidates]
    asks = chat.cues[:, _QUESTION_CUE]
    asked_so_far = (turns.spoke * asks[:, None]).cumsum(axis=0)
    them = turns.speakers[candidates]
    columns = [
        _in_seconds(minutes),
        _time_to_type(minutes, characters[rows]) * turns.has_times,
        turns_apart == 0,
        turns_apart == 1,
        squash(turns_apart),
        turns.last_by[rows, them] <= bursts.last[candidates],
        asks[candidates]
        * (asked_so_far[rows, them] - asks[rows] * (turns_apart == 0) <= asked_so_far[candidates, them]),
        squash(np.cumsum(asks[candidates], axis=1) - asks[candidates] - asks[rows]),
    ]
    for likeness in likenesses:
        to_their_burst = bursts.most(likeness, axis=1)
        own = likeness[rows, candidates]
        columns += [
            to_their_burst[rows, candidates],
            own - to_their_burst[rows, candidates],
            bursts.most(likeness)[rows, candidates],
            bursts.most(to_their_burst)[rows, candidates],
            own - np.maximum.accumulate(own, axis=1),
        ]
    features = np.stack(columns, axis=2, dtype=np.float32)
    features[:, 0] = 0
    return features
