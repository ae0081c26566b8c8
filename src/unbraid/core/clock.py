"""Message times as seconds on one axis."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from unbraid.core.message import Message

_HOUR = 3600
_HALF_DAY = 12 * _HOUR


def seconds(messages: Sequence[Message]) -> NDArray[np.float64]:
    """Seconds since the first message. They never fall; all are NaN if no message has a time.

    A message without a time takes that of the one before it.
    """
    steps = np.zeros(len(messages))
    latest = None
    for index, message in enumerate(messages):
        if not message.time or (parsed := _parse(message.time)) is None:
            continue
        now, is_clock = parsed
        step = 0.0 if latest is None else now - latest
        if is_clock and step < -_HOUR:
            # Midnight, or one o'clock on a twelve-hour clock.
            step %= _HALF_DAY
        if step >= 0 or step < -_HOUR / 2:
            steps[index], latest = max(step, 0.0), now
    return steps.cumsum() if latest is not None else np.full(len(messages), np.nan)


def time_of_day(time: str | None) -> float | None:
    """A bare clock time in seconds; None for a time that has a date."""
    parsed = _parse(time) if time else None
    return parsed[0] if parsed and parsed[1] else None


@lru_cache(maxsize=1024)
def _parse(time: str) -> tuple[float, bool] | None:
    try:
        if ":" in time[:4]:
            parts = time.partition("+")[0].partition("-")[0].rstrip("Z").split(":")
            return sum(float(part) * unit for part, unit in zip(parts, (_HOUR, 60, 1), strict=False)), True
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp(), False
    except ValueError:
        return None
