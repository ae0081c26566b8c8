"""An annotated log as analysed messages, by a model or by its labels. A message's id is its position."""

from collections.abc import Iterator
from dataclasses import fields, replace

from unbraid.core.message import AnalyzedMessage, Message
from unbraid.core.window import BEHIND
from unbraid.corpora.labelled import TangledLog
from unbraid.engine.pipeline import Pipeline
from unbraid.metrics.predicting import with_cached_vectors
from unbraid.models.base import Model


def predicted_records(model: Model, log: TangledLog) -> list[AnalyzedMessage]:
    """The labelled messages and some before them. The log ends where its labels do."""
    model = with_cached_vectors(model)
    return list(Pipeline([model], model.tasks | {"threads"}).run(_numbered(log, min(log.threads) - BEHIND)))


def gold_records(log: TangledLog) -> list[AnalyzedMessage]:
    """The labelled messages, each with its nearest parent."""
    firsts: dict[int, str] = {}
    records = []
    for message in _numbered(log, min(log.threads)):
        position = int(message.id)
        if position in log.threads:
            parent = max(log.parents[position])
            records.append(
                AnalyzedMessage(
                    **{field.name: getattr(message, field.name) for field in fields(Message)},
                    parent=None if parent == position else str(parent),
                    thread=firsts.setdefault(log.threads[position], message.id),
                )
            )
    return records


def _numbered(log: TangledLog, start: int) -> Iterator[Message]:
    for position in range(max(start, 0), max(log.threads) + 1):
        yield replace(log.messages[position], id=str(position), channel=log.name)
