"""iMessage and SMS, as imessage-exporter writes them in text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from unbraid.core.disk_map import DiskMap
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.spelled import spelled_time
from unbraid.formats.identity import Ids, fingerprint
from unbraid.formats.inputs.source import Source

LOOSE = True

_DATE = r"[A-Z][a-z]{2} \d\d, \d{4}  ?\d\d?:\d\d:\d\d [AP]M"
_HEADER = re.compile(rf"( *+)({_DATE})(?: \((?:Read|Delivered) [^()]*+\))? *+")
_DATED = re.compile(rf"({_DATE}) (.*)")
_EDIT = re.compile(r"Edited \d[\w ,]{1,60} later: ")
_IS_REPLY = "This message responded to an earlier message."
_WAS_DELETED = "This message was deleted from the conversation!"
_EFFECT = re.compile(
    r"Sent with (?:Confetti|Echo|Fireworks|Balloons|Heart|Lasers|Shooting Start?|Sparkles|Spotlight|Slam|Loud"
    r"|Gentle|Invisible Ink)"
)
_ATTACHMENT = re.compile(
    r"Attachment missing!|(?:\w+ )?Sticker from .{1,300}"
    r"|(?:[~/]|[A-Z]:\\|attachments[/\\])(?=.{0,400}[/\\]).{1,400}\.\w{2,24}"
    r"|[\w./\\-]{1,200}\.(?i:heic|jpe?g|png|gif|mov|mp4|caf|m4a|pluginPayloadAttachment)"
)
_UNSENT = re.compile(r".{1,100} (?:unsent (?:a message|this message part.{0,80})!|deleted a message\.)")


@dataclass
class _Entry:
    date: str
    sender: str | None
    """None for a notice."""
    lines: list[str] = field(default_factory=list)
    copies: list["_Entry"] = field(default_factory=list)
    """The replies in its thread, which are indented under it and written again in their places."""

    @property
    def key(self) -> str:
        return ascii((self.date, self.sender))


def recognises(source: Source) -> bool:
    lines = list(map(_plain_spaces, source.head_lines(40)))
    headers = [n for n, line in enumerate(lines[:-2]) if _HEADER.fullmatch(line)]
    senders = [lines[n + 1].strip() for n in headers]
    if not headers or not _DATED.match(f"{lines[0]} ") or max(map(len, senders)) > 100:
        return False
    is_own = any(sender == "Me" or re.fullmatch(r"\+\d+|\S+@\S+", sender) for sender in senders)
    return is_own or len(set(senders)) < len(senders) or "(Read by " in source.head


def read(source: Source, context: Context) -> Iterator[Message]:
    replies, roots, ids = DiskMap(), DiskMap(), Ids()
    with context.looking_ahead():  # for the lines of each reply
        for entry in _entries(source, context):
            if _IS_REPLY in entry.lines:
                for line in ("", *entry.lines):
                    replies[entry.key + ascii(line)] = ""
    for entry in _entries(source, context):
        for copy in entry.copies:
            entry.lines += _further_parts(copy, replies, context)
        text, kind = _body(entry)
        time = spelled_time(entry.date)
        id = ids.derive("", fingerprint(entry.sender, time, text))
        root = roots.get(entry.key) if _IS_REPLY in entry.lines else None
        for copy in entry.copies:
            roots[copy.key] = root = root or id
        yield Message(text, id=id, speaker=entry.sender, time=time, kind=kind, thread_root=root)


def _entries(source: Source, context: Context) -> Iterator[_Entry]:
    entry = current = None
    previous = ""
    for line in map(_plain_spaces, source.lines()):
        header = _HEADER.fullmatch(line)
        notice = None if header or previous else _DATED.fullmatch(line)
        if header and header[1] and entry:
            current = _Entry(header[2], "")
            entry.copies.append(current)
        elif opened := (header and _Entry(header[2], "")) or (
            notice and _Entry(notice[1], None, [notice[2]])
        ):
            if entry:
                yield entry
            entry = current = opened
        elif current is None:
            context.skip("lines of heading", bool(line.strip()))
        elif current.sender == "":
            current.sender = line.strip()
        else:
            current.lines.append(line)
        previous = line.strip()
    if entry:
        yield entry


def _plain_spaces(line: str) -> str:
    return line.replace("\xa0", " ").replace("\u202f", " ").rstrip()


def _further_parts(copy: _Entry, replies: DiskMap, context: Context) -> list[str]:
    """Only a copy's first line of text is indented, and the rest of the thread's first message may follow."""
    if copy.key + ascii("") not in replies:
        context.skip("replies outside the dates of the export")
        return []
    return [line for line in copy.lines if line[:1].strip() and copy.key + ascii(line) not in replies]


def _body(entry: _Entry) -> tuple[str, str]:
    """The text and the kind."""
    if entry.sender is None:
        text = "\n".join(entry.lines).strip()
        return text, "deleted" if _UNSENT.fullmatch(text) else "system"
    said: list[str] = []
    files, edited_from, in_tapbacks = 0, None, False
    for line in entry.lines:
        in_tapbacks = line in ("Tapbacks:", "Reactions:") or (in_tapbacks and _is_tapback(line))
        if in_tapbacks or line in (_IS_REPLY, _WAS_DELETED) or _EFFECT.fullmatch(line):
            pass
        elif _ATTACHMENT.fullmatch(line):
            files += 1
        elif dated := _DATED.fullmatch(line):
            edited_from = len(said)
            said.append(dated[2])
        elif edited_from is not None and (edit := _EDIT.match(line)):
            said[edited_from:] = [line[edit.end() :]]
        else:
            said.append(line)
    text = "\n".join(said).replace("\ufffc", "").strip()
    if _WAS_DELETED in entry.lines or _UNSENT.fullmatch(text):
        return "This message was deleted.", "deleted"
    return (text, "message") if text else (" ".join(["[attachment]"] * max(1, files)), "media")


def _is_tapback(line: str) -> bool:
    return line.startswith(" ") or re.match(r"\S{1,12}(?: at)? by \S|Sticker from ", line) is not None
