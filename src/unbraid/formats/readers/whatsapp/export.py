"""WhatsApp's text export, from Android or iOS, in any locale."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.dates.times import BETWEEN, CLOCK, DATE, clock_time
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.marks import without_marks
from unbraid.formats.readers.whatsapp.phrases import classify
from unbraid.formats.readers.whatsapp.senders import Senders

LOOSE = True

_END = r"(?P<end>\]\s?(?:- )?|\s[-–](?:\s|$)|: )"
_HEADERS = (
    re.compile(rf"(?P<start>\[?)(?P<date>{DATE}){BETWEEN}(?P<clock>{CLOCK}){_END}"),
    re.compile(rf"(?P<start>\[?)(?P<clock>{CLOCK}),? (?P<date>{DATE}){_END}"),
    re.compile(rf"(?P<start>)(?P<date>{DATE}) - (?P<clock>{CLOCK})(?P<end>; )"),  # WhatsApp Viewer
)
_TITLE = re.compile(
    r"(?:WhatsApp[ -]Chat (?:with|mit|met|-)|(?:Chat de|Conversa do|Discussion|Chat) WhatsApp (?:con|com"
    r"|avec)) "
    r"(.+?)(?: ?\(\d+\))?(?:\.txt|\.zip)?"
)
_FAR_EARLIER = timedelta(days=2)
_LONGEST_EXCERPT = 200
_iso_day = lru_cache(maxsize=16)(date.isoformat)


class _Shape(NamedTuple):
    opening: str
    closing: str
    date: str
    clock_length: int
    clock_has_words: bool


@dataclass(slots=True)
class _Entry:
    """A header and the lines below it."""

    place: int
    date: str
    clock: str
    header: str
    lines: list[str]


def recognises(source: Source) -> bool:
    layout = _layout(source)
    if layout is None:
        return False
    bodies = [entry.lines[0] for entry in layout.entries(source.head_lines())]
    # IRC clients write such times too, but no `Name:` after them.
    spoken = sum(bool(re.match(r"(?!<\S+> |\*+ |-\S*- )[^\t]{1,100}?:", body)) for body in bodies)
    irc = sum(bool(re.match(r"\s*(?:<\S+>|\*+|-!-|[→←⇐])\s", body)) for body in bodies)
    # A large group may open with hundreds of notices. Android writes no seconds, as logs do.
    is_named = "whatsapp" in source.name.lower() or source.path.name == "_chat.txt"
    return spoken > irc or (
        not irc and layout.shape.closing == "-" and (is_named or layout.shape.clock_length == len("17:01"))
    )


def read(source: Source, context: Context) -> Iterator[Message]:
    layout = _layout(source)
    if layout is None:
        raise source.error("no line starts with a date and a time as WhatsApp writes them. Check --format.")
    titles = (_TITLE.fullmatch(without_marks(name)) for name in (source.path.name, source.path.parent.name))
    source.title = next((title[1] for title in titles if title), "")
    senders, dates = Senders(), [""]
    for entry in layout.entries(source.lines()):
        senders.observe(entry.lines[0])
        if entry.date != dates[-1]:
            dates.append(entry.date)
    calendar = Calendar(source, context, lambda: dates[1:], guess=True)
    is_ios = layout.shape.opening == "[" or layout.shape.closing == ":"
    entries = layout.entries(source.lines(), context, source.name)
    for day, entry in _without_excerpts(entries, calendar, senders, source, context):
        speaker, entry.lines[0] = senders.split(entry.lines[0])
        body = "\n".join(entry.lines).rstrip()
        if speaker is None:
            kind, text = "system", without_marks(body).strip()
        else:
            kind, text = classify(body, is_ios, entry.header.startswith("\u200e"))
            # A notice may stand under the name of the group.
            speaker = None if kind == "system" and is_ios else speaker
        time = f"{_iso_day(day)}T{entry.clock}"
        yield Message(senders.with_names(text), speaker=speaker, time=time, kind=kind)


@dataclass(frozen=True)
class _Layout:
    """The shape of the file's own headers. A pasted excerpt usually has another."""

    pattern: re.Pattern[str]
    shape: _Shape

    def entries(
        self, lines: Iterable[str], context: Context | None = None, name: str = ""
    ) -> Iterator[_Entry]:
        entry = None
        for place, line in enumerate(lines, 1):
            start = line[:80]
            visible = without_marks(start)
            found = self.pattern.match(visible)
            if found and _shape(found, clock := _clock(found["clock"])) == self.shape:
                if entry:
                    yield entry
                end = found.end() if visible == start else _end_of_header(line, found.end())
                entry = _Entry(place, found["date"], clock, line[:end], [line[end:]])
            elif entry:
                entry.lines.append(line)
                if found and context:
                    context.warn(f"{name}, line {place:,}", _PASTED)
            elif context and line.strip():
                context.skip("lines above the first message")
        if entry:
            yield entry


