"""What DiscordChatExporter's four forms have in common."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import PurePath
from urllib.parse import unquote

from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch

_MARKUP = re.compile(
    r"<(@[!&]?|#)(\d+)>|<a?(:\w+:)\d+>|<t:(-?\d+)(?::\w)?>|<(/[\w -]+):\d+>|<(https?://[^\s<>]+)>"
)
_STOCK_TEXT = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Changed the channel icon|Left the group"
    r"|(?:Added .+ to|Removed .+ from) the group|Started a call that lasted .+)\."
    r"|Changed the channel name: .+"
)
_EXPORT_NAME = re.compile(r".* - (.+?) \[(\d{6,})\]")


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
