"""Discord, as DiscordChatExporter writes it in plain text: no ids and no replies."""

import re
from collections import defaultdict
from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.dates.times import BETWEEN, CLOCK, DATE
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.marks import without_marks
from unbraid.formats.parsing.spool import in_time_order
from unbraid.formats.readers.discord.markup import (
    channel_name,
    file_labels,
    kind_from_text,
    readable,
    thread_name,
    titled,
)

_RULE = re.compile(r"={30,}\s*")
_HEADER = re.compile(rf"\[(?P<stamp>(?P<date>{DATE}){BETWEEN}{CLOCK})\] (?P<name>.+)")
_BLOCKS = ("{Attachments}", "{Embed}", "{Stickers}", "{Reactions}", "{Forwarded Message}")


def recognises(source: Source) -> bool:
    return re.match(r"\s*+={30,}+\s++Guild: .*+\s++Channel: ", source.head) is not None


def read(source: Source, context: Context) -> Iterator[Message]:
    banner = dict(line.strip().partition(": ")[::2] for line in reversed(source.head_lines(4)))
    source.title = channel_name(source.path, context, banner.get("Guild", ""), banner.get("Channel", ""))
    return titled(in_time_order(_messages(source, context)), lambda: thread_name(banner.get("Channel", "")))


def _header(line: str) -> re.Match[str] | None:
    return (
        _HEADER.fullmatch(without_marks(line).rstrip().removesuffix(" (pinned)")) if "[" in line[:3] else None
    )


def _messages(source: Source, context: Context) -> Iterator[Message]:
    calendar = Calendar(
        source,
        context,
        lambda: (found["date"] for found in map(_header, source.lines()) if found),
        guess=True,
    )
    speaker, time, after_blank = "", None, True
    lines: list[str] = []
    for line in source.lines():
        if after_blank and (header := _header(line)) and (written := _time(header["stamp"], calendar)):
            if speaker:
                yield _message(speaker, time, lines)
            speaker, time, lines = header["name"], written, []
        elif speaker:
            lines.append(line)
        after_blank = not line.strip() or (not speaker and bool(_RULE.fullmatch(line)))
    filled = [index for index, line in enumerate(lines) if line.strip()][-3:]
    if len(filled) == 3 and _RULE.fullmatch(lines[filled[0]]) and _RULE.fullmatch(lines[filled[2]]):
        del lines[filled[0] :]  # the closing banner
    if speaker:
        yield _message(speaker, time, lines)


def _time(stamp: str, calendar: Calendar) -> str | None:
    """None for a pasted line that only looks like a header."""
    try:
        return calendar.iso(stamp)
    except ValueError:
        return None


def _message(speaker: str, time: str | None, lines: list[str]) -> Message:
    blocks: dict[str, list[str]] = defaultdict(list)
    block = ""
    for line in lines:
        if line.rstrip() in _BLOCKS:
            block = line.rstrip()
        else:
            blocks[block].append(line)
    texts = ("\n".join(blocks[name]).strip() for name in ("", "{Forwarded Message}", "{Embed}"))
    text = readable(next(filter(None, texts), ""), {})
    media = file_labels(blocks["{Attachments}"] + blocks["{Stickers}"])
    return Message(text or media, speaker=speaker, time=time, kind=kind_from_text(text, media))
