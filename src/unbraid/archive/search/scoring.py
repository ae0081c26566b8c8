"""The second stage of a search: a close look at the messages of a few passages, and at those around them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import orjson

from unbraid.archive.search.vectors import Meaning, pooling_weights, unpack
from unbraid.archive.search.words import Query, folded, indexed
from unbraid.archive.store.database import IN_LIST, Connection, as_json, column, scalar
from unbraid.core.arrays import Floats

LONGEST_HIT = 30
_NEARBY = 10
_TITLED_TEXT = "iif(id = thread, coalesce(thread_title || ' ', ''), '') || text"
_READ_CHARACTERS = 2000
_USUAL_CHARACTERS = 600
_UNRELATED = 0.25
"""A passage with none of the query's words is no hit unless a message comes closer than this cosine."""


class Signals(NamedTuple):
    """Each lies between about 0 and 1."""

    closest: float
    """The best cosine of a message, with what the whole chat has in common taken out."""
    three_closest: float
    """The mean of the best three cosines: a discussion, and not a passing mention."""
    conversation: float
    """The cosine of all that the hit shows, together."""
    words: float
    """BM25, as a share of what each term once would score."""
    words_nearby: float
    """The same for the channel's messages around the passage, which catches a discussion cut in two."""


# Fitted on the dev queries by benchmarks/fit_search.py.
WEIGHTS = Signals(closest=0.25, three_closest=0.34, conversation=0.22, words=0.08, words_nearby=0.11)
WEIGHTS_OF_WORDS = Signals(closest=0, three_closest=0, conversation=0, words=0.65, words_nearby=0.35)


@dataclass(frozen=True)
class Candidate:
    channel: str
    thread: str
    shown: list[int]
    """The keys of the passage, and of the thread's messages on each side of it."""
    best: int
    signals: Signals


class _Place(NamedTuple):
    channel: str
    thread: str
    members: list[int]
    shown: list[int]
    nearby: list[int]


def examine(
    database: Connection,
    passages: Mapping[int, bool],
    query: Query,
    rarities: Floats,
    meaning: Meaning | None,
) -> list[Candidate]:
    """Those of the passages that hold the query's phrases, and are not plainly about something else.

    `passages` says for each key whether the index found one of the query's terms there.
    """
    located = {key: place for key in passages if (place := _locate(database, key))}
    places = located.values()
    wanted = as_json({key for place in places for key in (*place.shown, *place.nearby)})
    texts = dict(database.execute(f"SELECT key, {_TITLED_TEXT} FROM messages WHERE key {IN_LIST}", (wanted,)))
    words = _Words(
        texts, query, rarities, {key for place in places for key in (*place.members, *place.nearby)}
    )
    vectors = _Vectors(database, texts, meaning, {key for place in places for key in place.shown})
    candidates = []
    for passage, place in located.items():
        quoting = [
            [key for key in place.members if phrase in folded(texts[key])] for phrase in query.required
        ]
        cosines, distinct = vectors.cosines(place.members)
        if not all(quoting) or not (quoting or passages[passage] or cosines.max() >= _UNRELATED):
            continue
        merits = distinct + 0.6 * words.shares(place.members)
        best = max(quoting[0] if quoting else place.members, key=lambda key: merits[place.members.index(key)])
        signals = Signals(
            closest=float(distinct.max()),
            three_closest=float(np.sort(cosines)[-3:].sum() / 3),
            conversation=vectors.pooled_cosine(place.shown),
            words=words.bm25(place.members, _USUAL_CHARACTERS, 0.3),
            words_nearby=words.bm25(place.nearby, 3 * _USUAL_CHARACTERS, 0.75),
        )
        candidates.append(Candidate(place.channel, place.thread, place.shown, best, signals))
    return candidates


def _locate(database: Connection, key: int) -> _Place | None:
    """None for a passage that has been replaced."""
    row = database.execute("SELECT channel, thread, members FROM passages WHERE key = ?", (key,)).fetchone()
    if row is None:
        return None
    channel, thread, members = row[0], row[1], orjson.loads(row[2])
    first, middle, last = (
        scalar(database, "SELECT position FROM messages WHERE key = ?", members[index])
        for index in (0, len(members) // 2, -1)
    )
    room = LONGEST_HIT - len(members)
    in_thread = "SELECT key FROM messages WHERE channel = ? AND thread = ? AND position {} LIMIT ?"
    before = column(database, in_thread.format("< ? ORDER BY position DESC"), channel, thread, first, room)
    after = column(database, in_thread.format("> ? ORDER BY position"), channel, thread, last, room)
    before = before[: max(room // 2, room - len(after))]
    between = "SELECT key FROM messages WHERE channel = ? AND position BETWEEN ? AND ?"
    nearby = column(database, between, channel, middle - _NEARBY, middle + _NEARBY)
    return _Place(channel, thread, members, [*before[::-1], *members, *after[: room - len(before)]], nearby)


class _Words:
    def __init__(self, texts: dict[int, str], query: Query, rarities: Floats, keys: set[int]) -> None:
        self._rows = {key: row for row, key in enumerate(keys)}
        self._rarities = rarities
        read = [indexed(texts[key][:_READ_CHARACTERS]) for key in keys]
        self._lengths = np.array([len(text) + 1 for text in read], dtype=np.int64)
        whole, ends = "\0".join(read), self._lengths.cumsum()
        self._counts = np.zeros((len(keys), len(query.terms)), dtype=np.float32)
        for number, term in enumerate(query.terms):
            rows = np.searchsorted(ends, term.find_in(whole), side="right")
            self._counts[:, number] = np.bincount(rows, minlength=len(keys))

    def shares(self, keys: list[int]) -> Floats:
        """How much of the query each message holds."""
        return (self._counts[[self._rows[key] for key in keys]] > 0) @ self._rarities

    def bm25(self, keys: list[int], usual_length: int, by_length: float) -> float:
        rows = [self._rows[key] for key in keys]
        counts = self._counts[rows].sum(axis=0)
        damping = 1.2 * (1 - by_length + by_length * self._lengths[rows].sum() / usual_length)
        return float(2.2 * counts / (counts + damping) @ self._rarities)


class _Vectors:
    def __init__(
        self, database: Connection, texts: dict[int, str], meaning: Meaning | None, keys: set[int]
    ) -> None:
        query = f"SELECT key, vector FROM vectors WHERE key {IN_LIST}"
        stored = dict(database.execute(query, (as_json(keys),))) if meaning else {}
        self._meaning = meaning
        self._rows = {key: row for row, key in enumerate(stored)}
        # The last row stands for each message that has no vector.
        self._cosines = np.zeros((2, len(stored) + 1), dtype=np.float32)
        if meaning and stored:
            vectors = unpack(list(stored.values()))
            self._cosines[:, :-1] = vectors @ meaning.vector, meaning.distinct_cosines(vectors)
            self._weighted = vectors * pooling_weights([texts[key] for key in stored])[:, None]

    def cosines(self, keys: list[int]) -> Floats:
        return self._cosines[:, [self._rows.get(key, -1) for key in keys]]

    def pooled_cosine(self, keys: list[int]) -> float:
        rows = [self._rows[key] for key in keys if key in self._rows]
        if not rows or self._meaning is None:
            return 0.0
        pooled = self._weighted[rows].sum(axis=0)
        return float(pooled @ self._meaning.vector / max(float(np.linalg.norm(pooled)), 1e-9))
