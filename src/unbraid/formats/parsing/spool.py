"""Messages held back, for the formats that cannot be given out in the order they are read."""

import marshal
import sqlite3
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, pairwise
from operator import itemgetter
from typing import Any

from unbraid.core.assembling import assembled, field_values
from unbraid.core.disk_map import scratch_database
from unbraid.core.message import Message
from unbraid.formats.dates.times import instant
from unbraid.formats.identity import amended

HELD_BYTES = 2**26
"""Roughly how much a spool keeps in memory before it moves to a temporary file."""
_BYTES_BESIDE_TEXT = 800

Order = tuple[float | str, float]


def packed(message: Message) -> bytearray:
    # sqlite3 binds a bytearray or a str directly, and looks for an adapter for bytes or None.
    return bytearray(marshal.dumps(field_values(message)))


def unpacked(data: bytes, **changes: Any) -> Message:
    return assembled(Message, marshal.loads(data), changes)


class Spool:
    """Takes messages in any order and gives them back sorted, with each thread's root naming itself."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[Order, Message]] = {}
        self._size = 0

    @cached_property
    def _database(self) -> sqlite3.Connection:
        database = scratch_database(self)
        database.execute(
            "CREATE TABLE messages (key TEXT PRIMARY KEY, major, minor, id TEXT, root TEXT, data BLOB)"
        )
        return database

    def add(self, key: str, order: Order, message: Message) -> bool:
        """False, and nothing changes, if `key` is already taken."""
        if self._size > HELD_BYTES:
            return self._insert(key, order, message)
        if key in self._held:
            return False
        self._held[key] = order, message
        self._size += len(message.text) + _BYTES_BESIDE_TEXT
        if self._size > HELD_BYTES:
            for held_key, held in self._held.items():
                self._insert(held_key, *held)
            self._held.clear()
        return True

    def _insert(self, key: str, order: Order, message: Message) -> bool:
        row = (key, *order, message.id, message.thread_root or "", packed(message))
        return self._database.execute("INSERT OR IGNORE INTO messages VALUES (?,?,?,?,?,?)", row).rowcount > 0

    def get(self, key: str) -> Message | None:
        if key in self._held:
            return self._held[key][1]
        row = self._database.execute("SELECT data FROM messages WHERE key = ?", (key,)).fetchone()
        return row and unpacked(row[0])

    def replace(self, key: str, message: Message) -> None:
        """The message keeps its place."""
        if key in self._held:
            self._held[key] = self._held[key][0], message
            return
        row = (message.thread_root or "", packed(message), key)
        self._database.execute("UPDATE messages SET root = ?, data = ? WHERE key = ?", row)

    def drain(self) -> Iterator[Message]:
        """Give out everything and become empty."""
        held = [message for _, message in sorted(self._held.values(), key=itemgetter(0))]
        is_on_disk = self._size > HELD_BYTES
        self._held, self._size = {}, 0
        roots = {message.thread_root for message in held if message.thread_root}
        for message in held:
            is_root = not message.thread_root and message.id in roots
            yield amended(message, thread_root=message.id) if is_root else message
        if not is_on_disk:
            return
        rows = self._database.execute(
            "SELECT data, id, root = '' AND id IN (SELECT root FROM messages WHERE root != '') "
            "FROM messages ORDER BY major, minor, rowid"
        )
        for data, id, is_root in rows:
            yield unpacked(data, thread_root=id) if is_root else unpacked(data)
        self._database.execute("DELETE FROM messages")


def reversed_messages(messages: Iterable[Message]) -> Iterator[Message]:
    spool = Spool()
    for position, message in enumerate(messages):
        spool.add(str(position), (-position, 0), message)
    return spool.drain()


def in_time_order(messages: Iterable[Message]) -> Iterator[Message]:
    """For an exporter that can write one chat either way round."""
    rest = iter(messages)
    first = list(islice(rest, 200))
    steps = list(pairwise(moment for message in first if (moment := instant(message.time))))
    back, forward = sum(then > now for then, now in steps), sum(then < now for then, now in steps)
    yield from reversed_messages(chain(first, rest)) if back > 4 * forward else chain(first, rest)
