"""WeChatMsg's text: a time and a name above each message."""

import re
from collections.abc import Iterator
from functools import partial

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import on_day
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.entries import entries
from unbraid.formats.parsing.quotations import Quotable
from unbraid.formats.readers.wechat.content import described, without_quotation

LOOSE = True

_HEADER = re.compile(r"(\d{4}-\d\d-\d\d) (\d\d:[0-5]\d:[0-5]\d)(?: (.*))?")


def recognises(source: Source) -> bool:
    lines = [line.rstrip("\r") for line in source.head.lstrip().split("\n", 400)[:400]]
    headers = {n: header[3] or "" for n, line in enumerate(lines) if (header := _HEADER.fullmatch(line))}
    names = [name for n, name in headers.items() if "".join(lines[n + 1 : n + 2]) and n + 1 not in headers]
    # A log has such times too, but no blank line above each, and sentences where the names are.
    is_spaced = sum(n == 0 or not lines[n - 1].strip() for n in headers) >= 0.8 * len(headers)
    are_names = sum(len(name) <= 40 and ": " not in name for name in names) >= 0.7 * len(headers)
    recur = len(set(names)) < len(names) or len(names) <= 3
    return 0 in headers and is_spaced and are_names and recur and bool(re.search("[一-鿿]", source.head))


def read(source: Source, context: Context) -> Iterator[Message]:
    return source.each(partial(_message, Quotable()), entries(source.lines(), _HEADER.fullmatch, context))


def _message(earlier: Quotable, entry: tuple[re.Match[str], list[str]]) -> Message:
    header, below = entry
    time, name, body = on_day(header[1], header[2]), (header[3] or "").strip(), "\n".join(below).strip()
    if not name or not body:  # Older versions put a notice where the name would be.
        return Message(described("10000", name or body)[0], time=time, kind="system")
    body, quoted_name, quoted = without_quotation(body)
    text, kind = described("", body)
    speaker = name[1:-1] if len(name) > 2 and name[0] == name[-1] == "'" else name  # WeFlow's quotes
    parent = earlier.parent(quoted, quoted_name)
    return earlier.add(Message(text, speaker=speaker, time=time, kind=kind, reply_to=parent))
