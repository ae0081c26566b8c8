"""Plain transcripts: `Name: text` lines as Google Meet writes them, or a name and a time above each turn."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import clock_time
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.cues import OFFSET, offset_time, seconds
from unbraid.formats.parsing.speakers import Speakers, looks_like_name

LOOSE = True

_TIME = rf"[\[(]?({OFFSET}(?:\s?[AP]M)?)(?: ?(?:-->|[-–]) ?{OFFSET})?[\])]?"
"""An offset, a wall clock, or the start of a span."""
_BARE_TIME = re.compile(_TIME)
_TIME_FIRST = re.compile(rf"{_TIME}\s++(?:[-–]\s++)?(.+)")
_TIME_AFTER_NAME = re.compile(rf"([^:\[(]{{1,60}}?)\s*+(?=[\[(]){_TIME}\s?:(.*)")
_HEADINGS = (
    re.compile(rf"(?P<name>\S.{{0,60}}?)\s++(?P<time>{_TIME})"),
    re.compile(rf"(?P<time>{_TIME}) [-–] (?P<name>.{{1,60}})"),
)
_BOLD_NAME = re.compile(r"^(\*\*|__)(.{1,80}?)(?::\1|\1:|\1$|\1(?= [\[(]?\d))")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_START = "Transcript"
"""The line that ends Meet's title and list of attendees."""
_FOOTER = re.compile(
    r"(?:Meeting|Transcription) ended after \d|This editable transcript was computer generated"
    r"|Transcribed by https?://otter\.ai|.{1,60} (?:started|stopped) transcription$"
)

Line = tuple[str | None, str]
"""A time, if one was written, and the rest."""


def recognises(source: Source) -> bool:
    lines = [text for _, text in _lines(source.head_lines(), source) if text]
    counts = Speakers(lines).counts
    # Turns start at one margin. Settings and code are nested.
    margins = Counter(
        len(line) - len(line.lstrip())
        for line in source.head_lines()
        if line.lstrip().partition(":")[0] in counts
    )
    if 5 * max(margins.values(), default=0) < 4 * margins.total() and margins.total() > 5:
        return False
    turns = sum(counts.values())
    # Settings and mail headers are `key: value` too, but there no key comes back.
    recurs = turns > len(counts) or (turns == len(lines) > 1 and not any(map(str.islower, counts)))
    # So is source code, where such lines are few and in lower case.
    lower_case = sum(count for name, count in counts.items() if name.islower())
    least_share = 1 / 2 if 2 * lower_case > turns else 1 / 6
    return recurs and turns >= least_share * len(lines) and not source.head.lstrip().startswith(("{", "<"))


def read(source: Source, context: Context) -> Iterator[Message]:
    speakers = Speakers(text for _, text in _lines(source.lines(), source) if text)
    speaker = time = marked_time = None
    said: list[str] = []
    in_heading = any(text == _START for _, text in _lines(source.head_lines(15), source))
    for written_time, line in _lines(source.lines(), source):
        marked_time = written_time or marked_time
        name, text = (None, line) if in_heading else speakers.split(line)
        in_heading = in_heading and line != _START
        if name:
            if speaker:
                yield _message(speaker, time, said)
            speaker, time, marked_time, said = name, marked_time, None, [text]
        elif line and (speaker is None or _FOOTER.match(line)):
            context.skip("lines of heading or footer")
        elif line:
            said.append(line)
    if speaker:
        yield _message(speaker, time, said)


def _message(speaker: str, time: str | None, said: list[str]) -> Message:
    return Message("\n".join(said).strip(), speaker=speaker, time=time and _iso(time), single_thread=True)


def _lines(lines: Iterable[str], source: Source) -> Iterator[Line]:
    """Every layout as `Name: text`, with the time set apart."""
    is_markdown = re.search(r"^(?:\*\*|__|#+ )", source.head, re.MULTILINE) is not None
    head = source.head_lines()
    has_headings = sum(bool(_heading(line.strip(" *"))) for line in head) > sum(
        ": " in line[:40] for line in head
    )
    for line in lines:
        line = line.strip()
        if is_markdown:
            line = re.sub(r"^#+ | \{#[^{}]*\}$", "", line)
            line = _BOLD_NAME.sub(lambda bold: bold[2] + ":" * (":" in bold[0][-3:]), line)
            line = _ESCAPE.sub(r"\1", line.strip("*") if _FOOTER.match(line.strip("*")) else line)
        if bare := _BARE_TIME.fullmatch(line):
            yield bare[1], ""
        elif has_headings:
            yield _heading(line) or (None, line)
        elif (first := _TIME_FIRST.fullmatch(line)) and ":" in first[2][:80]:
            yield first[1], first[2]
        elif after := _TIME_AFTER_NAME.fullmatch(line):
            yield after[2], f"{after[1]}: {after[3]}"
        else:
            yield None, line


def _heading(line: str) -> Line | None:
    for found in filter(None, (pattern.fullmatch(line) for pattern in _HEADINGS)):
        time = _BARE_TIME.fullmatch(found["time"])
        if time and ":" not in found["name"] and looks_like_name(found["name"]):
            return time[1], f"{found['name']}: "
    return None


def _iso(time: str) -> str | None:
    try:
        return clock_time(time) if time.endswith("M") else offset_time(seconds(time))
    except ValueError:
        return None
