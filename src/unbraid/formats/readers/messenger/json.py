"""Messenger and Instagram as JSON: the account's download, and that of end-to-end encrypted chats."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.inputs.layouts import Layout
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.documents import listed, named
from unbraid.formats.parsing.json_stream import first_record, head_keys
from unbraid.formats.parsing.ordering import by_time
from unbraid.formats.readers.messenger.phrases import is_caption, kind_of

ATTACHMENTS = r"(?:photos|videos|gifs|audio|files)/.*"
_MEDIA = {
    "photos": "photo",
    "videos": "video",
    "gifs": "gif",
    "sticker": "sticker",
    "audio_files": "audio",
    "files": "file",
    "media": "media",
    "share": "share",
}


def _holds_chat(source: Source) -> bool:
    first, keys = first_record(source).keys(), head_keys(source)
    if first >= {"sender_name", "timestamp_ms"}:
        return "content" in keys and not first & {"id", "channel"}
    if "messages" not in first:
        return False
    is_thread = "participants" in first and bool(
        first & {"thread_path", "threadName"} or "sender_name" in keys
    )
    return is_thread or keys >= {"sender_name", "timestamp_ms"}


_LAYOUT = Layout(_holds_chat, chat=r"message(?:_\d+)?\.json", beside=ATTACHMENTS)
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    is_encrypted = "senderName" in head_keys(source)  # Those chats run from the oldest.
    return by_time(_messages(source, context), context, newest_first=not is_encrypted)


def _messages(source: Source, context: Context) -> Iterator[Message]:
    for file in _LAYOUT.chats(source, context):
        about = first_record(file)
        if "threadName" in about:
            name, _, number = str(about["threadName"]).rpartition("_")
            channel = context.channel(name if number.isdigit() else "", str(about["threadName"]))
        else:
            about = named(file, "title", "thread_path")
            # A chat keeps its folder's name when it moves from the inbox to the archive.
            id = str(about.get("thread_path") or "").rpartition("/")[2]
            channel = context.channel(_mended(str(about.get("title") or "")), id)
        yield from file.each(partial(_message, channel, context), listed(file, "messages"))


def _message(channel: str, context: Context, record: dict[str, Any]) -> Message | None:
    if "senderName" in record:
        speaker, text = record["senderName"] or "", record.get("text") or ""
    else:
        speaker, text = _mended(record.get("sender_name") or ""), _mended(record.get("content") or "")
    stamp = float(record.get("timestamp_ms") or record["timestamp"])
    text, kind = text.removesuffix(" (edited)"), kind_of(text, speaker)
    media = _media(record)
    if kind == "reaction":
        context.skip("reactions")
        return None
    if record.get("is_unsent") or record.get("isUnsent"):
        kind, text = "deleted", "This message was unsent."
    elif "call_duration" in record or record.get("type") in ("Call", "Subscribe", "Unsubscribe"):
        kind, text = "system", text or "[call]"
    elif not text or (media and is_caption(text)):
        kind, text = "media", media or "[unavailable]"
    return Message(
        text,
        channel=channel,
        speaker=speaker or None,
        time=from_epoch(stamp / 1000 if stamp > 10**11 else stamp),  # seconds until 2018
        kind=kind,
    )


def _media(record: dict[str, Any]) -> str:
    link = (record.get("share") or {}).get("link")
    if link:
        return f"[share: {_mended(link)}]"
    return " ".join(f"[{label}]" for key, label in _MEDIA.items() if record.get(key))


def _mended(text: str) -> str:
    """Meta escapes each byte of UTF-8 as a character of its own."""
    try:
        return text.encode("latin-1").decode()
    except UnicodeError:
        return text
