"""Ask an archive for discussions that a language model described, beside search that knows no threads."""

import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from unbraid.api.indexing import index
from unbraid.archive.archive import Archive
from unbraid.archive.search.scoring import LONGEST_HIT
from unbraid.archive.search.vectors import pooling_weights
from unbraid.archive.search.words import Query, indexed
from unbraid.core.arrays import Floats
from unbraid.core.message import Message
from unbraid.corpora.search_queries import SearchQuery, load_queries, load_searched
from unbraid.encoders.vector_cache import embed
from unbraid.metrics.bootstrap import percentile_interval
from unbraid.metrics.predicting import with_cached_vectors
from unbraid.models.base import Model
from unbraid.models.heads.features.chat import Chat
from unbraid.outputs.tables import Row, Score, Table
from unbraid.research.evaluation.registry import Request
from unbraid.text.words import encoder_text

DEPTH = 5
_WINDOWS = {"single messages": 1, "windows of 10": 10, f"windows of {LONGEST_HIT}": LONGEST_HIT}
_WORDS_IN_SUM = 0.35
_COLUMNS = {
    "first": "First",
    "first_interval": "95%",
    "in_five": "In five",
    "literal_first": "Own words: first",
    "literal_in_five": "in five",
    "paraphrase_first": "Paraphrase: first",
    "paraphrase_in_five": "in five",
}


def evaluate(request: Request) -> list[Table]:
    request.refuse("predictions", "save_predictions", "without_mentions")
    models, by_community = request.load_models(), load_queries(request.split)
    ranks: dict[str, list[int]] = defaultdict(list)
    for community, queries in by_community.items():
        messages = load_searched(request.data, community)
        for name, its_ranks in _baselines(messages, queries):
            ranks[name] += its_ranks
        for name, model in models.items():
            with archived(messages, model) as archive:
                found = ([hit.messages for hit in archive.search(each.text, limit=DEPTH)] for each in queries)
                ranks[name] += map(rank, queries, found)
    is_paraphrase = np.array([query.is_paraphrase for queries in by_community.values() for query in queries])
    rows = [
        Row(name, _scores(np.array(ranks[name]), is_paraphrase), "model" if name in models else "rule")
        for name in ranks
    ]
    notes = [
        f"{len(is_paraphrase)} model-written queries over {', '.join(by_community)}.",
        "A hit is right if it shows a message of the discussion. Windows overlap by half; hits do not.",
    ]
    return [Table("search", f"The right discussion, {request.split} (%)", _COLUMNS, rows, notes)]


@contextmanager
def archived(messages: Sequence[Message], model: Model) -> Iterator[Archive]:
    """A passing archive of public chat, whose vectors may therefore be cached."""
    cached = with_cached_vectors(model)
    cached.encoder = model.encoder
    with tempfile.TemporaryDirectory() as folder:
        index(messages, Path(folder, "chat.db"), model=cached)
        with Archive(Path(folder, "chat.db")) as archive:
            yield archive


def rank(query: SearchQuery, hits: Sequence[Sequence[str]]) -> int:
    return next((place for place, ids in enumerate(hits, 1) if query.wanted.intersection(ids)), DEPTH + 1)


def _baselines(
    messages: Sequence[Message], queries: Sequence[SearchQuery]
) -> Iterator[tuple[str, list[int]]]:
    """With the archive's own terms and vectors, so that only the cutting and the scoring differ."""
    vectors = np.vstack(
        [Chat.of(messages[at : at + 300], embed).vectors for at in range(0, len(messages), 300)]
    )
    vectors *= pooling_weights([message.text for message in messages])[:, None]
    asked = embed([encoder_text(query.text) for query in queries])
    for name, size in _WINDOWS.items():
        windows = [
            range(at, min(at + size, len(messages))) for at in range(0, len(messages), max(1, size // 2))
        ]
        pooled = np.array([vectors[window.start : window.stop].sum(axis=0) for window in windows])
        meaning = asked @ (pooled / np.linalg.norm(pooled, axis=1, keepdims=True).clip(1e-9)).T
        words = _bm25([" ".join(indexed(messages[at].text) for at in window) for window in windows], queries)
        both = meaning + _WORDS_IN_SUM * words / words.max(axis=1, keepdims=True).clip(1e-9)
        for kind, scores in (("words", words), ("vectors", meaning), ("both", both)):
            hits = ([[messages[at].id for at in each] for each in _apart(row, windows)] for row in scores)
            yield f"{name}, {kind}", list(map(rank, queries, hits))


def _bm25(texts: Sequence[str], queries: Sequence[SearchQuery]) -> Floats:
    scores = np.zeros((len(queries), len(texts)), dtype=np.float32)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE VIRTUAL TABLE texts USING fts5 (words, tokenize = porter)")
        database.executemany("INSERT INTO texts (rowid, words) VALUES (?, ?)", enumerate(texts))
        for row, query in zip(scores, queries, strict=True):
            any_term = " OR ".join(term.phrase for term in Query.parse(query.text).terms)
            for number, badness in database.execute("SELECT rowid, rank FROM texts(?)", (any_term,)):
                row[number] = -badness
    return scores


def _apart(scores: Floats, windows: Sequence[range]) -> list[range]:
    chosen: list[range] = []
    for number in np.argsort(-scores, kind="stable")[: 3 * DEPTH].tolist():
        window = windows[number]
        if all(window.stop <= other.start or other.stop <= window.start for other in chosen):
            chosen.append(window)
    return chosen[:DEPTH]


def _scores(ranks: Floats, is_paraphrase: Floats) -> dict[str, Score]:
    # A discussion's two queries are drawn together.
    pairs = (ranks == 1).reshape(-1, 2)
    scores: dict[str, Score] = {
        "first_interval": percentile_interval(lambda drawn: float(100 * pairs[drawn].mean()), len(pairs))
    }
    groups = {"": ranks, "literal_": ranks[is_paraphrase == 0], "paraphrase_": ranks[is_paraphrase == 1]}
    for prefix, group in groups.items():
        scores[f"{prefix}first"] = float(100 * (group == 1).mean())
        scores[f"{prefix}in_five"] = float(100 * (group <= DEPTH).mean())
    return scores
