"""`read` and `read_lines`: from whatever the user has to messages with ids and channels."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import Any

from unbraid.core.assembling import complete
from unbraid.core.errors import InputError, UnbraidError
from unbraid.core.message import Message
from unbraid.formats.context import Context, ReadOptions, Summary
from unbraid.formats.dates.times import DATE_ORDERS
from unbraid.formats.identity import DEFAULT_CHANNEL, Ids, amended, checked, fingerprint
from unbraid.formats.inputs.claims import Input
from unbraid.formats.inputs.pairing import from_lines, from_memory, from_paths
from unbraid.formats.inputs.selection import Selection
from unbraid.formats.inputs.source import LiveSource, Source
from unbraid.formats.parsing.records import COLUMN_FIELDS
from unbraid.formats.registry import reader_named


class Reading:
    """Messages, read as they are asked for. Iterating again reads the files again."""

    def __init__(
        self,
        find_inputs: Callable[[Context], list[Input]],
        options: ReadOptions,
        paths: Iterable[str | os.PathLike[str]] = (),
    ) -> None:
        _check(options)
        self.options = options
        self.paths = [os.fspath(path) for path in paths]
        self._find_inputs = find_inputs
        self._context = Context(options)
        self._sources: list[Source] = []
        Selection(self._context)  # A mistyped date is reported now, not on first use.

    @property
    def summary(self) -> Summary:
        """What has been read and skipped so far."""
        return self._context.summary

    @property
    def progress(self) -> float | None:
        """Roughly what share of the input has been read; None where its size is unknown."""
        size = sum(source.size for source in self._sources)
        return sum(source.bytes_read for source in self._sources) / size if size else None

    def __iter__(self) -> Iterator[Message]:
        try:
            yield from self._messages()
        except sqlite3.OperationalError as error:
            raise UnbraidError(
                f"Cannot use a temporary file ({error}). Free some disk space, or set TMPDIR."
            ) from error

    def _messages(self) -> Iterator[Message]:
        context = self._context = Context(self._context.options)
        inputs = self._find_inputs(context)
        if not inputs:
            return
        self._sources = [each.source for each in inputs]
        if context.options.with_chat:
            from unbraid.formats.inputs.meeting_chat import with_chat_woven_in  # which needs NumPy

            inputs = with_chat_woven_in(inputs, context)
        names = inputs[0].source.name + (f" and {len(inputs) - 1:,} more" if len(inputs) > 1 else "")
        if len(inputs) == 1:
            messages = _identified(inputs[0], context)
        else:
            from unbraid.formats.inputs.merging import merge

            messages = merge(inputs, context)
        summary = context.summary
        for message in Selection(context).apply(messages, names):
            summary.messages += 1
            summary.channels[message.channel] += 1
            yield message
        if not summary.messages and inputs[0].format:
            options = context.options
            narrowed = options.channels or options.since or options.until
            remedy = "Widen --channel, --since or --until" if narrowed else "Check the export, or --format"
            raise InputError(f"{names}: no messages were found. {summary} {remedy}.")


def read(
    source: Any,
    *,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    channels: Sequence[str] | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    date_order: str | None = None,
    workspace: str | None = None,
    private: bool = False,
    with_chat: bool = False,
    encoding: str | None = None,
) -> Reading:
    """Read a chat export or transcript, telling its format from its content.

    Args:
        source: A file, folder or archive; "-" for standard input; several of these, which are merged;
            an iterable of dicts or Messages; or a data frame.
        format: One of `format_names()`, where the content is not enough.
        columns: The column for each field that has an unusual name, as in `{"text": "Nachricht"}`.
        channels: Keep only these channels.
        since: Keep messages from this ISO date or time on, or those of the last "12h", "7d" or "2w".
        until: Keep messages up to and including this date or time.
        date_order: "dmy", "mdy" or "ymd", where the file does not settle it.
        workspace: The name in WORKSPACE.slack.com or WORKSPACE.zulipchat.com, for permalinks.
        private: Also read the private messages in a meeting's chat.
        with_chat: Read a meeting's chat into its transcript by time, and not as a channel of its own.
        encoding: That of the files, such as "cp932", where it is not Unicode or Windows-1252.

    Raises:
        InputError: While iterating, for input that cannot be read; it names the place and the remedy.
    """
    options = ReadOptions(
        format=format,
        columns=columns,
        channels=[channels] if isinstance(channels, str) else channels,
        since=since,
        until=until,
        date_order=date_order,
        workspace=workspace,
        private=private,
        with_chat=with_chat,
        encoding=encoding,
    )
    if isinstance(source, str | os.PathLike):
        return Reading(from_paths([source]), options, [source])
    if hasattr(source, "columns"):
        return Reading(from_memory(source), options)
    if isinstance(source, Mapping | bytes) or not isinstance(source, Iterable) or hasattr(source, "read"):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a path, a list of dicts or Messages, or a data "
            "frame."
        )
    items = iter(source)
    first = next(items, None)
    if items is source:
        source = chain([] if first is None else [first], items)
    if isinstance(first, str | os.PathLike):
        paths = list(source)
        return Reading(from_paths(paths), options, paths)
    return Reading(from_memory(source), options)


def read_lines(lines: Iterable[bytes], *, name: str = "standard input", **options: Any) -> Reading:
    """Read an IRC log or JSON Lines as it arrives: each message is given before the next line is asked for.

    Takes the options of `read`. With the file's path as `name`, it gives the same messages as `read`.
    """
    return Reading(from_lines(name, lines), ReadOptions(**options))


def _identified(only: Input, context: Context) -> Iterator[Message]:
    ids = Ids()
    is_followed = isinstance(only.source, LiveSource)
    for given in only.messages(context):
        if (message := checked(given, only.source)) is None:
            continue
        content = fingerprint(message.speaker, message.time, message.text)
        channel = message.channel or only.source.title or DEFAULT_CHANNEL
        if message.id and is_followed and ids.is_taken(channel, message.id, content):
            context.warn(
                only.source.where, "an id is used again, as after a restart; such messages get new ids."
            )
            message = amended(message, id="")
        if message.id and not ids.is_new(channel, message.id, content, only.source):
            context.skip("repeated messages")
            continue
        complete(message, message.id or ids.derive(channel, content), channel)
        yield message


def _check(options: ReadOptions) -> None:
    if options.format is not None:
        reader_named(options.format)
    try:
        b"\0\0\0\0".decode(options.encoding or "utf-8", "replace")
    except (LookupError, ValueError):
        raise InputError(
            f"--encoding {options.encoding!r} is unknown. Use a name such as utf-8, cp1251, cp932 or gb18030."
        ) from None
    if options.date_order not in (None, *DATE_ORDERS):
        raise InputError(f"--date-order takes {', '.join(DATE_ORDERS)}, not {options.date_order!r}.")
    for field in options.columns or ():
        if field not in COLUMN_FIELDS:
            raise InputError(f"--column FIELD=NAME has no field {field!r}. Use {', '.join(COLUMN_FIELDS)}.")
