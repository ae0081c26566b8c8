"""WebVTT transcripts, as Teams and Zoom write them."""

from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import ARROW, read_turns


def recognises(source: Source) -> bool:
    # One of Teams' forms has no header.
    timings = [found[1] for line in source.head_lines(6) if (found := ARROW.fullmatch(line))]
    return source.head.lstrip()[:6].upper() == "WEBVTT" or any("," not in start for start in timings)


def read(source: Source, context: Context) -> Iterator[Message]:
    return read_turns(source, context, ARROW, names_persist=False)
