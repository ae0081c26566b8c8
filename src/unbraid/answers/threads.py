"""Threads and topics, as views over analysed messages."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from unbraid.answers.titles import Background, background, own_title, title
from unbraid.core.message import AnalyzedMessage


@dataclass(frozen=True, repr=False)
class _Passage:
    id: str
    """The id of its first message."""
    messages: list[AnalyzedMessage]

    @cached_property
    def title(self) -> str:
        """The platform's title, or else the central sentence or phrase in the speakers' own words."""
        return title(self.messages)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.id!r}: {self.title!r}, {len(self.messages)} messages>"


@dataclass
class _Meeting:
    """Shared by its topics, and read only when one of them is asked for its title."""

    messages: list[AnalyzedMessage]

    @cached_property
    def background(self) -> Background:
        return background(self.messages)


@dataclass(frozen=True, repr=False)
class Topic(_Passage):
    """A stretch of a thread that keeps to one subject."""

    _meeting: _Meeting | None = field(default=None, compare=False)

    @cached_property
    def title(self) -> str:
        """Only the first topic may have the platform's title, since the others have left it."""
        titled = title if self.id == self.messages[0].thread else own_title
        return titled(self.messages, self._meeting.background if self._meeting else None)


class Thread(_Passage):
    """One conversation, with its messages in their original order."""

    @property
    def channel(self) -> str:
        return self.messages[0].channel

    @cached_property
    def topics(self) -> list[Topic]:
        """Its topics in order; empty if the `topics` task was not run."""
        members: dict[str, list[AnalyzedMessage]] = {}
        for message in self.messages:
            if message.topic is not None:
                members.setdefault(message.topic, []).append(message)
        meeting = _Meeting(self.messages) if len(members) > 1 and self.messages[0].single_thread else None
        return [Topic(first, messages, meeting) for first, messages in members.items()]


def group_threads(messages: Iterable[AnalyzedMessage]) -> list[Thread]:
    """The threads in the order that they began."""
    members: dict[tuple[str, str], list[AnalyzedMessage]] = {}
    for message in messages:
        members.setdefault((message.channel, message.thread), []).append(message)
    return [Thread(first, messages) for (_, first), messages in members.items()]
