"""Windows gathered into one job, which may travel to another process."""

from collections.abc import Iterable, Iterator
from typing import Any

from unbraid.core.assembling import assembled, field_values
from unbraid.core.message import Message
from unbraid.core.window import Window

_Packed = list[tuple[list[tuple[Any, ...]], int, int]]


class Batch:
    """Travels as tuples, which pickle faster than Messages, out of reach of Dask's search for futures."""

    def __init__(self, windows: list[Window]) -> None:
        self.windows = windows

    def __getstate__(self) -> _Packed:
        return [(list(map(field_values, each.messages)), each.start, each.stop) for each in self.windows]

    def __setstate__(self, packed: _Packed) -> None:
        self.windows = [
            Window([assembled(Message, row, {}) for row in rows], start, stop) for rows, start, stop in packed
        ]


def batches(windows: Iterable[Window], size: int) -> Iterator[Batch]:
    """Each but the last has at least `size` messages, so that tiny channels go together."""
    gathered, messages = [], 0
    for window in windows:
        gathered.append(window)
        messages += len(window)
        if messages >= size:
            yield Batch(gathered)
            gathered, messages = [], 0
    if gathered:
        yield Batch(gathered)
