"""Discord, as DiscordChatExporter writes it in HTML."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import unquote

from unbraid.core.message import Message
from unbraid.formats import limits
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.spool import in_time_order
from unbraid.formats.readers.discord.markup import (
    channel_id_in,
    channel_name,
    file_labels,
    thread_name,
    time_of_id,
    titled,
)

_PARENT = re.compile(r"scrollToMessage\(event,\s*['\"]?(\d+)")
_SERVER_ICON = re.compile(r"/icons/(\d+)/")
_BLOCKS = {"li", "ul", "ol", "h1", "h2", "h3"}

# What the text inside an element is, by its class without `chatlog__`. Older names stand beside newer.
_ROLES = {
    "preamble__entry": "heading",
    "info__guild-name": "heading",
    "info__channel-name": "heading",
    "author": "author",
    "author-name": "author",
    "system-notification-author": "author",
    "author-tag": "tag",
    "bot-tag": "tag",
    "bot-label": "tag",
    "content": "text",
    "system-notification-content": "notice",
    "forwarded-content": "embed",
    "embed": "frame",
    "embed-title": "embed",
    "embed-description": "embed",
    "embed-field": "embed",
    "attachment": "attachment",
    "sticker": "sticker",
    "reply": "preview",
    "reference": "preview",
    "edited-timestamp": "ignored",
    "reactions": "ignored",
}


def recognises(source: Source) -> bool:
    return source.head.lstrip().startswith("<") and "chatlog__" in source.head


def read(source: Source, context: Context) -> Iterator[Message]:
    page = _Page(source, context)
    return titled(in_time_order(_messages(source, page)), lambda: page.thread_title)


def _messages(source: Source, page: "_Page") -> Iterator[Message]:
    for block in source.blocks():
        page.feed(block)
        source.place = page.getpos()[0]
        if len(page.rawdata) > limits.RECORD_BYTES:
            raise source.too_long()
        yield from page.messages
        page.messages.clear()
    if page.is_cut_short:
        raise source.error(
            f"the page is cut short at column {page.getpos()[1] + 1:,}. Export or download it again."
        )


@dataclass
class _Draft:
    id: str = ""
    depth: int = 0
    parent: str | None = None
    texts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    files: list[str] = field(default_factory=list)
    """One link for each attachment, empty until it is met."""
    has_embed: bool = False
    in_code_block: bool = False
    link: tuple[str, int] | None = None
    """The address of the open link, and how many pieces of text came before its label."""

    def end_line(self, role: str) -> None:
        pieces = self.texts[role]
        if pieces and not pieces[-1].endswith("\n"):
            pieces.append("\n")

    def end_link(self) -> None:
        if self.link:
            address, start = self.link
            if "".join(self.texts["text"][start:]).strip() not in (address, unquote(address)):
                self.texts["text"].append(f" ({address})")
        self.link = None

    def text(self, role: str) -> str:
        return "".join(self.texts[role]).replace("\r\n", "\n").strip()


class _Page(HTMLParser):
    def __init__(self, source: Source, context: Context) -> None:
        super().__init__()
        self.messages: list[Message] = []
        self.thread_title: str | None = None
        self._source, self._context = source, context
        self._server_id, self._channel_id = "", channel_id_in(source.path)
        self._roles = [""]
        """One for each open `div` or `span`. Minified pages leave other end tags out."""
        self._log_depth = 0
        self._headings: list[str] = []
        self._draft = _Draft()
        # A run of messages by one author has one header.
        self._speaker: str | None = None
        self._speaker_id: str | None = None
        self._is_bot = False

    @property
    def is_cut_short(self) -> bool:
        return bool(self._draft.id or self._log_depth)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        role, draft = self._roles[-1], self._draft
        if tag in ("div", "span"):
            role = self._enter(attributes)
        if role == "preview" and (parent := _PARENT.search(attributes.get("onclick", ""))):
            if tag != "a":  # which is a link within the previewed text
                draft.parent = draft.parent or parent[1]
        elif tag == "a" and role == "text" and attributes.get("href", "").startswith("http"):
            draft.link = attributes["href"], len(draft.texts[role])
        elif "guild-icon" in attributes.get("class", "") and (
            icon := _SERVER_ICON.search(attributes.get("src", ""))
        ):
            self._server_id = icon[1]
        elif role == "attachment" and draft.files[-1:] == [""] and tag != "use":  # `use` draws an icon
            draft.files[-1] = attributes.get("href") or attributes.get("src", "")
        elif role == "sticker" and not draft.texts[role]:
            draft.texts[role].append(f"[sticker: {attributes.get('title', '')}]")
        elif tag == "img" and "emoji" in attributes.get("class", ""):
            name = attributes.get("alt", "")
            draft.texts[role].append(f":{name}:" if re.fullmatch(r"\w+", name, re.ASCII) else name)
        elif tag == "br":
            draft.texts[role].append("\n")
        elif tag in _BLOCKS or (tag == "div" and role == "embed"):
            draft.end_line(role)
        elif tag == "code" and "--multiline" in attributes.get("class", ""):
            draft.in_code_block = True
            draft.end_line(role)

    def _enter(self, attributes: dict[str, str]) -> str:
        classes = [name.removeprefix("chatlog__") for name in attributes.get("class", "").split()]
        role = self._roles[-1]
        if role not in ("preview", "ignored"):
            role = next((_ROLES[name] for name in classes if name in _ROLES), role)
        self._roles.append(role)
        if len(self._roles) > 5 * limits.NESTING:
            raise self._source.error(
                f"the page is nested beyond {5 * limits.NESTING} levels. Export it again."
            )
        if "chatlog" in classes:
            self._log_depth = len(self._roles)
        elif attributes.get("data-message-id"):
            self._draft.id, self._draft.depth = attributes["data-message-id"], len(self._roles)
        elif role == "author" and self._roles[-2] != role:
            self._speaker_id = attributes.get("data-user-id")
        elif "attachment" in classes:
            self._draft.files.append("")
        elif role == "frame":
            self._draft.has_embed = True
        return role

    def handle_data(self, data: str) -> None:
        if self._roles[-1] not in ("", "preview", "ignored", "sticker", "frame"):
            self._draft.texts[self._roles[-1]].append(data)

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self._draft.end_link()
        if tag in _BLOCKS or (tag == "code" and self._draft.in_code_block):
            self._draft.in_code_block = False
            self._draft.end_line(self._roles[-1])
        if tag not in ("div", "span") or len(self._roles) == 1:
            return
        if len(self._roles) == self._draft.depth:
            self.messages += self._source.each(self._message, [self._draft])
            self._draft = _Draft()
        if len(self._roles) == self._log_depth:
            self._log_depth = 0
        if self._roles.pop() == "heading" and self._roles[-1] != "heading":
            self._headings.append(self._draft.text("heading"))
            if len(self._headings) == 2:  # the server, then "Category / channel"
                self._source.title = channel_name(self._source.path, self._context, *self._headings)
                self.thread_title = thread_name(self._headings[1])
            self._draft = _Draft()

    def _message(self, draft: _Draft) -> Message:
        if draft.text("author"):
            self._speaker, self._is_bot = draft.text("author"), bool(draft.text("tag"))
        notice = " ".join(draft.text("notice").split())
        text = (
            draft.text("text")
            or notice
            or "\n".join(filter(None, map(str.strip, draft.text("embed").split("\n"))))
        )
        media = file_labels(draft.files) or draft.text("sticker") or ("[embed]" if draft.has_embed else "")
        server = "@me" if self._headings[:1] == ["Direct Messages"] else self._server_id
        link = server and self._channel_id and f"https://discord.com/channels/{server}/{self._channel_id}/"
        return Message(
            text or media,
            id=draft.id,
            speaker=self._speaker,
            # The visible time follows the exporter's locale. The id holds the exact one.
            time=time_of_id(draft.id),
            kind="system"
            if notice
            else "bot"
            if self._is_bot
            else "media"
            if media and not text
            else "message",
            reply_to=draft.parent,
            speaker_id=self._speaker_id,
            permalink=link + draft.id if link else None,
        )
