"""A BERT in PyTorch, as a row of attention and feed-forward blocks over packed tokens."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from unbraid.encoders.batches import Tokens
from unbraid.encoders.bert_weights import HEAD_SIZE, SIZE, BertWeights, Norm, Projection


class Texts:
    def __init__(self, texts: Sequence[Tokens], weights: BertWeights) -> None:
        texts = sorted(texts, key=len)
        self._count_by_length = Counter(map(len, texts))
        self._owners = torch.repeat_interleave(torch.tensor(list(map(len, texts))))
        positions = np.concatenate([np.arange(len(text)) for text in texts])
        self.is_opening = torch.tensor(positions == 0)
        embeddings = weights.embeddings.words(np.concatenate(texts)) + weights.embeddings.positions[positions]
        self.embedded = normalise(torch.tensor(embeddings), weights.norm)

    def attend(self, projected: Tensor) -> Tensor:
        shapes = self._count_by_length.items()
        attended = []
        for rows, (length, count) in zip(projected.split([a * b for a, b in shapes]), shapes, strict=True):
            heads = rows.float().view(count, length, 3, -1, HEAD_SIZE).permute(2, 0, 3, 1, 4)
            context = functional.scaled_dot_product_attention(heads[0], heads[1], heads[2])
            attended.append(context.transpose(1, 2).reshape(len(rows), -1))
        return torch.cat(attended).bfloat16()

    def pool(self, states: Tensor) -> Tensor:
        sums = torch.zeros(self._count_by_length.total(), SIZE).index_add(0, self._owners, states)
        return functional.normalize(sums)


class Linear:
    def __init__(self, projection: Projection) -> None:
        self._matrix = torch.tensor(projection.matrix * projection.scale).T.bfloat16().contiguous()
        self._bias = torch.tensor(projection.bias).bfloat16()

    def __call__(self, rows: Tensor) -> Tensor:
        return functional.linear(rows.bfloat16(), self._matrix, self._bias)


class Block(NamedTuple):
    is_attention: bool
    first: Projection
    second: Projection
    norm: Norm

    def activate(self, texts: Texts, projected: Tensor) -> Tensor:
        return texts.attend(projected) if self.is_attention else functional.gelu(projected)


def blocks_of(weights: BertWeights) -> list[Block]:
    return [
        block
        for layer in weights.layers
        for block in (
            Block(True, layer.attention, layer.merge, layer.merge_norm),
            Block(False, layer.widen, layer.narrow, layer.narrow_norm),
        )
    ]


def normalise(states: Tensor, norm: Norm) -> Tensor:
    return functional.layer_norm(states, (SIZE,), torch.tensor(norm.weight), torch.tensor(norm.bias), 1e-12)
