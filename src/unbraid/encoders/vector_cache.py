"""Sentence vectors cached on disk, so that a corpus is encoded once. Needs no PyTorch."""

import sqlite3
import threading
from collections.abc import Sequence
from functools import cache

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.encoders import encoder

_COMMIT_EVERY = 500
_lock = threading.Lock()
_seen: dict[str, Floats] = {}


def embed(texts: Sequence[str]) -> Floats:
    """What `Encoder.encode` returns. Keep private text away from it: the cache stores the text."""
    with _lock:
        missing = [text for text in dict.fromkeys(texts) if text not in _seen and not _recall(text)]
        for start in range(0, len(missing), _COMMIT_EVERY):
            batch = missing[start : start + _COMMIT_EVERY]
            _seen.update(zip(batch, encoder.load_encoder().encode(batch), strict=True))
            with _database() as database:
                rows = [(text, _seen[text].tobytes()) for text in batch]
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
    return np.array([_seen[text] for text in texts], dtype=np.float32).reshape(-1, encoder.DIMENSIONS)


def _recall(text: str) -> bool:
    row = _database().execute("SELECT vector FROM vectors WHERE text = ?", (text,)).fetchone()
    if row:
        _seen[text] = np.frombuffer(row[0], dtype=np.float32)
    return row is not None


@cache
def _database() -> sqlite3.Connection:
    folder = encoder.cache_folder()
    folder.mkdir(parents=True, exist_ok=True)
    name = f"vectors-{encoder.CHECKSUMS[encoder.WEIGHTS][:8]}-{encoder.MAX_TOKENS}.sqlite"
    database = sqlite3.connect(folder / name, timeout=60, check_same_thread=False)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
    return database
