"""Score every passage by its words and its meaning, and return the best of each conversation."""

import threading
from collections.abc import Iterator
from itertools import islice

import msgspec
import numpy as np
import orjson

from unbraid.answers.chunks.layout import transcript
from unbraid.archive.results import Hit
from unbraid.archive.search.vectors import Matrix
from unbraid.archive.search.words import Query, as_phrase, folded, has_words
from unbraid.archive.store.database import IN_LIST, Connection, column, scalar, setting
from unbraid.archive.store.filters import Filters
from unbraid.archive.store.rows import select_records
from unbraid.core.arrays import Floats
from unbraid.encoders.spec import EncoderSpec
from unbraid.text.words import encoder_text


class Searcher:
    def __init__(self) -> None:
        self._matrix = Matrix()
        self._revision = -1
        self._lock = threading.Lock()

    def search(self, database: Connection, text: str, filters: Filters, limit: int, offset: int) -> list[Hit]:
        query = Query.parse(text)
        size = (scalar(database, "SELECT max(key) FROM passages") or 0) + 1
        scores = np.zeros(size, dtype=np.float32)
        for term in query.terms:
            for key, rank in database.execute("SELECT rowid, rank FROM passage_words(?)", (term,)):
                scores[key] -= 0.02 * rank
        if spec := setting(database, "encoder"):
            from unbraid.encoders.encoder import load_encoder

            vector = load_encoder(msgspec.convert(spec, EncoderSpec)).encode([encoder_text(query.text)])[0]
            with self._lock:
                if (revision := setting(database, "revision")) > self._revision:
                    self._matrix, self._revision = self._matrix.caught_up(database), revision
            scores += self._matrix.similarities(vector, size)
        conditions = filters.on_passages(database)
        for phrase in filter(has_words, query.required):
            conditions.add("key IN (SELECT rowid FROM passage_words(?))", as_phrase(phrase))
        keys = np.array(
            column(database, f"SELECT key FROM passages WHERE {conditions}", *conditions.values), int
        )
        return list(islice(self._hits(database, query, keys, scores), offset, offset + limit))

    def _hits(self, database: Connection, query: Query, keys: np.ndarray, scores: Floats) -> Iterator[Hit]:
        seen = set()
        for key in keys[np.argsort(-scores[keys], kind="stable")].tolist():
            if scores[key] <= 0 and not query.required:
                return
            row = database.execute("SELECT channel, thread, members FROM passages WHERE key = ?", (key,))
            channel, thread, members = row.fetchone()
            records = select_records(
                database, f"key {IN_LIST} ORDER BY position", orjson.dumps(orjson.loads(members)).decode()
            )
            text = transcript(records)
            if (channel, thread) not in seen and all(phrase in folded(text) for phrase in query.required):
                seen.add((channel, thread))
                yield Hit(
                    channel=channel,
                    thread=thread,
                    title=scalar(
                        database, "SELECT title FROM threads WHERE channel = ? AND id = ?", channel, thread
                    ),
                    score=round(float(scores[key]), 4),
                    messages=tuple(record.id for record in records),
                    text=text,
                    time=records[0].time,
                    permalink=records[0].permalink,
                    best=records[0].id,
                )
