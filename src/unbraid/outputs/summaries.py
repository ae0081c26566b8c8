"""An analysis as a table of its messages, of its threads or of its links."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.formats.dates.times import dated, instant
from unbraid.outputs.records import RECORD_FIELDS, VERSION, as_dict

Row = dict[str, Any]
Columns = dict[str, type]
"""Each column's type. In rows, a `datetime` column holds the record's ISO text."""

_TYPES: Columns = {
    **dict.fromkeys(("time", "parent_time", "first_time", "last_time"), datetime),
    **dict.fromkeys(("messages", "speakers", "topics", "version"), int),
    **dict.fromkeys(("confidence", "seconds"), float),
    "single_thread": bool,
}
_THREAD_FIELDS = (
    *("channel", "thread", "title", "starter", "messages", "speakers", "topics"),
    *("first_time", "last_time", "seconds", "permalink"),
)
_LINK_FIELDS = (
    *("channel", "thread", "id", "parent", "speaker", "parent_speaker"),
    *("time", "parent_time", "seconds", "relation", "source", "confidence"),
)
TABLES = {"messages": RECORD_FIELDS, "threads": _THREAD_FIELDS, "links": _LINK_FIELDS}


def columns_of(table: str) -> Columns:
    if table not in TABLES:
        raise UnbraidError(f"There is no table called {table!r}. Choose from: {', '.join(TABLES)}.")
    return {name: _TYPES.get(name, str) for name in (*TABLES[table], "version")}


def rows_of(table: str, records: Iterable[AnalyzedMessage]) -> Iterator[Row]:
    """Those of threads and of links come once every record has been read."""
    if table == "messages":
        return map(as_dict, records)
    rows = _threads(records) if table == "threads" else _links(list(records))
    return (dict(zip(columns_of(table), (*row, VERSION), strict=True)) for row in rows)


def timestamps(times: Iterable[str | None]) -> tuple[list[datetime | None], bool]:
    """A column of times as datetimes with no zone, and whether they are in UTC.

    They are if any time has a zone; otherwise they are the clocks as written. A time with no date is None.
    """
    moments = list(map(dated, times))
    in_utc = any(moment.tzinfo for moment in moments if moment)
    return [m.astimezone(UTC).replace(tzinfo=None) if m and m.tzinfo else m for m in moments], in_utc


def _threads(records: Iterable[AnalyzedMessage]) -> Iterator[tuple[Any, ...]]:
    from unbraid.answers.threads import group_threads

    for thread in group_threads(records):
        messages = thread.messages
        if all(message.kind == "system" for message in messages):
            continue
        first, last = messages[0], messages[-1]
        speakers = {message.speaker_id or message.speaker for message in messages} - {None}
        counts = len(messages), len(speakers), len(thread.topics) or None
        span = first.time, last.time, _seconds_between(first, last)
        yield thread.channel, thread.id, thread.title, first.speaker, *counts, *span, first.permalink


def _links(records: list[AnalyzedMessage]) -> Iterator[tuple[Any, ...]]:
    known: dict[tuple[str, str], Message] = {(record.channel, record.id): record for record in records}
    for reply in records:
        if reply.parent is not None:
            # A native parent may lie outside the export.
            parent = known.get((reply.channel, reply.parent)) or Message("")
            ends = reply.id, reply.parent, reply.speaker, parent.speaker
            span = reply.time, parent.time, _seconds_between(parent, reply)
            yield reply.channel, reply.thread, *ends, *span, reply.relation, reply.source, reply.confidence


def _seconds_between(earlier: Message, later: Message) -> float | None:
    start, end = instant(earlier.time), instant(later.time)
    return None if start is None or end is None else round(end - start, 6)
