"""The archive's file. Every read sees one snapshot, and every write happens whole or not at all."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import orjson

from unbraid.core.errors import InputError, UnbraidError
from unbraid.core.files import reporting_failure
from unbraid.formats.archive_file import APPLICATION_ID, SCHEMA_VERSION, connect, is_archive

Connection = sqlite3.Connection
IN_LIST = "IN (SELECT value FROM json_each(?))"
"""Takes `as_json` of any number of values."""
_OTHER_SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".txt", ".html", ".parquet", ".zip")


class NotFoundError(UnbraidError):
    """The archive has no such channel, message or correction."""


class BusyError(UnbraidError):
    """Something else is writing to the archive."""


class Database:
    """Lends a connection to each thread that asks."""

    def __init__(self, path: Path) -> None:
        if not is_archive(path):
            problem = "it is not an archive" if path.exists() else "there is no such file"
            raise InputError(f"{path}: {problem}. Make one with: unbraid index EXPORT -o chat.db")
        self.path = path
        self._idle: list[Connection] = []

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._transaction("BEGIN") as database:
            yield database

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._transaction("BEGIN IMMEDIATE") as database:
            yield database
            database.execute("UPDATE settings SET value = value + 1 WHERE name = 'revision'")

    def scrub(self) -> bool:
        """Leave no trace of deleted rows. False if a reader still holds the old pages."""
        with _explained(self.path), closing(connect(self.path)) as database:
            database.execute("INSERT INTO passage_words (passage_words) VALUES ('optimize')")
            database.execute("VACUUM")
            database.execute("PRAGMA busy_timeout = 5000")
            return not database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with _explained(self.path):
            try:
                database = self._idle.pop()
            except IndexError:
                database = connect(self.path)
                database.execute("PRAGMA cache_size = -32000")
                database.execute(f"PRAGMA journal_size_limit = {1 << 26}")
                database.execute("PRAGMA secure_delete = FAST")
            try:
                database.execute(begin)
                yield database
                database.commit()
            finally:
                database.rollback()
                self._idle.append(database)


def create(path: Path) -> None:
    """An empty archive, where there is no file or an empty one."""
    if path.is_dir() or (path.exists() and path.stat().st_size):
        raise InputError(f"{path} exists and is not an archive. Name a new file with -o.")
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise InputError(f"{path}: an archive is a SQLite file, not {path.suffix}. Name it like chat.db.")
    schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
    marks = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
    with _explained(path), closing(sqlite3.connect(":memory:")) as database:
        database.executescript(marks + schema)
        image = bytearray(database.serialize())
    image[18:20] = b"\x02\x02"  # Write-ahead logging, which lets readers work during an import.
    partial = path.resolve().with_name(f".{path.resolve().name}.partial")
    with reporting_failure(path):
        try:
            partial.unlink(missing_ok=True)
            with partial.open("xb") as file:
                file.write(image)
            for suffix in ("-wal", "-shm"):  # Of an archive that was deleted.
                Path(f"{path.resolve()}{suffix}").unlink(missing_ok=True)
            partial.replace(path.resolve())
        finally:
            partial.unlink(missing_ok=True)


def setting(database: Connection, name: str) -> Any:
    stored = scalar(database, "SELECT value FROM settings WHERE name = ?", name)
    return None if stored is None else orjson.loads(stored)


def store_setting(database: Connection, name: str, value: Any) -> None:
    database.execute("REPLACE INTO settings VALUES (?, ?)", (name, orjson.dumps(value).decode()))


def salted(salt: str, *parts: str) -> bytes:
    return hashlib.blake2b(repr(parts).encode(errors="replace"), key=salt.encode(), digest_size=12).digest()


def scalar(database: Connection, query: str, *values: Any) -> Any:
    row = database.execute(query, values).fetchone()
    return None if row is None else row[0]


def column(database: Connection, query: str, *values: Any) -> list[Any]:
    return [row[0] for row in database.execute(query, values)]


def as_json(values: Iterable[Any]) -> str:
    return orjson.dumps(list(values)).decode()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise BusyError(f"{path} is busy with a long write. Try again in a moment.") from None
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            remedy = "What it held is intact. Free some space, there or in TMPDIR, and run again."
        elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            remedy = "Check its permissions, and those of its folder."
        elif code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            remedy = "Copy it again while nothing writes to it, or index the exports anew."
        else:
            raise
        raise UnbraidError(f"{path}: {error}. {remedy}") from None
