"""Teams' chats and channels, as Microsoft Graph gives them: pages of `chatMessage`."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import quote

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.documents import listed
from unbraid.formats.parsing.json_stream import first_record, head_keys, json_values
from unbraid.formats.parsing.markup import Tag, text_of, tokens
from unbraid.formats.parsing.ordering import by_time

_EVENTS = ("systemEventMessage", "unknownFutureValue", "chatEvent", "typing")
_REFERENCES = ("messageReference", "forwardedMessageReference")
_CHAT_CONTEXT = quote('{"contextType":"chat"}')


def recognises(source: Source) -> bool:
    keys = head_keys(source)
    # Graph's mail has a body and a sender too, but no `messageType` or `displayName`.
    is_teams = bool(keys & {"messageType", "chatId", "channelIdentity", "userIdentityType", "replyToId"})
    return is_teams and keys >= {"createdDateTime", "body", "content"} and "lastMessagePreview" not in keys


def read(source: Source, context: Context) -> Iterator[Message]:
    first = first_record(source)
    records = json_values(source) if "body" in first else listed(source, "value", "messages")
    flat = (message for record in records for message in _within(record))
    return by_time(source.each(partial(_message, context), flat), context, newest_first=True)


def _within(record: Any) -> Iterator[Any]:
    """A message and its replies, or those of a page."""
    if not isinstance(record, dict):
        yield record
    elif isinstance(page := record.get("value"), list):
        yield from (message for each in page for message in _within(each))
    else:
        yield record
        inherited = {"replyToId": record.get("id"), "channelIdentity": record.get("channelIdentity")}
        for reply in record["replies"] if isinstance(record.get("replies"), list) else ():
            yield inherited | reply if isinstance(reply, dict) else reply


def _message(context: Context, record: dict[str, Any]) -> Message:
    id, chat = str(record["id"]), record.get("chatId")
    sender = record.get("from") or {}
    author = sender.get("user") or sender.get("application") or {}
    attachments = record.get("attachments") or []
    body = record.get("body") or {}
    content, subject = body.get("content") or "", (record.get("subject") or "").strip()
    is_html = str(body.get("contentType")).lower() == "html" or "<attachment " in content
    text = text_of(_spelled_out(content, record.get("mentions") or [])) if is_html else content.strip()
    text = "\n".join(filter(None, [subject, text or _cards(attachments)]))
    kind = "bot" if sender.get("application") and not sender.get("user") else "message"
    if record.get("deletedDateTime"):
        kind, text = "deleted", "This message was deleted."
    elif record.get("eventDetail") or (record.get("messageType") in _EVENTS and not (author and text)):
        kind, text = "system", text or _event(record.get("eventDetail") or {})
    elif not text:
        files = (each.get("name") for each in attachments if each.get("contentType") not in _REFERENCES)
        kind, text = "media", " ".join(f"[file: {name}]" for name in files if name) or "[attachment]"
    channel = chat or (record.get("channelIdentity") or {}).get("channelId") or ""
    link = chat and f"https://teams.microsoft.com/l/message/{quote(chat)}/{quote(id)}?context={_CHAT_CONTEXT}"
    return Message(
        text,
        id=id,
        channel=context.channel("", channel),
        speaker=author.get("displayName") or author.get("id"),
        time=datetime.fromisoformat(record["createdDateTime"]).isoformat(),
        kind=kind,
        reply_to=_quoted(attachments),
        thread_root=str(record.get("replyToId") or "") or (id if subject else None),
        thread_title=subject or None,
        speaker_id=author.get("id"),
        permalink=record.get("webUrl") or link or None,
    )


def _spelled_out(html: str, mentions: list[dict[str, Any]]) -> Iterator[Tag | str]:
    """Emoji as their characters, and one `@` before a name, although each of its words may have a tag."""
    people = {str(each.get("id")): each.get("mentioned") for each in mentions}
    previous, inside = None, False
    for token in tokens(html):
        if isinstance(token, str):
            previous = previous if inside or token.isspace() else None
        elif token.name == "at":
            person, inside = people.get(token.get("id")), True
            yield "" if person and person == previous else "@"
            previous = person
        elif token.name == "/at":
            inside = False
        elif token.name == "emoji" or (token.name == "img" and "Emoji" in token.get("itemtype")):
            yield token.get("alt")
        yield token


def _quoted(attachments: list[dict[str, Any]]) -> str | None:
    for attachment in attachments:
        if attachment.get("contentType") == "messageReference":
            return str(_content(attachment).get("messageId") or attachment.get("id") or "") or None
    return None


def _cards(attachments: list[dict[str, Any]]) -> str:
    """The words on a bot's cards, or of a forwarded message."""
    cards = [_content(each) for each in attachments if each.get("contentType") != "messageReference"]
    return "\n".join(filter(None, (text_of(tokens(words)) for words in _words(cards))))


def _words(node: Any) -> Iterator[str]:
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        if isinstance(value, dict | list) and key not in ("actions", "buttons"):
            yield from _words(value)
        elif isinstance(value, str) and key in ("title", "text", "originalMessageContent"):
            yield value


def _content(attachment: dict[str, Any]) -> dict[str, Any]:
    """It is JSON within a string."""
    try:
        return dict(json.loads(attachment.get("content") or "{}"))
    except (ValueError, TypeError, RecursionError):
        return {}


def _event(detail: dict[str, Any]) -> str:
    """`#microsoft.graph.membersAddedEventMessageDetail` as "members added"."""
    name = str(detail.get("@odata.type") or "event").rpartition(".")[2].removesuffix("EventMessageDetail")
    return re.sub(r"(?=[A-Z])", " ", name).lower()
