"""Which reader a file belongs to. A loose one must prove its claim on a sample."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.dates.times import UNREADABLE_TIMES, is_iso
from unbraid.formats.identity import amended
from unbraid.formats.inputs.plausibility import doubt_about
from unbraid.formats.inputs.source import Source
from unbraid.formats.readers import csv, jsonl, parquet, xlsx
from unbraid.formats.registry import BUILT_IN, reader_named, recognising

_TABLES = {"xlsx": xlsx, "parquet": parquet, "jsonl": jsonl, "csv": csv}
_SAMPLE_CHARACTERS = 2**14
_SAMPLE_MESSAGES = 100
_ODD = "records that could not be read"
_WARNINGS = 5
"""How many of a run's odd records are described. A live log has them all described."""


@dataclass
class Input:
    source: Source
    format: str | None
    """None for records in memory."""
    read: Callable[[Source, Context], Iterable[Message]]

    @classmethod
    def of(cls, source: Source, format: str) -> "Input":
        return cls(source, format, reader_named(format).read)

    def messages(self, context: Context) -> Iterator[Message]:
        """Odd records in a file are counted and passed over, unless they outnumber the others."""
        if self.format is None:
            yield from self.read(self.source, context)
            return
        source, odd, good = self.source, 0, 0
        errors: list[InputError] = []

        def on_odd(error: InputError) -> None:
            nonlocal odd
            odd += 1
            errors[:] = errors or [error]
            context.skip_once(_ODD)
            if source.live or context.summary.skipped[_ODD] <= _WARNINGS:
                context.warn("Skipped a record", str(error))

        context.format, is_built_in = self.format, self.format in BUILT_IN
        context.summary.formats[self.format] += 1
        for file in [source, *source.files.values()]:
            file.report_odd_records(on_odd)
        with source.expecting(self.format):
            for message in self.read(source, context):
                good += 1
                if is_built_in and isinstance(message.time, str) and not is_iso(message.time):
                    context.skip(UNREADABLE_TIMES)
                    message = amended(message, time=None)
                yield message
        if odd > good and not source.live:
            raise errors[0]
        source.forget_head()


def proven_format(file: Source, context: Context) -> str | None:
    """The first format that claims the file and gives something like a chat. Refuses it if none does."""
    chosen = context.options.format
    if chosen:
        return chosen if reader_named(chosen).recognises(file) else None
    refusal = None
    for format in recognising(file):
        is_loose = getattr(reader_named(format), "LOOSE", False)
        doubt = doubt_about(_sample(file, format, context)) if is_loose else None
        if doubt is None:
            return format
        refusal = refusal or file.error(
            f"the format is not recognised. The nearest is {format}, but then {doubt}. "
            f"If it is that all the same, say so with --format {format}."
        )
    if refusal:
        raise refusal
    return None


def _sample(file: Source, format: str, context: Context) -> list[Message]:
    head = file.head
    start = head if len(head) < _SAMPLE_CHARACTERS else head[: head.rfind("\n", 0, _SAMPLE_CHARACTERS) + 1]
    data = (start or head).encode(errors="replace")
    sample = Source(file.name, lambda: io.BytesIO(data), len(data))
    sample.encoding = "utf-8"
    messages: list[Message] = []
    with suppress(InputError), sample.expecting(format):  # The real reading reports what is broken.
        messages += islice(reader_named(format).read(sample, context.for_trial()), _SAMPLE_MESSAGES)
    return messages


def generic_format(source: Source) -> str | None:
    """JSON or a table whose columns are unfamiliar. Its reader will ask for --column."""
    return next((name for name, reader in _TABLES.items() if reader.resembles(source)), None)


def why_unreadable(source: Source) -> str:
    if xlsx.resembles(source) or parquet.resembles(source):
        return "no column of text was found in this table. Name one with --column text=NAME."
    if source.is_binary:
        return "this is a binary file, not a chat export. Export the chat as text, JSON or CSV."
    if not source.head.strip():
        return "the file is empty. Export the chat again."
    return (
        f"the format is not recognised; it starts {source.head.strip()[:40]!r}. "
        "Name it with --format (`unbraid formats` lists them), or save it as CSV with a 'text' column."
    )
