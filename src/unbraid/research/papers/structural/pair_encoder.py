"""Section 3.2.1: one vector for each (candidate, message) pair."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.research.papers.encoders import Pretrained, encoder_layers
from unbraid.research.papers.structural.buckets import in_buckets
from unbraid.research.papers.structural.settings import StructuralSettings
from unbraid.research.papers.structural.tokens import Pair, PairTokenizer

_BERT_LAYERS = {"bert", "roberta", "xlm-roberta", "electra"}


class PairEncoder(nn.Module):
    """It takes over the pretrained network, and drops the parts of it that no vector depends on."""

    def __init__(self, encoder: Pretrained, settings: StructuralSettings) -> None:
        super().__init__()
        self.tokenizer = PairTokenizer(encoder, settings.tokens)
        self.pooling = settings.pooling
        self.width: int = encoder.network.config.hidden_size
        self.transformer = without_pooler(encoder.network)
        self.mark = nn.Parameter(torch.zeros(self.width)) if settings.mark_shared else None
        self.top: Any = None
        if self.pooling == "cls" and self.transformer.config.model_type in _BERT_LAYERS:
            self.top = encoder_layers(self.transformer).pop(-1)

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        """The rows of H1: (pairs, D)."""
        return in_buckets(self._encode, pairs, [len(pair.ids) for pair in pairs], self.transformer)

    def _encode(self, pairs: Sequence[Pair]) -> Tensor:
        inputs = self.tokenizer.pad(pairs, self.transformer.device)
        mask = inputs["attention_mask"].bool()  # (pairs, L)
        if self.mark is not None:
            ids = inputs.pop("input_ids")
            marks = _in_both(pairs, ids)[..., None] * self.mark
            inputs["inputs_embeds"] = self.transformer.get_input_embeddings()(ids) + marks
        states = self.transformer(**inputs).last_hidden_state  # (pairs, L, D)
        if self.pooling == "max":
            return states.masked_fill(~mask[..., None], -torch.inf).max(dim=1).values
        return states[:, 0] if self.top is None else _first_token_through(self.top, states, mask)


def without_pooler(network: Any) -> Any:
    if hasattr(network, "pooler"):
        network.pooler = None
    return network


def _in_both(pairs: Sequence[Pair], ids: Tensor) -> Tensor:
    """(pairs, L): whether each token also occurs in the other half of its pair."""
    marks = np.zeros(ids.shape, dtype=bool)
    for row, pair in zip(marks, pairs, strict=True):
        shared = set(pair.ids[: pair.second]).intersection(pair.ids[pair.second :])
        row[: len(pair.ids)] = [token in shared for token in pair.ids]
    return torch.from_numpy(marks).to(ids.device)


def _first_token_through(layer: Any, states: Tensor, mask: Tensor) -> Tensor:
    """A BERT layer's output at [CLS] alone: the same vector for a small part of the work.

    With one query, the key and value matrices can be applied to it and to its result, not to every token.
    """
    attention, first = layer.attention.self, states[:, 0]
    heads = (attention.num_attention_heads, -1)
    to_key, to_value = (each.weight.unflatten(0, heads) for each in (attention.key, attention.value))
    query = attention.query(first).unflatten(-1, heads) / to_key.shape[1] ** 0.5
    scores = torch.einsum("phk,hkd->phd", query, to_key) @ states.mT  # A softmax ignores the key's bias.
    weights = attention.dropout(scores.masked_fill(~mask[:, None], -torch.inf).softmax(dim=-1))
    values = torch.einsum("phd,hkd->phk", weights @ states, to_value)
    values = values + weights.sum(dim=-1, keepdim=True) * attention.value.bias.unflatten(0, heads)
    attended = layer.attention.output(values.flatten(1), first)
    return layer.output(layer.intermediate(attended), attended)
