"""The flow of a chat in which few name whom they answer: bursts, seconds, Reply and changes of subject."""

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.models.heads.features.band import Band, Column
from unbraid.models.heads.features.bursts import Bursts
from unbraid.models.heads.features.chat import Chat
from unbraid.models.heads.features.turns import NEVER, Turns, pick, squash

FLOW_FEATURES = 55
FLOW_PAIR_FEATURES = 18
_QUESTION_CUE = 0
_CHARACTERS_A_SECOND = 6
_NEAR, _FAR = 5, 24


def flow_features(chat: Chat, turns: Turns, width: int) -> tuple[Floats, Floats]:
    """(messages, FLOW_FEATURES) and (messages, width, FLOW_PAIR_FEATURES)"""
    bursts = Bursts(turns)
    characters = np.array([len(text) for text in chat.texts], dtype=np.float32)
    likenesses = [chat.cosines * 2, np.sqrt(chat.overlaps) * 2]
    np.fill_diagonal(likenesses[1], 0)
    columns = [
        *_typography(chat, characters),
        *_use_of_reply(chat, turns),
        *_timing(turns, bursts, characters),
        *_place_in_burst(chat, turns, bursts, characters),
        *_change_of_speakers(turns),
        *(column for likeness in likenesses for column in _change_of_subject(likeness, turns, bursts)),
    ]
    pairs = _pairs(chat, turns, bursts, characters, likenesses, width)
    return np.ascontiguousarray(np.array(columns, dtype=np.float32).T), pairs


def _in_seconds(minutes: np.ndarray) -> Floats:
    return np.log1p((minutes * 60).astype(np.float32).clip(0, 3e5)) * np.float32(0.25)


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
        np.sqrt(turns.nearby_mean(chat.is_reply, 48)) * 2,
        own_replies / (counts + 2) * 2,
        squash(counts),
    ]


def _timing(turns: Turns, bursts: Bursts, characters: Floats) -> list[np.ndarray]:
    return [
        _in_seconds(turns.pauses),
        _in_seconds(turns.pauses_after),
        _in_seconds(turns.pauses[bursts.first]),
        _in_seconds(turns.pauses_after[bursts.last]),
        _in_seconds(turns.minutes - turns.minutes[turns.back(_NEAR)]),
        _in_seconds(turns.minutes[turns.on(_NEAR)] - turns.minutes),
        *(
            (own != NEVER) * _in_seconds(abs(turns.minutes[own] - turns.minutes))
            for own in (turns.previous_own, turns.next_own)
        ),
        _time_to_type(turns.pauses, characters) * turns.has_times,
        turns.nearby_mean(turns.pauses > 30, 48) * 3,
        turns.nearby_mean(turns.pauses < 1, 48) * 2,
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
        turns.nearby_mean(bursts.first == turns.rows, 48) * 2,
    ]


def _change_of_speakers(turns: Turns) -> list[np.ndarray]:
    earlier = turns.spoken_so_far - turns.spoke
    before = earlier - earlier[turns.back(_NEAR)]
    after = turns.spoken_so_far[turns.on(_NEAR)] - turns.spoken_so_far
    return [
        ((before > 0) * after).sum(axis=1) / _NEAR,
        turns.own(before) / _NEAR * 2,
        turns.own(after) / _NEAR * 2,
        (before > 0).sum(axis=1) / _NEAR,
    ]


def _change_of_subject(likeness: Floats, turns: Turns, bursts: Bursts) -> list[np.ndarray]:
    """A message that opens a subject is unlike what came before it, and like what follows."""
    steps = np.arange(1, _FAR + 1)[:, None]
    # (steps, messages). Past either end a message meets itself, which counts for nothing.
    before, after = (
        pick(likeness, turns.rows, np.where((others >= 0) & (others < turns.size), others, turns.rows))
        for others in (turns.rows - steps, turns.rows + steps)
    )
    # For each of the next few messages, its best match among the few before this one.
    across = np.zeros(turns.size, dtype=np.float32)
    for step in range(1, _NEAR):
        across[:-step] += before[step : step + _NEAR, step:].max(axis=0)
    return [
        before[0],
        before[:_NEAR].max(axis=0),
        before[:_NEAR].sum(axis=0) / _NEAR * 2,
        before.max(axis=0),
        bursts.most((before * (steps > turns.rows - bursts.first)).max(axis=0)),
        after[:_NEAR].max(axis=0),
        after[:_NEAR].sum(axis=0) / _NEAR * 2,
        after.max(axis=0),
        across / (_NEAR - 1) * 2,
    ]


def _pairs(
    chat: Chat, turns: Turns, bursts: Bursts, characters: Floats, likenesses: list[Floats], width: int
) -> Floats:
    band = Band(turns, width)
    rows, candidates = band.rows, band.candidates
    minutes = (turns.minutes[rows] - turns.minutes[candidates]).astype(np.float32)
    my_burst, their_burst = bursts.numbers[rows], bursts.numbers[candidates]
    turns_apart = my_burst - their_burst
    asks = chat.cues[:, _QUESTION_CUE]
    they_ask = asks[candidates]
    asked_so_far = (turns.spoke * asks[:, None]).cumsum(axis=0)
    asked_by_now = band.for_them(asked_so_far) - asks[rows] * (turns_apart == 0)
    columns: list[Column] = [
        _in_seconds(minutes),
        _time_to_type(minutes, characters[rows]) * turns.has_times[rows],
        turns_apart == 0,
        turns_apart == 1,
        squash(turns_apart),
        band.for_them(turns.last_by) <= bursts.last[candidates],
        they_ask * (asked_by_now <= turns.own(asked_so_far)[candidates]),
        squash(np.cumsum(they_ask, axis=1) - they_ask - asks[rows]),
    ]
    for likeness in likenesses:
        if not likeness.any():
            columns += [0, 0, 0, 0, 0]
            continue
        own, of_bursts = band.between(likeness), bursts.best_rows(likeness)
        to_their_burst = pick(of_bursts, their_burst, rows)
        columns += [
            to_their_burst,
            own - to_their_burst,
            pick(of_bursts, my_burst, candidates),
            pick(bursts.best_rows(of_bursts.T), my_burst, their_burst),
            own - np.maximum.accumulate(own, axis=1),
        ]
    return band.stack(columns)
