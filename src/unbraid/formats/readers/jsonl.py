"""Any JSON with one object a message: JSON Lines, an array, or an array under a key such as `messages`."""

import re
from collections.abc import Iterator
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import JsonCursor, first_record, json_records
from unbraid.formats.parsing.records import find_columns, oldest_first

_LISTS = ("messages", "data", "records", "rows", "items", "utterances", "segments")


def recognises(source: Source) -> bool:
    first = first_record(source)
    return "text" in find_columns(first) or _list_in(first) is not None


def resembles(source: Source) -> bool:
    """It is JSON, whatever its keys."""
    return re.match(r'\s*(?:\{\s*(?:["\'}]|$)|\[\s*[\[{\]])', source.head) is not None


def read(source: Source, context: Context) -> Iterator[Message]:
    first = first_record(source)
    name = None if "text" in find_columns(first, context.options.columns) else _list_in(first)
    if name and not source.live and source.head.lstrip().startswith("{"):
        return oldest_first(lambda: _listed(source, name), source, context)
    return oldest_first(lambda: json_records(source), source, context)


def _list_in(first: dict[str, Any]) -> str | None:
    return next((key for key in _LISTS if isinstance(first.get(key, ""), list | None)), None)


def _listed(source: Source, name: str) -> Iterator[dict[str, Any]]:
    cursor = JsonCursor(source)
    yield from cursor.records_under(name)
    cursor.finish()
