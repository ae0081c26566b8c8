"""Put the most doubtful pages to a language model, and decide their windows again with its answers."""

import logging
import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

from unbraid.engine.cutting import Stretch
from unbraid.engine.executors.threads import one_blas_thread
from unbraid.engine.joining import Decision
from unbraid.engine.llm.client import Answerer, Prompt, within_budget
from unbraid.engine.llm.pages import Page, pages
from unbraid.engine.pipeline import Decided, Pipeline

log = logging.getLogger(__name__)

SURE = 0.9
"""A link with this confidence is no reason to send a page, and serves to check the answer."""
FEWEST_CHECKS = 6
"""With so many sure links on a page, an answer that contradicts most of them is not believed."""

_Advice = dict[str, dict[str, str]]
"""By channel, the parent's id for each message's; a start is its own parent."""


class _Doubt(NamedTuple):
    worth: float
    """The wrong links to be expected on the page, for each character sent."""
    offset: int
    start: int
    stop: int


@dataclass(frozen=True)
class _Query:
    page: Page
    decisions: list[Decision]

    @property
    def prompt(self) -> Prompt:
        return self.page.prompt

    def cleaned(self, answer: str) -> str | None:
        return self.page.cleaned(answer)

    def parents(self, answer: str) -> dict[int, str]:
        """The parents' ids, except where a sure link leads to a message that the model was not shown."""
        messages = self.page.window.messages
        shown = {messages[at].id for at in self.page.shown}
        links = self.page.parents(answer).items()
        return {at: messages[to].id for at, to in links if self.own(at) in shown or not self.is_sure(at)}

    def own(self, at: int) -> str:
        return self._decision(at).parent or self.page.window.messages[at].id

    def is_sure(self, at: int) -> bool:
        return self._decision(at).confidence >= SURE

    def expected_errors(self) -> float:
        return sum(1 - self._decision(at).confidence for at in self.page.candidates)

    def _decision(self, at: int) -> Decision:
        return self.decisions[at - self.page.window.start]


@dataclass(frozen=True)
class Review:
    """A step of the pipeline. The whole input waits on disk meanwhile, so that the budget goes furthest."""

    pipeline: Pipeline
    llm: Answerer

    def __call__(self, decided: Iterable[Decided]) -> Iterator[Decided]:
        with tempfile.TemporaryFile() as held:
            offsets: list[int] = []
            doubts: list[_Doubt] = []
            for stretch, decisions in decided:
                offsets.append(held.tell())
                pickle.dump((stretch, decisions), held)
                doubts += self._doubts(stretch, decisions, offsets[-1])
            advice = self._advice(sorted(doubts, key=lambda doubt: -doubt.worth), held)
            for offset in offsets:
                yield self._advised(*_read(held, offset), advice)

    def _doubts(self, stretch: Stretch, decisions: list[Decision], offset: int) -> Iterator[_Doubt]:
        if not self.pipeline.is_single(stretch.core[0]):
            for page in pages(stretch.window()):
                query = _Query(page, decisions)
                if not all(map(query.is_sure, page.candidates)):
                    yield _Doubt(query.expected_errors() / page.size, offset, page.start, page.stop)

    def _advice(self, doubts: list[_Doubt], held: IO[bytes]) -> _Advice:
        advice: _Advice = defaultdict(dict)
        if not doubts:
            log.info("No link of a tangled chat is in doubt, so nothing is sent to %s.", self.llm.name)
            return advice
        queries = within_budget((_query(doubt, held) for doubt in doubts), self.llm.budget)
        if not queries:
            needed = f"{sum(_query(doubt, held).prompt.tokens for doubt in doubts):,}"
            log.warning("All %d stretches with doubtful links need about %s tokens.", len(doubts), needed)
            return advice
        subject = f"{len(queries):,} of the {len(doubts):,} stretches with doubtful links"
        asked = taken = changed = disbelieved = 0
        for query, answer in zip(queries, self.llm.answer(queries, subject), strict=True):
            messages = query.page.window.messages
            parents = query.parents(answer or "")
            checks = [parent == query.own(at) for at, parent in parents.items() if query.is_sure(at)]
            asked += len(query.page.candidates)
            if len(checks) >= FEWEST_CHECKS and 2 * sum(checks) < len(checks):
                disbelieved += 1
                continue
            for at, parent in parents.items():
                advice[messages[at].channel][messages[at].id] = parent
                taken += 1
                changed += parent != query.own(at)
        if disbelieved:
            log.warning("%d answers were set aside, as they contradict most of the sure links.", disbelieved)
        counts = (f"{count:,}" for count in (asked, changed, taken - changed, asked - taken))
        log.info(
            "Of %s links asked about, %s were changed, %s confirmed and %s left without an answer.", *counts
        )
        return advice

    def _advised(self, stretch: Stretch, decisions: list[Decision], advice: _Advice) -> Decided:
        given = advice.get(stretch.core[0].channel, {})
        if not any(message.id in given for message in stretch.core):
            return stretch, decisions
        # Advice on the context counts too, since it decides which thread a topic is part of.
        places = {message.id: at for at, message in enumerate(stretch.messages)}
        parents = {at: places[given[id]] for id, at in places.items() if given.get(id) in places}
        with one_blas_thread():
            pairs = zip(stretch.core, self.pipeline.decide(stretch.window(), parents), strict=True)
        return stretch, [
            decision._replace(linked_by=self.llm.name) if message.id in given else decision
            for message, decision in pairs
        ]


def _read(held: IO[bytes], offset: int) -> Decided:
    held.seek(offset)
    return pickle.load(held)


def _query(doubt: _Doubt, held: IO[bytes]) -> _Query:
    stretch, decisions = _read(held, doubt.offset)
    return _Query(Page(stretch.window(), doubt.start, doubt.stop), decisions)
