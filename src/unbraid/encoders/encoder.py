"""A frozen sentence encoder: texts in, unit vectors out."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from unbraid.core.arrays import Floats, Ints
from unbraid.core.errors import ModelError
from unbraid.encoders.bert import Bert
from unbraid.encoders.fetching import EncoderUnavailableError as EncoderUnavailableError
from unbraid.encoders.fetching import fetch
from unbraid.encoders.runtime import Graph
from unbraid.encoders.spec import MINILM, EncoderSpec

DIMENSIONS = MINILM.dimensions
"""The width of the vectors that the shipped heads read."""


class Encoder:
    def __init__(self, spec: EncoderSpec, device: str = "cpu") -> None:
        self.spec = spec
        weights = fetch(spec, spec.weights)
        network = Bert if spec.weights.path.endswith(".safetensors") else _exported
        self._states = network(weights, device)
        self.tokenizer = Tokenizer.from_file(str(fetch(spec, spec.tokenizer)))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(spec.max_tokens)
        if (width := len(self._encode_one("a"))) != spec.dimensions:
            raise ModelError(
                f"{spec.repository} gives vectors of {width} numbers; the manifest says {spec.dimensions}. "
                "Copy the model folder again."
            )
        # Windows overlap, and chat repeats itself.
        self._encode_cached = lru_cache(maxsize=8192)(self._encode_one)

    def encode(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text; zeros for an empty one."""
        vectors = np.zeros((len(texts), self.spec.dimensions), dtype=np.float32)
        # Backwards, so that the start of a window, which it shares with the one before, is cached by then.
        for index in reversed(range(len(texts))):
            if texts[index]:
                vectors[index] = self._encode_cached(texts[index])
        return vectors

    def _encode_one(self, text: str) -> Floats:
        # Dynamic int8 scales activations by batch. Encoding each text alone costs under a tenth more,
        # and makes its vector the same in a file, a live stream and a cluster.
        tokens = np.array(self.tokenizer.encode(text.encode(errors="replace").decode()).ids, dtype=np.int64)
        states = self._states(tokens)
        vector = states[0] if self.spec.pooling == "cls" else states.sum(axis=0)
        return vector / np.linalg.norm(vector)


def load_encoder(spec: EncoderSpec = MINILM, device: str = "cpu") -> Encoder:
    """The process's one copy of an encoder, fetched if need be."""
    return _loaded(spec, device)


_loaded = cache(Encoder)


def _exported(weights: Path, device: str) -> Callable[[Ints], Floats]:
    """Each token's state, by a transformer that was exported to ONNX whole."""
    graph = Graph(weights.read_bytes(), device)

    def states(tokens: Ints) -> Floats:
        ids = tokens[None]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return graph(inputs)[0][0]

    return states
