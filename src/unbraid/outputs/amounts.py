"""Lengths of time and counts, as a person would say them."""


def duration(seconds: float) -> str:
    for unit, length, below in (("min", 60, 120), ("h", 3600, 48)):
        if 1 <= seconds / length < below:
            return f"{seconds / length:.0f} {unit}"
    return "under a minute" if seconds < 60 else f"{seconds / 86400:.0f} days"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
