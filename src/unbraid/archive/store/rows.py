"""Messages and records, out of their rows."""

from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any, NamedTuple

from unbraid.archive.store.database import Connection, NotFoundError, column, setting
from unbraid.core.assembling import FIELDS
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.formats.archive_file import as_message
from unbraid.formats.context import channel_key

_UNSTORED = "linked_by"
"""Always null, as imports consult no language model."""
RECORD_FIELDS = tuple(field.name for field in fields(AnalyzedMessage) if field.name != _UNSTORED)
STRUCTURE = RECORD_FIELDS[len(FIELDS) :]
MESSAGE_COLUMNS = ", ".join(f"messages.{name}" for name in FIELDS)
_RECORD_COLUMNS = ", ".join(f"messages.{name}" for name in RECORD_FIELDS) + ", NULL"
_SLOTS = [getattr(AnalyzedMessage, name).__set__ for name in (*RECORD_FIELDS, _UNSTORED)]
_SINGLE = FIELDS.index("single_thread")


class Row(NamedTuple):
    key: int
    position: int
    record: AnalyzedMessage


def select_rows(database: Connection, clauses: str, *values: Any) -> Iterator[Row]:
    """The analysed messages that meet a condition, which an order and a limit may follow."""
    all_single = bool(setting(database, "single_thread"))
    query = f"SELECT key, position, {_RECORD_COLUMNS} FROM messages WHERE thread IS NOT NULL AND {clauses}"
    for key, position, *cells in database.execute(query, values):
        cells[_SINGLE] = all_single or bool(cells[_SINGLE])
        record = object.__new__(AnalyzedMessage)
        for fill, cell in zip(_SLOTS, cells, strict=True):
            fill(record, cell)
        yield Row(key, position, record)


def select_records(database: Connection, clauses: str, *values: Any) -> list[AnalyzedMessage]:
    return [row.record for row in select_rows(database, clauses, *values)]


def find_row(database: Connection, channel: str, id: str) -> Row:
    for row in list(select_rows(database, "id = ? AND channel = ?", id, channel)):
        return row
    raise NotFoundError(f"The channel {channel!r} has no message with the id {id!r}.")


def time_span(messages: Iterable[Message]) -> tuple[str | None, str | None]:
    times = [message.time for message in messages if message.time]
    return (times[0], times[-1]) if times else (None, None)


def channel_names(database: Connection) -> list[str]:
    return column(database, "SELECT name FROM channels ORDER BY rowid")


def find_channels(database: Connection, name: str) -> list[str]:
    """The channel of exactly that name, or else those that differ from it only in case or a #."""
    names = channel_names(database)
    found = [name] if name in names else [each for each in names if channel_key(each) == channel_key(name)]
    if not found:
        known = ", ".join(sorted(names)[:30]) + (", ..." if len(names) > 30 else "")
        raise NotFoundError(f"There is no channel {name!r}. The archive has {known or 'none'}.")
    return found


def extent(database: Connection, channel: str) -> range:
    """The positions of the channel's messages."""
    # Asked apart, each is one look at the index.
    first, last = (
        database.execute(f"SELECT {end}(position) FROM messages WHERE channel = ?", (channel,)).fetchone()[0]
        for end in ("min", "max")
    )
    return range(0) if first is None else range(first, last + 1)


def messages_between(database: Connection, channel: str, start: int, stop: int) -> list[Message]:
    """As they were read, whether analysed or not."""
    query = (
        f"SELECT {MESSAGE_COLUMNS} FROM messages "
        "WHERE channel = ? AND position >= ? AND position < ? ORDER BY position"
    )
    return list(map(as_message, database.execute(query, (channel, start, stop))))
