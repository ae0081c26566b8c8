"""Open the network that an encoder's spec names: tokenised texts in, pooled states out."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.encoders.batches import Tokens
from unbraid.encoders.bert import Bert
from unbraid.encoders.bert_weights import read_minilm, read_safetensors
from unbraid.encoders.calibration import Calibration
from unbraid.encoders.pruned import prune
from unbraid.encoders.runtime import Graph
from unbraid.encoders.spec import MINILM, EncoderSpec, Pooling

Network = Callable[[Sequence[Tokens]], Floats]


def open_whole(spec: EncoderSpec, weights: Path, device: str) -> Network:
    if spec.weights.sha256 == MINILM.weights.sha256:
        is_calibrated = (spec.tokenizer, spec.pooling) == (MINILM.tokenizer, MINILM.pooling)
        return Bert(read_minilm(weights), spec.pooling, device, Calibration.load() if is_calibrated else None)
    if spec.weights.path.endswith(".safetensors"):
        return Bert(read_safetensors(weights), spec.pooling, device)
    return open_exported(weights, spec.pooling, device)


def open_pruned_minilm(weights: Path, device: str) -> Network:
    pruned, calibration = prune(read_minilm(weights), Calibration.load())
    return Bert(pruned, MINILM.pooling, device, calibration)


def on_first_use(open_network: Callable[[], Network]) -> Network:
    """It is opened once, though every core's thread asks for it at the same moment."""
    lock, opened = threading.Lock(), cache(open_network)

    def pooled(texts: Sequence[Tokens]) -> Floats:
        with lock:
            network = opened()
        return network(texts)

    return pooled


def open_exported(weights: Path, pooling: Pooling, device: str) -> Network:
    """A transformer that was exported to ONNX whole. It may scale by batch, so it gets one text at a time."""
    graph = Graph(weights.read_bytes(), device)

    def pooled(tokens: Tokens) -> Floats:
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = graph(inputs)[0][0]
        return states[0] if pooling == "cls" else states.sum(axis=0)

    return lambda texts: np.array(list(map(pooled, texts)))
