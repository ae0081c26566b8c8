"""Telegram Desktop's `result.json`, for one chat or a whole account."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import JsonCursor, first_record, head_keys
from unbraid.formats.parsing.records import id_from

_ACCOUNT_KEYS = {"left_chats", "personal_information", "profile_pictures", "frequent_contacts"}
_MESSAGE_KEYS = {"date_unixtime", "text_entities", "actor_id"}
_MEDIA = {
    "photo": "photo",
    "file": "file",
    "location_information": "location",
    "contact_information": "contact",
    "game_title": "game",
    "invoice_information": "invoice",
    "self_destruct_period_seconds": "self-destructing media",
}
_FORUM_SIGN = re.compile(r'"(?:reply_to_message_id|id)": ?(\d{1,20})|"action": ?"topic_')
_POSTS_IN_TOPIC = 3
_POSTS_IN_UNSEEN_TOPIC = 100
"""This many answers to one old message show a forum, even with no notice of a topic."""


def recognises(source: Source) -> bool:
    first = first_record(source)
    if _ACCOUNT_KEYS & first.keys() or ("about" in first and {"chats", "contacts"} & first.keys()):
        return True
    if not {"messages", "chats"} & first.keys():
        return False
    keys = head_keys(source)
    is_chat = str(first.get("type")).endswith(("_chat", "group", "_channel", "saved_messages"))
    return is_chat or bool(keys & _MESSAGE_KEYS) or keys >= {"type", "date", "from", "text"}


def read(source: Source, context: Context) -> Iterator[Message]:
    about = first_record(source)
    is_supergroup = str(about.get("type")).endswith("supergroup")
    earlier_topics = _earlier_topics(source) if is_supergroup else []
    cursor = JsonCursor(source)
    yield from _chats(source, cursor, about | {"earlier_topics": earlier_topics}, context, number=0)
    cursor.finish()


def _earlier_topics(source: Source) -> list[str]:
    """The topics of a forum that were opened before the export starts. Searching is quicker than parsing."""
    answers: Counter[int] = Counter()
    ids: list[int] = []
    is_forum, rest = False, ""
    for block in chain(source.blocks(), [","]):
        text, _, rest = (rest[-100:] + block).rpartition(",")
        for sign in _FORUM_SIGN.finditer(text):
            if not sign[1]:
                is_forum = True
            elif sign[0].startswith('"id'):
                ids += [int(sign[1])] * (len(ids) < 2)  # the chat's, then its first message's
            elif ids and int(sign[1]) < ids[-1]:
                answers[int(sign[1])] += 1
    is_forum = is_forum or max(answers.values(), default=0) >= _POSTS_IN_UNSEEN_TOPIC
    return [str(id) for id, count in answers.items() if is_forum and count >= _POSTS_IN_TOPIC]


def _chats(
    source: Source, cursor: JsonCursor, about: dict[str, Any], context: Context, number: int
) -> Iterator[Message]:
    """The object here is a chat or, at the top of the file, perhaps an account."""
    listed = 0
    for key in cursor.fields():
        if key == "messages":
            chat = _Chat(about, number, context)
            yield from source.each(chat.message, cursor.records())
        elif key in ("name", "type", "id"):
            about[key] = cursor.value()
        elif key in ("chats", "left_chats") and not number:
            for _ in cursor.items_under("list"):
                listed += 1
                yield from _chats(source, cursor, {}, context, listed)
        else:
            cursor.skip()


class _Chat:
    def __init__(self, about: dict[str, Any], number: int, context: Context) -> None:
        self._context = context
        self._id, type = str(about.get("id") or ""), about.get("type") or ""
        name = about.get("name") or ("Saved Messages" if type == "saved_messages" else "")
        self._key = self._id or (f"chat {number}" if number else "")
        self._channel = context.channel(name, self._key)
        has_links = self._id and type.endswith(("supergroup", "channel"))
        self._link = f"https://t.me/c/{self._id}/" if has_links else None
        self._bot = f"user{self._id}" if type == "bot_chat" else None
        self._names: dict[str, str] = {}
        self._topics: dict[str, str] = {}
        """The channel of each forum topic, by the id of the notice that opened it."""
        self._topic_of = DiskMap()
        for id in about.get("earlier_topics", ()):
            self._open_topic(id, f"topic {id}")

    def _open_topic(self, id: str, title: str) -> str:
        name = f"{self._channel} / {title}".removeprefix(" / ")
        self._topics[id] = self._context.channel(name, f"{self._key}/{id}")
        return self._topics[id]

    def message(self, record: dict[str, Any]) -> Message:
        id = id_from(record.get("id")) or ""
        is_service = record.get("type") == "service"
        role = "actor" if is_service else "from"
        speaker_id = str(record.get(f"{role}_id") or "") or None
        speaker = record.get(role) or ("Deleted Account" if role in record else None)
        if speaker and speaker_id:
            self._names[speaker_id.removeprefix("user")] = speaker
        text = self._text(record.get("text") or record.get("text_entities") or "")
        text = text or self._blocks(record.get("rich_message") or record.get("blocks"))
        if choices := record.get("poll") or record.get("todo_list"):
            text = f"{text}\n{self._choices(choices)}".strip()
        kind = "bot" if speaker_id and speaker_id == self._bot else "message"
        if is_service or record.get("type") == "unsupported":
            kind, text = "system", text or _notice(record)
        elif not text and (text := _media(record)):
            kind = "media"
        channel, parent = self._place(id, record)
        seconds = record.get("date_unixtime")
        return Message(
            text,
            id=id,
            channel=channel,
            speaker=speaker,
            time=from_epoch(int(seconds)) if seconds else record.get("date"),
            kind=kind,
            reply_to=parent,
            speaker_id=speaker_id,
            permalink=self._link + id if self._link and id.isdigit() else None,
            # A topic holds many conversations, which its name would make into as many forum posts.
            thread_title=record.get("title") if record.get("action") == "topic_created" else None,
        )

    def _place(self, id: str, record: dict[str, Any]) -> tuple[str, str | None]:
        """The channel and the parent. A forum stores a plain post as a reply to its topic's opening."""
        if record.get("action") == "topic_created":
            return self._open_topic(id, record.get("title") or id), None
        parent, peer = id_from(record.get("reply_to_message_id")), record.get("reply_to_peer_id")
        if parent is None:
            return self._channel, None
        if peer and str(peer).removeprefix("channel").removeprefix("chat") != self._id:
            return self._channel, f"{peer}/{parent}"  # The bare id could be that of a message here.
        topic = self._topics and (self._topics.get(parent) or self._topic_of.get(parent))
        if not topic:
            return self._channel, parent
        self._topic_of[id] = topic
        return topic, None if parent in self._topics else parent

    def _text(self, text: Any) -> str:
        if isinstance(text, str):
            return text
        if isinstance(text, list):
            return "".join(map(self._text, text))
        words = self._text(text.get("text") or "")
        if text.get("type") == "mention_name":
            return "@" + self._names.get(str(text.get("user_id")), words).lstrip("@")
        link = text.get("href")
        return f"{words} ({link})" if link and link != words else words

    def _blocks(self, node: Any) -> str:
        """The words of a block-structured message."""
        if isinstance(node, dict):
            return self._text(node["text"]) if node.get("text") else self._blocks(list(node.values()))
        return "\n".join(filter(None, map(self._blocks, node))) if isinstance(node, list) else ""

    def _choices(self, poll: dict[str, Any]) -> str:
        """A poll or a checklist."""
        heading = self._text(poll.get("question") or poll.get("title") or "")
        return "\n".join([heading, *(f"- {self._text(each['text'])}" for each in poll.get("answers", ()))])


def _media(record: dict[str, Any]) -> str:
    label = record.get("media_type") or next((label for key, label in _MEDIA.items() if key in record), "")
    detail = record.get("sticker_emoji") or record.get("file_name")
    return label and f"[{label.replace('_', ' ')}{f': {detail}' if detail else ''}]"


def _notice(record: dict[str, Any]) -> str:
    action = str(record.get("action") or "unsupported message").replace("_", " ")
    detail = record.get("title") or ", ".join(
        name or "Deleted Account" for name in record.get("members") or ()
    )
    return f"{action}: {detail}" if detail else action
