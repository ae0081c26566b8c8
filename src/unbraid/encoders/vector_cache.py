"""Sentence vectors cached on disk, so that a corpus is encoded once. Needs no PyTorch."""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.encoders.encoder import load_encoder
from unbraid.encoders.fetching import cache_folder
from unbraid.encoders.pruned import MINILM_CUTS
from unbraid.encoders.spec import MINILM, EncoderSpec

_COMMIT_EVERY = 500


class _VectorCache:
    def __init__(self, spec: EncoderSpec, sketches: bool) -> None:
        self._spec, self._sketches = spec, sketches
        self._lock = threading.Lock()
        self._seen: dict[str, Floats] = {}

    def __call__(self, texts: Sequence[str]) -> Floats:
        seen = self._seen
        with self._lock:
            missing = [text for text in dict.fromkeys(texts) if text not in seen and not self._recall(text)]
            for start in range(0, len(missing), _COMMIT_EVERY):
                batch = missing[start : start + _COMMIT_EVERY]
                encoder = load_encoder(self._spec)
                encode = encoder.sketch if self._sketches else encoder.encode
                seen.update(zip(batch, encode(batch), strict=True))
                with self._database as database:
                    rows = [(text, seen[text].tobytes()) for text in batch]
                    database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
        return np.array([seen[text] for text in texts], dtype=np.float32).reshape(-1, self._spec.dimensions)

    def _recall(self, text: str) -> bool:
        row = self._database.execute("SELECT vector FROM vectors WHERE text = ?", (text,)).fetchone()
        if row:
            self._seen[text] = np.frombuffer(row[0], dtype=np.float32)
        return row is not None

    @cached_property
    def _database(self) -> sqlite3.Connection:
        folder, spec = cache_folder(), self._spec
        folder.mkdir(parents=True, exist_ok=True)
        pooling = "" if spec.pooling == "mean" else f"-{spec.pooling}"
        cuts = f"-{zlib.crc32(MINILM_CUTS.read_bytes()):08x}" if self._sketches else ""
        name = f"vectors-{spec.weights.sha256[:8]}-{spec.max_tokens}{pooling}{cuts}.sqlite"
        database = sqlite3.connect(folder / name, timeout=60, check_same_thread=False)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
        return database


@cache
def embed_with(spec: EncoderSpec, *, sketches: bool = False) -> Callable[[Sequence[str]], Floats]:
    """That encoder's `encode` or `sketch`, cached. Keep private text away: the cache stores the text."""
    return _VectorCache(spec, sketches)


embed = embed_with(MINILM)
