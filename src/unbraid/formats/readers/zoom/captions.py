"""Zoom's saved captions: `[Name] 10:25:04` above each one, by the wall clock."""

import re
from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import Cue, turns_of, voiced

_HEADING = re.compile(r"\[(.{1,200})\] (\d\d?:[0-5]\d:[0-5]\d)\s*")


def recognises(source: Source) -> bool:
    lines = source.head_lines(40)
    headings = [bool(_HEADING.fullmatch(line)) for line in lines]
    return any(headings[:3]) and len(lines) <= 4 * sum(headings) <= 3 * len(lines)


def read(source: Source, context: Context) -> Iterator[Message]:
    return turns_of(_cues(source, context), context)


def _cues(source: Source, context: Context) -> Iterator[Cue]:
    cue = None
    for line in source.lines():
        if heading := _HEADING.fullmatch(line):
            if cue:
                yield cue
            cue = Cue("", heading[2], heading[2], [voiced(heading[1])])
        elif cue:
            cue.lines.append(line)
        elif line.strip():
            context.skip("lines above the first caption")
    if cue:
        yield cue
