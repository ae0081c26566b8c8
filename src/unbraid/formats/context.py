"""What a reader is told, and what it reports back."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The keyword arguments of `read`, which describes them."""

    format: str | None = None
    columns: Mapping[str, str] | None = None
    channels: Sequence[str] | None = None
    since: str | date | None = None
    until: str | date | None = None
    date_order: str | None = None
    workspace: str | None = None
    private: bool = False
    with_chat: bool = False
    encoding: str | None = None


@dataclass
class Summary:
    """What has been read so far. As a string it is one line for a person."""

    messages: int = 0
    channels: Counter[str] = field(default_factory=Counter)
    formats: Counter[str] = field(default_factory=Counter)
    """How many inputs were read in each format."""
    skipped: Counter[str] = field(default_factory=Counter)
    """How many records, lines or files gave no message, by reason."""

    def __str__(self) -> str:
        line = f"Read {self.messages:,} message{'s' * (self.messages != 1)}"
        if len(self.channels) > 1:
            line += f" in {len(self.channels):,} channels"
        if self.formats:
            line += f" ({', '.join(self.formats)})"
        if self.skipped:
            line += ". Skipped " + "; ".join(f"{why}: {count:,}" for why, count in self.skipped.items())
        return line + "."


class Context:
    """One pass over the inputs, shared by their readers."""

    def __init__(self, options: ReadOptions) -> None:
        self.options = options
        self.summary = Summary()
        self.format = ""
        """That of the input in hand."""
        self._channel_names: dict[tuple[str, str], str] = {}
        self.known_channels: set[str] = set()
        self._first_scopes: dict[str, str] = {}
        self._warned: set[str] = set()
        self._skipped_once: Counter[str] = Counter()
        self._is_trial = False

    def for_trial(self) -> "Context":
        """A context whose warnings, counts and names come to nothing."""
        trial = Context(self.options)
        trial._is_trial = True
        return trial

    def skip(self, what: str, count: int = 1) -> None:
        """Count input that gives no message. `what` is a plural phrase, such as "reactions"."""
        if count:
            self.summary.skipped[what] += count

    def skip_once(self, what: str) -> None:
        """Count something that a later pass will not count again, so `looking_ahead` keeps it."""
        self._skipped_once[what] += 1
        self.summary.skipped[what] = self._skipped_once[what]

    @contextmanager
    def looking_ahead(self) -> Iterator[None]:
        """What an extra pass over a file skips is not counted twice."""
        before = self.summary.skipped.copy()
        try:
            yield
        finally:
            self.summary.skipped = before | self._skipped_once

    def warn(self, place: str, problem: str) -> None:
        """Log a problem the first time that it is met."""
        if problem not in self._warned and not self._is_trial:
            self._warned.add(problem)
            logger.warning("%s: %s", place, problem, extra={"problem": problem})

    def channel(self, name: str, platform_id: str) -> str:
        """Name a channel so that namesakes stay apart and a renamed one stays whole."""
        if not platform_id:
            return name
        key = (self.format.partition("-")[0], platform_id)  # A platform's formats share its ids.
        if key not in self._channel_names:
            unique = f"{name} ({platform_id})" if name in self.known_channels else name or platform_id
            self._channel_names[key] = unique
            self.known_channels.add(unique)
        return self._channel_names[key]

    @property
    def platform_ids(self) -> set[tuple[str, str]]:
        """Of the channels named so far, each with its platform."""
        return set(self._channel_names)

    def channel_within(self, scope: str, name: str) -> str:
        """Name a channel that has no id, so that its namesakes on other servers stay apart."""
        is_first = not scope or not name or self._first_scopes.setdefault(name, scope) == scope
        return name if is_first else f"{name} ({scope})"

    def wants(self, channel: str) -> bool:
        """Whether the user asked for this channel. A reader may use it to save work."""
        wanted = self.options.channels
        return not wanted or channel_key(channel) in map(channel_key, wanted)


def channel_key(name: str) -> str:
    return name.lstrip("#").casefold()
