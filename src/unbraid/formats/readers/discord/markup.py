"""What DiscordChatExporter's four forms have in common."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import unquote

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.identity import amended

_MARKUP = re.compile(
    r"<(@[!&]?|#)(\d+)>|<a?(:\w+:)\d+>|<t:(-?\d+)(?::\w)?>|<(/[\w -]+):\d+>|<(https?://[^\s<>]+)>"
)
_STOCK_TEXT = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Changed the channel icon|Left the group"
    r"|(?:Added .+ to|Removed .+ from) the group|Started a call that lasted .+)\."
    r"|Changed the channel name: .+"
)
_EXPORT_NAME = re.compile(r".* - (.+?) \[(\d{6,})\]")
_CHANNEL_NAME = re.compile(r"[^\sA-Z]+")
_DISCORD_EPOCH_MS = 1_420_070_400_000
_THREAD_TYPES = ("10", "11", "12")


def readable(text: str, names: Mapping[str, str]) -> str:
    """Resolve what an export with formatting switched off leaves raw. `names` is by id."""

    def resolve(found: re.Match[str]) -> str:
        sign, id, emoji, seconds, command, link = found.groups()
        if seconds:
            with suppress(ValueError):
                return from_epoch(int(seconds))
        return sign[0] + names.get(id, id) if sign else emoji or command or link or found[0]

    return _MARKUP.sub(resolve, text) if "<" in text else text


def file_labels(links: Iterable[str]) -> str:
    """Files by name: their links are signed and soon expire."""
    names = (unquote(re.split(r"[/\\]", link.partition("?")[0].strip())[-1]) for link in links)
    return " ".join(f"[file: {name}]" for name in names if name)


def kind_from_text(text: str, media: str) -> str:
    """For the forms that record no type."""
    return "system" if _STOCK_TEXT.fullmatch(text) else "media" if media and not text else "message"


def channel_id_in(path: PurePath) -> str:
    """From an export's usual name, `Guild - Category - channel [id]`."""
    named = _EXPORT_NAME.match(path.name[:255])
    return named[2] if named else ""


def channel_name(path: PurePath, context: Context, server: str = "", heading: str = "") -> str:
    """From a heading such as `Category / forum / post`, whose end may hold a slash, or else the file."""
    named = _EXPORT_NAME.match(path.name[:255])
    name = heading.split(" / ", 2)[-1].strip() or (named[1] if named else "")
    if named and name.endswith(f" / {named[1]}"):
        name = named[1]
    return context.channel(name, named[2]) if named else context.channel_within(server, name)


def time_of_id(id: str) -> str:
    return from_epoch(((int(id) >> 22) + _DISCORD_EPOCH_MS) / 1000)


def is_thread(type: object) -> bool:
    return "thread" in str(type).lower() or str(type) in _THREAD_TYPES


def thread_name(heading: str) -> str | None:
    """From `Category / forum / post`. A category may hold a slash, but is seldom spelled like a channel."""
    parts = heading.strip().split(" / ", 2)
    return parts[2] if len(parts) == 3 and _CHANNEL_NAME.fullmatch(parts[1]) else None


def titled(messages: Iterable[Message], title: Callable[[], str | None]) -> Iterator[Message]:
    """A thread's file is a channel, whose first words take its name. `title` is asked once they are read."""
    rest = iter(messages)
    for message in rest:
        if message.kind != "system":
            yield amended(message, thread_title=title())
            break
        yield message
    yield from rest
