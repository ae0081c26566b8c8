"""Keep the channels and the dates that the user asked for."""

import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from functools import cache

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context, channel_key
from unbraid.formats.dates.times import dated

OTHER_CHANNELS = "messages in other channels"
OTHER_DATES = "messages on other dates"
_SPAN = re.compile(r"([1-9][0-9]{0,5}) ?(h|hours?|d|days?|w|weeks?)")
_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


class Selection:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._span = date_span(context.options.since)
        self._since = None if self._span else date_bound("--since", context.options.since, time.min)
        self._until = date_bound("--until", context.options.until, time.max)
        if self._since and self._until and _before(self._until, self._since):
            raise InputError("--since is later than --until. Swap them.")

    def apply(self, messages: Iterable[Message], inputs: str) -> Iterable[Message]:
        if self._context.options.channels:
            messages = self._in_channels(messages, inputs)
        if self._span:
            messages = self._counted_back(messages, self._span)
        if self._span or self._since or self._until:
            messages = self._in_dates(messages, inputs)
        return messages

    def _in_channels(self, messages: Iterable[Message], inputs: str) -> Iterator[Message]:
        wants = cache(self._context.wants)
        seen: set[str] = set()
        for message in messages:
            seen.add(message.channel)
            if wants(message.channel):
                yield message
            else:
                self._context.skip(OTHER_CHANNELS)
        seen |= self._context.known_channels
        keys = set(map(channel_key, seen))
        missing = [name for name in self._context.options.channels or () if channel_key(name) not in keys]
        if missing and seen:
            names = ", ".join(sorted(seen)[:30]) + (", ..." if len(seen) > 30 else "")
            raise InputError(f"{inputs}: there is no channel {missing[0]!r}. --channel takes {names}.")

    def _counted_back(self, messages: Iterable[Message], span: timedelta) -> Iterator[Message]:
        """The same messages, once the latest has set `_since`. They wait on disk: a pipe is read once."""
        latest, count = None, 0
        with tempfile.TemporaryFile() as held:
            for message in messages:
                moment = dated(message.time)
                if moment and not (self._until and _before(self._until, moment)):
                    latest = moment if latest is None or _before(latest, moment) else latest
                pickle.dump(message, held)
                count += 1
            if latest:
                self._since = latest - min(span, latest.replace(tzinfo=None) - datetime.min)
            held.seek(0)
            for _ in range(count):
                yield pickle.load(held)

    def _in_dates(self, messages: Iterable[Message], inputs: str) -> Iterator[Message]:
        # A line with no date of its own, such as a join notice, goes with the one before it.
        inside: dict[str, bool] = {}
        undated = 0
        for message in messages:
            if moment := dated(message.time):
                early = self._since is not None and _before(moment, self._since)
                late = self._until is not None and _before(self._until, moment)
                inside[message.channel] = not early and not late
            verdict = inside.get(message.channel)
            if verdict:
                yield message
            else:
                undated += verdict is None
                self._context.skip("messages with no date" if verdict is None else OTHER_DATES)
        if undated and not inside:
            raise InputError(f"{inputs}: the messages have no dates. Leave out --since and --until.")


def date_span(value: str | date | None) -> timedelta | None:
    match = _SPAN.fullmatch(value.strip().lower()) if isinstance(value, str) else None
    return timedelta(**{_UNITS[match[2][0]]: int(match[1])}) if match else None


def date_bound(flag: str, value: str | date | None, clock: time) -> datetime | None:
    """A date alone stands for the whole of that day."""
    if value is None or isinstance(value, datetime):
        return value
    if isinstance(value, date):
        return datetime.combine(value, clock)
    try:
        if len(value) <= len("2024-03-09"):
            return datetime.combine(date.fromisoformat(value), clock)
        return datetime.fromisoformat(value)
    except ValueError:
        spans = ", or count back from the last message with 12h, 7d or 2w" * (flag == "--since")
        raise InputError(
            f"{flag} {value!r} is not a date. Write 2024-03-09 or 2024-03-09T17:00{spans}."
        ) from None


def _before(first: datetime, second: datetime) -> bool:
    """Compare instants where both have a zone, and the clocks as written where one has none."""
    if first.tzinfo is None or second.tzinfo is None:
        return first.replace(tzinfo=None) < second.replace(tzinfo=None)
    return first < second
