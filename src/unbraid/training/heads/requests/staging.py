"""Play the invented exchanges out as a channel, each time with another cast, pace and spelling."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from unbraid.core.message import Message
from unbraid.corpora.invented_exchanges import Exchange, Line
from unbraid.corpora.requests import Outcome, RequestLog

_OPENING = datetime(2025, 1, 6)
_REGULARS, _VISITORS = 5, 40
_CUT_SHORT = 0.3
"""The share of exchanges that end at one of their requests, which then stays open."""
_MENTION = re.compile(r"@([a-e])\b")
_QUESTION = re.compile(r"(?i)(?:how|what|where|why|which|is|are|can|could|do|does|should|any\w*|has)\b")


class _Cue(NamedTuple):
    seconds: float
    exchange: int
    number: int
    speaker: str
    text: str


def staged(name: str, exchanges: Sequence[Exchange], rng: Generator) -> RequestLog:
    played = [_cut_short(exchanges[at], rng) for at in rng.permutation(len(exchanges))]
    starts = np.cumsum(rng.exponential(np.exp(rng.uniform(np.log(150), np.log(9000))), len(played)))
    cues = sorted(cue for at, lines in enumerate(played) for cue in _cues(at, lines, starts[at], rng))
    positions = {(cue.exchange, cue.number): at for at, cue in enumerate(cues)}
    presses_reply = rng.uniform(0, 1)
    messages, requests, parents = [], {}, {}
    for at, cue in enumerate(cues):
        lines = played[cue.exchange]
        parents[at] = parent = positions[cue.exchange, _parent(lines, cue.number)]
        is_reply = cues[parent].speaker != cue.speaker and rng.random() < presses_reply / (
            1 + (parent == at - 1)
        )
        messages.append(
            Message(
                cue.text,
                id=str(at),
                channel=name,
                speaker=cue.speaker,
                time=(_OPENING + timedelta(seconds=round(cue.seconds))).isoformat(),
                kind="media" if cue.text == "[file]" else "message",
                reply_to=str(parent) if is_reply else None,
            )
        )
        if lines[cue.number].is_request:
            closing = [
                positions[cue.exchange, n] for n, line in enumerate(lines) if line.closes == cue.number
            ]
            requests[at] = Outcome(
                tuple(n for n in closing if cues[n].speaker != cue.speaker),
                tuple(n for n in closing if cues[n].speaker == cue.speaker),
            )
    return RequestLog(name, messages, 0, requests, parents)


def _cut_short(lines: Exchange, rng: Generator) -> Exchange:
    asked = [at for at, line in enumerate(lines) if line.is_request]
    return lines[: rng.choice(asked) + 1] if asked and rng.random() < _CUT_SHORT else lines


def _parent(lines: Exchange, number: int) -> int:
    """A second answer goes back to the request. All else follows the line before."""
    closes = lines[number].closes
    if closes is None or lines[number - 1].closes != closes:
        return max(number - 1, 0)
    return (
        number - 1 if lines[number].speaker in (lines[closes].speaker, lines[number - 1].speaker) else closes
    )


def _cues(exchange: int, lines: Exchange, seconds: float, rng: Generator) -> list[_Cue]:
    askers = {line.speaker for line in lines if line.is_request}
    regulars, visitors = rng.permutation(_REGULARS), _REGULARS + rng.permutation(_VISITORS)
    cast = {
        letter: f"user{(visitors if rng.random() < (0.7 if letter in askers else 0.3) else regulars)[n]}"
        for n, letter in enumerate("abcde")
    }
    cues: list[_Cue] = []
    for number, line in enumerate(lines):
        if number:
            is_own = line.speaker == lines[number - 1].speaker
            is_first_reply = not is_own and len({each.speaker for each in lines[:number]}) == 1
            seconds += 2 + rng.lognormal(*((3, 1.3) if is_own else (5.5, 2) if is_first_reply else (4, 1.3)))
        text = _MENTION.sub(lambda found: f"@{cast[found[1]]}", _respelt(line, rng))
        cues.append(_Cue(seconds, exchange, number, cast[line.speaker], text))
    return cues


def _respelt(line: Line, rng: Generator) -> str:
    text = line.text.replace("URL", "https://example.org/page")
    if rng.random() < 0.12:
        text = text.replace("?", "")
    elif line.is_request and text[-1].isalpha() and _QUESTION.match(text) and rng.random() < 0.6:
        text += "?"
    return text
