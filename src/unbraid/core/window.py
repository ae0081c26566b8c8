"""The bounded stretch of a channel that a model sees at once."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, pairwise, starmap
from typing import Any, TypeVar

from unbraid.core.message import Message

BEHIND = 96
"""How many messages of context precede the ones being decided."""
AHEAD = 40
"""How many follow them."""
LONGEST_PACK = 128
"""Short channels are decided side by side, this many messages at once.

ONNX Runtime sums longer rows in blocks, and a channel's rounding would then depend on its place in the pack.
"""

T = TypeVar("T")


@dataclass
class Window:
    """Consecutive messages of one channel. Those in `start:stop` are decided; the rest are context."""

    messages: Sequence[Message]
    start: int
    stop: int
    spans: Sequence[slice] = (slice(None),)
    """A pack holds several whole channels, one in each span. Only models that read packs are given one."""
    _shared: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def whole(cls, messages: Sequence[Message]) -> "Window":
        return cls(messages, 0, len(messages))

    @classmethod
    def pack(cls, channels: Sequence[Sequence[Message]]) -> "Window":
        edges = [0, *accumulate(map(len, channels))]
        return cls(list(chain(*channels)), 0, edges[-1], list(starmap(slice, pairwise(edges))))

    def __len__(self) -> int:
        return len(self.messages)

    def narrowed(self, behind: int, ahead: int) -> "Window":
        """With at most so many messages of context, not counting system lines.

        It still reaches back to the core's recorded parents and threads.
        """
        spoken = [index for index, message in enumerate(self.messages) if message.kind != "system"]
        before, after = bisect_left(spoken, self.start), bisect_left(spoken, self.stop)
        first = [*spoken[:before], self.start][before - behind] if before > behind else 0
        last = spoken[after + ahead] if after + ahead < len(spoken) else len(self)
        core = self.messages[self.start : self.stop]
        recorded = {link for message in core for link in (message.reply_to, message.thread_root) if link}
        for index, message in enumerate(self.messages[:first] if recorded else ()):
            if message.id in recorded or message.thread_root in recorded:
                first = index
                break
        return Window(self.messages[first:last], self.start - first, self.stop - first)

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for all the tasks that look at this window."""
        if key not in self._shared:
            self._shared[key] = compute()
        return self._shared[key]
