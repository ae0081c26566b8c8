"""Claude's account export: `conversations.json`."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import chain
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.layouts import Layout
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import first_record, json_values

_NO_PARENT = "00000000-0000-4000-8000-000000000000"


def _holds_chat(source: Source) -> bool:
    return first_record(source).keys() >= {"uuid", "chat_messages"}


_LAYOUT = Layout(
    _holds_chat, chat=r"conversations\.json", beside=r"(?:users|projects|memories)\.json|projects/[^/]*\.json"
)
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    for file in _LAYOUT.chats(source, context):
        yield from chain.from_iterable(file.each(partial(_conversation, file, context), json_values(file)))


def _conversation(file: Source, context: Context, record: dict[str, Any]) -> Iterator[Message]:
    id, turns = record["uuid"], list(record["chat_messages"])
    context.skip("empty conversations", not turns)
    channel = context.channel(record.get("name") or "", id)
    return file.each(partial(_message, channel, f"https://claude.ai/chat/{id}", context), turns)


def _message(channel: str, link: str, context: Context, turn: dict[str, Any]) -> Message | None:
    # `text` also holds the model's thinking, and a stock sentence for each use of a tool.
    blocks = turn.get("content") or [{"type": "text", "text": turn.get("text")}]
    words = "\n".join(
        block["text"].strip() for block in blocks if block.get("type") == "text" and block.get("text")
    )
    calls = " ".join(f"[calls {block.get('name')}]" for block in blocks if block.get("type") == "tool_use")
    names = (file.get("file_name") for file in (*(turn.get("attachments") or ()), *(turn.get("files") or ())))
    files = " ".join(f"[file: {name}]" if name else "[file]" for name in dict.fromkeys(names))
    text = words.strip() or calls or (turn.get("text") or "").strip()
    if not text and not files:
        context.skip("empty turns")
        return None
    parent, written = turn.get("parent_message_uuid"), turn.get("created_at")
    return Message(
        text or files,
        id=turn.get("uuid") or "",
        channel=channel,
        speaker=turn["sender"],
        time=datetime.fromisoformat(written).isoformat() if written else None,
        kind="message" if text else "media",
        reply_to=None if parent == _NO_PARENT else parent,
        permalink=link,
        single_thread=True,
    )
