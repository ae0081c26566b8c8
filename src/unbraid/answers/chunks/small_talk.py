"""Threads that say nothing, such as a round of greetings. Alone, each would be a useless chunk."""

from collections import defaultdict
from collections.abc import Sequence

from unbraid.answers.chunks.answering import Line
from unbraid.text.prose import content_words

TITLE = "(small talk)"

_FEWEST_LETTERS = 12
"""In words that carry a subject."""
_MOST_POOLED = 200


def says_nothing(lines: Sequence[Line]) -> bool:
    if any(line.is_request or line.answers or line.message.thread_title for line in lines):
        return False
    texts = [line.message.text for line in lines if line.message.kind not in ("media", "deleted")]
    if any("://" in text or "```" in text for text in texts):
        return False
    names = {(line.message.speaker or "").casefold() for line in lines}
    return sum(map(len, {word for text in texts for word in content_words(text)} - names)) < _FEWEST_LETTERS


class Pools:
    """A channel's small talk, gathered by day, so that a longer export pools it the same way."""

    def __init__(self) -> None:
        self._pools: dict[str, list[Line]] = defaultdict(list)

    def add(self, thread: Sequence[Line]) -> list[Line]:
        """The pool that this thread has closed, or nothing."""
        channel = thread[0].message.channel
        pool = self._pools[channel]
        if pool and (_day(pool[0]) != _day(thread[0]) or len(pool) >= _MOST_POOLED):
            self._pools[channel] = list(thread)
            return pool
        pool.extend(thread)
        return []

    def remaining(self) -> list[list[Line]]:
        return list(self._pools.values())


def _day(line: Line) -> str:
    time = line.message.time or ""
    return time[:10] if time[4:5] == "-" else ""
