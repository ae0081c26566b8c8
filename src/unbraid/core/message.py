"""A message as it was read, and as it was analysed."""

from dataclasses import KW_ONLY, dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Message:
    """One message. Only `text` is required: `unbraid.read` derives a missing id and channel."""

    text: str
    _: KW_ONLY
    id: str = ""
    """Unique in its channel: the platform's own, or derived so that a longer export keeps it."""
    channel: str = ""
    """Messages are never linked across channels."""
    speaker: str | None = None
    time: str | None = None
    """ISO 8601: a date and time, with a zone only if the source has one, or a bare clock time."""
    kind: str = "message"
    """`message`, `action`, `system`, `bot`, `media`, `deleted`, or `chat`: typed during a meeting."""
    reply_to: str | None = None
    """The exact parent that the platform recorded. It may lie outside the export."""
    thread_root: str | None = None
    """The first message of the flat thread that the platform recorded; a root names itself."""
    speaker_id: str | None = None
    """The platform's id for the speaker, which tells apart people who share a name."""
    permalink: str | None = None
    single_thread: bool = False
    """The channel is one conversation, such as a meeting."""
    thread_title: str | None = None
    """What the platform calls the message's thread: a forum post's title, or a Zulip topic."""


@dataclass(frozen=True, slots=True, kw_only=True)
class AnalyzedMessage(Message):
    """A message with its place in the structure. The fields of a task that was not run are None."""

    parent: str | None = None
    """The id of the message that this one responds to; None where it starts a thread."""
    source: Literal["native", "inferred", "corrected"] | None = None
    confidence: float | None = None
    """The probability that `parent` is right; 1 for a native link."""
    relation: str | None = None
    """How it responds to its parent: one of the sixteen relations, spelled as in STAC."""
    thread: str
    """The id of the first message of its thread."""
    topic: str | None = None
    """The id of the first message of its topic segment within that thread."""
    linked_by: str | None = None
    """The language model that chose or confirmed `parent`, if one did."""
