"""Answer a query: score every passage roughly, the best closely, and give each conversation once."""

import logging
import threading
from collections.abc import Iterator
from itertools import islice

import msgspec
import numpy as np

from unbraid.answers.chunks.layout import transcript
from unbraid.archive.results import Hit
from unbraid.archive.search import retrieving, scoring
from unbraid.archive.search.vectors import Meaning, VectorIndex
from unbraid.archive.search.words import Query
from unbraid.archive.store.database import IN_LIST, Connection, as_json, scalar, setting
from unbraid.archive.store.filters import Filters
from unbraid.archive.store.rows import select_rows
from unbraid.core.arrays import Floats, Ints
from unbraid.encoders.fetching import EncoderUnavailableError
from unbraid.encoders.spec import MINILM, EncoderSpec
from unbraid.text.words import encoder_text

log = logging.getLogger(__name__)

_EXAMINED = 60
"""Passages are examined this many at a time, so a later page never reorders an earlier one."""
_ROUGH_WORDS = 0.35
_FRUITLESS_ROUNDS = 2


class Searcher:
    def __init__(self) -> None:
        self._index = VectorIndex()
        self._lock = threading.Lock()
        self._unavailable: EncoderSpec | None = None

    def search(self, database: Connection, text: str, filters: Filters, limit: int, offset: int) -> list[Hit]:
        ranked = islice(self._ranked(database, Query.parse(text), filters), offset, offset + limit)
        return [_hit(database, candidate, score) for candidate, score in ranked]

    def rounds(
        self, database: Connection, query: Query, filters: Filters
    ) -> Iterator[tuple[list[scoring.Candidate], scoring.Signals]]:
        """Groups of candidates, the roughly best first, with the weights that suit them."""
        keys = retrieving.eligible(database, query, filters)
        size = (scalar(database, "SELECT max(key) FROM passages") or 0) + 1
        by_words, rarities = retrieving.word_scores(database, query, size)
        scores, meaning = _ROUGH_WORDS * by_words, None
        if found := self._meaning(database, query, size, keys):
            meaning, similarities = found
            scores += similarities
        if not query.required:
            keys = np.flatnonzero(scores > 0) if keys is None else keys[scores[keys] > 0]
        assert keys is not None
        weights = scoring.WEIGHTS if meaning else scoring.WEIGHTS_OF_WORDS
        fruitless = 0
        for group in retrieving.best_first(keys, scores, _EXAMINED):
            matched = {key: bool(by_words[key]) for key in group}
            candidates = scoring.examine(database, matched, query, rarities, meaning)
            yield candidates, weights
            fruitless += not candidates and not query.required
            if fruitless == _FRUITLESS_ROUNDS:
                return

    def _ranked(
        self, database: Connection, query: Query, filters: Filters
    ) -> Iterator[tuple[scoring.Candidate, float]]:
        seen, ceiling = set(), np.inf
        for candidates, weights in self.rounds(database, query, filters):
            scored = [(candidate, float(np.dot(candidate.signals, weights))) for candidate in candidates]
            for candidate, score in sorted(scored, key=lambda pair: -pair[1]):
                if (candidate.channel, candidate.thread) not in seen:
                    seen.add((candidate.channel, candidate.thread))
                    ceiling = min(ceiling, score)
                    yield candidate, ceiling

    def _meaning(
        self, database: Connection, query: Query, size: int, among: Ints | None
    ) -> tuple[Meaning, Floats] | None:
        """The query's vector, and its cosine with each passage; None where words must do alone."""
        stored = setting(database, "encoder")
        if stored is None or not query.terms:
            return None
        spec = msgspec.convert(stored, EncoderSpec)
        # The English encoder finds all text in another script alike.
        if spec == self._unavailable or (spec == MINILM and not query.is_latin):
            return None
        from unbraid.encoders.encoder import load_encoder

        with self._lock:
            try:
                encoder = load_encoder(spec)
            except EncoderUnavailableError as error:
                log.warning("Searching by words alone. %s", error)
                self._unavailable = spec
                return None
            index = self._index = self._index.caught_up(database)
        (vector,) = encoder.encode([encoder_text(query.text.replace('"', ""))])
        meaning = index.meaning(vector)
        return (meaning, index.similarities(vector, size, among)) if meaning else None


def _hit(database: Connection, candidate: scoring.Candidate, score: float) -> Hit:
    rows = list(select_rows(database, f"key {IN_LIST} ORDER BY position", as_json(candidate.shown)))
    records = [row.record for row in rows if row.record.kind != "system"]
    best = next(row.record for row in rows if row.key == candidate.best)
    title = "SELECT title FROM threads WHERE channel = ? AND id = ?"
    return Hit(
        channel=candidate.channel,
        thread=candidate.thread,
        title=scalar(database, title, candidate.channel, candidate.thread),
        score=round(score, 4),
        messages=tuple(record.id for record in records),
        text=transcript(records),
        time=next((record.time for record in (best, *records) if record.time), None),
        permalink=next((record.permalink for record in (best, *records) if record.permalink), None),
        best=best.id,
    )
