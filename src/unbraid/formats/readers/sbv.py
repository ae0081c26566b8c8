"""SubViewer files: the chat of a Google Meet recording, or plain captions."""

import re
from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import offset_time, read_cues, read_turns, seconds

_TIMING = re.compile(r"(\d{1,3}:\d\d:\d\d\.\d{1,3}),(\d{1,3}:\d\d:\d\d\.\d{1,3})\s*")
_CHAT_LINE = re.compile(r"(.{1,80}?):(?:\s+|$)(.*)", re.DOTALL)


def recognises(source: Source) -> bool:
    return any(map(_TIMING.fullmatch, source.head_lines(3)))


def read(source: Source, context: Context) -> Iterator[Message]:
    if not all(cue.lines and _CHAT_LINE.match(cue.lines[0]) for cue in read_cues(source, _TIMING)):
        yield from read_turns(source, context, _TIMING, names_persist=True)
        return
    for cue in read_cues(source, _TIMING, context):
        if said := _CHAT_LINE.match("\n".join(cue.lines)):
            yield Message(said[2], speaker=said[1], time=offset_time(seconds(cue.start)))
