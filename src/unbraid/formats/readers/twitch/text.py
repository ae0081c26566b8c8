"""The chat of a Twitch broadcast, as TwitchDownloader writes it in text."""

import re
from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import on_day
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import offset_time, seconds
from unbraid.formats.parsing.entries import entries
from unbraid.formats.readers.twitch.phrases import kind_of

LOOSE = True

_LINE = re.compile(
    r"\[(?:(\d{4}-\d\d-\d\d) (\d\d:[0-5]\d:[0-5]\d) UTC|(\d\d?:[0-5]\d:[0-5]\d))\] (\w{2,25}):(?: |$)(.*)"
)
_LEAST_VIEWERS = 8


def recognises(source: Source) -> bool:
    lines = source.head_lines()
    found = [match for line in lines if (match := _LINE.fullmatch(line))]
    names = {match[4] for match in found}
    if not found or len(found) < 0.9 * len(lines) or all(map(str.isupper, names)):  # the levels of a log
        return False
    # A transcript may have offsets too, but it has few speakers.
    return bool(found[0][1]) or (len(found[0][3]) == len("0:01:23") and len(names) >= _LEAST_VIEWERS)


def read(source: Source, context: Context) -> Iterator[Message]:
    return source.each(_message, entries(source.lines(), _LINE.fullmatch, context))


def _message(entry: tuple[re.Match[str], list[str]]) -> Message:
    (day, clock, offset, speaker, first), below = entry[0].groups(), entry[1]
    text = "\n".join([first, *below]).strip()
    time = on_day(day, f"{clock}+00:00") if day else offset_time(seconds(offset))
    return Message(text, speaker=speaker, time=time, kind=kind_of(text, speaker))
