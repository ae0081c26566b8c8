"""Zulip's messages as its API gives them, and as zulip-archive keeps them in `STREAM/TOPIC.json`."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any
from urllib.parse import unquote

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.documents import listed
from unbraid.formats.parsing.json_stream import first_record, head_keys, json_values
from unbraid.formats.readers.zulip.markup import from_html, from_markdown
from unbraid.formats.readers.zulip.topics import kind_of, permalink, threaded, topic_name

_STREAM_FOLDER = re.compile(r"(\d+)-?(\D.*)")


def recognises(source: Source) -> bool:
    return head_keys(source) >= {"sender_full_name", "timestamp", "content", "id"}


def read(source: Source, context: Context) -> Iterator[Message]:
    records = listed(source, "messages") if "messages" in first_record(source) else json_values(source)
    return threaded(source.each(partial(_message, _archived(source), context), records), context)


def _archived(file: Source) -> dict[str, Any]:
    """An archive's records leave the stream and the topic to their path, escaped with dots."""
    stream = _STREAM_FOLDER.fullmatch(file.path.parent.name)
    if stream is None:
        return {}
    name, topic = (unquote(part.replace(".", "%")) for part in (stream[2], file.path.stem))
    return {"stream_id": stream[1], "display_recipient": name, "subject": topic}


def _message(place: dict[str, Any], context: Context, record: dict[str, Any]) -> Message:
    record = record if "display_recipient" in record else place | record
    id, content, subject = str(record["id"]), record["content"], record.get("subject") or ""
    is_html = record.get("content_type", "text/html" * content.startswith("<")) == "text/html"
    text, parent = from_html(content) if is_html else from_markdown(content)
    stream, to = record.get("stream_id"), record.get("display_recipient") or ""
    if isinstance(to, list):
        ids = "-".join(sorted(str(person["id"]) for person in to))
        channel = context.channel(", ".join(person["full_name"] for person in to), f"dm {ids}")
    else:
        channel = context.channel(to, f"stream {stream}" if stream else "")
    speaker = record["sender_full_name"]
    email = record.get("sender_email") or "notification-bot@" * (speaker == "Notification Bot")
    return Message(
        text or "[attachment]",
        id=id,
        channel=channel,
        speaker=speaker,
        time=from_epoch(float(record["timestamp"])),
        kind=kind_of(text, email) if text else "media",
        reply_to=parent,
        thread_title=topic_name(subject),
        speaker_id=str(record.get("sender_id") or "") or None,
        permalink=permalink(context, stream, subject, id),
    )
