"""Cut a stream of interleaved channels into overlapping stretches, holding a bounded number of messages."""

import zlib
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from unbraid.core.message import Message
from unbraid.core.window import AHEAD, BEHIND, Window

SHORTEST_CORE = 192
LONGEST_CORE = 352
PATIENCE = 20_000
"""A message is decided at the latest when this many others have been read, however quiet its channel."""
IDLE_CONTEXT = 20_000
"""How many messages of context are kept, in all, for channels that have nothing left to decide."""


@dataclass(frozen=True)
class Stretch:
    """The messages of a window, and where those of its core stood in the input."""

    messages: list[Message]
    start: int
    positions: list[int]

    @property
    def core(self) -> list[Message]:
        return self.messages[self.start : self.start + len(self.positions)]

    def window(self) -> Window:
        return Window(self.messages, self.start, self.start + len(self.positions))


@dataclass
class _Channel:
    whole: bool
    messages: list[Message] = field(default_factory=list)
    """Decided messages kept as context, then the waiting ones."""
    waiting: list[int] = field(default_factory=list)
    """The input position of each message that is not yet decided."""

    @property
    def start(self) -> int:
        return len(self.messages) - len(self.waiting)


class Cutter:
    """Each message lands in the core of exactly one stretch, and a channel's stretches come in order."""

    def __init__(self, keep_whole: Callable[[Message], bool]) -> None:
        self._keep_whole = keep_whole
        self._active: dict[str, _Channel] = {}
        self._idle: OrderedDict[str, _Channel] = OrderedDict()
        self._idle_messages = 0
        self._recent: deque[str] = deque()
        self._count = 0

    def cut(self, messages: Iterable[Message]) -> Iterator[Stretch]:
        for message in messages:
            yield from self.add(message)
        yield from self.drain()

    def add(self, message: Message) -> list[Stretch]:
        """Take the next message, and return the stretches that it completes."""
        channel = self._active.get(message.channel) or self._activate(message)
        channel.messages.append(message)
        channel.waiting.append(self._count)
        self._recent.append(message.channel)
        self._count += 1

        stretches = []
        if len(channel.waiting) >= LONGEST_CORE + AHEAD and not channel.whole:
            stretches.append(self._take(message.channel, _core_length(channel)))
        if len(self._recent) > PATIENCE:
            name = self._recent.popleft()
            if overdue := self._overdue(name):
                stretches.append(self._take(name, overdue))
        return stretches

    def drain(self, name: str | None = None, *, spare: int = 0) -> Iterator[Stretch]:
        """Cut whatever waits in one channel or in all, except the last `spare` messages of each."""
        for each in list(self._active) if name is None else [name]:
            channel = self._active.get(each)
            if channel and len(channel.waiting) > spare and not (spare and channel.whole):
                yield self._take(each, len(channel.waiting) - spare)

    def peek(self, name: str, last: int | None = None, *, behind: int = 0) -> Stretch:
        """The stretch of a channel's waiting messages, or of the last few. They go on waiting."""
        channel = self._active[name]
        positions = channel.waiting[-last:] if last else channel.waiting[:]
        messages = channel.messages[-len(positions) - behind :]
        return Stretch(messages, len(messages) - len(positions), positions)

    def _activate(self, message: Message) -> _Channel:
        channel = self._idle.pop(message.channel, None) or _Channel(self._keep_whole(message))
        self._idle_messages -= len(channel.messages)
        self._active[message.channel] = channel
        return channel

    def _overdue(self, name: str) -> int:
        """How many of the channel's messages to decide now so that none waits longer than PATIENCE."""
        channel = self._active.get(name)
        if channel is None or channel.waiting[-1 if channel.whole else 0] >= self._count - PATIENCE:
            return 0
        # A slow channel that is still talking keeps its latest messages as look-ahead.
        fresh = sum(position >= self._count - PATIENCE // 2 for position in channel.waiting[-AHEAD:])
        return len(channel.waiting) - fresh

    def _take(self, name: str, count: int) -> Stretch:
        channel = self._active[name]
        start, stop = channel.start, channel.start + count
        stretch = Stretch(channel.messages[: stop + AHEAD], start, channel.waiting[:count])
        del channel.messages[: max(0, stop - BEHIND)]
        del channel.waiting[:count]
        if not channel.waiting:
            self._idle[name] = self._active.pop(name)
            self._idle_messages += len(channel.messages)
            while self._idle_messages > IDLE_CONTEXT:
                self._idle_messages -= len(self._idle.popitem(last=False)[1].messages)
        return stretch


def _core_length(channel: _Channel) -> int:
    """Cut by content, so that exports which start at different places soon share their windows."""
    waiting = channel.messages[channel.start :]
    return min(range(SHORTEST_CORE, LONGEST_CORE + 1), key=lambda length: _stable_hash(waiting[length]))


def _stable_hash(message: Message) -> int:
    return zlib.crc32(f"{message.speaker}\0{message.time}\0{message.text}".encode(errors="replace"))
