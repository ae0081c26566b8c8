"""Matrix, as Element exports it in JSON, or as the events that a server gives."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import JsonCursor, first_record, head_keys, json_records
from unbraid.formats.parsing.spool import in_time_order

_LISTS = {"messages", "chunk"}
_KINDS = {"m.notice": "bot", "m.emote": "action", "m.bad.encrypted": "system"}
_MEDIA_TYPES = {"m.image", "m.file", "m.audio", "m.video", "m.location", "m.sticker"}
_QUOTED_PARENT = re.compile(r"\A> (?:\* )?<@[^\n]*(?:\n>[^\n]*)*\n*")
_PILL = re.compile(r"<a href=[\"']https://matrix\.to/#/((?:@|%40)[^\"'?<>]++)[^<>]*+>([^<]++)</a>")
_MOST_PILLS = 50
_USER_ID = re.compile(r"(?<![\w/])@[\w.=/+-]+:[\w-]+(?:\.[\w-]+)*")

Event = dict[str, Any]


def recognises(source: Source) -> bool:
    first = first_record(source)
    if {"room_name", "export_date"} <= first.keys():
        return True
    is_event = {"event_id", "sender", "origin_server_ts"} <= first.keys()
    return is_event or (bool(_LISTS & first.keys()) and "origin_server_ts" in head_keys(source))


def read(source: Source, context: Context) -> Iterator[Message]:
    # Edits, deletions and thread replies change an earlier event, so they are gathered first.
    room = _Room()
    for event in _events(source):
        with suppress(LookupError, TypeError, AttributeError, ValueError):  # The second pass reports it.
            room.look_ahead(event)
    channel = context.channel(first_record(source).get("room_name") or "", room.id)

    def message(event: Event) -> Message | None:
        if event.get("type") == "m.reaction":
            context.skip("reactions")
        elif event.get("type") == "m.room.redaction":
            context.skip("deletions, applied to their messages")
        elif _relation(event).get("rel_type") == "m.replace" and room.may_edit(event):
            context.skip("edits, applied to their messages")
        else:
            other_room = event.get("room_id") not in (None, room.id)
            return room.message(event, context.channel("", event["room_id"]) if other_room else channel)
        return None

    return in_time_order(source.each(message, _events(source)))


def _events(source: Source) -> Iterator[Event]:
    first = first_record(source)
    if "event_id" in first:
        yield from json_records(source)
        return
    cursor = JsonCursor(source)
    yield from cursor.records_under("chunk" if "chunk" in first else "messages")
    cursor.finish()


def _relation(event: Event) -> dict[str, Any]:
    return (event.get("content") or {}).get("m.relates_to") or {}


class _Room:
    def __init__(self) -> None:
        self.id = ""
        self._names: dict[str, str] = {}
        self._senders = DiskMap()
        self._edits = DiskMap()
        """By `ID number`: an edit's time, number, own id, sender and text. By `ID`: how many there are."""
        self._marks = DiskMap()
        """`root ID` for the first message of a thread and `deleted ID` for a redacted one."""

    def look_ahead(self, event: Event) -> None:
        content, relation = event.get("content") or {}, _relation(event)
        self.id = self.id or event.get("room_id") or ""
        self._senders[event.get("event_id", "")] = event.get("sender", "")
        if event.get("type") == "m.room.member" and content.get("displayname"):
            self._names.setdefault(event.get("state_key") or event["sender"], content["displayname"])
        elif event.get("type") == "m.room.redaction":
            self._marks[f"deleted {event.get('redacts') or content.get('redacts')}"] = ""
        elif relation.get("rel_type") == "m.thread":
            self._marks[f"root {relation.get('event_id')}"] = ""
        elif relation.get("rel_type") == "m.replace":
            target, text = relation["event_id"], self._text(content.get("m.new_content") or content, False)
            number = int(self._edits.get(target) or 0)
            edit = [
                int(event.get("origin_server_ts") or 0),
                number,
                event.get("event_id", ""),
                event.get("sender"),
                text,
            ]
            self._edits[f"{target} {number}"], self._edits[target] = json.dumps(edit), str(number + 1)

    def _edited(self, id: str, sender: str | None) -> str | None:
        """The sender's last wording that was not itself deleted."""
        edits = sorted(
            json.loads(self._edits[f"{id} {number}"]) for number in range(int(self._edits.get(id) or 0))
        )
        kept = [text for _, _, own, by, text in edits if by == sender and f"deleted {own}" not in self._marks]
        return kept[-1] if kept else None

    def may_edit(self, edit: Event) -> bool:
        """An edit of someone else's message, or of one outside the export, stays a message itself."""
        return self._senders.get(_relation(edit).get("event_id", "")) == edit.get("sender")

    def message(self, event: Event, channel: str) -> Message:
        id, sender, type = event.get("event_id", ""), event.get("sender"), event.get("type")
        content, relation = event.get("content") or {}, _relation(event)
        in_thread = relation.get("rel_type") == "m.thread"
        parent = (relation.get("m.in_reply_to") or {}).get("event_id")
        bundled = ((event.get("unsigned") or {}).get("m.relations") or {}).get("m.replace") or {}
        if f"deleted {bundled.get('event_id')}" in self._marks:
            bundled = {}
        content = (bundled.get("content") or content).get("m.new_content") or content
        form = content.get("msgtype") or type
        if "state_key" in event or (content and "body" not in content and "poll" not in str(type)):
            kind, text = "system", self._notice(event)
        elif not content or f"deleted {id}" in self._marks:
            kind, text = "deleted", ""
        elif form in _MEDIA_TYPES and content.get("filename", content["body"]) == content["body"]:
            kind, text = "media", f"[{str(form).removeprefix('m.')}: {content['body']}]"
        else:
            kind, text = (
                _KINDS.get(str(form), "message"),
                self._edited(id, sender) or self._text(content, bool(parent)),
            )
        milliseconds = event.get("origin_server_ts")
        return Message(
            text,
            id=id,
            channel=channel,
            speaker=sender and self._name(sender),
            time=from_epoch(milliseconds / 1000) if milliseconds else None,
            kind=kind,
            reply_to=None if in_thread and relation.get("is_falling_back") else parent,
            thread_root=relation.get("event_id")
            if in_thread
            else id
            if f"root {id}" in self._marks
            else None,
            speaker_id=sender,
            permalink=f"https://matrix.to/#/{event.get('room_id') or self.id}/{id}"
            if self.id and id
            else None,
        )

    def _name(self, user_id: str) -> str:
        return self._names.get(user_id) or user_id.removeprefix("@").partition(":")[0]

    def _text(self, content: dict[str, Any], is_reply: bool) -> str:
        text = content.get("body") or content.get("org.matrix.msc1767.text") or ""
        if is_reply:
            text = _QUOTED_PARENT.sub("", text)
        for user_id, label in _PILL.findall(
            (content.get("formatted_body") or "").rpartition("</mx-reply>")[2]
        )[:_MOST_PILLS]:
            label, name = html.unescape(label), self._name(unquote(user_id))
            if (
                not label.startswith("@")
                and len(label) <= 256
                and (found := re.search(rf"(?<![\w@]){re.escape(label)}(?!\w)", text))
            ):
                text = f"{text[: found.start()]}@{name}{text[found.end() :]}"
        return _USER_ID.sub(self._mention, text) if "@" in text else text

    def _mention(self, found: re.Match[str]) -> str:
        """`@10:30` and `@noon:ish` name no server."""
        is_user = found[0] in self._names or re.search(r"\.[^\W\d]|^localhost$", found[0].partition(":")[2])
        return "@" + self._name(found[0]) if is_user else found[0]

    def _notice(self, event: Event) -> str:
        content, type = event.get("content") or {}, str(event.get("type"))
        if type == "m.room.member":
            name = content.get("displayname") or self._name(event.get("state_key") or event["sender"])
            return f"{content.get('membership', 'member')}: {name}"
        detail = content.get("topic") or content.get("name")
        return type.removeprefix("m.").replace(".", " ") + (f": {detail}" if detail else "")
