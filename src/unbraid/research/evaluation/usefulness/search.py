"""Two retrievers, and how much of a conversation they bring back within a budget of tokens."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Floats

_WORD = re.compile(r"\w+")
_K1, _B = 1.2, 0.75


@dataclass(frozen=True)
class Entry:
    """A passage in the index."""

    text: str
    messages: Sequence[int]
    overhead: int = 0
    """Its tokens that belong to no message, such as those of a quoted opening."""


def bm25(queries: Sequence[str], entries: Sequence[Entry]) -> Floats:
    """(queries, entries) scores, with Lucene's IDF and its usual constants."""
    asked = [set(_WORD.findall(query.lower())) for query in queries]
    vocabulary = set().union(*asked)
    counts = [Counter(_WORD.findall(entry.text.lower())) for entry in entries]
    lengths = np.array([count.total() for count in counts])
    damping = _K1 * (1 - _B + _B * lengths / lengths.mean())
    postings = defaultdict(list)
    for number, count in enumerate(counts):
        for word in count.keys() & vocabulary:
            postings[word].append((number, count[word]))
    scores = np.zeros((len(queries), len(entries)), dtype=np.float32)
    for word in sorted(postings):
        numbers, frequencies = np.array(postings[word]).T
        rarity = math.log(1 + (len(entries) - len(numbers) + 0.5) / (len(numbers) + 0.5))
        askers = [row for row, words in enumerate(asked) if word in words]
        scores[np.ix_(askers, numbers)] += rarity * frequencies * (_K1 + 1) / (frequencies + damping[numbers])
    return scores


def cosines(queries: Floats, entries: Sequence[Entry], vectors: Floats, tokens: Sequence[int]) -> Floats:
    """An entry's vector is the mean of its messages', by length, so that no long passage is truncated."""
    weighted = vectors * np.array(tokens, dtype=np.float32)[:, None]
    pooled = np.array([weighted[list(entry.messages)].sum(axis=0) for entry in entries])
    return queries @ (pooled / np.linalg.norm(pooled, axis=1, keepdims=True).clip(1e-9)).T


def read_in_order(
    scores: Floats, entries: Sequence[Entry], tokens: Sequence[int], budget: int
) -> Mapping[int, int]:
    """The messages within `budget`, best entry first, each with the tokens spent once it has been read.

    A message that comes a second time costs nothing, so overlapping windows waste none of the budget.
    """
    read: dict[int, int] = {}
    spent = 0
    for number in np.argsort(-scores, kind="stable"):
        spent += entries[number].overhead
        for message in entries[number].messages:
            if message not in read:
                spent += tokens[message]
                if spent > budget:
                    return read
                read[message] = spent
    return read
