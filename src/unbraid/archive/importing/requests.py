"""Find the requests again in the threads that changed, from those threads and the messages around them."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from unbraid.answers.requests.finding import WAIT_MINUTES, find_questions
from unbraid.archive.importing.judges import Judges
from unbraid.archive.store.database import IN_LIST, Connection, as_json, column
from unbraid.archive.store.rows import extent, select_records, select_rows
from unbraid.core.arrays import Floats
from unbraid.core.message import AnalyzedMessage
from unbraid.formats.dates.times import instant
from unbraid.models.heads.requests.features import LOOKS_AHEAD, REACH
from unbraid.models.heads.requests.judging import CORE

_MARGIN = CORE + REACH + LOOKS_AHEAD
"""A change can bear on the requests this many messages away."""
_SETTLED = 500
"""A request this many messages of its thread before a change is left as it is."""


def refresh_requests(
    database: Connection, channel: str, changes: Mapping[str, int], fresh: Mapping[str, Floats]
) -> None:
    """`changes` has each thread with the position of its first change."""
    in_thread = "SELECT position FROM messages WHERE channel = ? AND thread = ? AND position"
    earlier = f"{in_thread} < ? ORDER BY position DESC LIMIT {_SETTLED}"
    changed = (
        at for change in changes.items() for at in column(database, f"{in_thread} >= ?", channel, *change)
    )
    renewed = {at for span in _spans(changed, _MARGIN) for at in span}
    renewed.update(at for change in changes.items() for at in column(database, earlier, channel, *change))
    # An answer may come from much later in a request's thread.
    asked = (
        "SELECT requests.thread, min(position) FROM messages JOIN requests USING (key) "
        f"WHERE messages.channel = ? AND position {IN_LIST} GROUP BY 1"
    )
    read = set(renewed)
    for request in database.execute(asked, (channel, as_json(renewed))).fetchall():
        read.update(
            column(database, f"{in_thread} >= ? ORDER BY position LIMIT {_SETTLED}", channel, *request)
        )

    keys: dict[str, int] = {}
    judges = Judges(database, fresh)

    def records() -> Iterator[AnalyzedMessage]:
        between = "channel = ? AND position >= ? AND position < ? ORDER BY position"
        for span in _whole_cores(database, channel, _spans(read, 0)):
            judges.recall(channel, span)
            for key, position, record in select_rows(database, between, channel, span.start, span.stop):
                if position in renewed:
                    keys[record.id] = key
                yield record

    found = find_questions(chain(records(), _end_of_log(database, channel)), model=judges.heads)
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
        "WHERE status = 'too-recent' AND requests.instant <= (SELECT max(last_instant) FROM threads) - ?"
    )
    for channel, thread, position in database.execute(query, (60 * WAIT_MINUTES,)).fetchall():
        changes.setdefault(channel, {})[thread] = position
    for channel, threads in changes.items():
        refresh_requests(database, channel, threads, {})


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


def _whole_cores(database: Connection, channel: str, spans: Iterable[range]) -> list[range]:
    """With context on each side, and cut where one pass over the whole channel cuts for the heads."""
    positions = extent(database, channel)
    query = "SELECT position FROM messages WHERE channel = ? AND kind = 'system' ORDER BY position"
    notices = column(database, query, channel)

    def judged_before(position: int) -> int:
        return position - positions.start - bisect_left(notices, position)

    def start_of(core: int) -> int:
        return positions.start + bisect_left(positions, core * CORE, key=judged_before)

    cores = (
        core
        for span in spans
        for core in range(
            judged_before(span.start) // CORE - 1, (judged_before(span.stop) + _MARGIN) // CORE + 1
        )
    )
    return [range(start_of(run.start), start_of(run.stop)) for run in _spans(cores, 0)]


def _spans(numbers: Iterable[int], margin: int) -> list[range]:
    spans: list[range] = []
    for number in sorted(numbers):
        start = spans.pop().start if spans and number - margin <= spans[-1].stop else number - margin
        spans.append(range(start, number + margin + 1))
    return spans
