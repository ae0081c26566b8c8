"""Times as platforms and locales write them, turned into ISO 8601."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache, lru_cache

DATE_ORDERS = ("dmy", "mdy", "ymd")
UNREADABLE_TIMES = "times that could not be read (their messages are kept)"
_TWO_DIGITS = [f"{number:02}" for number in range(60)]

# Where two languages give one name to different months, the earlier wins.
_LANGUAGES = "en en_GB de de_AT fr es it pt nl sv da nb fi pl cs ru uk tr id ro hu el ca ar he fa hi th"

_MORNING = (
    r"a\.?\s?m\.?|vorm\.|fm|f\.m\.|ap\.|π\.?μ\.?|ö\.?ö\.?|SA|PG|ص|ق\.ظ\.?|上午|凌晨|清晨|早上|午前|오전|дп|पूर्वाह्न"
    r"|da manhã|da madrugada|de la mañana|de la madrugada|morgens|vormittags|in the morning"
)
_AFTERNOON = (
    r"p\.?\s?m\.?|nachm\.|em|e\.m\.|ip\.|μ\.?μ\.?|ö\.?s\.?|CH|PTG|م|ب\.ظ\.?|下午|中午|傍晚|晚上|午後|오후|пп|अपराह्न"
    r"|da tarde|de la tarde|del mediodía|meio-dia|nachmittags|mittags|abends|in the afternoon|in the evening"
)
_NIGHT = r"da noite|de la noche|nachts|at night|meia-noite|半夜|午夜"
_HALF_DAY = rf"(?i:{_MORNING}|{_AFTERNOON}|{_NIGHT})"
_IS_HALF_DAY = re.compile(_HALF_DAY).fullmatch
_IS_AFTERNOON, _IS_NIGHT = re.compile(_AFTERNOON, re.I).fullmatch, re.compile(_NIGHT, re.I).fullmatch

_NUMERIC_DATE = (
    r"\d{1,4}(?:[./-]|\. |[年년] ?)\d{1,2}(?:[./-]|\. |[月월] ?)\d{1,4}(?:[.日일]|\s?(?:г|р|ж|BE)\.?)?"
)
_MONTH_WORD = r"[^\W\d_]{3,10}\.?"
_WORDED_DATE = (
    rf"(?:\d{{1,2}}\.?(?:[ /-]| de ){_MONTH_WORD}(?:[ /-]| de )|{_MONTH_WORD} \d{{1,2}}(?:st|nd|rd|th)?,? )"
    r"(?:\d{4}|\d\d)"
)
DATE = rf"(?:{_NUMERIC_DATE}|{_WORDED_DATE})"
CLOCK = (
    rf"(?:(?=\D){_HALF_DAY}\s?)?\d{{1,2}}(?:[:.]|\s?h\s?)\d\d(?:[:.]\d\d(?:[.,]\d{{1,9}})?)?"
    rf"(?:\s?(?:{_HALF_DAY}|Uhr|น\.|ч\.|h))?"
)
BETWEEN = r"[,،]?\s{1,2}(?:(?:à|às|a las?|alle|um|om|at|klo|kl\.?|в|о)\s)?"
"""What stands between a date and its clock time."""

_ISO_CLOCK = re.compile(r"(?:[01][0-9]|2[0-3])(?::[0-5][0-9]){1,2}")
_CLOCK_PARTS = re.compile(r"(\D*+)(\d++)\D++(\d\d)(?:[:.](\d\d)(?:[.,](\d++))?)?(.*)")


def dated(time: str | None) -> datetime | None:
    """A message's time, if it has a date."""
    try:
        return datetime.fromisoformat(time) if time and time[4:5] == "-" else None
    except ValueError:
        return None


def is_iso(time: str) -> bool:
    """A date that exists, or a time of day."""
    try:
        datetime.fromisoformat(time if time[4:5] == "-" else f"2000-01-01T{time}")
    except ValueError:
        return False
    return True


