"""The first stage of a search: a rough score for every passage, from the two indexes."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from unbraid.archive.search.words import Query, as_phrase, has_words, indexed
from unbraid.archive.store.database import Connection, scalar
from unbraid.archive.store.filters import Filters, known_person
from unbraid.core.arrays import Floats, Ints

_RANKED_AT_MOST = 1500
"""FTS5 takes ten times as long to rank a passage as to list it, so commoner terms count only as present."""
_LISTED_AT_MOST = 10_000
"""Yet commoner ones say too little to be worth listing, unless the query has nothing else."""


def word_scores(database: Connection, query: Query, size: int) -> tuple[Floats, Floats]:
    """For each passage's key, about the share of the query that it holds; and each term's weight in that."""
    passages = scalar(database, "SELECT count(*) FROM passages")
    scores, rarities, common = np.zeros(size, dtype=np.float32), [], []
    newest = f"(SELECT rowid FROM passage_words(?) ORDER BY rowid DESC LIMIT {_LISTED_AT_MOST})"
    for term in query.terms:
        keys = _keys(database, "rowid", newest, term.phrase)
        is_common = len(keys) == _LISTED_AT_MOST
        count = max(len(keys), len(keys) * passages / (size - keys.min())) if is_common else len(keys)
        rarities.append(math.log(1 + (passages - count + 0.5) / (count + 0.5)))
        if is_common:
            common.append((rarities[-1], term.phrase))
        elif len(keys) > _RANKED_AT_MOST:
            scores[keys] += rarities[-1]
        elif len(keys):
            ranked = database.execute("SELECT rowid, rank FROM passage_words(?)", (term.phrase,)).fetchall()
            keys, ranks = np.transpose(ranked)
            scores[keys.astype(np.int64)] += rarities[-1] * (0.5 + 0.5 * ranks / np.median(ranks))
    for rarity, phrase in [] if scores.any() else sorted(common)[-2:]:
        scores[_keys(database, "rowid", "passage_words(?)", phrase)] += rarity
    total = sum(rarities) or 1.0
    return scores / total, np.array(rarities, dtype=np.float32) / total


def eligible(database: Connection, query: Query, filters: Filters) -> Ints | None:
    """The keys of the passages that pass the filters and may hold the phrases; None for all."""
    conditions = filters.on_passages(database)
    sets = [_keys(database, "key", f"passages WHERE {conditions}", *conditions.values)] if conditions else []
    if filters.person is not None:
        person = known_person(database, filters.person)
        sets.append(_keys(database, "passage", "passage_speakers WHERE folded = ?", person))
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
