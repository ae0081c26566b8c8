"""An archive as an input: tell it from an export, connect to it, and read its messages."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from unbraid.core.assembling import FIELDS, assembled
from unbraid.core.errors import InputError
from unbraid.core.message import Message
from unbraid.formats.context import Context
from unbraid.formats.inputs.selection import OTHER_CHANNELS
from unbraid.formats.inputs.source import Source

APPLICATION_ID = 0x756E6272
"""SQLite's mark of whose file it is: "unbr"."""
SCHEMA_VERSION = 1
WAIT_SECONDS = 60
_SINGLE = FIELDS.index("single_thread")


def is_archive(path: str | os.PathLike[str]) -> bool:
    # Only SQLite may open the file: closing any other handle would drop this process's locks on it.
    if not os.path.isfile(path):  # noqa: PTH113 (it raises nothing)
        return False
    try:
        with closing(sqlite3.connect(_address(Path(path), "immutable=1"), uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # Look at the header even if pages are missing.
            return database.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    except sqlite3.Error:
        return False


def connect(path: Path) -> sqlite3.Connection:
    """A connection that begins no transaction by itself."""
    # Sharing takes two files beside the archive. Where none can be made, nobody is writing either.
    frozen = not os.access(path.resolve().parent, os.W_OK) and not Path(f"{path.resolve()}-shm").exists()
    database = sqlite3.connect(
        _address(path, "immutable=1" if frozen else "mode=rw"),
        uri=True,
        timeout=WAIT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        database.execute("PRAGMA trusted_schema = OFF")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > SCHEMA_VERSION:
            raise InputError(
                f"{path} has schema version {version}, and this unbraid reads up to {SCHEMA_VERSION}. "
                "Upgrade unbraid."
            )
    except BaseException:
        database.close()
        raise
    return database


def read_archive(source: Source, context: Context) -> Iterator[Message]:
    """The messages as they were read, without their analysis."""
    query = (
        f"SELECT {', '.join(FIELDS)} FROM messages WHERE channel = ? AND +thread NOTNULL ORDER BY position"
    )
    try:
        with closing(connect(Path(source.name))) as database:
            database.execute("BEGIN")
            for (channel,) in database.execute("SELECT name FROM channels ORDER BY rowid").fetchall():
                context.known_channels.add(channel)
                if context.wants(channel):
                    yield from map(as_message, database.execute(query, (channel,)))
                else:
                    counting = "SELECT count(*) FROM messages WHERE channel = ?"
                    context.skip(OTHER_CHANNELS, database.execute(counting, (channel,)).fetchone()[0])
    except sqlite3.DatabaseError as error:
        raise source.error(f"{error}. Copy the archive again while nothing writes to it.") from None


def as_message(cells: Sequence[Any]) -> Message:
    return assembled(Message, cells, {"single_thread": bool(cells[_SINGLE])})


def _address(path: Path, options: str) -> str:
    return f"{path.resolve().as_uri()}?{options}"
