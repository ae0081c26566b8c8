"""A map from strings to strings whose memory stays flat however much it holds."""

import sqlite3
import weakref
from itertools import islice

_FILTER_BYTES = 2**20


def scratch_database(owner: object, cache_megabytes: int = 32) -> sqlite3.Connection:
    """A database in a nameless temporary file, which goes when its owner does."""
    database = sqlite3.connect("", check_same_thread=False)
    database.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")
    database.execute(f"PRAGMA cache_size=-{cache_megabytes * 1000}")
    weakref.finalize(owner, database.close)
    return database


class DiskMap:
    """Keeps the newest `capacity` keys in a dict and spills the older ones to temporary SQLite."""

    def __init__(self, capacity: int = 100_000) -> None:
        self._capacity = capacity
        self._recent: dict[str, str] = {}
        self._spilled: sqlite3.Connection | None = None
        self._maybe_spilled = bytearray()
        """A bit for each hash, which spares most new keys a look at the disk."""

    def get(self, key: str, default: str | None = None) -> str | None:
        value = self._recent.get(key)
        if value is not None:
            return value
        code = hash(key)
        if self._spilled is None or not self._maybe_spilled[(code >> 3) % _FILTER_BYTES] >> (code & 7) & 1:
            return default
        row = self._spilled.execute("SELECT value FROM entries WHERE key = ?", (key,)).fetchone()
        return default if row is None else row[0]

    def __getitem__(self, key: str) -> str:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __setitem__(self, key: str, value: str) -> None:
        self._recent[key] = value
        if len(self._recent) > self._capacity:
            self._spill_older_half()

    def close(self) -> None:
        """Forget everything and free the temporary file."""
        self._recent = {}
        if self._spilled is not None:
            self._spilled.close()
            self._spilled = None

    def _spill_older_half(self) -> None:
        if self._spilled is None:
            self._spilled = scratch_database(self, cache_megabytes=4)
            self._spilled.execute("CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID")
            self._maybe_spilled = bytearray(_FILTER_BYTES)
        entries = iter(self._recent.items())
        # Sorted keys visit each page of the index once.
        older = sorted(islice(entries, len(self._recent) // 2))
        for key, _ in older:
            code = hash(key)
            self._maybe_spilled[(code >> 3) % _FILTER_BYTES] |= 1 << (code & 7)
        with self._spilled:
            self._spilled.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", older)
        self._recent = dict(entries)
