"""Messages as JSON Lines and CSV: the stored form of an analysis."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

import orjson

from unbraid.core.message import AnalyzedMessage, Message
from unbraid.text.escaping import for_spreadsheet, for_terminal

VERSION = 1
"""Raised only when a field changes its meaning or goes; adding one does not raise it."""

_CONTENT = ("id", "channel", "speaker", "time", "text", "kind")
_STRUCTURE = ("parent", "source", "confidence", "relation", "thread", "topic")
_FROM_PLATFORM = ("reply_to", "thread_root", "speaker_id", "permalink", "single_thread", "thread_title")
MESSAGE_FIELDS = (*_CONTENT, *_FROM_PLATFORM)
RECORD_FIELDS = (*_CONTENT, *_STRUCTURE, *_FROM_PLATFORM, "linked_by")

# JSON allows these raw, but terminals obey them and some programs split lines at them.
_BETTER_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def as_dict(message: Message) -> dict[str, Any]:
    names = RECORD_FIELDS if isinstance(message, AnalyzedMessage) else MESSAGE_FIELDS
    row = {name: getattr(message, name) for name in names}
    row["version"] = VERSION
    return row


def json_line(row: Mapping[str, Any]) -> str:
    line = orjson.dumps(row).decode()
    if not line.isascii() or "\x7f" in line:
        line = _BETTER_ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", line)
    return line + "\n"


def write_jsonl(messages: Iterable[Message], file: TextIO) -> None:
    for message in messages:
        file.write(json_line(as_dict(message)))


def write_csv(messages: Iterable[Message], file: TextIO, fields: Sequence[str] = RECORD_FIELDS) -> None:
    write_rows(map(as_dict, messages), file, [*fields, "version"])


def write_rows(rows: Iterable[Mapping[str, Any]], file: TextIO, fields: Sequence[str]) -> None:
    """A CSV table that is safe to open in a spreadsheet."""
    on_terminal = file.isatty()
    writer = csv.writer(file)
    writer.writerow(fields)
    for row in rows:
        cells = [_cell(row[name]) for name in fields]
        writer.writerow(map(for_terminal, cells) if on_terminal else cells)


def _cell(value: str | float | bool | None) -> str:
    if isinstance(value, str):
        return for_spreadsheet(value)
    return "" if value is None else str(value).lower()
