"""Pair each input with its reader, looking inside folders and archives that no reader claims whole."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.opening import open_source, unpacked
from unbraid.formats.inputs.source import LiveSource, Source
from unbraid.formats.parsing.records import Record, frame_records, read_records
from unbraid.formats.readers import csv, jsonl
from unbraid.formats.registry import format_names, reader_named, recognising

_LIVE_FORMATS = ("jsonl", "irc")
_LINES_TO_RECOGNISE = 20
_MEDIA_SUFFIXES = frozenset(
    [
        ".jpg",
        ".jpeg",
        ".png",
        ".gif",
        ".webp",
        ".heic",
        ".svg",
        ".ico",
        ".tgs",
        ".mp4",
        ".mov",
        ".webm",
        ".3gp",
        ".mkv",
        ".mp3",
        ".m4a",
        ".opus",
        ".ogg",
        ".wav",
        ".aac",
        ".pdf",
        ".vcf",
        ".css",
        ".js",
        ".woff",
        ".woff2",
        ".ttf",
    ]
)
_MEDIA_FOLDER = re.compile(r"(?:^|/)(?:files|photos|stickers|images)/")


@dataclass
class Input:
    source: Source
    format: str | None
    """None for records in memory."""
    read: Callable[[Source, Context], Iterable[Message]]

    def messages(self, context: Context) -> Iterator[Message]:
        if self.format is None:
            yield from self.read(self.source, context)
            return
        context.format = self.format
        context.summary.formats[self.format] += 1
        with self.source.expecting(self.format):
            yield from self.read(self.source, context)
        self.source.forget_head()


FindInputs = Callable[[Context], list[Input]]


def from_paths(paths: list[str | os.PathLike[str]]) -> FindInputs:
    opened = cache(open_source)  # Standard input can be copied only once.
    return lambda context: [each for path in paths for each in _inputs(opened(os.fspath(path)), context)]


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

    return lambda _: [Input(source, None, lambda _, context: read_records(records, source, context))]


def from_lines(name: str, lines: Iterable[bytes]) -> FindInputs:
    def find(context: Context) -> list[Input]:
        source, chosen = LiveSource(name, lines), context.options.format
        if chosen not in (None, *_LIVE_FORMATS):
            raise InputError(
                f"Only {' and '.join(_LIVE_FORMATS)} can be read line by line, not --format {chosen}."
            )
        for _ in range(_LINES_TO_RECOGNISE):
            if not source.peek():
                break
            is_irc = reader_named("irc").recognises(source)
            if format := chosen or ("jsonl" if jsonl.resembles(source) else "irc" if is_irc else None):
                return [Input(source, format, reader_named(format).read)]
        if not source.head.strip():
            return []
        raise source.error(
            "only IRC logs and JSON Lines can be read line by line, and this looks like neither. "
            "Name one with --format, or use `unbraid analyze`."
        )

    return find


def _inputs(source: Source, context: Context) -> list[Input]:
    if source.files:
        return _inputs_within(source, context)
    format = context.options.format or next(recognising(source), None)
    format = format or _generic_format(source) or ("csv" if context.options.columns else None)
    if format is None or not (source.head.strip() or reader_named(format).recognises(source)):
        raise source.error(_why_unreadable(source))
    return [Input(source, format, reader_named(format).read)]


def _generic_format(source: Source) -> str | None:
    """JSON or a table whose columns are unfamiliar. Its reader will ask for --column."""
    return "jsonl" if jsonl.resembles(source) else "csv" if csv.resembles(source) else None


def _inputs_within(folder: Source, context: Context) -> list[Input]:
    chosen = context.options.format
    for format in [chosen] if chosen else recognising(folder):
        if reader_named(format).recognises(folder):
            return [Input(folder, format, reader_named(format).read)]
    inputs, unknown = [], []
    has_media_folders = any(
        file.path.name in ("result.json", "export.json") for file in folder.files.values()
    )
    for path, file in folder.files.items():
        in_media_folder = "_Files/" in path or (has_media_folders and _MEDIA_FOLDER.search(path))
        if in_media_folder or file.path.suffix.lower() in _MEDIA_SUFFIXES:
            context.skip("media files")
        elif found := _inputs_of_member(file, context):
            inputs += found
        else:
            unknown.append(file)
        file.forget_head()
    if not inputs:
        hint = f" {unknown[0].path.name}: {_why_unreadable(unknown[0])}" if unknown else ""
        raise folder.error(f"no chat export was found in it.{hint}")
    attached = _attached(inputs, unknown)
    context.skip("media files", len(attached))
    if unknown := [file for file in unknown if file not in attached]:
        context.warn(unknown[0].name, "not a chat export in a known format; such files are skipped.")
        context.skip("files in no known format", len(unknown))
    return [each for each in inputs if each.source not in attached]


def _inputs_of_member(file: Source, context: Context) -> list[Input]:
    """A folder may hold anything, so a file that is not plainly a chat is no error."""
    try:
        file = unpacked(file)
        if file.files:
            return _inputs_within(file, context)
    except InputError as error:
        context.warn("Skipped", str(error))
        return []
    format = next((name for name in recognising(file) if context.options.format in (None, name)), None)
    format = format or (_generic_format(file) if context.options.columns else None)
    return [Input(file, format, reader_named(format).read)] if format else []


def _attached(inputs: list[Input], unknown: list[Source]) -> set[Source]:
    """WhatsApp puts the files that people sent beside the chat, which names them."""
    files = [each.source for each in inputs] + unknown
    attached: set[Source] = set()
    for chat in (each.source for each in inputs if each.format == "whatsapp"):
        beside = [file for file in files if file is not chat and file.path.parent == chat.path.parent]
        for line in chat.lines() if beside else ():
            if line.endswith((")", ">")):
                attached.update(file for file in beside if file.path.name in line and chat not in attached)
    return attached


def _why_unreadable(source: Source) -> str:
    if source.is_binary:
        return "this is a binary file, not a chat export. Export the chat as text, JSON or CSV."
    if not source.head.strip():
        return "the file is empty. Export the chat again."
    return (
        f"the format is not recognised; it starts {source.head.strip()[:40]!r}. "
        f"Name it with --format ({', '.join(format_names())}), or save it as CSV with a 'text' column."
    )
