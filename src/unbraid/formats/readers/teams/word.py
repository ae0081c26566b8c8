"""Teams' Word transcript, or that document as text or Markdown, with `Name   0:03` above each turn."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import offset_time, seconds
from unbraid.formats.parsing.entries import entries
from unbraid.formats.parsing.markdown import without_markdown
from unbraid.formats.parsing.speakers import looks_like_name
from unbraid.formats.readers.teams.notices import is_notice

LOOSE = True

_HEADING = re.compile(r"(?:([^\s:][^:]{0,99}?)(\s{1,8}))?((?:\d\d?:)?\d\d?:[0-5]\d)(?![\d:])(.*)")
_OPENING = re.compile(r".{0,200}-\d{8}_\d{6}.{0,60}|(?:\d\d? ?h ?)?\d\d? ?m(?:in)? ?\d\d? ?s")
_BEFORE_A_TIME = ("at", "by", "about", "around", "until", "maybe", "say")


class _Heading(NamedTuple):
    name: str
    time: str
    is_marked: bool
    """By the three spaces or the bold type that Teams gives it."""
    speech: str
    """Some converters drop the line break after it."""


def recognises(source: Source) -> bool:
    lines = list(map(without_markdown, source.head_lines()))
    headings = [heading for line in lines if (heading := _heading(line)) and heading.name]
    is_teams = any(is_notice(text) or _OPENING.fullmatch(text) for text, _ in lines)
    wide = sum(f"{name}   {time}" in source.head for name, time, *_ in headings)
    labelled = sum(": " in text[:40] for text, _ in lines)
    return bool(is_teams and headings and 4 * len(headings) > labelled) or wide >= max(3, len(lines) / 10)


def read(source: Source, context: Context) -> Iterator[Message]:
    headings = filter(None, map(_heading, map(without_markdown, source.lines())))
    counts = Counter((heading.name, heading.is_marked) for heading in headings)
    are_marked = 2 * sum(count for (_, is_marked), count in counts.items() if is_marked) > counts.total()

    def heading_in(line: str) -> _Heading | None:
        heading = _heading(without_markdown(line))
        if heading is None or heading.is_marked or not heading.name:
            return heading
        # A line of speech may end in a time of day.
        recurs = counts[heading.name, False] > 1 and not are_marked
        return heading if counts[heading.name, True] or recurs or _could_be_name(heading.name) else None

    for heading, below in entries(source.lines(), heading_in, context):
        lines = [text for text, _ in map(without_markdown, below) if text]
        said = [line for line in lines if not is_notice(line)]
        context.skip("lines of heading or footer", len(lines) - len(said))
        if text := "\n".join([heading.speech, *said]).strip():
            time = offset_time(seconds(heading.time))
            yield Message(text, speaker=heading.name or None, time=time, single_thread=True)
        else:
            context.skip("empty turns")


def _heading(line: tuple[str, bool]) -> _Heading | None:
    text, has_bold = line
    found = _HEADING.fullmatch(text)
    if found is None:
        return None
    name, gap, time, speech = found.groups("")
    is_marked = bool(name) and (has_bold or len(gap) > 2 or "\t" in gap)
    is_date = re.search(r"\d{4}", name) and not is_marked
    if is_date or (speech and not is_marked) or re.fullmatch(r"(?i) ?[ap]\.?m\.?", speech):
        return None
    return _Heading(name, time, is_marked, speech.strip())


def _could_be_name(name: str) -> bool:
    return looks_like_name(name) and name.lower() not in _BEFORE_A_TIME and not name.endswith((",", "."))
