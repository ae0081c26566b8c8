"""A model's predictions for a corpus, from the same pipeline and windows that `unbraid analyze` uses."""

import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from unbraid.core.errors import ModelError
from unbraid.core.message import AnalyzedMessage, Message
from unbraid.core.window import AHEAD, BEHIND, Window
from unbraid.corpora.labelled import Arc, Dialogue, TangledLog
from unbraid.encoders.vector_cache import embed_with
from unbraid.engine.executors.threads import map_on_threads
from unbraid.engine.joining import Decision
from unbraid.engine.pipeline import Pipeline
from unbraid.models.base import Model, Task
from unbraid.models.heads.model import Heads

logger = logging.getLogger(__name__)

UNLABELLED = ""
"""The relation of an arc from a model that names none."""
_UNDECIDED = Decision(parent=None, confidence=0.0, relation=None, opens_topic=False)
_PROGRESS_SECONDS = 30


@dataclass(frozen=True)
class Linking:
    """The predicted links of one log, by position. A message that starts a thread is its own parent."""

    parents: dict[int, list[int]] = field(default_factory=dict)
    confidence: dict[int, float] = field(default_factory=dict)
    """Empty where the predictions come without one."""


class _Result(NamedTuple):
    position: int
    parent: int
    record: AnalyzedMessage


def with_cached_vectors(model: Model) -> Model:
    """The same model, keeping its vectors on disk. That stores the text, so it is only for corpora."""
    if isinstance(model, Heads) and model.encoder:
        spec = model.encoder.spec
        sketch = embed_with(spec, sketches=True) if model.sketch else None
        return Heads(model.name, model.heads, embed_with(spec), sketch)
    return model


def predict_linkings(model: Model, logs: Sequence[TangledLog]) -> list[Linking]:
    """Links and confidences for the labelled messages. The others are only ever context."""
    spans = [range(min(log.threads), max(log.threads) + 1) for log in logs]
    linkings = []
    for log, results in zip(logs, _run(model, "threads", [log.messages for log in logs], spans), strict=True):
        labelled = [result for result in results if result.position in log.threads]
        linkings.append(
            Linking(
                {position: [parent] for position, parent, _ in labelled},
                {position: record.confidence or 0.0 for position, _, record in labelled},
            )
        )
    return linkings


def predict_links(model: Model, logs: Sequence[TangledLog]) -> list[dict[int, list[int]]]:
    return [linking.parents for linking in predict_linkings(model, logs)]


def predict_arcs(model: Model, dialogues: Sequence[Dialogue]) -> list[list[Arc]]:
    return [
        [Arc(head, unit, record.relation or UNLABELLED) for unit, head, record in results if head != unit]
        for results in _run_whole(model, "relations", dialogues)
    ]


def predict_boundaries(model: Model, dialogues: Sequence[Dialogue]) -> list[list[int]]:
    return [
        [position for position, _, record in results if position and record.topic == record.id]
        for results in _run_whole(model, "topics", dialogues)
    ]


def _run_whole(model: Model, task: Task, dialogues: Sequence[Dialogue]) -> list[list[_Result]]:
    channels = [dialogue.messages for dialogue in dialogues]
    return _run(model, task, channels, [range(len(messages)) for messages in channels])


def _run(
    model: Model, task: Task, channels: Sequence[Sequence[Message]], spans: Sequence[range]
) -> list[list[_Result]]:
    """Stream all channels through the pipeline, and have the model decide only the span of each."""
    if task not in model.tasks:
        raise ModelError(f"{model.name} does not find {task}, only {' and '.join(sorted(model.tasks))}.")
    pipeline = Pipeline([model], [task], single_thread=task != "threads")
    numbered = [
        [
            replace(message, channel=str(number), id=message.id or str(at))
            for at, message in enumerate(messages)
        ]
        for number, messages in enumerate(channels)
    ]
    positions = [{message.id: at for at, message in enumerate(messages)} for messages in numbered]

    def decide(window: Window) -> list[Decision]:
        first = window.messages[0]
        offset, span = positions[int(first.channel)][first.id], spans[int(first.channel)]
        return _decide_part(pipeline, window, span.start - offset, span.stop - offset)

    stream = (message for messages in numbered for message in messages)
    records = pipeline.run(stream, lambda windows: map_on_threads(decide, windows))
    results: list[list[_Result]] = [[] for _ in channels]
    for record in _with_progress(records, model.name, sum(map(len, channels))):
        number = int(record.channel)
        position = positions[number][record.id]
        results[number].append(
            _Result(position, positions[number].get(record.parent or "", position), record)
        )
    return results


def _decide_part(pipeline: Pipeline, window: Window, start: int, stop: int) -> list[Decision]:
    """Decisions for the window's core, of which only `start:stop` is put to the model."""
    start, stop = max(start, window.start), min(stop, window.stop)
    decisions = [_UNDECIDED] * (window.stop - window.start)
    if start < stop:
        skipped = max(0, start - BEHIND)
        part = Window(window.messages[skipped : stop + AHEAD], start - skipped, stop - skipped)
        decisions[start - window.start : stop - window.start] = pipeline.decide(part)
    return decisions


def _with_progress(records: Iterator[AnalyzedMessage], name: str, total: int) -> Iterator[AnalyzedMessage]:
    due = time.monotonic() + _PROGRESS_SECONDS
    for done, record in enumerate(records):
        if time.monotonic() > due:
            due = time.monotonic() + _PROGRESS_SECONDS
            logger.info("%s: %d%% of %s messages", name, 100 * done // total, f"{total:,}")
        yield record
