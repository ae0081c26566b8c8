"""The lists that a reader pages through."""

from collections.abc import Sequence
from typing import Any, Literal

import orjson

from unbraid.answers.requests.finding import Question
from unbraid.archive.results import ChannelStatus, Status, ThreadSummary
from unbraid.archive.store.database import IN_LIST, Connection, as_json, scalar, setting
from unbraid.archive.store.filters import Conditions, Filters
from unbraid.archive.store.rows import channel_names, extent, select_records, time_span
from unbraid.core.errors import UnbraidError
from unbraid.core.message import AnalyzedMessage

Sort = Literal["recent", "oldest", "size", "activity"]
_ORDERS = {
    "recent": "last_instant DESC, rowid DESC",
    "oldest": "first_instant, rowid",
    "size": "size DESC, rowid DESC",
    "activity": "people DESC, size DESC, rowid DESC",
}
_STATUSES = ("open", "too-recent", "withdrawn", "answered")


def thread_conditions(database: Connection, filters: Filters, min_size: int) -> Conditions:
    conditions = filters.on_threads(database)
    if min_size > 1:
        conditions.add("+size >= ?", min_size)
    return conditions


def list_threads(
    database: Connection, conditions: Conditions, sort: Sort, limit: int, offset: int
) -> list[ThreadSummary]:
    if sort not in _ORDERS:
        raise UnbraidError(f"Threads are sorted by {', '.join(_ORDERS)}, not {sort!r}.")
    query = (
        "SELECT channel, id, title, size, people, speakers, first_time, last_time, permalink FROM threads "
        f"WHERE {conditions} ORDER BY {_ORDERS[sort]} LIMIT ? OFFSET ?"
    )
    still_open = "SELECT count(*) FROM requests WHERE channel = ? AND thread = ? AND status = 'open'"
    threads = []
    for row in database.execute(query, (*conditions.values, limit, offset)).fetchall():
        cells: list[Any] = [*row[:5], tuple(orjson.loads(row[5])), *row[6:8]]
        threads.append(ThreadSummary(*cells, *[scalar(database, still_open, *row[:2]), row[8]]))
    return threads


def request_conditions(
    database: Connection, filters: Filters, status: str | Sequence[str] | None, thread: str | None
) -> Conditions:
    statuses = _STATUSES if status is None else [status] if isinstance(status, str) else status
    if unknown := set(statuses).difference(_STATUSES):
        raise UnbraidError(f"A request's status is one of {', '.join(_STATUSES)}, not {min(unknown)!r}.")
    conditions = filters.on_messages(database)
    conditions.add(
        *(("status = ?", statuses[0]) if len(statuses) == 1 else (f"+status {IN_LIST}", as_json(statuses)))
    )
    if thread is not None:
        conditions.add("thread = ?", thread)
    return conditions


def list_requests(database: Connection, conditions: Conditions, limit: int, offset: int) -> list[Question]:
    def record(channel: str, id: str | None) -> AnalyzedMessage | None:
        return (
            next(iter(select_records(database, "id = ? AND channel = ?", id, channel)), None) if id else None
        )

    query = (
        "SELECT channel, id, status, found, confidence, replies, answer, seconds_to_answer, confirmation "
        f"FROM requests AS this WHERE {conditions} ORDER BY instant DESC, key DESC LIMIT ? OFFSET ?"
    )
    rows = database.execute(query, (*conditions.values, limit, offset)).fetchall()
    return [
        Question(
            message=message,
            status=status,
            confidence=confidence if status == found else 1.0,
            replies=replies,
            answer=record(channel, answer),
            seconds_to_answer=seconds,
            confirmation=record(channel, confirmation),
        )
        for channel, id, status, found, confidence, replies, answer, seconds, confirmation in rows
        if (message := record(channel, id))  # An import may just have given it a new id.
    ]


def read_status(database: Connection) -> Status:
    channels, waiting = [], 0
    for name in channel_names(database):
        unanalysed = scalar(
            database, "SELECT count(*) FROM messages WHERE channel = ? AND thread IS NULL", name
        )
        waiting += unanalysed
        if count := len(extent(database, name)) - unanalysed:
            channels.append(_channel_status(database, name, count))
    counts = dict(database.execute("SELECT status, count(*) FROM requests GROUP BY status"))
    encoder = setting(database, "encoder")
    return Status(
        messages=sum(channel.messages for channel in channels),
        threads=sum(channel.threads for channel in channels),
        requests={status: counts.get(status, 0) for status in _STATUSES},
        corrections=scalar(database, "SELECT count(*) FROM corrections"),
        waiting=waiting,
        forgotten=scalar(database, "SELECT count(DISTINCT removal) FROM forgotten"),
        models=tuple(setting(database, "models") or ()),
        encoder=encoder and encoder["repository"],
        pseudonymised=bool(setting(database, "pseudonymised")),
        channels=tuple(channels),
    )


def _channel_status(database: Connection, name: str, messages: int) -> ChannelStatus:
    positions = extent(database, name)
    # A few at each end, since notices may have no time.
    clauses = f"channel = ? AND position {IN_LIST} ORDER BY position"
    ends = select_records(database, clauses, name, as_json([*positions[:20], *positions[-20:]]))
    return ChannelStatus(
        name,
        messages,
        scalar(database, "SELECT count(*) FROM threads WHERE channel = ?", name),
        scalar(database, "SELECT count(*) FROM requests WHERE channel = ? AND +status = 'open'", name),
        *time_span(ends),
        any(record.single_thread for record in ends),
    )
