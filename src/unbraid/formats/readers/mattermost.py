"""Mattermost's bulk export: JSON Lines, of which only the posts are messages."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import from_epoch
from unbraid.formats.identity import Ids, amended, fingerprint
from unbraid.formats.inputs.layouts import Layout
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import first_record, json_values
from unbraid.formats.parsing.ordering import by_time

_TYPES = ("team", "channel", "user", "post", "direct_channel", "direct_post")


def _holds_chat(source: Source) -> bool:
    first = first_record(source)
    type = first.get("type")
    if type == "version":
        return "version" in first and first.keys() <= {"type", "version", "info"}
    return type in _TYPES and first.keys() == {"type", type} and '"create_at"' in source.head


_LAYOUT = Layout(_holds_chat, chat=r"import\.jsonl", beside=r"(?:data|exported_emoji)/.*")
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    for file in _LAYOUT.chats(source, context):
        server = _Server(file, context)
        threads = file.each(server.thread, json_values(file))
        yield from by_time(chain.from_iterable(threads), context)


class _Server:
    def __init__(self, file: Source, context: Context) -> None:
        self._file, self._context = file, context
        self._ids = Ids()
        self._bots: set[str] = set()

    def thread(self, line: dict[str, Any]) -> list[Message]:
        if line["type"] == "bot":
            self._bots.add(line["bot"]["username"])
        if line["type"] not in ("post", "direct_post"):
            self._context.skip("records that are not posts")
            return []
        post = line[line["type"]]
        if line["type"] == "post":
            channel = self._context.channel(post["channel"], f"{post.get('team')}/{post['channel']}")
        else:
            members = ", ".join(sorted(post["channel_members"]))
            channel = self._context.channel(members, members)
        root = self._message(channel, post)
        replies = list(self._file.each(partial(self._message, channel), post.get("replies") or ()))
        return [amended(message, thread_root=root.id) for message in (root, *replies)] if replies else [root]

    def _message(self, channel: str, post: dict[str, Any]) -> Message:
        props = post.get("props") or {}
        speaker = props.get("override_username") or post["user"]
        text = (post.get("message") or "").strip() or "\n".join(map(_card, props.get("attachments") or ()))
        type = post.get("type") or ""
        if type.startswith("system_"):
            kind = "system"
        elif post["user"] in self._bots or "true" in (props.get("from_webhook"), props.get("from_bot")):
            kind = "bot"
        elif not text:
            names = (file["path"].rpartition("/")[2] for file in post.get("attachments") or ())
            kind, text = "media", " ".join(f"[file: {name}]" for name in names) or "[attachment]"
        else:
            kind = "action" if type == "me" else "message"
        time = from_epoch(int(post["create_at"]) / 1000)
        id = self._ids.derive(channel, fingerprint(speaker, time, text))
        return Message(text, id=id, channel=channel, speaker=speaker, time=time, kind=kind)


def _card(card: dict[str, Any]) -> str:
    return "\n".join(filter(None, map(card.get, ("pretext", "title", "text")))) or card.get("fallback") or ""
