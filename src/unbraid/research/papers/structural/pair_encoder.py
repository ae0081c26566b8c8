"""Section 3.2.1: one vector for each (candidate, message) pair."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from unbraid.research.papers.encoders import Pretrained, encoder_layers
from unbraid.research.papers.structural.tokens import Pair, PairTokenizer

_BUCKET_TOKENS = {"cpu": 1024}
"""A CPU gains more from little padding than from large products; an accelerator the reverse."""
_ACCELERATOR_BUCKET_TOKENS = 32768
_BERT_LAYERS = {"bert", "roberta", "xlm-roberta", "electra"}


class PairEncoder(nn.Module):
    """It takes over the pretrained network, and drops the parts of it that no vector depends on."""

    def __init__(self, encoder: Pretrained, tokens: int, pooling: str) -> None:
        super().__init__()
        self.tokenizer = PairTokenizer(encoder, tokens)
        self.pooling = pooling
        self.width: int = encoder.network.config.hidden_size
        self.transformer = without_pooler(encoder.network)
        self.top: Any = None
        if pooling == "cls" and self.transformer.config.model_type in _BERT_LAYERS:
            self.top = encoder_layers(self.transformer).pop(-1)

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        """The rows of H1: (pairs, D). Pairs of like length are encoded together."""
        device = self.transformer.device
        order = sorted(range(len(pairs)), key=lambda index: -len(pairs[index].ids))
        budget = _BUCKET_TOKENS.get(device.type, _ACCELERATOR_BUCKET_TOKENS)
        vectors = [self._encode(bucket) for bucket in _buckets([pairs[index] for index in order], budget)]
        return torch.cat(vectors)[torch.tensor(order, device=device).argsort()]

    def _encode(self, pairs: Sequence[Pair]) -> Tensor:
        inputs = self.tokenizer.pad(pairs, self.transformer.device)
        mask = inputs["attention_mask"].bool()  # (pairs, L)
        states = self.transformer(**inputs).last_hidden_state  # (pairs, L, D)
        if self.pooling == "max":
            return states.masked_fill(~mask[..., None], -torch.inf).max(dim=1).values
        return states[:, 0] if self.top is None else _first_token_through(self.top, states, mask)


def without_pooler(network: Any) -> Any:
    if hasattr(network, "pooler"):
        network.pooler = None
    return network


def _buckets(longest_first: Sequence[Pair], budget: int) -> Iterator[Sequence[Pair]]:
    start = 0
    while start < len(longest_first):
        size = max(1, budget // len(longest_first[start].ids))
        yield longest_first[start : start + size]
        start += size


def _first_token_through(layer: Any, states: Tensor, mask: Tensor) -> Tensor:
    """A BERT layer's output at [CLS] alone: the same vector for about a sixth of the work."""
    attention, first = layer.attention.self, states[:, :1]
    query, key, value = (
        projected.unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)
        for projected in (attention.query(first), attention.key(states), attention.value(states))
    )
    dropout = attention.dropout.p if layer.training else 0.0
    heads = nn.functional.scaled_dot_product_attention(query, key, value, mask[:, None, None], dropout)
    attended = layer.attention.output(heads.transpose(1, 2).flatten(2), first)
    return layer.output(layer.intermediate(attended), attended)[:, 0]
