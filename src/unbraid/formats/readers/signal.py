"""Signal, as signal-export writes it: `chat.md` or `data.json`, in a folder for each chat."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import on_day
from unbraid.formats.inputs.layouts import Layout
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.entries import entries
from unbraid.formats.parsing.json_stream import first_record, json_values
from unbraid.formats.parsing.quotations import Quotable

LOOSE = True

_NAMES = ("data.json", "chat.md", "index.md")
"""The same messages, in the order in which one is chosen."""
_HEADER = re.compile(r"\[(\d{4}-\d\d-\d\d)\s(\d\d:\d\d(?::\d\d)?)\]\s([^:]{0,100}):(?:\s|$)(.*)")
_ATTACHMENT = re.compile(r"!?\[([^\[\]]*+)\]\((?:\./media[/\\]|\.\./exported_stickers/)[^\s\[]*\)(?:  |$)")
_REACTIONS = re.compile(r"\(- .* -\)")
_STICKER = re.compile(r"\(\( (.{0,20}) \)\)")
_CALL = re.compile(r"(?:Incoming|Outgoing|Missed) (?:voice |video |group )?call(?: \([\w ,]{1,40}\))?")
_DELETED = "(This message was deleted)"
_QUOTED_AS = {
    "Photo": (".jpg", ".jpeg", ".png", ".webp", ".gif", ".heic"),
    "Video": (".mp4", ".mov", ".webm"),
    "Voice message": (".m4a", ".aac", ".mp3", ".ogg"),
}


class _Entry(NamedTuple):
    time: str
    sender: str
    body: str
    quote: str
    files: list[str]
    sticker: str | None


def _holds_chat(source: Source) -> bool:
    if first_record(source).keys() >= {"date", "sender", "body", "quote", "sticker"}:
        return True
    lines = source.head_lines()
    headers = [header for line in lines if (header := _HEADER.fullmatch(line))]
    if not headers or not _HEADER.fullmatch(lines[0]):
        return False
    # WhatsApp has such headers in some locales, but no Markdown line breaks and nobody called Me.
    has_breaks = 2 * sum(line.endswith("  ") for line in lines) >= len(headers)
    is_markdown = source.path.suffix == ".md" and any(header[3] == "Me" for header in headers)
    return has_breaks or is_markdown or source.path.name in _NAMES


_LAYOUT = Layout(_holds_chat, chat="|".join(map(re.escape, _NAMES)), beside=r"index\.html|media/.*")
recognises, exports = _LAYOUT.recognises, _LAYOUT.exports


def read(source: Source, context: Context) -> Iterator[Message]:
    forms = list(_LAYOUT.chats(source, context))
    file = min(forms, key=lambda form: form.path.name != _NAMES[0])
    context.skip("other forms of the same chat", len(forms) - 1)
    if file.path.name in _NAMES:
        source.title = file.path.parent.name
    if first_record(file):
        found = file.each(_from_json, json_values(file))
    else:
        found = file.each(_from_markdown, entries(file.lines(), _HEADER.fullmatch, context))
    earlier = Quotable()
    for entry in found:
        labels = [label for label, ends in _QUOTED_AS.items() if "".join(entry.files).lower().endswith(ends)]
        yield earlier.add(_message(entry, earlier), *([] if entry.body.strip() else labels))


def _from_json(record: dict[str, Any]) -> _Entry:
    sticker = record.get("sticker") or None
    return _Entry(
        datetime.fromisoformat(record["date"]).isoformat(timespec="seconds"),  # as in the Markdown
        (record.get("sender") or "").strip(),
        _DELETED if record.get("deleted") else (record.get("body") or "").strip(),
        (record.get("quote") or "").strip(),
        [str(file["name"]) for file in record.get("attachments") or ()],
        sticker.get("emoji") or "" if isinstance(sticker, dict) else sticker,
    )


def _from_markdown(entry: tuple[re.Match[str], list[str]]) -> _Entry:
    (day, clock, sender, first), below = entry[0].groups(), entry[1]
    text, quote = "\n".join([first, *below]).rstrip("\n"), ""
    if not first.strip() and text.lstrip().startswith(">"):
        quote, _, text = text.lstrip().partition("\n\n")
    files = _ATTACHMENT.findall(text)
    lines = _ATTACHMENT.sub("", text).rstrip().split("\n")
    sticker = _STICKER.fullmatch(lines[-1])
    if sticker:
        lines.pop()
    if lines and _REACTIONS.fullmatch(lines[-1]):
        lines.pop()
    emoji = sticker[1] if sticker else files.pop() if "](../exported_stickers/" in text and files else None
    return _Entry(on_day(day, clock), sender, "\n".join(lines).strip(), quote, files, emoji)


def _message(entry: _Entry, earlier: Quotable) -> Message:
    text, kind = entry.body, "message"
    if text == _DELETED:
        kind = "deleted"
    elif _CALL.fullmatch(text):
        kind = "system"
    elif not text and entry.sticker is not None:
        kind, text = "media", f"[sticker: {entry.sticker}]"
    elif not text and entry.files:
        kind, text = "media", " ".join(f"[file: {name}]" for name in entry.files)
    elif not text:  # A change to the group, its timer or someone's safety number has no words.
        kind, text = "system", "[notice]"
    quoted = "\n".join(line.removeprefix(">") for line in entry.quote.split("\n"))
    speaker = None if entry.sender in ("", "No-Sender", "None") else entry.sender
    return Message(text, speaker=speaker, time=entry.time, kind=kind, reply_to=earlier.parent(quoted))
