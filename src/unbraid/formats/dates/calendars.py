"""The times of one file, with its order of day and month settled once."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import groupby, pairwise

from unbraid.formats.context import Context
from unbraid.formats.dates.times import (
    BETWEEN,
    CLOCK,
    DATE,
    DATE_ORDERS,
    calendar_date,
    clock_time,
    from_epoch,
)
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.marks import without_marks

_DAY = 86_400
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_ZONE = r"\s?(?:(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?|Z|UTC|GMT)"
_STAMP = re.compile(
    rf"(?:[^\W\d_]{{2,10}}\.?,? )??(?P<date>{DATE})(?:(?:{BETWEEN}|T)(?P<clock>{CLOCK})(?P<zone>{_ZONE})?)?"
    rf"|(?P<bare>{CLOCK})"
)
_ISO = re.compile(r"(?:\d{4}-\d\d-\d\dT)?\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?", re.ASCII)
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?")


class Calendar:
    """Reads the dates of one file, all in one order of day and month.

    `all_dates` makes a pass over the file's dates. It is called only if one of them needs it.
    Where they leave the order open, that is an error or, with `guess`, a warning.
    """

    def __init__(
        self, source: Source, context: Context, all_dates: Callable[[], Iterable[str]], guess: bool = False
    ) -> None:
        self._source, self._context, self._all_dates = source, context, all_dates
        self._order, self._guess = context.options.date_order, guess
        self._counts_days: bool | None = None

    def day(self, written: str) -> date | None:
        if self._order is None:
            if _is_plain(written):
                return calendar_date(written, "dmy")
            self._order = self._settle(written)
        return calendar_date(written, self._order)

    def iso(self, value: object) -> str | None:
        """Any time that a table may hold. Raises ValueError for something else."""
        if isinstance(value, str):
            if _ISO.fullmatch(value):
                datetime.fromisoformat(value if "T" in value else f"2000-01-01T{value}")
                return value
            return self._from_text(_normal(value))
        if isinstance(value, int | float) and not isinstance(value, bool):
            return self._from_number(value)
        if isinstance(value, timedelta):
            return self._from_offset(value.total_seconds())
        if hasattr(value, "isoformat"):
            return value.isoformat()
        raise ValueError(f"{value!r} is not a time")

    def _from_text(self, text: str) -> str | None:
        if not text:
            return None
        if _NUMBER.fullmatch(text):
            return self._from_number(float(text.replace(",", ".")))
        stamp = _STAMP.fullmatch(text)
        if stamp is None:
            return datetime.fromisoformat(text).isoformat()
        if stamp["bare"]:
            return clock_time(stamp["bare"])
        day = self.day(stamp["date"])
        if day is None:
            raise ValueError(f"{text!r} is not a date")
        if not stamp["clock"]:
            return day.isoformat()
        offset = re.sub(r"[^\d+-]", "", stamp["zone"] or "").ljust(5, "0")
        zone = "" if not stamp["zone"] else "+00:00" if offset[0] == "0" else f"{offset[:3]}:{offset[3:]}"
        return f"{day}T{clock_time(stamp['clock'])}{zone}"

    def _from_number(self, number: float) -> str | None:
        """Seconds to nanoseconds since 1970, a spreadsheet's count of days, or seconds into a recording."""
        if number != number:
            return None
        if self._counts_days is None:
            # No recording starts eight hours in.
            self._counts_days = 30_000 < number < 60_000
        if 0 <= number < _DAY and self._counts_days:
            return (_SPREADSHEET_EPOCH + timedelta(seconds=round(number * _DAY))).isoformat()
        if 0 <= number < _DAY:
            return self._from_offset(number)
        for unit in (1, 10**3, 10**6):
            if abs(number) < 10**11 * unit:
                return from_epoch(number / unit)
        return from_epoch(number / 10**9)

    @staticmethod
    def _from_offset(seconds: float) -> str:
        if not 0 <= seconds < _DAY:
            raise ValueError(f"{seconds} seconds is no time into a recording")
        return (datetime.min + timedelta(seconds=seconds)).time().isoformat()

    def _settle(self, example: str) -> str:
        source, place, options = self._source, self._source.place, self._context.options
        written = [example]
        if not source.live:
            with self._context.looking_ahead():
                written = [text for text, _ in groupby(self._all_dates()) if not _is_plain(text)] or written
            source.place = place
        orders = _best_orders(written)
        readings = {tuple(calendar_date(text, order) for text in written) for order in orders}
        if len(orders) == 1 or (len(readings) == 1 and not source.live):
            return orders[0]
        doubt = "could be day first or month first, and no other date settles it"
        remedy = "Say which with --date-order dmy or --date-order mdy."
        if not self._guess or options.since or options.until:
            raise source.error(f"the date {example!r} {doubt}. {remedy}")
        order = _likelier_order(written)
        taken = calendar_date(example, order)
        self._context.warn(source.where, f"the date {example!r} {doubt}; it is read as {taken}. {remedy}")
        return order


def date_within(value: object) -> str | None:
    """The date part of a written time, for a `Calendar` to settle the order from."""
    stamp = isinstance(value, str) and _STAMP.fullmatch(_normal(value))
    return stamp["date"] if stamp else None


def _normal(written: str) -> str:
    return unicodedata.normalize("NFKC", without_marks(written)).strip()


@lru_cache(maxsize=4096)
def _is_plain(written: str) -> bool:
    numbers = re.findall(r"\d+", written)
    return len(numbers) != 3 or len(numbers[0]) == 4


def _best_orders(written: list[str]) -> list[str]:
    """The orders with the fewest impossible dates and then the fewest steps back in time."""

    def faults(order: str) -> tuple[int, int]:
        days = [day for text in written if (day := calendar_date(text, order))]
        return len(written) - len(days), sum(later < earlier for earlier, later in pairwise(days))

    scores = {order: faults(order) for order in DATE_ORDERS}
    # A two-digit year seldom comes first, so that reading must explain the dates better to win.
    best = min(scores["dmy"], scores["mdy"])
    if scores["ymd"][0] < best[0] or (scores["ymd"][0] == best[0] and scores["ymd"][1] + 2 < best[1]):
        return ["ymd"]
    orders = [order for order in ("dmy", "mdy") if scores[order] == best]
    # No locale puts the month first and writes dots.
    return ["dmy"] if len(orders) == 2 and all("." in text for text in written) else orders


def _likelier_order(written: list[str]) -> str:
    """The order that makes the chat shorter; for a single day, the one that the spelling suggests."""

    def span(order: str) -> timedelta:
        days = [day for text in written if (day := calendar_date(text, order))] or [date.min]
        return max(days) - min(days)

    american = re.fullmatch(r"[1-9]\d?/[1-9]\d?/\d\d", written[0])
    return min(("mdy", "dmy") if american else ("dmy", "mdy"), key=span)
