"""Run a BERT on many texts at once, without PyTorch. On a processor, no vector depends on its batch."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.encoders.batches import Batch, Tokens, group
from unbraid.encoders.bert_graph import Project, WithFixedScales, in_floats, with_token_scales, write_layers
from unbraid.encoders.bert_weights import SIZE, BertWeights
from unbraid.encoders.calibration import Calibration
from unbraid.encoders.onnx_format import GraphWriter
from unbraid.encoders.runtime import Graph
from unbraid.encoders.spec import Pooling

# On a processor: enough to pay for reading the weights, and few enough for the activations to stay in cache.
_BATCH_TOKENS = {"cpu": 256, "cuda": 8192}


class Bert:
    def __init__(
        self, weights: BertWeights, pooling: Pooling, device: str, calibration: Calibration | None = None
    ) -> None:
        """A `calibration` goes with mean pooling."""
        project: Project = WithFixedScales(calibration.ranges) if calibration else with_token_scales
        graph = GraphWriter()
        states = write_layers(
            graph,
            weights,
            in_floats if device == "cuda" else project,
            calibration.opening_attention if calibration else None,
        )
        self._graph = Graph(graph.finish(states), device, tuned=True)
        self._embeddings, self._pooling, self._calibration = weights.embeddings, pooling, calibration
        self._head_counts = {layer.heads for layer in weights.layers}
        self._batch_tokens = _BATCH_TOKENS[device]

    def __call__(self, texts: Sequence[Tokens]) -> Floats:
        """Each text's pooled states."""
        pooled = np.empty((len(texts), SIZE), np.float32)
        for places in group(texts, self._batch_tokens):
            batch = Batch([texts[place] for place in places], without_opening=self._calibration is not None)
            (states,) = self._graph(batch.inputs(self._embeddings, self._head_counts))
            by_text = np.split(states, batch.starts[1:])
            pooled[places] = [rows[0] if self._pooling == "cls" else rows.sum(axis=0) for rows in by_text]
        return pooled + self._calibration.opening_state if self._calibration else pooled
