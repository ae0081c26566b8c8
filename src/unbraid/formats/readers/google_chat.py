"""Google Chat, from Google Takeout."""

from collections.abc import Iterator
from typing import Any

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.spelled import spelled_time
from unbraid.formats.inputs.layouts import Layout, companion
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.documents import listed, named
from unbraid.formats.parsing.json_stream import first_record, head_keys
from unbraid.formats.parsing.ordering import by_time
from unbraid.formats.parsing.quotations import Quotable

_PLACES = {"Space": "room", "DM": "dm"}


def _holds_chat(source: Source) -> bool:
    keys = head_keys(source)
    is_googles = "creator" in keys and bool(keys & {"topic_id", "user_type"})
    return is_googles and bool(keys & {"created_date", "updated_date"}) and "messages" in first_record(source)


_LAYOUT = Layout(_holds_chat, chat=r"messages\.json", beside=r"group_info\.json|File-[^/]*")
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    for file in _LAYOUT.chats(source, context):
        group = _Group(source, file, context)
        yield from by_time(file.each(group.message, listed(file, "messages")), context)


class _Group:
    def __init__(self, export: Source, file: Source, context: Context) -> None:
        self._file, self._context = file, context
        self._earlier = Quotable()
        self._roots = DiskMap()
        """Each topic's first message, in chats from Hangouts, whose messages have no ids."""
        sort, _, id = file.path.parent.name.partition(" ")
        self._place, self._id = _PLACES.get(sort), id if sort in _PLACES else ""
        info = companion(export, "group_info.json")
        about = named(info, "name", "members") if info else {}
        members = ", ".join(str(member.get("name")) for member in about.get("members") or ())
        self._name = str(about.get("name") or "")
        if not self._name or (sort == "DM" and members):  # Every chat of several people is "Group Chat".
            self._name = members

    def message(self, record: dict[str, Any]) -> Message:
        path = (record.get("message_id") or "").split("/")
        topic, id = str(record.get("topic_id") or ""), path[-1]
        creator, text = record.get("creator") or {}, record.get("text") or ""
        kind = "bot" if creator.get("user_type") == "Bot" else "message"
        if (
            record.get("message_state") == "DELETED"
            or "deleted_date" in record
            or "deletion_metadata" in record
        ):
            kind, text = "deleted", "This message was deleted."
        elif not text:
            names = (file.get("original_name") for file in record.get("attached_files") or ())
            kind, text = "media", " ".join(f"[file: {name}]" for name in names if name) or "[attachment]"
        elif text.startswith(("Updated room membership.", "Space Updated:")):
            kind = "system"
        quoted = record.get("quoted_message_metadata") or {}
        is_path = len(path) == 3
        message = Message(
            text,
            id=id,
            channel=self._context.channel(self._name, self._id or path[0] * is_path),
            speaker=creator.get("name") or creator.get("email"),
            time=self._time(record),
            kind=kind,
            reply_to=self._earlier.parent(
                quoted.get("text") or "", (quoted.get("creator") or {}).get("name")
            ),
            thread_root=(topic if is_path and topic != id else self._roots.get(topic)) or None,
            speaker_id=creator.get("email"),
            permalink=f"https://chat.google.com/{self._place or 'room'}/{'/'.join(path)}"
            if is_path
            else None,
        )
        message = self._earlier.add(message)
        if topic and not is_path:
            self._roots[topic] = message.thread_root or message.id
        return message

    def _time(self, record: dict[str, Any]) -> str | None:
        versions = (record, *(record.get("previous_message_versions") or ()))
        written = next(filter(None, (version.get("created_date") for version in versions)), None)
        written = written or record.get("updated_date")
        time = spelled_time(written) if written else None
        if written and time is None:
            problem = "some dates cannot be read, so those messages have no time"
            self._context.warn(self._file.where, f"{problem}. Set the account to English and export again.")
        return time
