"""Windows packed to travel to another process."""

from collections.abc import Iterable, Iterator
from typing import Any

from unbraid.core.message import Message
from unbraid.core.window import Window
from unbraid.formats.identity import FIELDS, field_values

_KEYWORDS = FIELDS[1:]


class Batch:
    """Holds plain tuples, which pickle faster than Messages, out of reach of Dask's search for futures."""

    def __init__(self) -> None:
        self._windows: list[tuple[list[tuple[Any, ...]], int, int]] = []
        self.size = 0

    def add(self, window: Window) -> None:
        self._windows.append((list(map(field_values, window.messages)), window.start, window.stop))
        self.size += window.stop - window.start

    def windows(self) -> Iterator[Window]:
        for rows, start, stop in self._windows:
            messages = [Message(text, **dict(zip(_KEYWORDS, rest, strict=True))) for text, *rest in rows]
            yield Window(messages, start, stop)


def batches(windows: Iterable[Window], size: int) -> Iterator[Batch]:
    """Each but the last has at least `size` messages to decide, so that tiny channels travel together."""
    batch = Batch()
    for window in windows:
        batch.add(window)
        if batch.size >= size:
            yield batch
            batch = Batch()
    if batch.size:
        yield batch
