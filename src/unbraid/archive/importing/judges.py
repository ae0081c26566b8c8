"""The archive's heads for requests, reading the vectors that analysis has computed already."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np

from unbraid.answers.requests.choosing import choose_heads
from unbraid.archive.importing.models import requests_model
from unbraid.archive.search.vectors import unpack
from unbraid.archive.store.database import Connection, setting
from unbraid.core.arrays import Floats
from unbraid.models.heads.model import Heads


class Judges:
    def __init__(self, database: Connection, fresh: Mapping[str, Floats]) -> None:
        """`fresh` has the vectors of texts that were encoded just now, before their rounding."""
        self._database, self._fresh = database, fresh
        self._stored: dict[bytes, bytes] = {}
        self.heads = choose_heads(requests_model(database))
        self._encoder = self.heads.encoder
        if self._encoder and asdict(self._encoder.spec) == setting(database, "encoder"):
            self.heads = Heads(self.heads.name, self.heads.heads, self._embed)

    def recall(self, channel: str, positions: range) -> None:
        query = (
            "SELECT digest, vector FROM messages JOIN vectors USING (key) "
            "WHERE channel = ? AND position >= ? AND position < ?"
        )
        self._stored.update(self._database.execute(query, (channel, positions.start, positions.stop)))

    def _embed(self, texts: Sequence[str]) -> Floats:
        return np.array(list(map(self._vector, texts)), dtype=np.float32)

    def _vector(self, text: str) -> Floats:
        assert self._encoder is not None
        if text in self._fresh:
            return self._fresh[text]
        stored = self._stored.get(text_digest(text))
        return (unpack([stored]) if stored else self._encoder.encode([text]))[0]


def text_digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
