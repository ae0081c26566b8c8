"""The text of a chunk, and where a run of messages is cut so that each part fits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from unbraid.answers.chunks.limits import Limit, longest
from unbraid.answers.titles import shorten
from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage, Message

_OPENING_LENGTHS = (240, 160, 100, 60, 30)
_OPENING_SHARE = 0.3
_LABEL_SHARE = 0.6


@dataclass(frozen=True)
class Passage:
    text: str
    messages: Sequence[AnalyzedMessage]
    piece: int = 0
    """Which piece it is of a message too long for one chunk."""


def transcript(messages: Sequence[Message]) -> str:
    """A line for each message. The date is written where it changes."""
    lines, today = [], None
    for message in messages:
        lines.append(_label(message, today) + _body(message))
        today = (message.time or "")[:10] or today
    return "\n".join(lines)


def cut(messages: Sequence[AnalyzedMessage], limit: Limit, opening: str, resumed: bool) -> Iterator[Passage]:
    """Passages that fit. Each but the thread's very first begins by quoting its `opening`."""
    quotation = _quotation(opening, limit)
    start = 0
    while start < len(messages):
        heading = quotation if resumed or start else ""
        count = _count_fitting(messages, start, heading, limit)
        if count == 0:
            yield from _pieces(messages[start], heading, quotation, limit)
            start += 1
            continue
        stop = start + count
        if stop < len(messages):
            topic_starts = (i for i in range(stop, start, -1) if messages[i].topic != messages[i - 1].topic)
            stop = next(topic_starts, stop)
        yield Passage(heading + transcript(messages[start:stop]), messages[start:stop])
        start = stop


def _count_fitting(messages: Sequence[Message], start: int, heading: str, limit: Limit) -> int:
    return longest(
        lambda count: limit.fits(heading + transcript(messages[start : start + count])), len(messages) - start
    )


def _pieces(message: AnalyzedMessage, heading: str, quotation: str, limit: Limit) -> Iterator[Passage]:
    body, label = _body(message), _label(message, None)
    if limit.fits(label + body):
        # Better whole without the quotation than in two.
        yield Passage(label + body, [message])
        return
    start = piece = 0
    while start < len(body):
        options = (heading + label, label, f"{message.speaker}: " if message.speaker else "")
        prefix = next((option for option in options if limit.fits(option, _LABEL_SHARE)), "")
        text = _next_piece(prefix, body, start, limit)
        yield Passage(prefix + text, [message], piece)
        start, piece, heading = start + len(text), piece + 1, quotation


def _next_piece(prefix: str, body: str, start: int, limit: Limit) -> str:
    length = longest(lambda length: limit.fits(prefix + body[start : start + length]), len(body) - start)
    if length == 0:
        raise UnbraidError(
            f"Not even {body[start]!r} fits in a chunk of {limit.size} tokens. Raise the limit."
        )
    text = body[start : start + length]
    if start + length < len(body):
        for separator in ("\n", ". ", " "):
            end = text.rfind(separator) + len(separator)
            if end > max(length // 2, 1) and limit.fits(prefix + text[:end]):
                return text[:end]
    return text


def _quotation(opening: str, limit: Limit) -> str:
    options = (f"(continues: {shorten(opening, length)})\n" for length in _OPENING_LENGTHS)
    return next((option for option in options if limit.fits(option, _OPENING_SHARE)), "")


def _label(message: Message, today: str | None) -> str:
    time = message.time or ""
    if ":" in time[:4]:
        time = time[:5]
    elif time[:10] == today:
        time = time[11:16]
    else:
        time = time[:16].replace("T", " ")
    return (f"[{time}] " if time else "") + (f"{message.speaker}: " if message.speaker else "")


def _body(message: Message) -> str:
    return message.text or f"({'empty' if message.kind == 'message' else message.kind})"