_PASTED = (
    "a line that starts like a message has another layout or a far earlier date; such lines are kept as "
    "pasted text."
)


def _layout(source: Source) -> _Layout | None:
    for line in source.head_lines(10):
        for pattern in _HEADERS:
            found = pattern.match(without_marks(line[:80]))
            if (
                found
                and bool(found["start"]) == found["end"].startswith("]")
                and (clock := _clock(found["clock"]))
            ):
                return _Layout(pattern, _Shape(*_shape(found, clock)))
    return None


def _shape(header: re.Match[str], clock: str) -> tuple[str, str, str, int, bool]:
    start, end, written_date, written_clock = header.group("start", "end", "date", "clock")
    has_words = not (written_clock[0].isdigit() and written_clock[-1].isdigit())
    return start, end.strip().replace("–", "-"), _date_shape(written_date), len(clock), has_words


@lru_cache(maxsize=1024)
def _date_shape(written: str) -> str:
    """Its punctuation, and the place of a long year."""
    return re.sub(r"\w+\.?(?= )|\w", "", re.sub(r"\d{4}", "#", written))


@lru_cache(maxsize=2048)
def _clock(written: str) -> str:
    try:
        return clock_time(written)
    except ValueError:
        return ""


def _end_of_header(line: str, visible: int) -> int:
    """The header was matched without direction marks; find its end in the line that has them."""
    end = visible
    while missing := visible - len(without_marks(line[:end])):
        end += missing
    return end


def _without_excerpts(
    entries: Iterator[_Entry], calendar: Calendar, senders: Senders, source: Source, context: Context
) -> Iterator[tuple[date, _Entry]]:
    """Give a short run of far earlier entries back to the message that they were pasted into."""
    current: tuple[date, _Entry] | None = None
    suspects: list[tuple[date, _Entry]] = []
    # Two days, so that one message with a wrong date cannot make the rest look early.
    recent: list[date] = []

    def paste_suspects() -> None:
        assert current is not None
        context.warn(f"{source.name}, line {suspects[0][1].place:,}", _PASTED)
        for _, pasted in suspects:
            current[1].lines += [pasted.header + pasted.lines[0], *pasted.lines[1:]]
        suspects.clear()

    for entry in entries:
        source.place = entry.place
        if current and not suspects and entry.date == current[1].date and recent == [current[0]] * 2:
            yield current  # the usual case, kept quick
            current = current[0], entry
            continue
        day = calendar.day(entry.date)
        if day is None and (current is None or context.options.date_order):
            raise source.error(
                f"{entry.date!r} is not a date in this order of day and month. Check --date-order."
            )
        if day is None or (
            recent and min(recent) - day > _FAR_EARLIER and (suspects or senders.speaks(entry.lines[0]))
        ):
            suspects.append((day or date.min, entry))
            if len(suspects) <= _LONGEST_EXCERPT:
                continue
            if any(day == date.min for day, _ in suspects):
                raise source.error(f"{entry.date!r} does not fit the other dates. Check --date-order.")
            assert current is not None
            yield from [current, *suspects[:-1]]
            current, recent, suspects[:] = suspects[-1], [], []
            continue
        if suspects:
            paste_suspects()
        if current:
            yield current
        current = day, entry
        if recent[-2:] != [day, day] and senders.speaks(entry.lines[0]):
            recent = [*recent[-1:], day]
    if suspects:
        paste_suspects()
    if current:
        yield current
