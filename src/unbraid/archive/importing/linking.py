"""Join stored decisions and corrections into threads, from a change onwards for as far as it has effects."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from unbraid.archive.store.database import IN_LIST, Connection, as_json, column, scalar, setting
from unbraid.archive.store.rows import MESSAGE_COLUMNS, STRUCTURE
from unbraid.core.arrays import Floats
from unbraid.core.assembling import FIELDS
from unbraid.core.message import Message
from unbraid.core.window import AHEAD, BEHIND
from unbraid.engine.cutting import LONGEST_CORE
from unbraid.engine.joining import Decision, Joiner, Recalled
from unbraid.formats.archive_file import as_message

_INFERRED_REACH = BEHIND + LONGEST_CORE + AHEAD
_LONGEST_SPAN = 20_000
_structure = attrgetter(*STRUCTURE)
_THREAD, _TOPIC = STRUCTURE.index("thread"), STRUCTURE.index("topic")
_SELECT = (
    f"SELECT {MESSAGE_COLUMNS}, key, position, decisions.parent, decisions.confidence, decisions.relation, "
    f"opens_topic, {', '.join(f'messages.{name}' for name in STRUCTURE)} "
    "FROM messages JOIN decisions USING (key) WHERE channel = ? AND position >= ? AND position < ? "
    "ORDER BY position"
)
_UPDATE = f"UPDATE messages SET {', '.join(f'{name} = ?' for name in STRUCTURE)} WHERE key = ?"


@dataclass
class Touched:
    """What has to be summarised again in a channel."""

    threads: dict[str, int] = field(default_factory=dict)
    """Each thread, with the position of its first change."""
    keys: set[int] = field(default_factory=set)
    """The messages whose text or vector may have changed."""
    vectors: dict[str, Floats] = field(default_factory=dict)
    """Those that were computed just now, by their text."""

    def add(self, thread: str | None, position: int) -> None:
        if thread is not None:
            self.threads[thread] = min(position, self.threads.get(thread, position))


def relink(database: Connection, channel: str, changed: Iterable[range], *, rewritten: bool) -> Touched:
    """`rewritten` says that the messages themselves may have changed, and not just their decisions."""
    touched = Touched()
    query = (
        "SELECT id, parent FROM corrections WHERE channel = ? AND kind IN ('relink', 'split') ORDER BY number"
    )
    corrections = dict(database.execute(query, (channel,)))
    # A span is a start, a stop, and whether it was rewritten.
    spans = [(span.start, span.stop, rewritten) for span in changed]
    heapq.heapify(spans)
    while spans:
        start, stop, _ = spans[0]
        seeds: set[int] = set()
        while spans and spans[0][0] <= stop + AHEAD and spans[0][0] - start < _LONGEST_SPAN:
            first, end, is_seed = heapq.heappop(spans)
            stop = max(stop, end)
            seeds.update(range(first, end) if is_seed else ())
        for affected in _join(database, channel, range(start, stop), seeds, corrections, touched):
            heapq.heappush(spans, (affected.start, affected.stop, False))
    return touched


def _join(
    database: Connection,
    channel: str,
    span: range,
    seeds: set[int],
    corrections: dict[str, str | None],
    touched: Touched,
) -> list[range]:
    """Join a span again, and return the later ones that depend on what changed in it."""
    all_single = bool(setting(database, "single_thread"))
    joiner = Joiner(
        lambda message: all_single or message.single_thread,
        with_topics="topics" in setting(database, "tasks"),
        memory=Recalled(channel, _StoredPast(database, channel, span.start, all_single)),
    )
    updates = []
    threads: set[str | None] = set()
    ids: set[str | None] = set()
    last_change = None
    for row in database.execute(_SELECT, (channel, span.start, span.stop)).fetchall():
        message, (key, position, *rest) = as_message(row[: len(FIELDS)]), row[len(FIELDS) :]
        decision, old = Decision(*rest[:4]), tuple(rest[4:])
        new = _joined(joiner, message, decision, corrections)
        if new != old:
            updates.append((*new, key))
        if new != old or position in seeds:
            touched.add(old[_THREAD], position)
            touched.add(new[_THREAD], position)
        if position in seeds:
            touched.keys.add(key)
        if position in seeds or (new[_THREAD], new[_TOPIC]) != (old[_THREAD], old[_TOPIC]):
            threads.update((old[_THREAD], new[_THREAD]))
            ids.update((message.id, message.reply_to, message.thread_root))
            last_change = position
    database.executemany(_UPDATE, updates)
    if last_change is None:
        return []
    ids.update(id for id, parent in corrections.items() if parent is not None and parent in ids)
    later = _dependants(database, channel, span.stop, threads - {None}, ids - {None})
    near = range(span.stop, last_change + _INFERRED_REACH)
    return [*([near] if near else []), *(range(position, position + 1) for position in later)]


def _joined(
    joiner: Joiner, message: Message, decision: Decision, corrections: dict[str, str | None]
) -> tuple[str | None, ...]:
    corrected = message.id in corrections and not message.reply_to
    if corrected:
        parent = corrections[message.id]
        relation = decision.relation if parent == decision.parent else None
        decision = decision._replace(parent=parent, confidence=1.0, relation=relation)
    (record,) = joiner.join([message], [decision])
    values = dict(zip(STRUCTURE, _structure(record), strict=True))
    if corrected and record.parent == decision.parent:
        values["source"] = "corrected"
    return tuple(values.values())


def _dependants(
    database: Connection, channel: str, start: int, threads: set[str | None], ids: set[str | None]
) -> set[int]:
    """The next message of each thread, and each later one that a native link ties to one of `ids`."""
    if scalar(database, "SELECT 1 FROM messages WHERE channel = ? AND position >= ?", channel, start) is None:
        return set()
    following = "SELECT min(position) FROM messages WHERE channel = ? AND thread = ? AND position >= ?"
    later = {scalar(database, following, channel, thread, start) for thread in threads}
    for name in ("id", "reply_to", "thread_root"):
        query = f"SELECT position FROM messages WHERE {name} {IN_LIST} AND +channel = ? AND +position >= ?"
        later.update(column(database, f"{query} AND +thread IS NOT NULL", as_json(ids), channel, start))
    return later - {None}


class _StoredPast:
    def __init__(self, database: Connection, channel: str, stop: int, all_single: bool) -> None:
        self._database, self._channel, self._stop, self._all_single = database, channel, stop, all_single

    def thread_of(self, id: str) -> str | None:
        # The plus signs keep SQLite from walking the channel in order.
        earlier = "+channel = ?2 AND +position < ?3 AND +thread IS NOT NULL"
        own = "SELECT thread FROM messages WHERE id = ?1 AND channel = ?2 AND position < ?3"
        referring = (
            f"SELECT thread FROM messages WHERE (reply_to = ?1 OR thread_root = ?1) AND {earlier} "
            "ORDER BY +position LIMIT 1"
        )
        return scalar(
            self._database, f"SELECT coalesce(({own}), ({referring}))", id, self._channel, self._stop
        )

    def latest_in(self, thread: str) -> tuple[str, str] | None:
        query = (
            "SELECT id, coalesce(topic, id) FROM messages WHERE channel = ? AND thread = ? AND position < ? "
            "ORDER BY position DESC LIMIT 1"
        )
        return self._database.execute(query, (self._channel, thread, self._stop)).fetchone()

    def conversation(self) -> str | None:
        query = (
            "SELECT thread FROM messages WHERE channel = ? AND position < ? AND (single_thread OR ?) "
            "AND +thread IS NOT NULL ORDER BY position LIMIT 1"
        )
        return scalar(self._database, query, self._channel, self._stop, self._all_single)
