"""Conversations with an assistant: role/content messages, ShareGPT, and ChatGPT's account export."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.calendars import Calendar
from unbraid.formats.identity import Ids, fingerprint
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import first_record, head_keys, json_values

_LISTS = ("messages", "conversations", "conversation")
_KINDS = {"system": "system", "developer": "system", "tool": "bot", "function": "bot"}
_ROLE = re.compile(r'"role"\s*:\s*"(?:user|assistant|system|developer|tool|human)"', re.IGNORECASE)
_CONVERSATIONS = re.compile(r"conversations(?:-\d+)?\.json")
_BESIDE_CONVERSATIONS = re.compile(
    r"chat\.html|(?:user|user_settings|message_feedback|model_comparisons|shared_conversations|sora"
    r"|export_manifest)\.json"
)
_REMEMBERED_CALLS = 10_000

Turn = dict[str, Any]


def recognises(source: Source) -> bool:
    if source.files:
        return any(exports(source))
    first, keys = first_record(source), head_keys(source)
    if "mapping" in first:
        return bool(keys & {"children", "author"})
    if any(key in first for key in _LISTS):
        return keys >= {"role", "content"} or keys >= {"from", "value"}
    # A table of chat may have a `role` column beside its speaker.
    has_speaker = first.keys() & {"text", "speaker", "author", "sender", "user"}
    return "content" in keys and not has_speaker and _ROLE.search(source.head) is not None


def exports(folder: Source) -> Iterator[list[str]]:
    """ChatGPT's account export: the conversations, perhaps in several files, and what lies beside them."""
    lists = (file for file in folder.files.values() if _CONVERSATIONS.fullmatch(file.path.name))
    for parent in dict.fromkeys(file.path.parent for file in lists if "mapping" in first_record(file)):
        names = {path: file.path.name for path, file in folder.files.items() if file.path.parent == parent}
        yield [
            path
            for path, name in names.items()
            if _CONVERSATIONS.fullmatch(name) or _BESIDE_CONVERSATIONS.fullmatch(name)
        ]


def read(source: Source, context: Context) -> Iterator[Message]:
    channels = Ids()
    for file in source.files.values() or [source]:
        if source.files and not _CONVERSATIONS.fullmatch(file.path.name):
            context.skip("files that hold no conversations")
            continue
        turns = _Turns(file, context)
        for channel, listed in file.each(partial(_conversation, channels, context), json_values(file)):
            yield from file.each(partial(turns.message, channel=channel), listed)


def _conversation(channels: Ids, context: Context, value: Any) -> tuple[str, list[Turn]]:
    """The channel and the turns of a record, which may be a single turn."""
    record = {"messages": value} if isinstance(value, list) else value
    name = str(record.get("conversation_id") or "")
    if "mapping" in record:
        listed = _chosen_branch(record, context)
        name = context.channel(str(record.get("title") or ""), name or str(record.get("id") or ""))
    elif key := next((key for key in _LISTS if isinstance(record.get(key), list)), None):
        listed, name = record[key], name or str(record.get("id") or "")
    else:
        return name or str(record.get("session_id") or record.get("channel") or ""), [record]
    if not name:
        texts = (_text(turn) for turn in listed if isinstance(turn, dict))
        name = "conversation-" + fingerprint(None, None, "\0".join(texts))[1:]
    if not listed:
        context.skip("empty conversations")
    return channels.derive("", name), listed


class _Turns:
    def __init__(self, source: Source, context: Context) -> None:
        self._ids = Ids()
        self._calendar = Calendar(source, context, tuple)
        self._callers: dict[tuple[str, str], str] = {}

    def message(self, turn: Turn, channel: str) -> Message:
        role = turn.get("role") or turn["from"]
        speaker, text = turn.get("name") or role, _text(turn)
        written = turn.get("timestamp") or turn.get("created_at") or turn.get("time")
        time = self._calendar.iso(written) if written else None
        id = str(turn.get("id") or "") or self._ids.derive(channel, fingerprint(speaker, time, text))
        parts = [part for part in _parts(turn) if isinstance(part, dict)]
        for call in [
            *(turn.get("tool_calls") or ()),
            *(part for part in parts if part.get("type") == "tool_use"),
        ]:
            if len(self._callers) >= _REMEMBERED_CALLS:
                del self._callers[next(iter(self._callers))]
            self._callers[channel, call.get("id") or ""] = id
        answered = turn.get("tool_call_id") or next(
            filter(None, (part.get("tool_use_id") for part in parts)), None
        )
        only_media = bool(parts) and len(parts) == len(_parts(turn)) and all(map(_is_media, parts))
        is_for_tool = turn.get("recipient") not in (None, "all") and role == "assistant"
        return Message(
            text,
            id=id,
            channel=channel,
            speaker=speaker,
            time=time,
            kind=_KINDS.get(role.lower()) or ("bot" if is_for_tool else "media" if only_media else "message"),
            reply_to=self._callers.get((channel, answered)) if answered else None,
            single_thread=True,
        )


def _parts(turn: Turn) -> list[Any]:
    content = turn.get("content", turn.get("value", turn.get("parts")))
    if isinstance(content, dict):
        content = content.get("parts") or content.get("text") or content.get("result")
    return content if isinstance(content, list) else [content] if content else []


def _is_media(part: dict[str, Any]) -> bool:
    return not part.get("text") and "tool" not in str(part.get("type"))


def _text(turn: Turn) -> str:
    words, labels = [], []
    for part in _parts(turn):
        if not isinstance(part, dict):
            words.append(str(part))
        elif part.get("text") or part.get("content"):
            words.append(part.get("text") or _text(part))
        elif part.get("type") == "tool_use":
            labels.append(f"[calls {part.get('name')}]")
        else:
            labels.append(f"[{str(part.get('type') or part.get('content_type')).removesuffix('_url')}]")
    labels += [f"[calls {call.get('function', call).get('name')}]" for call in turn.get("tool_calls") or ()]
    return "\n".join(words) or " ".join(labels)


def _chosen_branch(conversation: dict[str, Any], context: Context) -> list[Turn]:
    """ChatGPT keeps a tree. The conversation is the path to its current node."""
    nodes = dict(conversation["mapping"])
    turns = []
    id = conversation.get("current_node") or next(reversed(nodes), None)
    while node := nodes.pop(id, None):
        if message := node.get("message"):
            turn = {**message, **message["author"], "id": id, "time": message.get("create_time")}
            if (message.get("metadata") or {}).get("is_visually_hidden_from_conversation"):
                context.skip("hidden turns")
            elif _text(turn):
                turns.append(turn)
            else:
                context.skip("empty turns")
        id = node.get("parent")
    context.skip("messages on abandoned branches", sum(bool(node.get("message")) for node in nodes.values()))
    return turns[::-1]
