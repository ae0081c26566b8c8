"""A frozen sentence encoder: texts in, unit vectors out."""

from collections.abc import Callable, Sequence
from functools import cache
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
from unbraid.encoders.recent_vectors import RecentVectors
from unbraid.encoders.runtime import Graph
from unbraid.encoders.spec import MINILM, EncoderSpec, Pooling

DIMENSIONS = MINILM.dimensions
"""The width of the vectors that the shipped heads read."""


class Encoder:
    def __init__(self, spec: EncoderSpec, device: str = "cpu") -> None:
        self.spec = spec
        self._network = _open_network(spec, device)
        self.tokenizer = Tokenizer.from_file(str(fetch(spec, spec.tokenizer)))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(spec.max_tokens)
        if (width := self._encode_anew(["a"]).shape[1]) != spec.dimensions:
            raise ModelError(
                f"{spec.repository} gives vectors of {width} numbers; the manifest says {spec.dimensions}. "
                "Copy the model folder again."
            )
        self._recent = RecentVectors(self._encode_anew)

    def encode(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text; zeros for an empty one."""
        found = self._recent(list(filter(None, texts)))
        found[""] = np.zeros(self.spec.dimensions, dtype=np.float32)
        return np.array([found[text] for text in texts], dtype=np.float32).reshape(-1, self.spec.dimensions)

    def _encode_anew(self, texts: Sequence[str]) -> Floats:
        # Not `encode_batch`, which starts a pool of threads and then warns at every fork.
        tokens = [self.tokenizer.encode(text.encode(errors="replace").decode()).ids for text in texts]
        pooled = self._network(tokens)
        return pooled / np.linalg.norm(pooled, axis=1, keepdims=True)


def load_encoder(spec: EncoderSpec = MINILM, device: str = "cpu") -> Encoder:
    """The process's one copy of an encoder, fetched if need be."""
    return _loaded(spec, device)


_loaded = cache(Encoder)


def _open_network(spec: EncoderSpec, device: str) -> Callable[[Sequence[Tokens]], Floats]:
    weights = fetch(spec, spec.weights)
    if spec.weights.sha256 == MINILM.weights.sha256:
        as_calibrated = (spec.tokenizer, spec.pooling) == (MINILM.tokenizer, MINILM.pooling)
        return Bert(read_minilm(weights), spec.pooling, device, Calibration.load() if as_calibrated else None)
    if spec.weights.path.endswith(".safetensors"):
        return Bert(read_safetensors(weights), spec.pooling, device)
    return _exported(weights, spec.pooling, device)


def _exported(weights: Path, pooling: Pooling, device: str) -> Callable[[Sequence[Tokens]], Floats]:
    """A transformer that was exported to ONNX whole. It may scale by batch, so it gets one text at a time."""
    graph = Graph(weights.read_bytes(), device)

    def pooled(tokens: Tokens) -> Floats:
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = graph(inputs)[0][0]
        return states[0] if pooling == "cls" else states.sum(axis=0)

    return lambda texts: np.array(list(map(pooled, texts)))
