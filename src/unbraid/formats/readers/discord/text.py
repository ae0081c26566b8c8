"""Discord, as DiscordChatExporter writes it in plain text: no ids and no replies."""

import re
from collections import defaultdict
from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.dates.times import BETWEEN, CLOCK, DATE
from unbraid.formats.inputs.source import Source
from unbraid.formats.readers.discord.markup import file_labels, kind_from_text, readable

_RULE = re.compile(r"={30,}\s*")
_HEADER = re.compile(rf"\[(?P<stamp>(?P<date>{DATE}){BETWEEN}{CLOCK})\] (?P<name>.+?)(?: \(pinned\))?\s*")
_BLOCKS = ("{Attachments}", "{Embed}", "{Stickers}", "{Reactions}", "{Forwarded Message}")


def recognises(source: Source) -> bool:
    return re.match(r"\s*={30,}\s+Guild: .*\s+Channel: ", source.head) is not None


def read(source: Source, context: Context) -> Iterator[Message]:
    calendar = Calendar(
        source,
        context,
        lambda: (found["date"] for found in map(_HEADER.fullmatch, source.lines()) if found),
        guess=True,
    )
    speaker, time, after_blank = "", None, True
    lines: list[str] = []
    for line in source.lines():
        if after_blank and (header := _HEADER.fullmatch(line)):
            if speaker:
                yield _message(speaker, time, lines)
            speaker, time, lines = header["name"], calendar.iso(header["stamp"]), []
        elif speaker:
            lines.append(line)
        elif line.startswith("Channel: ") and not source.title:
            source.title = line.removeprefix("Channel: ").rpartition(" / ")[2].strip()
        after_blank = not line.strip() or (not speaker and bool(_RULE.fullmatch(line)))
    written = [index for index, line in enumerate(lines) if line.strip()][-3:]
    if len(written) == 3 and _RULE.fullmatch(lines[written[0]]) and _RULE.fullmatch(lines[written[2]]):
        del lines[written[0] :]  # the closing banner
    if speaker:
        yield _message(speaker, time, lines)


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
