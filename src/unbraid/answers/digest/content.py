"""A digest as plain data. Times are ISO 8601."""

from dataclasses import dataclass
from typing import Literal

from unbraid.answers.titles import shorten
from unbraid.core.message import Message

VERSION = 1
"""Of the JSON form."""
_QUOTED = 320


@dataclass(frozen=True, kw_only=True)
class Quote:
    channel: str
    id: str
    speaker: str | None
    time: str | None
    text: str
    """On one line, and shortened."""
    permalink: str | None

    @classmethod
    def of(cls, message: Message, text: str | None = None) -> "Quote":
        return cls(
            channel=message.channel,
            id=message.id,
            speaker=message.speaker,
            time=message.time,
            text=shorten(text or message.text, _QUOTED),
            permalink=message.permalink,
        )


@dataclass(frozen=True, kw_only=True)
class Totals:
    """Of a stretch of time. Bots and notices are not counted."""

    start: str | None
    end: str | None
    messages: int
    people: int
    requests: int
    answered: int
    """How many of those requests were answered, then or later."""
    median_seconds: float | None
    """To a first answer."""
    slowest_tenth_seconds: float | None
    """Nine answers in ten came sooner. None with fewer than ten."""


@dataclass(frozen=True, kw_only=True)
class Conversation:
    channel: str
    thread: str
    title: str
    messages: tuple[str, ...]
    """The ids of its messages in the period."""
    speakers: tuple[str, ...]
    """The most active first."""
    opening: Quote
    state: Literal["solved", "answered", "waiting", "discussed"]
    outcome: Quote | None
    """The answer, the asker's own solution, or in a discussion the late message that was taken up most."""
    summary: str | None = None
    cites: tuple[str, ...] = ()
    """The ids of the messages that the summary rests on."""
    written_by: str | None = None
    """The language model that wrote the title and the summary, if one did."""


@dataclass(frozen=True, kw_only=True)
class Waiting:
    request: Quote
    replies: int
    seconds: float | None
    """How long it had waited at the end of the period."""
    confidence: float


@dataclass(frozen=True, kw_only=True)
class Recurring:
    """A question that several people asked, at least one of them in the period."""

    question: Quote
    """Its most typical wording."""
    asked: tuple[Quote, ...]
    """Each time, the latest first."""
    people: int
    answer: Quote | None
    confirmed: bool
    """An asker said that this answer helped."""


@dataclass(frozen=True, kw_only=True)
class Helper:
    name: str
    answers: int
    people: int
    """How many askers they answered."""
    confirmed: int
    is_staff: bool


@dataclass(frozen=True, kw_only=True)
class Digest:
    """What happened in a period. Each list has its most important entries first."""

    channels: tuple[str, ...]
    totals: Totals
    previous: Totals | None
    """The equally long period before, if the chat covers it."""
    conversations: tuple[Conversation, ...]
    waiting: tuple[Waiting, ...]
    waiting_count: int
    """Including those that are not listed."""
    recurring: tuple[Recurring, ...]
    helpers: tuple[Helper, ...]
    trend: tuple[Totals, ...]
    """Equal steps of time up to the end of the period, the oldest first."""
