"""What an archive gives back."""

from dataclasses import dataclass
from typing import Literal

CorrectionKind = Literal["relink", "split", "solved", "no-request"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A conversation, with the passage of it that matched."""

    channel: str
    thread: str
    title: str
    score: float
    """Higher is better. It compares hits of one query only."""
    messages: tuple[str, ...]
    """The ids of the messages in `text`, at most 30."""
    text: str
    time: str | None
    permalink: str | None
    best: str
    """The id of the message that matched best."""


@dataclass(frozen=True, slots=True)
class ThreadSummary:
    channel: str
    id: str
    title: str
    size: int
    people: int
    speakers: tuple[str, ...]
    """The first five."""
    first_time: str | None
    last_time: str | None
    open_requests: int
    permalink: str | None


@dataclass(frozen=True, slots=True)
class TopicSummary:
    id: str
    title: str
    size: int


@dataclass(frozen=True, slots=True)
class Correction:
    number: int
    kind: CorrectionKind
    channel: str
    id: str
    parent: str | None
    made: str


@dataclass(frozen=True, slots=True)
class ChannelStatus:
    name: str
    messages: int
    threads: int
    open_requests: int
    first_time: str | None
    last_time: str | None
    single_thread: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Status:
    messages: int
    threads: int
    requests: dict[str, int]
    """How many have each status."""
    corrections: int
    waiting: int
    """Messages that an unfinished import has stored and not yet analysed. They are in no other count."""
    forgotten: int
    """How many people and channels are kept out."""
    models: tuple[str, ...]
    encoder: str | None
    """None where search has words alone."""
    pseudonymised: bool
    channels: tuple[ChannelStatus, ...]


@dataclass(slots=True)
class ImportReport:
    """What an import did, in messages. As a string it is one line for a person."""

    added: int = 0
    edited: int = 0
    deleted: int = 0
    known: int = 0
    left_out: int = 0
    """Those of forgotten people and channels."""
    analyzed: int = 0

    def __str__(self) -> str:
        line = f"Added {self.added:,} message{'s' * (self.added != 1)}"
        others = {
            "edited": self.edited,
            "deleted": self.deleted,
            "already there": self.known,
            "left out as forgotten": self.left_out,
        }
        line += "".join(f"; {count:,} {what}" for what, count in others.items() if count)
        return f"{line}. Analysed {self.analyzed:,}."
