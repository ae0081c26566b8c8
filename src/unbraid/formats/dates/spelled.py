"""A moment spelled out in the language of an account, as Google and Meta write it."""

import re
import unicodedata
from datetime import date

from unbraid.formats.dates.times import CLOCK, clock_time, month_number, on_day

_COUNTED_CLOCK = re.compile(
    r"(\d+) ?(?:[時时시]|h|นาฬิกา) ?(\d+) ?(?:[分분]|min|นาที) ?(\d+) ?(?:[秒초]|s|วินาที)"
)
_ZONE = re.compile(r"[(\[]?(?:UTC|GMT)(?:([+-]\d\d):?(\d\d))?[)\]]?")
_CLOCK = re.compile(rf"(?<![\d.:]){CLOCK}(?![\d.:]\d|\d)")
_WORD = re.compile(r"\d+|[^\s\d.,،/()-]+")


def spelled_time(written: str) -> str | None:
    """`Saturday, March 9, 2024 at 4:01:30 PM UTC` in ISO 8601; None if it cannot be made out."""
    text = unicodedata.normalize("NFKC", written[:120])
    zone = _ZONE.search(text)
    text = _COUNTED_CLOCK.sub(lambda parts: f"{parts[1]}:{parts[2]:0>2}:{parts[3]:0>2}", _ZONE.sub("", text))
    clocks = list(_CLOCK.finditer(text))
    clock = next((each for each in clocks if ":" in each[0]), clocks[-1] if clocks else None)
    if clock is None:
        return None
    try:
        day = _date(_WORD.findall(f"{text[: clock.start()]} {text[clock.end() :]}".lower()))
        offset = f"{zone[1] or '+00'}:{zone[2] or '00'}" if zone else ""
        return day and on_day(day, clock_time(clock[0]) + offset)
    except (ValueError, OverflowError):
        return None


def _date(words: list[str]) -> str | None:
    numbers = [int(word) for word in words if word.isdecimal()]
    year = next((number for number in numbers if number > 1900), None)
    if year is None or len(numbers) not in (2, 3):
        return None
    year_first = numbers.index(year) == 0
    numbers.remove(year)
    if len(numbers) == 2:
        month, day = numbers if year_first else numbers[::-1]
    else:
        # A weekday may pass for a month, as "martes" does, but it stands on the far side of the date.
        at = next(n for n, word in enumerate(words) if word.isdecimal() and int(word) == year)
        months = filter(None, map(_month, words[at:] if year_first else words[at::-1]))
        month, day = next(months, 0), numbers[0]
    return date(year - 543 * (year > 2500), month, day).isoformat()  # Thai years count from 543 BC.


def _month(word: str) -> int | None:
    return month_number(word) or month_number(word.removeprefix("ב"))  # Hebrew joins its "in" to the month.
