"""The first stage of a search: a rough score for every passage, from the two indexes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from unbraid.archive.search.words import Query, as_phrase, has_words, indexed
from unbraid.archive.store.database import Connection, scalar
from unbraid.archive.store.filters import Filters
from unbraid.core.arrays import Floats, Ints

_RANKED_AT_MOST = 1500
"""FTS5 takes ten times as long to rank a passage as to list it, so commoner terms count only as present."""


def word_scores(database: Connection, query: Query, size: int) -> tuple[Floats, Floats]:
    """For each passage's key, about the share of the query that it holds; and each term's weight in that."""
    passages = scalar(database, "SELECT count(*) FROM passages")
    scores, rarities = np.zeros(size, dtype=np.float32), []
    for term in query.terms:
        keys = _keys(database, "rowid", "passage_words(?)", term.phrase)
        rarities.append(math.log(1 + (passages - len(keys) + 0.5) / (len(keys) + 0.5)))
        strength: Any = 1.0
        if 0 < len(keys) <= _RANKED_AT_MOST:
            ranks = np.array(
                database.execute("SELECT rowid, rank FROM passage_words(?)", (term.phrase,)).fetchall()
            )
            keys, strength = ranks[:, 0].astype(np.int64), 0.5 + 0.5 * ranks[:, 1] / np.median(ranks[:, 1])
        scores[keys] += rarities[-1] * strength
    total = sum(rarities) or 1.0
    return scores / total, np.array(rarities, dtype=np.float32) / total


def eligible(database: Connection, query: Query, filters: Filters) -> Ints | None:
    """The keys of the passages that pass the filters and may hold the phrases; None for all."""
    conditions = filters.on_passages(database)
    sets = [_keys(database, "key", f"passages WHERE {conditions}", *conditions.values)] if conditions else []
    for phrase in query.required:
        if has_words(phrase):
            sets.append(_keys(database, "rowid", "passage_words(?)", as_phrase(phrase)))
        else:
            sets.append(_keys(database, "rowid", "passage_words WHERE instr(words, ?)", indexed(phrase)))
    for keys in sets[1:]:
        sets[0] = sets[0][np.isin(sets[0], keys)]
    return sets[0] if sets else None


def best_first(keys: Ints, scores: Floats, count: int) -> Iterator[list[int]]:
    """The keys in groups of `count`. Of equal scores the newer comes first."""
    if len(keys) > 50 * count:  # Sorting them all would take longer than the rest of the search.
        leading = scores[keys] >= np.partition(scores[keys], -count)[-count]
        parts = [keys[leading], keys[~leading]]
    else:
        parts = [keys]
    for part in parts:
        ordered = part[np.lexsort((-part, -scores[part]))]
        yield from (ordered[start : start + count].tolist() for start in range(0, len(ordered), count))


def _keys(database: Connection, name: str, source: str, *values: Any) -> Ints:
    listed = scalar(database, f"SELECT group_concat({name}) FROM {source}", *values)
    return np.fromstring(listed or "", dtype=np.int64, sep=",")