def instant(time: str | None) -> float | None:
    """Seconds since 1970, for ordering alone: a time with no zone counts as UTC."""
    moment = dated(time)
    if moment is None:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def from_epoch(seconds: float) -> str:
    """The same as `isoformat` in UTC, in a third of the time."""
    try:
        whole, microseconds = divmod(round(seconds * 10**6), 10**6)
        days, second = divmod(whole, 86_400)
        day = _day_since_epoch(days)
    except OverflowError:
        raise ValueError(f"{seconds} is out of range for a time") from None
    fraction = "." + str(microseconds).zfill(6) if microseconds else ""
    return f"{day}T{time_of_day(second)}{fraction}+00:00"


def on_day(day: str, clock: str) -> str:
    """An ISO date and an ISO clock time, joined. Raises ValueError if there is no such moment."""
    time = f"{day}T{clock}"
    datetime.fromisoformat(time)
    return time


def time_of_day(second: int) -> str:
    return f"{_TWO_DIGITS[second // 3600 % 24]}:{_TWO_DIGITS[second // 60 % 60]}:{_TWO_DIGITS[second % 60]}"


@lru_cache(maxsize=64)
def _day_since_epoch(days: int) -> str:
    return str(date(1970, 1, 1) + timedelta(days=days))


@lru_cache(maxsize=1024)
def month_number(name: str) -> int | None:
    name = name.casefold().rstrip(".")
    name = "mär" if name == "mrz" else name  # as older Windows writes it
    for key in (name, name[:4], name[:3]):
        if number := next(
            filter(None, (_months(language).get(key) for language in _LANGUAGES.split())), None
        ):
            return number
    return None


@cache
def _months(language: str) -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
        for number, name in get_month_names(width, context, language).items()
    }


@lru_cache(maxsize=4096)
def clock_time(written: str) -> str:
    """`5:01 p.m.` as `17:01`, with seconds only if they were written."""
    if _ISO_CLOCK.fullmatch(written):
        return written
    parts = _CLOCK_PARTS.fullmatch(written)
    if parts is None:
        raise ValueError(f"{written!r} is not a time of day")
    before, hours, minutes, seconds, fraction, after = parts.groups()
    hour, half = int(hours), (before + after).strip()
    if half and hour <= 12 and _IS_HALF_DAY(half):
        afternoon = 6 <= hour < 12 if _IS_NIGHT(half) else bool(_IS_AFTERNOON(half))
        hour = hour % 12 + 12 * afternoon
    if hour == 24:
        hour = 0  # Some locales write the first hour of the day as 24.
    if hour > 23 or int(minutes) > 59 or int(seconds or 0) > 59:
        raise ValueError(f"{written!r} is not a time of day")
    clock = f"{hour:02}:{int(minutes):02}" + (f":{int(seconds):02}" if seconds else "")
    return clock + (f".{fraction[:6]}" if fraction and fraction.isascii() and int(fraction) else "")


@lru_cache(maxsize=4096)
def calendar_date(written: str, order: str) -> date | None:
    """The date if it exists in this order. A month's name or a long year overrules the order."""
    numbers = re.findall(r"\d+", written)
    words = re.findall(r"[^\W\d_]{3,}", written) if len(numbers) == 2 else []
    if months := [month for word in words if (month := month_number(word))]:
        year, month, day = int(numbers[1]), months[0], int(numbers[0])
    elif len(numbers) == 3 and not (order == "ymd" and len(numbers[2]) == 4):
        places = "ymd" if len(numbers[0]) == 4 else order
        year, month, day = (int(numbers[places.index(part)]) for part in "ymd")
    else:
        return None
    if year < 100:
        year += 2000 if year < 69 else 1900
    elif 2500 < year < 2700:
        year -= 543  # the Thai Buddhist era
    try:
        return _from_solar_hijri(year, month, day) if 1380 < year < 1500 else date(year, month, day)
    except ValueError:
        return None


def _from_solar_hijri(year: int, month: int, day: int) -> date:
    """The Iranian calendar, whose 33-year cycle of leap years holds throughout this century."""
    if not (1 <= month <= 12 and 1 <= day <= 31):
        raise ValueError("no such day")
    years = sum(365 + ((25 * earlier + 11) % 33 < 8) for earlier in range(1380, year))
    months = (month - 1) * 30 + min(month - 1, 6)
    return date(2001, 3, 21) + timedelta(days=years + months + day - 1)
