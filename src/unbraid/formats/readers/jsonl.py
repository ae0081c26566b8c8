"""Any JSON with one object a message: JSON Lines, an array, or an array under a key such as `messages`."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any

from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.source import Source
from unbraid.formats.parsing.json_stream import (
    JsonCursor,
    first_record,
    head_keys,
    is_json_lines,
    json_records,
)
from unbraid.formats.parsing.records import find_columns, is_log, oldest_first, plain_name

_LISTS = ("messages", "data", "records", "rows", "items", "utterances", "segments")
_DEEPEST_LIST = 3

Path = tuple[str, ...]


def recognises(source: Source) -> bool:
    first = first_record(source)
    keys = head_keys(source) if any(isinstance(first.get(key, ""), list | None) for key in _LISTS) else first
    return _is_speech(sorted(keys)) and not is_log(keys)


def _is_speech(keys: Iterable[str]) -> bool:
    """Settings and receipts have a `content` or a `comment` too, but nobody who says it."""
    columns = find_columns(keys)
    is_said = columns.get("speaker", "name") != "name" or {"speaker_id", "time"} & columns.keys()
    return "text" in columns and (plain_name(columns["text"]) not in ("comment", "content") or bool(is_said))


def resembles(source: Source) -> bool:
    """It is JSON, whatever its keys."""
    return re.match(r'\s*+(?:\{\s*+(?:["\'}]|$)|\[\s*+[\[{\]])', source.head) is not None


def read(source: Source, context: Context) -> Iterator[Message]:
    is_document = not source.live and source.head.lstrip().startswith("{") and not is_json_lines(source)
    if is_document and (path := _path_to_messages(source, context.options.columns)):
        return oldest_first(lambda: _listed(source, path), source, context, typed=True)
    is_told = context.options.format or context.options.columns
    first = first_record(source)
    if (
        is_document
        and not is_told
        and "text" in find_columns(first)
        and not _is_speech(first)
        and len(first) > 2
    ):
        raise source.error(
            "this JSON holds no list of messages. If it is one message, say so with --format jsonl."
        )
    return oldest_first(lambda: json_records(source), source, context, typed=True)


def _path_to_messages(source: Source, named: Mapping[str, str] | None) -> Path:
    """An envelope may have a `message` or the whole `text` beside its list."""
    cursor, candidates = JsonCursor(source), list[Path]()
    has_text = "text" in find_columns(first_record(source), named)
    for path, first in _lists(cursor, ()):
        holds_text = isinstance(first, dict) and "text" in find_columns(first, named)
        if path[-1] in _LISTS and (holds_text or (not has_text and path == ("messages",))):
            return path
        if not has_text and (holds_text or path[-1] in _LISTS):
            candidates.append(path)
    if len(candidates) > 1:
        source.place = 0
        names = " and ".join(repr(".".join(path)[:40]) for path in candidates[:2])
        raise source.error(f"both {names} could be the messages. Save the right list as a file of its own.")
    return candidates[0] if candidates else ()


def _lists(cursor: JsonCursor, above: Path) -> Iterator[tuple[Path, Any]]:
    """Each array in the object here, with its first item."""
    for key in cursor.fields():
        if cursor.peek() == "{" and len(above) + 1 < _DEEPEST_LIST:
            yield from _lists(cursor, (*above, key))
        elif cursor.peek() == "[":
            number = 0
            for number, _ in enumerate(cursor.items(), 1):
                item = cursor.value()
                if number == 1:
                    yield (*above, key), item
            if not number and key == "messages":
                yield (*above, key), None
        else:
            cursor.skip()


def _listed(source: Source, path: Path) -> Iterator[dict[str, Any]]:
    def under(path: Path) -> Iterator[dict[str, Any]]:
        for key in cursor.fields():
            if key != path[0]:
                cursor.skip()
            else:
                yield from under(path[1:]) if path[1:] else cursor.records()

    cursor = JsonCursor(source)
    yield from map(_in_seconds, under(path)) if path == ("utterances",) else under(path)
    cursor.finish()


def _in_seconds(utterance: dict[str, Any]) -> dict[str, Any]:
    """AssemblyAI counts whole milliseconds."""
    is_assembly = "confidence" in utterance and all(
        type(utterance.get(key)) is int for key in ("start", "end")
    )
    return utterance | {"start": timedelta(milliseconds=utterance["start"])} if is_assembly else utterance
