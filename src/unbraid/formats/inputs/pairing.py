"""Pair each input with its reader: paths, records in memory, or lines as they arrive."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.archive_file import is_archive, read_archive
from unbraid.formats.context import Context
from unbraid.formats.inputs.claims import Input, generic_format, proven_format, why_unreadable
from unbraid.formats.inputs.folders import inputs_within
from unbraid.formats.inputs.opening import open_source
from unbraid.formats.inputs.source import LiveSource, Source
from unbraid.formats.parsing.records import Record, frame_records, read_records
from unbraid.formats.readers import jsonl
from unbraid.formats.registry import reader_named

_LIVE_FORMATS = ("jsonl", "irc")
_LINES_TO_RECOGNISE = 20

FindInputs = Callable[[Context], list[Input]]


def from_paths(paths: list[str | os.PathLike[str]]) -> FindInputs:
    opened = cache(open_source)  # Standard input can be copied only once.

    def inputs_at(path: str, context: Context) -> list[Input]:
        if is_archive(path):
            return [Input(Source(path), "archive", read_archive)]
        return inputs_in(opened(path), context)

    return lambda context: [each for path in paths for each in inputs_at(os.fspath(path), context)]


def from_memory(items: Any) -> FindInputs:
    is_frame = hasattr(items, "columns")
    source = Source("the data frame" if is_frame else "the records")
    source.unit = "row" if is_frame else "item"
    source.live = not is_frame and iter(items) is items

    def records() -> Iterator[Record | Message]:
        for source.place, item in enumerate(frame_records(items) if is_frame else items, 1):
            if not isinstance(item, Message | Mapping):
                raise source.error(f"expected a dict or a Message and found a {type(item).__name__}.")
            yield item

    def read(_: Source, context: Context) -> Iterator[Message]:
        return read_records(records, source, context, typed=not is_frame)

    return lambda _: [Input(source, None, read)]


def from_lines(name: str, lines: Iterable[bytes]) -> FindInputs:
    def find(context: Context) -> list[Input]:
        source, chosen = LiveSource(name, lines, context.options.encoding), context.options.format
        if chosen not in (None, *_LIVE_FORMATS):
            raise InputError(
                f"Only {' and '.join(_LIVE_FORMATS)} can be read line by line, not --format {chosen}."
            )
        for _ in range(_LINES_TO_RECOGNISE):
            if not source.peek():
                break
            is_irc = reader_named("irc").recognises(source)
            if format := chosen or ("jsonl" if jsonl.resembles(source) else "irc" if is_irc else None):
                return [Input.of(source, format)]
        if not source.head.strip():
            return []
        raise source.error(
            "only IRC logs and JSON Lines can be read line by line, and this looks like neither. "
            "Name one with --format, or use `unbraid analyze`."
        )

    return find


def inputs_in(source: Source, context: Context) -> list[Input]:
    if source.files:
        return inputs_within(source, context)
    source.encoding = source.encoding or context.options.encoding
    format = context.options.format or proven_format(source, context)
    format = format or generic_format(source) or ("csv" if context.options.columns else None)
    if format is None or not (
        source.head.strip() or format == generic_format(source) or reader_named(format).recognises(source)
    ):
        raise source.error(why_unreadable(source))
    return [Input.of(source, format)]
