"""What `--llm` gains for the share of chat that it sends, replaying a large model's stored answers."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.core.message import AnalyzedMessage
from unbraid.core.window import Window
from unbraid.corpora.communities import ENGLISH_COMMUNITIES
from unbraid.engine.llm.client import Query
from unbraid.engine.llm.review import Review
from unbraid.engine.pipeline import Pipeline
from unbraid.metrics.bootstrap import percentile_interval
from unbraid.metrics.overlap import percent
from unbraid.metrics.parents import calibration_error
from unbraid.metrics.predicting import with_cached_vectors
from unbraid.models.base import Model
from unbraid.models.rules import RULES
from unbraid.outputs.tables import Row, Score, Table
from unbraid.research.evaluation.llm_excerpts import (
    Excerpt,
    load_answers,
    load_excerpts,
    named_pages,
)
from unbraid.research.evaluation.registry import Request

BUDGETS = (10, 25, 50, 75, 100)
"""As percentages of the tokens of all prompts."""
RULE = "previous-other"
_COLUMNS = {
    "sent": "Sent",
    "tokens": "Tokens",
    "replies": "Replies",
    "gain": "Gain",
    "start_p": "Start P",
    "start_r": "Start R",
    "follow_ups": "Follow-ups",
    "ece": "ECE",
}

_Records = Mapping[tuple[str, str], AnalyzedMessage]


@dataclass
class _Replay:
    answers: Mapping[str, str]
    budget: int
    name: str = "stored answers"
    asked: list[Query] = field(default_factory=list)

    def answer(self, queries: Sequence[Query], subject: str) -> list[str | None]:
        self.asked += queries
        return [query.cleaned(self.answers[query.prompt.digest]) for query in queries]


class _Remembering(Model):
    """Links each window once, for all the budgets."""

    tasks = frozenset({"threads"})

    def __init__(self, model: Model) -> None:
        self.name, self.pools_threads, self._model = model.name, model.pools_threads, model
        self._bands: dict[tuple[str, str], Floats] = {}

    def link(self, window: Window) -> Floats:
        first = window.messages[window.start]
        if (first.channel, first.id) not in self._bands:
            self._bands[first.channel, first.id] = self._model.link(window)
        return self._bands[first.channel, first.id]


@dataclass(frozen=True)
class _Truth:
    community: str
    key: tuple[str, str]
    parent: str | None
    is_native: bool
    is_follow_up: bool

    def is_found(self, records: _Records) -> bool:
        return records[self.key].parent == self.parent


def evaluate(request: Request) -> list[Table]:
    request.refuse("predictions", "save_predictions", "without_mentions")
    excerpts = load_excerpts(request.data, request.split)
    answers, changed = load_answers(request.split, excerpts)
    truths = [truth for excerpt in excerpts for truth in _truths(excerpt)]
    rule = _scores(truths, _run(RULES[RULE](), excerpts))
    rows = [Row(RULE, {key: rule[key] for key in rule if key != "ece"}, "rule")]
    for name, model in request.load_models().items():
        rows += _rows(name, _Remembering(with_cached_vectors(model)), excerpts, answers, truths)

    replies, starts = sum(t.is_native for t in truths), sum(t.parent is None for t in truths)
    notes = [
        "Sent: the percentage of messages that were asked about. Replies: the percentage of the "
        f"{replies:,} hidden native replies given their exact parent. Gain: its 95% interval over the model "
        "alone, resampling replies.",
        f"The {starts:,} starts and {sum(t.is_follow_up for t in truths):,} follow-ups to the speaker's own "
        "message are model-labelled, by the same kind of model as gave the answers, which favours it. ECE is "
        "over those labels and the native replies.",
    ]
    if changed:
        notes.append(f"{changed} of the {len(answers)} prompts have changed since they were answered.")
    title = f"Native replies hidden in {sum(len(excerpt.scored) for excerpt in excerpts):,} English messages"
    return [Table("llm", title, _COLUMNS, rows, notes, {name: name for name in ENGLISH_COMMUNITIES})]


def _rows(
    name: str, model: Model, excerpts: Sequence[Excerpt], answers: Mapping[str, str], truths: Sequence[_Truth]
) -> Iterator[Row]:
    pages = {page.prompt.digest: page for _, page in named_pages(excerpts)}
    sizes = {digest: page.stop - page.start for digest, page in pages.items()}
    alone = _run(model, excerpts)
    yield Row(name, _scores(truths, alone))
    for share in BUDGETS:
        replay = _Replay(answers, sum(page.prompt.tokens for page in pages.values()) * share // 100)
        records = _run(model, excerpts, replay)
        gains = np.array([t.is_found(records) - t.is_found(alone) for t in truths if t.is_native])
        cost: dict[str, Score] = {
            "sent": percent(sum(sizes[query.prompt.digest] for query in replay.asked), sum(sizes.values())),
            "tokens": sum(query.prompt.tokens for query in replay.asked),
            "gain": _interval(gains),
        }
        yield Row(f"{name}, budget {share}%", {**_scores(truths, records), **cost})


def _interval(gains: Ints) -> tuple[float, float]:
    return percentile_interval(lambda drawn: float(100 * gains[drawn].mean()), len(gains))


def _run(model: Model, excerpts: Sequence[Excerpt], replay: _Replay | None = None) -> _Records:
    pipeline = Pipeline([model], ["threads"])
    messages = (message for excerpt in excerpts for message in excerpt.messages)
    with _quiet():
        records = pipeline.run(messages, review=Review(pipeline, replay) if replay else None)
        return {(record.channel, record.id): record for record in records}


@contextmanager
def _quiet() -> Iterator[None]:
    logging.disable(logging.INFO)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _truths(excerpt: Excerpt) -> Iterator[_Truth]:
    channel, messages = excerpt.channel, excerpt.channel.messages
    for at in excerpt.scored:
        is_native = bool(messages[at].reply_to)
        label = channel.labels.get(at)
        parent = channel.replies.get(at) if is_native else label.parent if label else None
        if parent is not None:
            is_own = parent != at and messages[parent].speaker == messages[at].speaker
            id = messages[parent].id if parent != at else None
            key = excerpt.name, messages[at].id
            yield _Truth(channel.community, key, id, is_native, is_own and not is_native)


def _scores(truths: Sequence[_Truth], records: _Records) -> dict[str, float]:
    def found(chosen: Sequence[_Truth]) -> float:
        return percent(sum(truth.is_found(records) for truth in chosen), len(chosen))

    replies = [truth for truth in truths if truth.is_native]
    confidences = np.array([records[truth.key].confidence for truth in truths])
    return {
        "replies": found(replies),
        "start_p": found([truth for truth in truths if records[truth.key].parent is None]),
        "start_r": found([truth for truth in truths if truth.parent is None]),
        "follow_ups": found([truth for truth in truths if truth.is_follow_up]),
        "ece": calibration_error(confidences, [truth.is_found(records) for truth in truths]),
        **{
            name: found([truth for truth in replies if truth.community == name])
            for name in ENGLISH_COMMUNITIES
        },
    }
