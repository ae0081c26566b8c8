"""Instagram's download until 2020: every chat in one `messages.json`."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import first_record, head_keys, json_records
from unbraid.formats.parsing.ordering import by_time


def recognises(source: Source) -> bool:
    is_chat = first_record(source).keys() == {"participants", "conversation"}
    return is_chat and head_keys(source) >= {"sender", "created_at"}


def read(source: Source, context: Context) -> Iterator[Message]:
    uses: Counter[str] = Counter()
    for people, records in source.each(_chat, json_records(source)):
        uses[people] += 1  # The same people may have several chats, and none has an id.
        channel = people if uses[people] == 1 else f"{people} ({uses[people]})"
        yield from by_time(source.each(partial(_message, channel), records), context, newest_first=True)


def _chat(record: dict[str, Any]) -> tuple[str, list[Any]]:
    return ", ".join(record["participants"]), list(record["conversation"])


def _message(channel: str, record: dict[str, Any]) -> Message:
    text, notice = (
        record.get("text") or record.get("heart"),
        record.get("action") or record.get("video_call_action"),
    )
    return Message(
        text or notice or "[attachment]",
        channel=channel,
        speaker=record["sender"],
        time=datetime.fromisoformat(record["created_at"]).isoformat(),
        kind="message" if text else "system" if notice else "media",
    )
