"""Tell the user how reading is going, and at the end what was read."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from unbraid.formats import Reading

T = TypeVar("T")
log = logging.getLogger(__name__)

CLEAR_LINE = "\r\x1b[K"
_SILENT_SECONDS = 1.0
_REFRESH_SECONDS = 0.25


@contextmanager
def tracked(items: Iterable[T], reading: "Reading") -> Iterator[Iterator[T]]:
    """`items`, one for each message of `reading`, with a progress line on a terminal."""
    if sys.stderr.isatty():
        try:
            yield _with_status_line(items, reading)
        finally:
            sys.stderr.write(CLEAR_LINE)
    else:
        yield iter(items)
    log.info("%s", reading.summary)


def describe(count: int, seconds: float, fraction: float | None) -> str:
    line = f"{count:,} messages, {count / seconds:,.0f} a second"
    if not fraction:
        return line
    minutes, rest = divmod(round(seconds * (1 - fraction) / fraction), 60)
    return f"{fraction:.0%}  {line}, {minutes // 60}:{minutes % 60:02}:{rest:02} left"


def _with_status_line(items: Iterable[T], reading: "Reading") -> Iterator[T]:
    started = time.monotonic()
    due = started + _SILENT_SECONDS
    for count, item in enumerate(items, 1):
        if (now := time.monotonic()) >= due:
            due = now + _REFRESH_SECONDS
            # Reading runs ahead of the results.
            fraction = (reading.progress or 0) * count / max(count, reading.summary.messages)
            # The cursor returns to the margin, so results on the same terminal start in the right place.
            sys.stderr.write(f"{CLEAR_LINE}{describe(count, now - started, fraction)}\r")
            sys.stderr.flush()
        yield item
    sys.stderr.write(CLEAR_LINE)
