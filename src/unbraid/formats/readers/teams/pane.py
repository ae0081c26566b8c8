"""Text copied from Teams' transcript pane, with `Name 1 minute 9 seconds` above each entry."""

import re
from collections.abc import Iterable, Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import OFFSET, spoken, turns_of
from unbraid.formats.parsing.speakers import looks_like_name
from unbraid.formats.readers.teams.notices import is_notice

LOOSE = True

_UNITS = (
    r"(?:hour|stunde|hora|heure|or[ae]|uur|uren|tim|tunti|godz|hodin|час|saat)[^\W\d]{0,4}|時間|小[时時]|시간",
    r"(?:min|минут|dakika)[^\W\d]{0,6}|分[間钟鐘]?|분",
    r"(?:se[ckg]|секунд|saniye)[^\W\d]{0,7}|秒[間钟]?|초",
)
_SPAN = r"(?=\d)" + "".join(rf"(?:(\d\d?) ?(?i:{unit}),? ?)?" for unit in _UNITS)
_HEADER = re.compile(rf"(.{{1,100}}?) {_SPAN}")
# The pane shows a clock beside the words for it; a copy runs the two together, or drops the units.
_CLOCK_LINE = re.compile(rf"{_SPAN}(?:{OFFSET})?|[\d ]{{0,8}}{OFFSET}")
_LONGEST_LINE = 160


def recognises(source: Source) -> bool:
    lines = list(_lines(source.head_lines()))
    headers = [(n, header) for n, line in enumerate(lines) if (header := _header(line))]
    under_name = any(_name_block(lines[max(0, n - 3) : n])[0] == header[1] for n, header in headers)
    in_full = sum(bool(header[3] and header[4]) and looks_like_name(header[1]) for _, header in headers)
    return under_name or in_full >= max(3, len(lines) / 4)


def read(source: Source, context: Context) -> Iterator[Message]:
    entries = _entries(source, context)
    return turns_of((spoken(name, start, start, " ".join(said)) for name, start, said in entries), context)


def _entries(source: Source, context: Context) -> Iterator[tuple[str, int, list[str]]]:
    names: dict[str, str] = {}
    """Each speaker by the header's word for them, which is `@1` for one who was not identified."""
    speaker, start = "", 0
    said: list[str] = []
    for line in _lines(source.lines()):
        header = _header(line) if said or not speaker else None
        if header and (block := _name_block(said))[0]:
            names[header[1]] = block[0]
            del said[-block[1] :]
            if len(said) > 1 and _are_initials(said[-1], block[0]):
                said.pop()
        elif header and header[3] and header[4] and looks_like_name(header[1]):
            names.setdefault(header[1], header[1])
        if header and header[1] in names:
            if speaker:
                yield speaker, start, said
            else:
                context.skip("lines of heading or footer", len(said))
            hours, minutes, seconds = (int(count or 0) for count in header.groups()[1:])
            speaker, start, said = names[header[1]], hours * 3600 + minutes * 60 + seconds, []
        elif is_notice(line) and (said or not speaker):
            context.skip("lines of heading or footer")
        else:
            said.append(line)
    if speaker:
        yield speaker, start, said


def _lines(lines: Iterable[str]) -> Iterator[str]:
    return filter(None, (" ".join(line.split()) for line in lines))


def _header(line: str) -> re.Match[str] | None:
    if len(line) > _LONGEST_LINE or _CLOCK_LINE.fullmatch(line):
        return None
    return _HEADER.fullmatch(line)


def _name_block(above: list[str]) -> tuple[str, int]:
    """The name in the lines that show a change of speaker, and how many lines they are."""
    for size in (3, 2):
        if len(above) >= size and all(map(_CLOCK_LINE.fullmatch, above[1 - size :])):
            return above[-size], size
    return "", 0


def _are_initials(line: str, name: str) -> bool:
    return len(line) <= 3 and all(letter in name.upper() for letter in line)
