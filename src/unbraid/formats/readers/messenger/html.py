"""Messenger and Instagram as HTML, which is what Meta offers unless it is asked for JSON."""

import re
from collections import defaultdict
from collections.abc import Iterator

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.spelled import spelled_time
from unbraid.formats.inputs.layouts import Layout
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.markup import Tag, page_tokens, text_of
from unbraid.formats.parsing.spool import in_time_order, reversed_messages
from unbraid.formats.readers.messenger.json import ATTACHMENTS
from unbraid.formats.readers.messenger.phrases import is_caption, kind_of

_NAME = r"message(?:_\d+)?\.html"

Parts = dict[str, list[Tag | str]]


def _holds_chat(source: Source) -> bool:
    head = source.head
    if not head.lstrip().startswith("<") or not ("_a6-g" in head or "_2lek" in head):
        return False
    # Lists of friends and posts are made of the same boxes.
    return bool(re.fullmatch(_NAME, source.path.name) or _CHAT_TEXT.search(head))


_LAYOUT = Layout(_holds_chat, chat=_NAME, beside=ATTACHMENTS)
# Each part's class since 2022, and before.
_PARTS = {"_a6-h": "speaker", "_2lek": "speaker", "_a6-p": "text", "_2let": "text"}
_PARTS |= {"_a6-o": "time", "_2lem": "time", "_a6-q": "reactions", "_tqp": "reactions"}
_BOXES = {"_a6-g", "uiBoxWhite"}
_MEDIA = {"img": "[photo]", "video": "[video]", "audio": "[audio]"}
_CHAT_TEXT = re.compile(r'(?:_a6-p|_2let)">\s*+<div>\s*+<div>\s*+</div>\s*+<div>')
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    return in_time_order(reversed_messages(_messages(source, context)))  # A few run from the oldest.


def _messages(source: Source, context: Context) -> Iterator[Message]:
    for page in _LAYOUT.chats(source, context):
        for parts in _boxes(page):
            source.title = source.title or text_of(parts["title"])
            if message := _message(parts, page, context):
                yield message


def _boxes(page: Source) -> Iterator[Parts]:
    parts: Parts = defaultdict(list)
    part = ""
    for token in page_tokens(page):
        if isinstance(token, Tag):
            classes = token.classes
            if _BOXES.intersection(classes):
                yield parts
                parts, part = defaultdict(list), ""
            part = next((_PARTS[name] for name in classes if name in _PARTS), part)
            if token.name in ("title", "/title"):
                part = "title" * (token.name == "title")
            elif part == "time" and token.name in ("/div", "/footer"):
                part = ""
        if part:
            parts[part].append(token)
    yield parts


def _message(parts: Parts, page: Source, context: Context) -> Message | None:
    speaker, text, written = (text_of(parts[name]) for name in ("speaker", "text", "time"))
    if not written:
        context.skip("boxes that are not messages", bool(speaker or text))
        return None
    kind, time = kind_of(text, speaker), spelled_time(written)
    if kind == "reaction":
        context.skip("reactions")
        return None
    if time is None:
        context.warn(page.name, "some dates cannot be read, so those messages have no time. Download JSON.")
    tags = (token.name for token in parts["text"] if isinstance(token, Tag))
    media = next((_MEDIA[name] for name in tags if name in _MEDIA), "")
    if not text or is_caption(text.partition("\n")[0]) or (media and "/" in text and " " not in text):
        kind, text = "media", media or text or "[unavailable]"
    return Message(text.removesuffix(" (edited)"), speaker=speaker or None, time=time, kind=kind)
