"""Find the requests again in the threads that changed, from those threads and the messages around them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from unbraid.answers.requests.finding import find_questions
from unbraid.archive.store.database import IN_LIST, Connection, as_json, column
from unbraid.archive.store.rows import select_records, select_rows
from unbraid.core.message import AnalyzedMessage
from unbraid.formats.dates.times import instant

_MARGIN = 200
"""How many messages on each side of a thread's own bear on its requests."""
_SETTLED = 500
"""A request this many messages of its thread before a change is left as it is."""


def refresh_requests(database: Connection, channel: str, changes: Mapping[str, int]) -> None:
    """`changes` has each thread with the position of its first change."""
    changes = dict(changes)
    nearby = (
        "SELECT requests.thread, position FROM messages JOIN requests USING (key) "
        "WHERE messages.channel = ? AND position >= ? AND position < ?"
    )
    for span in _spans(changes.values(), _MARGIN, 0):
        for thread, position in database.execute(nearby, (channel, span.start, span.stop)).fetchall():
            changes.setdefault(thread, position)

    renewed: set[int] = set()
    read: list[int] = []
    in_thread = "SELECT position FROM messages WHERE channel = ? AND thread = ? AND position"
    for thread, since in changes.items():
        earlier = f"{in_thread} < ? ORDER BY position DESC LIMIT {2 * _SETTLED}"
        before = column(database, earlier, channel, thread, since)
        after = column(database, f"{in_thread} >= ?", channel, thread, since)
        renewed.update(before[:_SETTLED], after)
        read += before + after

    keys: dict[str, int] = {}

    def records() -> Iterator[AnalyzedMessage]:
        between = "channel = ? AND position >= ? AND position < ? ORDER BY position"
        for span in _spans(read, _MARGIN, _MARGIN):
            for key, position, record in select_rows(database, between, channel, span.start, span.stop):
                if position in renewed:
                    keys[record.id] = key
                yield record

    found = find_questions(chain(records(), _end_of_log(database, channel)))
    database.execute(f"DELETE FROM requests WHERE key {IN_LIST}", (as_json(keys.values()),))
    database.executemany(
        "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?7, ?7, ?, ?, ?, ?, ?)",
        [
            (
                *(keys[message.id], channel, message.id, message.thread, message.time, instant(message.time)),
                *(question.status, question.confidence, question.replies),
                *(question.answer and question.answer.id, question.seconds_to_answer),
                question.confirmation and question.confirmation.id,
            )
            for question in found
            if (message := question.message).channel == channel and message.id in keys
        ],
    )
    apply_marks(database, channel)


def refresh_recent(database: Connection) -> None:
    """Time passes for a quiet channel's requests too."""
    changes: dict[str, dict[str, int]] = {}
    query = (
        "SELECT requests.channel, requests.thread, position FROM requests JOIN messages USING (key) "
        "WHERE status = 'too-recent'"
    )
    for channel, thread, position in database.execute(query).fetchall():
        changes.setdefault(channel, {})[thread] = position
    for channel, threads in changes.items():
        refresh_requests(database, channel, threads)


def apply_marks(database: Connection, channel: str) -> None:
    database.execute(
        "UPDATE requests SET status = iif(kind = 'solved', 'answered', kind) FROM ("
        "  SELECT key, corrections.kind, max(number) FROM corrections JOIN messages USING (channel, id)"
        "  WHERE channel = ? AND corrections.kind IN ('solved', 'no-request') GROUP BY key"
        ") AS marks WHERE requests.key = marks.key",
        (channel,),
    )


def _end_of_log(database: Connection, channel: str) -> list[AnalyzedMessage]:
    """The latest message of all, as a notice elsewhere: it says how long each request has waited."""
    latest = (
        "(channel, thread) = (SELECT channel, id FROM threads ORDER BY last_instant DESC LIMIT 1) "
        "AND instant IS NOT NULL ORDER BY position DESC LIMIT 1"
    )
    return [replace(last, channel=f"{channel}\0", kind="system") for last in select_records(database, latest)]


def _spans(positions: Iterable[int], before: int, after: int) -> list[range]:
    spans: list[range] = []
    for position in sorted(positions):
        start = spans.pop().start if spans and position - before <= spans[-1].stop else position - before
        spans.append(range(start, position + after + 1))
    return spans
