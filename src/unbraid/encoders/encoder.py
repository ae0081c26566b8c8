"""A frozen sentence encoder: texts in, unit vectors out."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from unbraid.core.arrays import Floats
from unbraid.core.errors import ModelError
from unbraid.encoders.batches import Tokens
from unbraid.encoders.bert import Bert
from unbraid.encoders.bert_weights import read_minilm, read_safetensors
from unbraid.encoders.calibration import Calibration
from unbraid.encoders.fetching import EncoderUnavailableError as EncoderUnavailableError
from unbraid.encoders.fetching import fetch
from unbraid.encoders.pruned import prune
from unbraid.encoders.recent_vectors import RecentVectors
from unbraid.encoders.runtime import Graph
from unbraid.encoders.spec import MINILM, EncoderSpec, Pooling

DIMENSIONS = MINILM.dimensions
"""The width of the vectors that the shipped heads read."""


Network = Callable[[Sequence[Tokens]], Floats]


class Encoder:
    def __init__(self, spec: EncoderSpec, device: str = "cpu") -> None:
        self.spec, self._device = spec, device
        self._weights = fetch(spec, spec.weights)
        self.tokenizer = load_tokenizer(spec)
        # MiniLM's width is known, so each of its two networks is opened only if it is used.
        if spec != MINILM and (width := self._pooled(self._whole, ["a"]).shape[1]) != spec.dimensions:
            raise ModelError(
                f"{spec.repository} gives vectors of {width} numbers; the manifest says {spec.dimensions}. "
                "Copy the model folder again."
            )
        self._recent = RecentVectors(lambda texts: self._pooled(self._whole, texts))
        self._recent_sketches = RecentVectors(lambda texts: self._pooled(self._pruned, texts))

    def encode(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text; zeros for an empty one."""
        return self._vectors(self._recent, texts)

    def sketch(self, texts: Sequence[str]) -> Floats:
        """Rougher vectors in the same space, for half the work. Only MiniLM has them."""
        return self._vectors(self._recent_sketches if self.spec == MINILM else self._recent, texts)

    @cached_property
    def _whole(self) -> Network:
        spec, weights, device = self.spec, self._weights, self._device
        if spec.weights.sha256 == MINILM.weights.sha256:
            is_calibrated = (spec.tokenizer, spec.pooling) == (MINILM.tokenizer, MINILM.pooling)
            return Bert(
                read_minilm(weights), spec.pooling, device, Calibration.load() if is_calibrated else None
            )
        if spec.weights.path.endswith(".safetensors"):
            return Bert(read_safetensors(weights), spec.pooling, device)
        return _exported(weights, spec.pooling, device)

    @cached_property
    def _pruned(self) -> Network:
        weights, calibration = prune(read_minilm(self._weights), Calibration.load())
        return Bert(weights, MINILM.pooling, self._device, calibration)

    def _vectors(self, recent: RecentVectors, texts: Sequence[str]) -> Floats:
        found = recent(list(filter(None, texts)))
        found[""] = np.zeros(self.spec.dimensions, dtype=np.float32)
        return np.array([found[text] for text in texts], dtype=np.float32).reshape(-1, self.spec.dimensions)

    def _pooled(self, network: Network, texts: Sequence[str]) -> Floats:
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


def _exported(weights: Path, pooling: Pooling, device: str) -> Network:
    """A transformer that was exported to ONNX whole. It may scale by batch, so it gets one text at a time."""
    graph = Graph(weights.read_bytes(), device)

    def pooled(tokens: Tokens) -> Floats:
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = graph(inputs)[0][0]
        return states[0] if pooling == "cls" else states.sum(axis=0)

    return lambda texts: np.array(list(map(pooled, texts)))
