"""Labelled chat as the request heads train on it.

Each log is linked in several ways, so that the heads learn how far to trust links, not one linker's habits.
"""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace

import numpy as np

from unbraid.core.message import AnalyzedMessage, Message
from unbraid.core.native_links import without_native_links
from unbraid.corpora.requests import RequestLog
from unbraid.engine.pipeline import Pipeline
from unbraid.models.base import Model
from unbraid.models.heads.features.chat import Embed
from unbraid.models.heads.requests.features import LOOKS_AHEAD, REACH, message_inputs, pair_inputs
from unbraid.models.heads.requests.scene import Scene
from unbraid.training.heads.requests.readers import Read
from unbraid.training.networks.batching import Arrays

IGNORED = -1
_CORE = 256
_MISTAKES = (0.14, 0.25)
"""The share of links, and of starts, that are spoilt."""


def linked(messages: Sequence[Message], linker: Model) -> list[AnalyzedMessage]:
    return list(Pipeline([linker], ["threads"]).run(messages))


def linkings(log: RequestLog, own: Model, other: Model) -> list[list[AnalyzedMessage]]:
    """By the model's own linker, also with mistakes; by another, without native links; and as a forum."""
    found = [linked(log.messages, own)]
    if own is not other or any(message.reply_to for message in log.messages):
        found.append(linked(without_native_links(log.messages), other))
    found.append(_with_mistakes(found[0], np.random.default_rng(len(log.messages))))
    return [*found, _in_native_threads(log)] if log.parents else found


def _with_mistakes(records: Sequence[AnalyzedMessage], rng: np.random.Generator) -> list[AnalyzedMessage]:
    """A linker has seen the training logs. Elsewhere it misses more starts and more late answers."""
    threads: dict[str | None, str] = {}
    changed: list[AnalyzedMessage] = []
    for record in records:
        if record.source != "native" and changed and rng.random() < _MISTAKES[record.parent is None]:
            stray = changed[-min(rng.geometric(0.6), len(changed))].id
            parent = None if record.parent and rng.random() < 0.6 else stray
            record = replace(record, parent=parent, confidence=rng.uniform(0.25, 0.85))
        threads[record.id] = threads.get(record.parent, record.id)
        changed.append(replace(record, thread=threads[record.id]))
    return changed


def _in_native_threads(log: RequestLog) -> list[AnalyzedMessage]:
    records: list[AnalyzedMessage] = []
    for at, message in enumerate(log.messages):
        parent = log.parents.get(at, at)
        thread = message.id if parent == at else records[parent].thread
        read = {
            field.name: getattr(replace(message, thread_root=thread), field.name) for field in fields(Message)
        }
        # A forum fixes the thread, and leaves the parent to a guess.
        guess = next((m.id for m in reversed(records[-REACH:]) if m.thread == thread), None)
        its_parent = None if parent == at else message.reply_to or guess or str(parent)
        confidence = 1.0 if message.reply_to or parent == at else 0.6
        records.append(AnalyzedMessage(**read, parent=its_parent, confidence=confidence, thread=thread))
    return records


def examples(
    log: RequestLog, records: Sequence[AnalyzedMessage], embed: Embed | None, read: Read
) -> Iterator[Arrays]:
    """Stretches with their context. Each request in the core comes with every message that could respond."""
    records = [record for record in records if record.kind not in ("system", "deleted")]
    first = sum(int(record.id) < log.first for record in records)
    for part in np.array_split(np.arange(first, len(records)), max(1, round((len(records) - first) / _CORE))):
        if not len(part):
            continue
        start, stop = max(0, part[0] - REACH // 2), part[-1] + 1
        shown = records[start : stop + 2 * LOOKS_AHEAD]
        positions = np.array([int(record.id) for record in shown])
        scene = Scene.of(shown, embed)
        is_request = np.isin(positions, list(log.requests))
        in_core = np.isin(np.arange(start, start + len(shown)), part) & (scene.chat.kinds != "bot")
        pairs = pair_inputs(scene, np.flatnonzero(is_request & in_core), slice(0, len(shown)))
        outcomes = [(log.requests[positions[q]], positions[m]) for q, m, *_ in pairs["roles"]]
        is_open = [at in log.requests and log.requests[at].is_open for at in positions]
        yield {
            **message_inputs(scene),
            "readings": read(scene.chat.texts.tolist()),
            **pairs,
            "is_request": np.where(in_core, is_request, IGNORED),
            "is_open": np.array(is_open),
            "is_own": np.equal(*scene.people[pairs["roles"][:, :2]].T),
            "closes": np.array([at in (*each.answers, *each.solved_at) for each, at in outcomes], dtype=bool),
        }
