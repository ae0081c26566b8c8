"""Bring the tables of threads, topics, passages and requests up to date with the records."""

from unbraid.answers.threads import Thread
from unbraid.archive.importing.linking import Touched
from unbraid.archive.importing.requests import refresh_requests
from unbraid.archive.search.passages import refresh_passages
from unbraid.archive.store.database import Connection, as_json
from unbraid.archive.store.rows import Row, select_rows, time_span
from unbraid.formats.dates.times import instant

_NAMED_SPEAKERS = 5


def summarise(database: Connection, channel: str, touched: Touched) -> None:
    for id, since in touched.threads.items():
        rows = list(select_rows(database, "channel = ? AND thread = ? ORDER BY position", channel, id))
        spoken = [row for row in rows if row.record.kind != "system"]
        _refresh_thread(database, channel, id, rows if spoken else [], since)
        refresh_passages(database, channel, id, spoken, touched.keys)
    refresh_requests(database, channel, touched.threads, touched.vectors)


def count_days(database: Connection, channel: str, positions: range, sign: int) -> None:
    """Add a stretch of messages to the counts by day, or with a sign of -1 take it out."""
    database.execute(
        "INSERT INTO days SELECT channel, substr(time, 1, 10), count(*) * ? FROM messages "
        "WHERE channel = ? AND position >= ? AND position < ? AND instant IS NOT NULL AND kind != 'system' "
        "GROUP BY 2 ON CONFLICT DO UPDATE SET messages = messages + excluded.messages",
        (sign, channel, positions.start, positions.stop),
    )


def _refresh_thread(database: Connection, channel: str, id: str, rows: list[Row], since: int) -> None:
    query = "SELECT id, size, title FROM topics WHERE channel = ? AND thread = ?"
    titles = {(topic, size): title for topic, size, title in database.execute(query, (channel, id))}
    database.execute("DELETE FROM topics WHERE channel = ? AND thread = ?", (channel, id))
    database.execute("DELETE FROM threads WHERE channel = ? AND id = ?", (channel, id))
    if not rows:
        return
    thread = Thread(id, [row.record for row in rows])
    speakers = list(dict.fromkeys(m.speaker for m in thread.messages if m.speaker and m.kind != "system"))
    times = time_span(thread.messages)
    database.execute(
        "INSERT INTO threads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            *(channel, id, thread.title, len(rows), len(speakers), as_json(speakers[:_NAMED_SPEAKERS])),
            *times,
            *map(instant, times),
            next((message.permalink for message in thread.messages if message.permalink), None),
        ),
    )
    # A chapter's title depends on the rest of its meeting.
    changed = {row.record.topic for row in rows if row.position >= since or row.record.single_thread}
    for number, topic in enumerate(thread.topics):
        size = len(topic.messages)
        known = (
            thread.title
            if size == len(rows)
            else None
            if topic.id in changed
            else titles.get((topic.id, size))
        )
        values = (channel, id, number, topic.id, known or topic.title, size)
        database.execute("INSERT INTO topics VALUES (?, ?, ?, ?, ?, ?)", values)
