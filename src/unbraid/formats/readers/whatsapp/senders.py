"""Who wrote a line of a WhatsApp export."""

import re
from collections import Counter, defaultdict
from itertools import islice

from unbraid.formats.parsing.marks import MARKS, without_marks
from unbraid.formats.parsing.speakers import looks_like_name
from unbraid.formats.readers.whatsapp.phrases import NOTICE

_COLON = re.compile(r":(?:\s|$)")
_OWN_LABEL = re.compile(r"[^\W\da-z]+ ?:\s*$|[^:]+: https://(?:maps\.|foursquare\.)")
"""A poll or a location, which starts with a label and a colon that are no part of the name."""
_TIGHT_NAME = re.compile(r"([^:]{0,39}[^:\d\s]):(?!//)\S")
_MOST_NAMES = 20_000


class Senders:
    """Tells `Name: text` from a notice with a colon in it, and finds the names that hold one."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._second_parts: dict[str, Counter[str]] = defaultdict(Counter)
        self._other_texts: dict[str, list[str]] = defaultdict(list)
        """For each first part, the first few lines that have no second."""
        self._tight: Counter[str] = Counter()
        """What stands before a colon that has no space after it."""
        self._names: dict[str, str | None] = {}
        self._by_number: dict[str, str] = {}

    def observe(self, line: str) -> None:
        first, *rest = _COLON.split(line[:200], 2)
        if rest and (first in self._counts or len(self._counts) < _MOST_NAMES):
            self._counts[first] += 1
            seconds = self._second_parts[first]
            fits = len(rest) == 2 and len(rest[0]) <= 40 and "\u200e" not in rest[0]
            if fits and len(seconds) < 50 and not _OWN_LABEL.match(": ".join(rest)):
                seconds[rest[0]] += 1
            elif len(self._other_texts[first]) < 20:
                self._other_texts[first].append(rest[0][:50])
        elif not rest and len(self._tight) < _MOST_NAMES and (tight := _TIGHT_NAME.match(line)):
            self._tight[tight[1]] += 1

    def speaks(self, line: str) -> bool:
        speaker, body = self.split(line)
        return speaker is not None and not body.startswith("\u200e")

    def split(self, line: str) -> tuple[str | None, str]:
        first, colon, text = line.partition(":")
        if colon and text[:1].strip() and (first in self._counts or self._is_tight_name(first)):
            name = self._name(first)
            return (name, text) if name else (None, line)
        first, *rest = _COLON.split(line, 1)
        if not rest or self._ends_in_name(first, rest[0]):
            return None, line
        if self._is_half_a_name(first):
            second, *rest = _COLON.split(rest[0], 1)
            first = f"{first}: {second}"
        name = self._name(first) if rest else None
        return (name, rest[0]) if name else (None, line)

    def _is_tight_name(self, written: str) -> bool:
        return self._tight[written] > 1 or (
            written in self._tight and looks_like_name(without_marks(written))
        )

    def _is_half_a_name(self, first: str) -> bool:
        """Every line that starts so goes on with one of a few second parts, as a sender or in a notice."""
        seconds = self._second_parts.get(first)
        if not seconds or 2 * len(seconds) > seconds.total():
            return False
        starts = tuple(f"{second} " for second in seconds)
        notices = self._counts[first] - seconds.total()
        others = self._other_texts[first]
        return notices == len(others) < seconds.total() and all(text.startswith(starts) for text in others)

    def _ends_in_name(self, before: str, after: str) -> bool:
        """A notice such as "Ines added Choir: Bo"."""
        if self._counts[before] > 2 or len(before) > 200:
            return False
        ends = (before[space.end() :] for space in re.finditer(" ", before))
        return any(
            self._is_half_a_name(end) and after.startswith(tuple(self._second_parts[end])) for end in ends
        )

    def with_names(self, text: str) -> str:
        """A mention by telephone number, written as that sender is."""
        if "@" not in text or not self._by_number:
            return text
        return re.sub(r"@(\d{7,15})\b", lambda found: "@" + self._by_number.get(found[1], found[1]), text)

    def _name(self, written: str) -> str | None:
        if written in self._names:
            return self._names[written]
        name = " ".join(without_marks(written).lstrip("~").split())
        if re.fullmatch(r"\+[\d ()\u2011-]+", name):
            self._by_number[re.sub(r"\D", "", name)] = name
        found = None if self._is_notice(written, name) else name
        if written in self._counts:
            self._names[written] = found
        return found

    def _is_notice(self, written: str, name: str) -> bool:
        inside_quotes = name.count('"') % 2 or sum(map(name.count, "“”„«»「」")) % 2
        if inside_quotes or len(name) > 100 or NOTICE.search(name):
            return True
        if self._counts[written] > 2:
            return False
        # Someone known, and then a few words in lower case: "Ines gave the group the title Plan: B".
        words = written.lstrip(MARKS).split(" ")
        starts = (count for count in range(1, len(words) - 1) if " ".join(words[:count]) in self._counts)
        return len(words) > 8 or any(
            sum(map(str.islower, islice(words, count, None))) > 2 for count in starts
        )
