"""Messages held on disk, for the formats that cannot be given out in the order they are read."""

import marshal
from collections.abc import Iterator
from typing import Any

from unbraid.formats.identity import assembled, field_values
from unbraid.ledger import scratch_database
from unbraid.message import Message


def packed(message: Message) -> bytearray:
    # sqlite3 binds a bytearray or a str directly, and looks for an adapter for bytes or None.
    return bytearray(marshal.dumps(field_values(message)))


def unpacked(data: bytes, **changes: Any) -> Message:
    return assembled(marshal.loads(data), changes)


class Spool:
    """Takes messages in any order and gives them back sorted, with each thread's root naming itself."""

    def __init__(self) -> None:
        self._database = scratch_database(self)
        self._database.execute(
            "CREATE TABLE messages (key TEXT PRIMARY KEY, major, minor, id TEXT, root TEXT, data BLOB)"
        )

    def add(self, key: str, order: tuple[float | str, float], message: Message) -> bool:
        """False, and nothing changes, if `key` is already taken."""
        row = (key, *order, message.id, message.thread_root or "", packed(message))
        return self._database.execute("INSERT OR IGNORE INTO messages VALUES (?,?,?,?,?,?)", row).rowcount > 0

    def get(self, key: str) -> Message | None:
        row = self._database.execute("SELECT data FROM messages WHERE key = ?", (key,)).fetchone()
        return row and unpacked(row[0])

    def replace(self, key: str, message: Message) -> None:
        """The message keeps its place."""
        row = (message.thread_root or "", packed(message), key)
        self._database.execute("UPDATE messages SET root = ?, data = ? WHERE key = ?", row)

    def drain(self) -> Iterator[Message]:
        """Give out everything and become empty."""
        rows = self._database.execute(
            "SELECT data, id, root = '' AND id IN (SELECT root FROM messages WHERE root != '') "
            "FROM messages ORDER BY major, minor, rowid"
        )
        for data, id, is_root in rows:
            yield unpacked(data, thread_root=id) if is_root else unpacked(data)
        self._database.execute("DELETE FROM messages")
