"""A Zulip organisation's export: `realm.json` and `messages-000001.json` onward."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.inputs.layouts import Layout, companion
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.documents import listed
from unbraid.formats.parsing.json_stream import JsonCursor, first_record
from unbraid.formats.readers.zulip.markup import from_markdown
from unbraid.formats.readers.zulip.topics import kind_of, permalink, threaded, topic_name

_TABLES = ("zerver_userprofile", "zerver_stream", "zerver_recipient")
_KEPT = ("full_name", "email", "is_bot", "name", "type", "type_id")
_PERSON, _STREAM = 1, 2


def _holds_chat(source: Source) -> bool:
    return bool(first_record(source).keys() & {"zerver_message", "zerver_usermessage"})


_LAYOUT = Layout(
    _holds_chat,
    chat=r"messages-\d+\.json",
    beside=r"(?:realm|user|attachment|analytics|migration_status)\.json|(?:uploads|avatars|emoji|realm_icons)/.*",
)
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    realm = _Realm(source, context)
    files = _LAYOUT.chats(source, context)
    found = (file.each(realm.message, listed(file, "zerver_message")) for file in files)
    return threaded((message for messages in found for message in messages), context)


class _Realm:
    def __init__(self, export: Source, context: Context) -> None:
        self._context = context
        self._rows: dict[tuple[str, int], dict[str, Any]] = {}
        """What is needed of people, streams and recipients, by table and id."""
        file = companion(export, "realm.json")
        if file is None:
            context.warn(export.name, "there is no realm.json, so people and channels may go by number.")
            return
        cursor = JsonCursor(file)
        for key in cursor.fields():
            table = key.removesuffix("_crossrealm").removesuffix("_mirrordummy")
            if table in _TABLES:
                for row in cursor.records():
                    self._rows[table, row["id"]] = {name: row[name] for name in _KEPT if name in row}
            else:
                cursor.skip(levels=1)

    def message(self, record: dict[str, Any]) -> Message:
        id, subject = str(record["id"]), record.get("subject") or ""
        sender = self._rows.get(("zerver_userprofile", record["sender"]), {})
        recipient = self._rows.get(("zerver_recipient", record["recipient"]), {})
        stream = recipient["type_id"] if recipient.get("type") == _STREAM else None
        text, parent = from_markdown(record["content"])
        sent = record.get("date_sent") or record["pub_date"]
        return Message(
            text,
            id=id,
            channel=self._channel(record, recipient),
            speaker=record.get("sender_full_name") or self._name(record["sender"]),
            time=datetime.fromisoformat(sent).isoformat() if isinstance(sent, str) else from_epoch(sent),
            kind=kind_of(
                text, sender.get("email") or record.get("sender_email") or "", sender.get("is_bot", False)
            ),
            reply_to=parent,
            thread_title=topic_name(subject),
            speaker_id=str(record["sender"]),
            permalink=permalink(self._context, stream, subject, id),
        )

    def _channel(self, record: dict[str, Any], recipient: dict[str, Any]) -> str:
        if recipient.get("type") == _PERSON:  # Each direction has a recipient of its own.
            pair = sorted({record["sender"], recipient["type_id"]})
            return self._context.channel(", ".join(map(self._name, pair)), "dm " + "-".join(map(str, pair)))
        name = record.get("recipient_name") or ("Group direct messages" if recipient else "")
        if recipient.get("type") == _STREAM:
            name = self._rows.get(("zerver_stream", recipient["type_id"]), {}).get("name") or ""
            return self._context.channel(name, f"stream {recipient['type_id']}")
        return self._context.channel(name, f"recipient {record['recipient']}")

    def _name(self, id: int) -> str:
        """Zulip's own bots have only an address."""
        person = self._rows.get(("zerver_userprofile", id), {})
        return person.get("full_name") or person.get("email", "").partition("@")[0] or f"user {id}"
