"""Discord, as DiscordChatExporter writes it in JSON."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import JsonCursor, first_record, head_keys
from unbraid.formats.parsing.spool import in_time_order
from unbraid.formats.readers.discord.markup import file_labels, is_thread, readable

_REPLY_TYPES = {"Reply", "Default", "19", "0"}
_SPEECH_TYPES = _REPLY_TYPES | {"20", "23", "ChatInputCommand", "ContextMenuCommand"}


def recognises(source: Source) -> bool:
    first = first_record(source)
    if not isinstance(first.get("channel"), dict) or "messages" not in first:
        return False
    return "guild" in first or head_keys(source) >= {"author", "content", "timestamp"}


def read(source: Source, context: Context) -> Iterator[Message]:
    header = first_record(source)
    guild, channel = header.get("guild") or {}, header.get("channel") or {}
    id = str(channel.get("id") or "")
    # A thread has the id of the message that it grew from, and belongs in that message's channel.
    root = id if is_thread(channel.get("type")) and channel.get("categoryId") else None
    if root:
        name = context.channel(channel.get("category") or "", str(channel["categoryId"]))
    else:
        name = context.channel(channel.get("name") or "", id)
    server = str(guild.get("id") or "0")
    link = id and f"https://discord.com/channels/{'@me' if server == '0' else server}/{id}/"
    names = {id: channel.get("name") or id}
    bot_names: dict[str, str] = {}

    def message(record: dict[str, Any]) -> Message:
        author = record.get("author") or {}
        for person in (author, *(record.get("mentions") or ())):
            if known := _name(person):
                names[str(person.get("id"))] = known
        speaker, speaker_id = _name(author), str(author.get("id") or "")
        if author.get("isBot") and speaker and bot_names.setdefault(speaker_id, speaker) != speaker:
            speaker_id += f"/{speaker}"  # A bridge speaks for many people under one id.
        text, media = readable(_text(record), names), _media(record)
        type = str(record.get("type", "Default"))
        if (
            str(record["id"]) == root
            and type in _SPEECH_TYPES
            and not text.startswith(title := channel.get("name") or "")
        ):
            text = f"{title}\n{text or media}".strip()  # A forum post's title is often the question itself.
        if type not in _SPEECH_TYPES:
            kind = "system"
        else:
            kind = "bot" if author.get("isBot") else "media" if media and not text else "message"
        return Message(
            text or media,
            id=str(record["id"]),
            channel=name,
            speaker=speaker,
            time=datetime.fromisoformat(record["timestamp"]).isoformat() if record.get("timestamp") else None,
            kind=kind,
            reply_to=_parent(record) if type in _REPLY_TYPES else None,
            thread_root=root,
            thread_title=(root and channel.get("name")) or None,
            speaker_id=speaker_id or None,
            permalink=f"{link}{record['id']}" if link else None,
        )

    cursor = JsonCursor(source)
    yield from in_time_order(source.each(message, cursor.records_under("messages")))
    cursor.finish()


def _name(person: dict[str, Any]) -> str | None:
    return person.get("nickname") or person.get("name")


def _parent(record: dict[str, Any]) -> str | None:
    reference = record.get("reference")
    if not reference or not reference.get("messageId"):
        return None
    # Older files show a forward only as a plain message that has a reference and nothing in it.
    is_empty = not (record.get("content") or record.get("embeds") or _media(record))
    is_forward = reference.get("type") in ("Forward", 1, "1") or record.get("forwardedMessage")
    if is_forward or (is_empty and record.get("type") == "Default"):
        return None
    return str(reference["messageId"])


def _text(record: dict[str, Any]) -> str:
    if record.get("content"):
        return record["content"]
    lines = [_text(record["forwardedMessage"])] if record.get("forwardedMessage") else []
    for embed in record.get("embeds") or ():
        lines += [embed.get("title") or "", embed.get("description") or ""]
        lines += [f"{field.get('name')}: {field.get('value')}" for field in embed.get("fields") or ()]
    return "\n".join(filter(None, lines))


def _media(record: dict[str, Any]) -> str:
    files, stickers = record.get("attachments"), record.get("stickers")
    if files:
        return file_labels(file.get("fileName") or file.get("url") or "" for file in files)
    if stickers:
        return " ".join(f"[sticker: {sticker.get('name')}]" for sticker in stickers)
    if record.get("forwardedMessage"):
        return _media(record["forwardedMessage"])
    return "[embed]" if record.get("embeds") else ""
