"""A meeting's chat, read into its transcript by time."""

import heapq
from collections.abc import Iterator
from functools import partial
from itertools import starmap, takewhile
from operator import eq

from unbraid.core import clock
from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.identity import amended
from unbraid.formats.inputs.claims import Input
from unbraid.formats.inputs.source import Source

_CHAT_FORMATS = ("zoom-chat", "sbv")
_DAY = 86_400
_SLACK = 15 * 60
"""People type before the first word is spoken, and after the last."""


def with_chat_woven_in(inputs: list[Input], context: Context) -> list[Input]:
    """Each transcript together with the chat whose path is most like its own."""
    with context.looking_ahead():
        formats = context.summary.formats.copy()
        is_speech = [any(first.single_thread for first in _first(each, context)) for each in inputs]
        context.summary.formats = formats
    transcripts = [each for each, spoken in zip(inputs, is_speech, strict=True) if spoken]
    chats = [each for each in inputs if each.format in _CHAT_FORMATS and each not in transcripts]
    if not transcripts or not chats:
        lacking = "transcript" if chats else "chat file of Zoom or Meet"
        raise InputError(f"--with-chat: the input has no {lacking}. Name both files, or their folder.")
    owners = [_transcript_of(chat, transcripts) for chat in chats]
    woven = []
    for each in inputs:
        if own := [chat for chat, owner in zip(chats, owners, strict=True) if owner is each]:
            woven.append(Input(each.source, None, partial(_woven, each, own)))
        elif each not in chats:
            woven.append(each)
    return woven


def _first(input: Input, context: Context) -> list[Message]:
    return [first] if (first := next(iter(input.messages(context)), None)) else []


def _transcript_of(chat: Input, transcripts: list[Input]) -> Input:
    def likeness(transcript: Input) -> tuple[bool, int]:
        mine, theirs = chat.source.path, transcript.source.path
        letters = zip(chat.source.name, transcript.source.name, strict=False)
        return mine.parent == theirs.parent, sum(takewhile(bool, starmap(eq, letters)))

    best, *others = sorted(transcripts, key=likeness, reverse=True)
    if others and likeness(others[0]) == likeness(best):
        raise InputError(
            f"{chat.source.name} could be the chat of {best.source.name} or of {others[0].source.name}. "
            "Give one meeting at a time, or put each in a folder of its own."
        )
    return best


def _woven(transcript: Input, chats: list[Input], _: Source, context: Context) -> Iterator[Message]:
    turns = list(transcript.messages(context))
    spoken = _moments(turns, None)
    if not spoken:
        raise InputError(
            f"{transcript.source.name} has no times to place its chat by. Leave out --with-chat."
        )
    streams = [list(zip(spoken, turns, strict=True))]
    for chat in chats:
        messages = list(chat.messages(context))
        typed = _moments(messages, spoken[0])
        if typed and (typed[0] > spoken[-1] + _SLACK or typed[-1] < spoken[0] - _SLACK):
            raise InputError(
                f"{chat.source.name} begins at {messages[0].time} and {transcript.source.name} at "
                f"{turns[0].time}, so they are on different clocks. Use the chat that was saved with the "
                "recording, or leave out --with-chat."
            )
        changes = {"channel": turns[0].channel, "kind": "chat", "single_thread": True}
        streams.append([(at, amended(each, **changes)) for at, each in zip(typed, messages, strict=True)])
    return (message for _, message in heapq.merge(*streams, key=lambda pair: pair[0]))


def _moments(messages: list[Message], near: float | None) -> list[float]:
    """Seconds after midnight, on the day that puts the first of them nearest to `near`."""
    first = next((message.time for message in messages if message.time), "")
    start = clock.time_of_day(first.rpartition("T")[2])
    if start is None:
        return []
    if near is not None:
        start += round((near - start) / _DAY) * _DAY
    return [start + second for second in clock.seconds(messages).tolist()]
