"""Any JSON with one object a message: JSON Lines, an array, or an array under a key such as `messages`."""

import re
from collections.abc import Iterator
from typing import Any

from unbraid.formats.context import Context
from unbraid.formats.json_stream import JsonCursor, first_record, json_records
from unbraid.formats.records import find_columns, read_records
from unbraid.formats.source import Source
from unbraid.message import Message

_LISTS = ("messages", "data", "records", "rows", "items", "utterances", "segments")


def recognises(source: Source) -> bool:
    return re.match(r'\s*(?:\{\s*(?:["\'}]|$)|\[\s*[\[{\]])', source.head) is not None


def read(source: Source, context: Context) -> Iterator[Message]:
    first = first_record(source)
    has_text = "text" in find_columns(first, context.options.columns)
    lists = [key for key in _LISTS if isinstance(first.get(key, ""), list | None)]
    if lists and not has_text and not source.live and source.head.lstrip().startswith("{"):
        return read_records(lambda: _listed(source, lists[0]), source, context)
    return read_records(lambda: json_records(source), source, context)


def _listed(source: Source, name: str) -> Iterator[dict[str, Any]]:
    cursor = JsonCursor(source)
    for key in cursor.keys():
        if key == name:
            yield from cursor.records()
        else:
            cursor.skip()
    cursor.finish()
