"""Cut a thread into the passages that search compares, and keep their indexes."""

from collections import Counter
from collections.abc import Collection, Sequence

from unbraid.archive.search.vectors import pack, pooling_weights, unpack
from unbraid.archive.search.words import indexed
from unbraid.archive.store.database import IN_LIST, Connection, as_json
from unbraid.archive.store.filters import folded_name
from unbraid.archive.store.rows import Row, time_span
from unbraid.formats.dates.times import instant

LONGEST = 10


def refresh_passages(
    database: Connection, channel: str, thread: str, rows: Sequence[Row], rewritten: Collection[int]
) -> None:
    query = "SELECT members, key FROM passages WHERE channel = ? AND thread = ?"
    outdated = dict(database.execute(query, (channel, thread)))
    for start in range(0, len(rows), LONGEST):
        passage = rows[start : start + LONGEST]
        members = as_json(row.key for row in passage)
        if members in outdated and not any(row.key in rewritten for row in passage):
            del outdated[members]
        else:
            _insert(database, passage, members)
    delete_passages(database, outdated.values())


def delete_passages(database: Connection, keys: Collection[int]) -> None:
    names = {
        "passages": "key",
        "passage_vectors": "key",
        "passage_speakers": "passage",
        "passage_words": "rowid",
    }
    for table, name in names.items() if keys else ():
        database.executemany(f"DELETE FROM {table} WHERE {name} = ?", [(key,) for key in keys])


def _insert(database: Connection, passage: Sequence[Row], members: str) -> None:
    records = [row.record for row in passage]
    times = time_span(records)
    key = database.execute(
        "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        (records[0].channel, records[0].thread, members, *times, *map(instant, times)),
    ).lastrowid
    texts = [record.thread_title or "" for record in records if record.id == record.thread]
    texts += (record.text for record in records if record.kind != "deleted")
    words = "\n".join(map(indexed, texts))
    database.execute("INSERT INTO passage_words (rowid, words) VALUES (?, ?)", (key, words))
    speakers = Counter(record.speaker for record in records if record.speaker)
    rows = [(key, speaker, folded_name(speaker), count) for speaker, count in speakers.items()]
    database.executemany("INSERT INTO passage_speakers VALUES (?, ?, ?, ?)", rows)
    vectors = dict(database.execute(f"SELECT key, vector FROM vectors WHERE key {IN_LIST}", (members,)))
    if encoded := [row for row in passage if row.key in vectors]:
        weights = pooling_weights([row.record.text for row in encoded])
        (pooled,) = pack(weights[None] @ unpack([vectors[row.key] for row in encoded]))
        if pooled:
            database.execute("INSERT INTO passage_vectors VALUES (?, ?)", (key, pooled))
