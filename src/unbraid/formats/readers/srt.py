"""SubRip subtitles. Speakers are `Name:` or `[Name]` by habit alone."""

from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import ARROW, read_turns


def recognises(source: Source) -> bool:
    return any(map(ARROW.fullmatch, source.head_lines(6)))


def read(source: Source, context: Context) -> Iterator[Message]:
    return read_turns(source, context, ARROW, names_persist=True)
