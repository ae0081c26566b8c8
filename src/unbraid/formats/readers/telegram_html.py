"""Telegram Desktop's HTML export: `messages.html`, `messages2.html` and so on."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.spelled import spelled_time
from unbraid.formats.inputs.layouts import Layout
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.markup import Tag, page_tokens, text_of

_MESSAGE = re.compile(r"""class=["']message (?:default|service)""")
_PARENT = re.compile(r"#go_to_message(\d+)")
_VIA_BOT = re.compile(r" via @\w+$")
_MEDIA = re.compile(r"media_(?!wrap)(\w+)|(photo|video_file|sticker|animated)_wrap")
# What the text in a `div` is, by its first class among these.
_PARTS = ("from_name", "reply_to", "text", "question", "answer", "title", "details")
_ENDS_TEXT = {"message", "signature", "initials"}


@dataclass
class _Draft:
    id: str = ""
    classes: list[str] = field(default_factory=list)
    parts: dict[str, list[Tag | str]] = field(default_factory=lambda: defaultdict(list))
    date: str = ""
    parent: str | None = None
    media: str = ""
    is_forward: bool = False

    def text(self, part: str) -> str:
        return text_of(self.parts[part])


def _holds_chat(source: Source) -> bool:
    head = source.head
    is_telegrams = "page_wrap" in head or "from_name" in head or "pull_right date" in head
    return head.lstrip().startswith("<") and is_telegrams and _MESSAGE.search(head) is not None


_LAYOUT = Layout(
    _holds_chat,
    chat=r"messages\d*\.html",
    beside=r"(?:css|js|images|photos|files|stickers|contacts|video_files|(?:voice|round_video)_messages)/.*",
)
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    speaker = None
    for page in _LAYOUT.chats(source, context):
        for draft in _drafts(page):
            if not draft.classes:
                source.title = source.title or draft.text("text")
            elif "service" not in draft.classes:
                if "joined" not in draft.classes:
                    speaker = None
                speaker = _VIA_BOT.sub("", draft.text("from_name")) or speaker
                yield _message(draft, speaker, page, context)
            elif draft.id.startswith("-") and spelled_time(f"{draft.text('details')} 00:00"):
                context.skip("headings of days")
            else:
                yield Message(draft.text("details"), id=draft.id, kind="system")


def _drafts(page: Source) -> Iterator[_Draft]:
    """The page's header, then each message. Edited pages have unbalanced tags, so none is relied on."""
    draft, part, depth = _Draft(), "", 0
    for token in page_tokens(page):
        if isinstance(token, str):
            pass
        elif part == "text" and token.name == "div" and not _ENDS_TEXT.intersection(token.classes):
            depth += 1  # Rich messages have blocks within their text.
        elif token.name == "/div" and depth:
            depth -= 1
        elif token.name == "/div":
            draft.parts[part].append(token)
            part = ""
        elif token.name == "div":
            classes, depth = token.classes, 0
            if "message" in classes:
                yield draft
                draft = _Draft(token.get("id").removeprefix("message"), classes)
            elif "date" in classes:
                draft.date = draft.date or token.get("title")
            draft.is_forward |= "forwarded" in classes
            part = next((name for name in _PARTS if name in classes), "")
            if part == "from_name" and draft.is_forward:
                part = ""  # the original author
        elif token.name == "a" and part == "reply_to" and (parent := _PARENT.search(token.get("href"))):
            draft.parent = parent[1]
        if isinstance(token, Tag) and not draft.media and (media := _MEDIA.search(token.get("class"))):
            draft.media = (media[1] or media[2]).replace("_", " ")
        if part:
            draft.parts[part].append(token)
    yield draft


def _message(draft: _Draft, speaker: str | None, page: Source, context: Context) -> Message:
    text, kind = draft.text("text"), "message"
    if question := draft.text("question"):
        text = f"{question}\n{draft.text('answer')}"
    elif draft.media == "call":
        text, kind = "[call]", "system"
    elif not text:
        title = draft.text("title").partition("\n")[0]
        named = f": {title}" if title and draft.media in ("file", "audio file") else ""
        text, kind = f"[{draft.media or 'unavailable'}{named}]", "media"
    time = spelled_time(draft.date)
    if time is None:
        context.warn(page.name, "some dates cannot be read, so those messages have no time. Export as JSON.")
    return Message(text, id=draft.id, speaker=speaker, time=time, kind=kind, reply_to=draft.parent)
