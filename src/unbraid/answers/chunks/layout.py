"""The text of a chunk, and where a run of messages is cut so that each part fits."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from unbraid.answers.chunks.answering import Line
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


def transcript(messages: Sequence[Message], notes: Mapping[str, str] | None = None) -> str:
    """A line for each message, after its note if it has one. The date is written where it changes."""
    lines, today = [], None
    for message in messages:
        lines.append((notes or {}).get(message.id, "") + _label(message, today) + _body(message))
        today = (message.time or "")[:10] or today
    return "\n".join(lines)


def quoted(message: Message) -> str:
    return shorten(f"{message.speaker}: {message.text}" if message.speaker else message.text, 300)


def cut(lines: Sequence[Line], limit: Limit, opening: str, resumed: bool) -> Iterator[Passage]:
    """Passages that fit. Each but the thread's very first begins by quoting its `opening`."""
    quotation = _quotation("continues", opening, limit) if opening else ""
    start = 0
    while start < len(lines):
        heading = quotation if resumed or start else ""
        write = partial(_text, lines, start, heading, opening, limit)
        count = _count_fitting(write, len(lines) - start, limit)
        if count == 0:
            message, _, request = lines[start]
            asked = _quotation("in answer to", quoted(request), limit) if request else ""
            yield from _pieces(message, asked or heading, asked or quotation, limit)
        else:
            count = _best_cut(lines[start:], count)
            yield Passage(write(count), [line.message for line in lines[start : start + count]])
        start += max(count, 1)


def _count_fitting(write: Callable[[int], str], most: int, limit: Limit) -> int:
    return longest(lambda count: limit.fits(write(count)), most)


def _text(lines: Sequence[Line], start: int, heading: str, opening: str, limit: Limit, count: int) -> str:
    """An answer whose request is elsewhere comes after a quotation of it."""
    shown, notes = {opening} if heading else set(), {}
    for message, is_request, request in lines[start : start + count]:
        if is_request:
            shown.add(quoted(message))
        if request and quoted(request) not in shown:
            shown.add(quoted(request))
            notes[message.id] = _quotation("in answer to", quoted(request), limit)
    return heading + transcript([line.message for line in lines[start : start + count]], notes)


def _best_cut(lines: Sequence[Line], most: int) -> int:
    """The last place that parts no request from its first answer; of those, the last between topics."""
    if most == len(lines):
        return most
    asked_at = {line.message.id: at for at, line in enumerate(lines[:most]) if line.is_request}
    places = set(range(1, most + 1))
    # An answer further on than this could not share a chunk with its request anyway.
    for at, line in enumerate(lines[: 2 * most]):
        if line.answers and line.answers.id in asked_at:
            asked = asked_at.pop(line.answers.id)
            if at - asked < most:
                places -= set(range(asked + 1, at + 1))
    return max(
        places or range(1, most + 1),
        key=lambda at: (lines[at].message.topic != lines[at - 1].message.topic, at),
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


def _quotation(lead: str, text: str, limit: Limit) -> str:
    options = (f"({lead}: {shorten(text, length)})\n" for length in _OPENING_LENGTHS)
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
