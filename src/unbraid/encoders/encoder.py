"""A frozen sentence encoder: texts in, unit vectors out."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from tokenizers import Tokenizer

from unbraid.core.arrays import Floats
from unbraid.core.errors import ModelError
from unbraid.encoders.fetching import EncoderUnavailableError as EncoderUnavailableError
from unbraid.encoders.fetching import fetch
from unbraid.encoders.networks import Network, on_first_use, open_pruned_minilm, open_whole
from unbraid.encoders.recent_vectors import RecentVectors
from unbraid.encoders.spec import MINILM, EncoderSpec

DIMENSIONS = MINILM.dimensions
"""The width of the vectors that the shipped heads read."""


class Encoder:
    def __init__(self, spec: EncoderSpec, device: str = "cpu") -> None:
        self.spec = spec
        weights = fetch(spec, spec.weights)
        self.tokenizer = load_tokenizer(spec)
        self._whole = on_first_use(partial(open_whole, spec, weights, device))
        self._pruned = on_first_use(partial(open_pruned_minilm, weights, device))
        # MiniLM is known to work on a processor, so there each of its networks is opened only if it is used.
        is_known = spec == MINILM and device == "cpu"
        if not is_known and (width := self._unit_vectors(self._whole, ["a"]).shape[1]) != spec.dimensions:
            raise ModelError(
                f"{spec.repository} gives vectors of {width} numbers; the manifest says {spec.dimensions}. "
                "Copy the model folder again."
            )
        self._recent = RecentVectors(lambda texts: self._unit_vectors(self._whole, texts))
        self._recent_sketches = RecentVectors(lambda texts: self._unit_vectors(self._pruned, texts))

    def encode(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text; zeros for an empty one."""
        return self._vectors(self._recent, texts)

    def sketch(self, texts: Sequence[str]) -> Floats:
        """Rougher vectors in the same space, for half the work. Only MiniLM has them."""
        return self._vectors(self._recent_sketches if self.spec == MINILM else self._recent, texts)

    def _vectors(self, recent: RecentVectors, texts: Sequence[str]) -> Floats:
        found = recent(list(filter(None, texts)))
        zeros = np.zeros(self.spec.dimensions, dtype=np.float32)
        return np.array([found.get(text, zeros) for text in texts], dtype=np.float32).reshape(-1, len(zeros))

    def _unit_vectors(self, network: Network, texts: Sequence[str]) -> Floats:
        # Not `encode_batch`, which starts a pool of threads and then warns at every fork.
        pooled = network(
            [self.tokenizer.encode(text.encode(errors="replace").decode()).ids for text in texts]
        )
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)


def load_tokenizer(spec: EncoderSpec) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(fetch(spec, spec.tokenizer)))
    tokenizer.no_padding()
    tokenizer.enable_truncation(spec.max_tokens)
    return tokenizer


def load_encoder(spec: EncoderSpec = MINILM, device: str = "cpu") -> Encoder:
    """The process's one copy of an encoder, fetched if need be."""
    return _loaded(spec, device)


_loaded = cache(Encoder)
