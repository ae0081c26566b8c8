"""Discord's own data package, which holds only the messages that its owner sent."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from pathlib import PurePath
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.layouts import BESIDE, companion
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import first_record, json_records
from unbraid.formats.parsing.ordering import by_time
from unbraid.formats.parsing.table import header_with, read_rows
from unbraid.formats.readers.discord.markup import file_labels, is_thread, readable, time_of_id, titled

_NAMES = ("messages.json", "messages.csv")
_FOLDER = re.compile(r"c?[0-9]{15,20}")
_COLUMNS = ("ID", "Timestamp", "Contents", "Attachments")


def recognises(source: Source) -> bool:
    if source.files:
        return any(recognises(file) for file in source.files.values() if _is_chat(file))
    return first_record(source).keys() >= set(_COLUMNS) or header_with(source, *_COLUMNS) is not None


def exports(folder: Source) -> Iterator[list[str]]:
    """Folders have translated names, so they are found by what they hold."""
    for home in dict.fromkeys(file.path.parent.parent for file in folder.files.values() if _is_chat(file)):
        top = home.parent if _owner(folder, home) else home
        yield [path for path, file in folder.files.items() if file.path.is_relative_to(top)]


def read(source: Source, context: Context) -> Iterator[Message]:
    context.warn(
        source.name,
        "Discord's data package holds one person's messages only, so there is no conversation to untangle. "
        "Export the channels with DiscordChatExporter.",
    )
    chats = list(filter(_is_chat, source.files.values()))
    context.skip(BESIDE, len(source.files) - len(chats))
    files = {file.path: file for file in source.files.values()}
    home = (chats or [source])[0].path.parent.parent
    owner, index = _owner(source, home), files.get(home / "index.json")
    names = next(json_records(index), {}) if index else {}
    for file in chats or [source]:
        details = files.get(file.path.with_name("channel.json")) or companion(file, "channel.json")
        about = {"id": file.path.parent.name.lstrip("c") if _is_chat(file) else ""}
        yield from _channel(file, about | (first_record(details) if details else {}), names, owner, context)
        file.forget_head()


def _is_chat(file: Source) -> bool:
    return file.path.name in _NAMES and _FOLDER.fullmatch(file.path.parent.name) is not None


def _owner(package: Source, home: PurePath) -> dict[str, Any]:
    """From the account's folder, beside that of the messages. Files deeper down have the same name."""
    files = (file for file in package.files.values() if file.path.name == "user.json")
    people = (first_record(file) for file in files if file.path.parent.parent == home.parent)
    return next((person for person in people if person.keys() >= {"id", "username"}), {})


def _channel(
    file: Source, about: dict[str, Any], names: dict[str, Any], owner: dict[str, Any], context: Context
) -> Iterator[Message]:
    id = str(about.get("id") or "")
    channel = context.channel(about.get("name") or str(names.get(id) or "").removesuffix("#0"), id)
    guild = (about.get("guild") or {}).get("id") or ("@me" if "recipients" in about else "")
    link = guild and id and f"https://discord.com/channels/{guild}/{id}/"
    header = header_with(file, *_COLUMNS)
    records: Iterable[Any] = read_rows(file, header, context) if header else json_records(file)
    messages = file.each(partial(_message, channel, link, owner), records)
    title = about.get("name") if is_thread(about.get("type")) else None
    return titled(by_time(messages, context, newest_first=True), lambda: title)


def _message(channel: str, link: str, owner: dict[str, Any], record: dict[str, Any]) -> Message:
    id, text = str(record["ID"]), readable(record.get("Contents") or "", {})
    if id.isdecimal():
        time = time_of_id(id)
    else:  # A spreadsheet has rounded the id.
        id, time = "", datetime.fromisoformat(record["Timestamp"]).isoformat()
    return Message(
        text or file_labels((record.get("Attachments") or "").split()) or "[unavailable]",
        id=id,
        channel=channel,
        speaker=owner.get("global_name") or owner.get("username") or "Me",
        time=time,
        kind="message" if text else "media",
        speaker_id=str(owner.get("id") or "") or None,
        permalink=f"{link}{id}" if link and id else None,
    )
