"""Tell a speaker's name before a colon from the start of a sentence, by how it behaves across a file."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

_LABEL = re.compile(
    r"(?:\[([^\[\]]{1,60})\]:?\s+|([^\s:：\[{\"<][^:：]{0,79}?)\s?(?::(?:\s+|$)|：\s*))(.*)", re.DOTALL
)
_NOT_NAMES = frozenset(
    [
        "note",
        "notes",
        "nb",
        "ps",
        "tip",
        "hint",
        "warning",
        "caution",
        "example",
        "question",
        "answer",
        "reminder",
        "update",
        "edit",
        "agenda",
        "title",
        "subject",
        "topic",
        "date",
        "time",
        "location",
        "duration",
        "attendees",
        "participants",
        "transcript",
        "summary",
        "first",
        "second",
        "third",
        "finally",
        "next",
        "also",
        "so",
        "okay",
        "ok",
        "well",
        "yes",
        "no",
        "look",
        "listen",
        "remember",
        "important",
        "problem",
        "result",
        "todo",
        "http",
        "https",
        "music",
        "applause",
        "laughter",
        "laughs",
        "silence",
        "inaudible",
        "crosstalk",
        "noise",
    ]
)
_PARTICLES = frozenset(
    [
        "de",
        "del",
        "della",
        "di",
        "da",
        "do",
        "dos",
        "du",
        "van",
        "von",
        "der",
        "den",
        "la",
        "le",
        "al",
        "el",
        "bin",
        "ibn",
        "y",
        "of",
        "the",
        "and",
    ]
)
_LONGEST_NAME = 120
_MOST_LABELS = 50_000


class Speakers:
    def __init__(self, lines: Iterable[str]) -> None:
        """`lines` are all those that could start with a name."""
        counts: Counter[str] = Counter()
        total = 0
        for line in lines:
            total += 1
            label = _split(line)[0]
            if label and (label in counts or len(counts) < _MOST_LABELS):
                counts[label] += 1
        self.counts = {label: count for label, count in counts.items() if _is_name(label, count)}
        if sum(self.counts.values()) < total / 4:
            # Where few lines have a label, a single word that occurs once proves nothing.
            self.counts = {
                n: count for n, count in self.counts.items() if count > 1 or n.isupper() or " " in n
            }

    def split(self, line: str) -> tuple[str | None, str]:
        label, text = _split(line)
        return (label, text) if label in self.counts else (None, line)


def _split(line: str) -> tuple[str, str]:
    found = _LABEL.match(line)
    return ((found[1] or found[2]).strip(), found[3]) if found else ("", line)


@lru_cache(maxsize=4096)
def looks_like_name(label: str) -> bool:
    """Capitalised words, or one word such as a handle. Pronouns or a firm in brackets may follow."""
    if len(label) > _LONGEST_NAME:
        return False
    words = re.sub(r"[(\[].*", "", label).split()
    if not 0 < len(words) <= 6 or label.lower() in _NOT_NAMES or re.search(r"[?!。，]|^\W*\d*\W*$", label):
        return False
    if re.match(r"(?i:step|chapter|part|item|option|action item)s?\b", label):
        return False
    return len(words) == 1 or all(not word.islower() or word in _PARTICLES for word in words)


def _is_name(label: str, count: int) -> bool:
    if re.search(r"\d:\d\d", label):  # a time in brackets
        return False
    if looks_like_name(label):
        return True
    # People put their title and firm in a meeting name, so a long one counts if it keeps coming back.
    return label.lower() not in _NOT_NAMES and count >= min(max(2, len(label.split())), 5)
