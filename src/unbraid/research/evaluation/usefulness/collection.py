"""The messages and questions of the retrieval benchmark, and the ways of cutting them into passages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from unbraid.answers.chunks.chunking import make_chunks
from unbraid.answers.chunks.layout import transcript
from unbraid.answers.requests.finding import find_questions
from unbraid.core.arrays import Floats
from unbraid.core.clock import seconds
from unbraid.core.message import AnalyzedMessage
from unbraid.corpora.labelled import TangledLog
from unbraid.research.evaluation.usefulness.records import gold_records
from unbraid.research.evaluation.usefulness.search import Entry, bm25, cosines, read_in_order

BUDGETS = (256, 512, 1024)
RETRIEVERS = ("BM25", "embeddings")


@dataclass(frozen=True)
class Query:
    text: str
    wanted: frozenset[int]
    """The other messages of its gold conversation."""


class Collection:
    """The labelled messages of all logs, numbered in one index. System lines are left out for everyone."""

    def __init__(
        self, logs: Sequence[TangledLog], count: Callable[[str], int], embed: Callable[[list[str]], Floats]
    ) -> None:
        self.gold = [record for log in logs for record in gold_records(log) if record.kind != "system"]
        self._numbers = {(record.channel, record.id): number for number, record in enumerate(self.gold)}
        self._line_tokens = cache(lambda line: count(line) - count(""))
        self.lines = [transcript([record]) for record in self.gold]
        self.tokens = [self._count(line) for line in self.lines]
        self.queries = self._queries()
        self._vectors = embed([f"{record.speaker}: {record.text}" for record in self.gold])
        self._query_vectors = embed([query.text for query in self.queries])

    def recalls(self, entries: Sequence[Entry]) -> Floats:
        """(retrievers, budgets, queries): the share of each query's conversation that is retrieved."""
        rankings = (
            bm25([query.text for query in self.queries], entries),
            cosines(self._query_vectors, entries, self._vectors, self.tokens),
        )
        shares = np.zeros((len(RETRIEVERS), len(BUDGETS), len(self.queries)), dtype=np.float32)
        for retriever, scores in enumerate(rankings):
            for number, query in enumerate(self.queries):
                read = read_in_order(scores[number], entries, self.tokens, max(BUDGETS))
                spent = np.array([read.get(message, np.inf) for message in query.wanted])
                shares[retriever, :, number] = [(spent <= budget).mean() for budget in BUDGETS]
        return shares

    def single_messages(self) -> list[Entry]:
        return [self._entry([number]) for number in range(len(self.gold))]

    def windows(self, size: int, overlap: float) -> list[Entry]:
        return [entry for log in self._sessions(np.inf) for entry in self._slide(log, size, overlap)]

    def sessions(self, size: int, minutes: int) -> list[Entry]:
        return [entry for session in self._sessions(60 * minutes) for entry in self._slide(session, size, 0)]

    def chunks(self, records: Sequence[AnalyzedMessage], size: int) -> list[Entry]:
        indexed = (record for record in records if (record.channel, record.id) in self._numbers)
        entries = []
        for chunk in make_chunks(indexed, max_tokens=size, tokenizer=self._count):
            numbers = [self._numbers[chunk.channel, message] for message in chunk.messages]
            overhead = self._count(chunk.text) - sum(self.tokens[number] for number in numbers)
            entries.append(Entry(chunk.text, numbers, max(overhead, 0)))
        return entries

    def _count(self, text: str) -> int:
        # WordPiece never joins across a line break.
        return sum(map(self._line_tokens, text.split("\n")))

    def _queries(self) -> list[Query]:
        """Each request for help that somebody replied to."""
        conversations: dict[tuple[str, str], set[int]] = {}
        for number, record in enumerate(self.gold):
            conversations.setdefault((record.channel, record.thread), set()).add(number)
        asked = [question.message for question in find_questions(self.gold, model="lite") if question.replies]
        return [
            Query(m.text, frozenset(conversations[m.channel, m.thread] - {self._numbers[m.channel, m.id]}))
            for m in asked
            if len(conversations[m.channel, m.thread]) > 1
        ]

    def _entry(self, numbers: Sequence[int]) -> Entry:
        return Entry("\n".join(self.lines[number] for number in numbers), numbers)

    def _sessions(self, gap: float) -> list[range]:
        gaps = np.diff(seconds(self.gold))
        starts = [
            number
            for number, (above, record) in enumerate(pairwise(self.gold), start=1)
            if record.channel != above.channel or gaps[number - 1] >= gap
        ]
        return [range(start, stop) for start, stop in pairwise([0, *starts, len(self.gold)])]

    def _slide(self, numbers: range, size: int, overlap: float) -> Iterator[Entry]:
        ends = np.cumsum([0, *(self.tokens[number] for number in numbers)])
        start = stop = 0
        while stop < len(numbers):
            stop = max(start + 1, int(np.searchsorted(ends, ends[start] + size, side="right")) - 1)
            yield self._entry(numbers[start:stop])
            start = max(start + 1, int(np.searchsorted(ends, ends[stop] - overlap * size)))
