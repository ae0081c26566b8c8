"""Chapters for a person, for a program, and for a video player."""

import html
import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, islice
from typing import Any, TextIO

from unbraid.answers.chapters.finding import LONG_THREAD, VERSION, Chapter
from unbraid.core.errors import UnbraidError
from unbraid.formats.identity import DEFAULT_CHANNEL
from unbraid.outputs.records import json_line
from unbraid.text.escaping import for_markdown, for_terminal_line

log = logging.getLogger(__name__)

FORMS = ("text", "markdown", "jsonl", "vtt", "youtube")
_SPEAKERS_SHOWN = 4
_YOUTUBE_SHORTEST, _YOUTUBE_FEWEST = 10, 3
_NOTHING = (
    f"There is no meeting here, and no thread of {LONG_THREAD} messages that changes its subject. "
    "If the input is one conversation, add --single-thread."
)


def write_chapters(chapters: Iterable[Chapter], file: TextIO, form: str) -> None:
    """Write what `find_chapters` gave, as `text`, `markdown`, `jsonl`, `vtt` or `youtube`."""
    if form not in FORMS:
        raise UnbraidError(f"Chapters are written as {', '.join(FORMS)}, not as {form!r}.")
    runs = (list(run) for _, run in groupby(chapters, lambda chapter: (chapter.channel, chapter.thread)))
    if form in ("vtt", "youtube"):
        file.writelines((_vtt if form == "vtt" else _youtube)(_only_meeting(runs, form)))
        return
    is_first = True
    for run in runs:
        if form == "jsonl":
            file.writelines(json_line(as_row(chapter)) for chapter in run)
        else:
            file.write("" if is_first else "\n")
            file.writelines((_text if form == "text" else _markdown)(run))
        is_first = False
    if is_first:
        log.warning(_NOTHING)


def as_row(chapter: Chapter) -> dict[str, Any]:
    names = (
        "channel",
        "thread",
        "id",
        "title",
        "start",
        "end",
        "duration",
        "estimated",
        "speakers",
        "agenda_item",
    )
    row = {name: getattr(chapter, name) for name in names}
    return row | {"messages": [message.id for message in chapter.messages], "version": VERSION}


def _text(chapters: list[Chapter]) -> Iterator[str]:
    yield f"{_heading(chapters, for_terminal_line)}\n\n"
    starts = [_start(chapter) for chapter in chapters]
    width = max(map(len, starts))
    for start, chapter in zip(starts, chapters, strict=True):
        yield f"{start:>{width}}  {for_terminal_line(chapter.title)}\n"
        yield f"{'':{width}}  {for_terminal_line(' · '.join(_details(chapter)))}\n"


def _markdown(chapters: list[Chapter]) -> Iterator[str]:
    yield f"## {_heading(chapters, for_markdown)}\n\n"
    yield "| Start | Chapter | Length | Speakers |\n|--:|---|--:|---|\n"
    for chapter in chapters:
        cells = (_start(chapter), chapter.title, _length(chapter.duration), _speakers(chapter))
        yield f"| {' | '.join(map(for_markdown, cells))} |\n"


def _vtt(chapters: list[Chapter]) -> Iterator[str]:
    def stamp(seconds: float) -> str:
        whole, milliseconds = divmod(round(seconds * 1000), 1000)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{milliseconds:03}"

    yield "WEBVTT\n"
    for number, chapter in enumerate(chapters, 1):
        timing = f"{stamp(chapter.start if number > 1 else 0)} --> {stamp(chapter.end)}"
        yield f"\n{number}\n{timing}\n{html.escape(for_terminal_line(chapter.title), quote=False)}\n"


def _youtube(chapters: list[Chapter]) -> Iterator[str]:
    """YouTube wants the first at 0:00, and refuses a description that has angle brackets."""
    kept = [chapter for chapter in chapters if chapter.duration >= _YOUTUBE_SHORTEST + 1] or chapters[:1]
    if len(kept) < _YOUTUBE_FEWEST:
        log.warning("YouTube shows chapters only where there are three or more. Raise --topic-detail.")
    for number, chapter in enumerate(kept):
        title = for_terminal_line(chapter.title).replace("<", "‹").replace(">", "›")
        yield f"{_offset(chapter.start if number else 0)} {title}\n"


def _only_meeting(runs: Iterable[list[Chapter]], form: str) -> list[Chapter]:
    meetings = list(islice((run for run in runs if _is_meeting(run[0])), 2))
    if not meetings:
        raise UnbraidError(f"--to {form} takes a meeting. If the input is one, add --single-thread.")
    if len(meetings) > 1:
        names = " and ".join(repr(meeting[0].channel) for meeting in meetings)
        raise UnbraidError(
            f"--to {form} takes one meeting, and the input has {names}. Choose with --channel."
        )
    if meetings[0][0].estimated:
        log.warning("The transcript has no times, so these are estimates, at 150 words a minute.")
    return meetings[0]


def _is_meeting(chapter: Chapter) -> bool:
    return all(message.single_thread for message in chapter.messages[:1])


def _heading(chapters: list[Chapter], escape: Callable[[str], str]) -> str:
    first, count = chapters[0], f"{len(chapters)} chapter{'s' * (len(chapters) > 1)}"
    name = "" if first.channel == DEFAULT_CHANNEL else f"{escape(first.channel)}: "
    if not _is_meeting(first):
        size = sum(len(chapter.messages) for chapter in chapters)
        return f"{name}{count} in a thread of {size:,} messages"
    note = " (estimated: the transcript has no times)" * first.estimated
    return f"{name}{count}, {_length(chapters[-1].end - first.start)}{note}"


def _start(chapter: Chapter) -> str:
    if not _is_meeting(chapter) and (time := chapter.messages[0].time):
        return time[:16].replace("T", " ")
    return _offset(chapter.start)


def _offset(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def _length(seconds: float) -> str:
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    if hours >= 48:
        return f"{round(hours / 24)} days"
    return f"{hours} h {minutes:02} min" if hours else f"{minutes} min"


def _speakers(chapter: Chapter) -> str:
    others = len(chapter.speakers) - _SPEAKERS_SHOWN
    return ", ".join(chapter.speakers[:_SPEAKERS_SHOWN]) + (f" and {others} more" if others > 0 else "")


def _details(chapter: Chapter) -> Iterator[str]:
    yield _length(chapter.duration)
    if chapter.speakers:
        yield _speakers(chapter)
    if typed := sum(message.kind == "chat" for message in chapter.messages):
        yield f"{typed} in the chat"
