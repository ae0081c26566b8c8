"""The readers, built in and installed, and the choice among them."""

import logging
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import Protocol, cast

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source

logger = logging.getLogger(__name__)

ENTRY_POINT_GROUP = "unbraid.readers"

# Tried in this order, from the most telling content to the least.
BUILT_IN = {
    "xlsx": "xlsx",
    "parquet": "parquet",
    "telegram-html": "telegram_html",
    "discord": "discord.json",
    "telegram": "telegram",
    "matrix": "matrix",
    "slack": "slack.export",
    "convokit": "convokit",
    "messenger": "messenger.json",
    "instagram-old": "messenger.old_instagram",
    "teams-graph": "teams.graph",
    "google-chat": "google_chat",
    "youtube": "youtube",
    "twitch": "twitch.json",
    "signal": "signal",
    "zulip": "zulip.export",
    "zulip-api": "zulip.api",
    "mattermost": "mattermost",
    "wechat": "wechat.records",
    "claude": "claude",
    "discord-package": "discord.package",
    "whisper": "whisper",
    "roles": "roles",
    "jsonl": "jsonl",
    "discord-html": "discord.html",
    "discord-text": "discord.text",
    "discord-csv": "discord.csv",
    "messenger-html": "messenger.html",
    "kakaotalk": "kakaotalk",
    "line": "line",
    "imessage": "imessage",
    "webvtt": "webvtt",
    "srt": "srt",
    "sbv": "sbv",
    "zoom-chat": "zoom.chat",
    "zoom-captions": "zoom.captions",
    "teams-pane": "teams.pane",
    "teams-word": "teams.word",
    "meet": "meet",
    "wechat-text": "wechat.text",
    "twitch-text": "twitch.text",
    "csv": "csv",
    "whatsapp": "whatsapp.export",
    "irc": "irc",
    "transcript": "transcript",
}
"""Each format's module under `readers`."""


class Reader(Protocol):
    """A format. A module with these two functions will do. It may also have:

    - `LOOSE = True`, if other text can pass for it. Its claim then holds only if what it reads from the
      start of the file is plausible as a chat.
    - `exports(folder)`, which gives the paths of each export in a folder that it recognises. Each is read
      apart, and the other files go to the other readers. Without it, the reader has the whole folder.
    """

    def recognises(self, source: Source) -> bool:
        """Decide from `source.head` or, for a folder or archive, from `source.files`."""

    def read(self, source: Source, context: Context) -> Iterable[Message]:
        """Give new messages, in true order. An empty `id` or `channel` is filled in later."""


def format_names() -> list[str]:
    """The names that `read` takes as its `format`."""
    return list(dict.fromkeys([*_installed(), *BUILT_IN]))


def reader_named(name: str) -> Reader:
    if name in _installed():
        return _installed()[name]
    if name not in BUILT_IN:
        raise InputError(f"There is no format {name!r}. --format takes {', '.join(format_names())}.")
    return _built_in(name)


@cache
def _built_in(name: str) -> Reader:
    return cast(Reader, import_module(f"unbraid.formats.readers.{BUILT_IN[name]}"))


def recognising(source: Source) -> Iterator[str]:
    """The formats that claim this input, best first."""
    return (name for name in format_names() if reader_named(name).recognises(source))


@cache
def _installed() -> dict[str, Reader]:
    from importlib.metadata import entry_points

    readers = {}
    for entry in entry_points(group=ENTRY_POINT_GROUP):
        try:
            readers[entry.name] = entry.load()
        except Exception as error:  # One broken package must not stop every other format.
            logger.warning("The reader %r (%s) cannot be loaded: %s", entry.name, entry.value, error)
    return readers
