"""The stretch of time that a digest covers, and the steps of its trend."""

import math
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from unbraid.core.errors import UnbraidError
from unbraid.formats.dates.times import dated
from unbraid.formats.inputs.selection import date_span

When = str | date | None

HISTORY = timedelta(weeks=11)
"""How far before the period the trend and the recurring questions look."""
_LONGEST_SPAN = timedelta(weeks=9999)
_STEPS = tuple(timedelta(hours=hours) for hours in (1, 6, 24, 7 * 24, 28 * 24, 364 * 24))
_MOST_STEPS = 42
_YEARS = range(1900, 3000)
_TICK = timedelta(microseconds=1)


@dataclass(frozen=True)
class Period:
    """Both ends are included."""

    start: datetime
    end: datetime

    @classmethod
    def of(cls, since: When, until: When, first: datetime, last: datetime) -> "Period":
        """`first` and `last` are the chat's, and a date without a zone is read in the zone of `last`."""
        end = min(_moment("--until", until, time.max, last.tzinfo), last) if until else last
        if span := date_span(since):
            return cls(end - min(span, _LONGEST_SPAN) + _TICK, end)
        start = (
            min(first, end) if since in (None, "all") else _moment("--since", since, time.min, last.tzinfo)
        )
        if start > end:
            raise UnbraidError(
                f"--since {since} is after the digest's end, {end.date()}. Give an earlier date."
            )
        return cls(start, end)

    def __contains__(self, moment: datetime) -> bool:
        return self.start <= moment <= self.end

    @property
    def previous(self) -> "Period":
        return Period(self.start - (self.end - self.start) - _TICK, self.start - _TICK)

    @property
    def history_start(self) -> datetime:
        return min(self.start - HISTORY, self.previous.start)

    def steps(self, first: datetime) -> list["Period"]:
        """Back from the end as far as `first`, and none longer than the period itself."""
        step = next((step for step in _STEPS if self.end - first <= step * _MOST_STEPS), _STEPS[-1])
        step = min(
            step, max(each for each in _STEPS if each <= max(self.end - self.start + _TICK, _STEPS[0]))
        )
        count = min(math.floor((self.end - first) / step) + 1, _MOST_STEPS)
        return [Period(self.end - step * n + _TICK, self.end - step * (n - 1)) for n in range(count, 0, -1)]


def moment_of(stamp: str | None) -> datetime | None:
    """A time with no zone counts as UTC, so that any two compare. 0001-01-01 and the like mean no date."""
    moment = dated(stamp)
    if moment is None or moment.year not in _YEARS:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC)


def history_start(since: When, last_time: str | None, until: When = None) -> str | None:
    """The date from which on a digest reads a chat that ends at `last_time`; None if it reads all."""
    if since in (None, "all") or (last := moment_of(last_time)) is None:
        return None
    return (Period.of(since, until, last, last).history_start - timedelta(days=1)).date().isoformat()


def check_bounds(since: When, until: When) -> None:
    if since not in (None, "all") and not date_span(since):
        _moment("--since", since, time.min, UTC)
    if until:
        _moment("--until", until, time.max, UTC)


def _moment(flag: str, value: When, clock: time, zone: tzinfo | None) -> datetime:
    text = str(value)
    try:
        is_day = len(text) <= len("2024-03-09")
        moment = datetime.combine(date.fromisoformat(text), clock) if is_day else datetime.fromisoformat(text)
    except ValueError:
        moment = datetime.min
    if moment.year < _YEARS.start:
        spans = "36h, 7d, 2w, all, " if flag == "--since" else ""
        raise UnbraidError(f"{flag} {text!r} is not a time. Write {spans}2024-03-09 or 2024-03-09T17:00.")
    return moment.replace(tzinfo=moment.tzinfo or zone)
