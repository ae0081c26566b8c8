"""Prune a BERT without gradient descent.

Heads and neurons go in the order of the optimal brain surgeon, by how far their loss would move the pooled
vector. Then each block's second projection is refitted by least squares to the whole network's states.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from unbraid.core.arrays import Ints
from unbraid.encoders.batches import Tokens
from unbraid.encoders.bert_weights import HEAD_SIZE, LARGEST_WEIGHT, SIZE, BertWeights
from unbraid.encoders.pruned import Cut, attention_columns, columns
from unbraid.training.pruning.network import Block, Linear, Texts, blocks_of, normalise

_TEXTS_AT_ONCE = 100
_NEURONS_AT_ONCE = 64
_HEAD_COST = 1.3
"""In the time of that many neurons."""
_HEAD_HARM = 1.5
"""A head errs alike on all of a text's tokens, so pooling cancels less of it."""
_DAMPING, _RIDGE = 0.02, 0.15


@dataclass
class _Observed:
    """A block of the whole network. The lists have an item for each batch of texts."""

    moments: Tensor
    """Of its activations and a constant, each token weighted by its importance."""
    sensitivity: Tensor = field(default_factory=lambda: torch.zeros(SIZE, SIZE))
    """The second moments of the pooled vector's gradient by the block's output."""
    outputs: list[Tensor] = field(default_factory=list)
    importances: list[Tensor] = field(default_factory=list)


class _Step(NamedTuple):
    harm: float
    dropped: Tensor


@torch.no_grad()
def fit_cuts(weights: BertWeights, texts: Sequence[Tokens], share: float) -> list[Cut]:
    """A cut for each block, which together leave that share of the work."""
    blocks = blocks_of(weights)
    starts = range(0, len(texts), _TEXTS_AT_ONCE)
    batches = [Texts(texts[start : start + _TEXTS_AT_ONCE], weights) for start in starts]
    observed = _observe(blocks, batches)
    states, cuts = [batch.embedded for batch in batches], []
    for block, seen, kept in zip(blocks, observed, _choose(blocks, observed, share), strict=True):
        first = Linear(columns(block.first, attention_columns(kept) if block.is_attention else kept))
        active = [block.activate(batch, first(rows)) for batch, rows in zip(batches, states, strict=True)]
        cuts.append(_refit(block, seen, kept, states, active))
        second = Linear(cuts[-1].of_second(block.second))
        states = [normalise(rows + second(a), block.norm) for rows, a in zip(states, active, strict=True)]
        # In use, the opening token's states are the whole network's.
        for batch, rows, whole in zip(batches, states, seen.outputs, strict=True):
            rows[batch.is_opening] = normalise(whole[batch.is_opening].float(), block.norm).mean(0)
    return cuts


def _observe(blocks: Sequence[Block], batches: Sequence[Texts]) -> list[_Observed]:
    observed = [_Observed(torch.zeros([len(block.second.matrix) + 1] * 2)) for block in blocks]
    linears = [(Linear(block.first), Linear(block.second)) for block in blocks]
    generator = torch.Generator().manual_seed(0)
    for batch in batches:
        active, outputs = [], []
        with torch.enable_grad():
            states = batch.embedded.clone().requires_grad_()
            for block, (first, second) in zip(blocks, linears, strict=True):
                active.append(block.activate(batch, first(states)))
                outputs.append(states + second(active[-1]))
                states = normalise(outputs[-1], block.norm)
            vectors = batch.pool(states)
            gradients = torch.autograd.grad(vectors, outputs, torch.randn(vectors.shape, generator=generator))
        for seen, inputs, output, gradient in zip(observed, active, outputs, gradients, strict=True):
            squares = gradient.square().sum(1, keepdim=True) * ~batch.is_opening[:, None]
            importance = squares.clamp(max=squares.quantile(0.98)).sqrt()
            weighted = _with_constant(inputs) * importance
            direction = torch.nn.functional.normalize(gradient) * importance
            seen.moments += _product(weighted, weighted)
            seen.sensitivity += _product(direction, direction)
            seen.outputs.append(output.half())
            seen.importances.append(importance)
    return observed


def _choose(blocks: Sequence[Block], observed: Sequence[_Observed], share: float) -> list[Ints]:
    """Each block's inputs that remain, when the least harmful steps are taken first."""
    orders = [_order(block, seen) for block, seen in zip(blocks, observed, strict=True)]
    costs = [_HEAD_COST / HEAD_SIZE if block.is_attention else 1 / _NEURONS_AT_ONCE for block in blocks]
    kept = [np.arange(len(block.second.matrix)) for block in blocks]
    allowed = share * np.dot(costs, list(map(len, kept)))
    while np.dot(costs, list(map(len, kept))) > allowed:
        _, number = min((order[0].harm, number) for number, order in enumerate(orders) if order)
        kept[number] = np.setdiff1d(kept[number], orders[number].pop(0).dropped.numpy())
    return kept


def _order(block: Block, seen: _Observed) -> list[_Step]:
    """Steps that drop a head or some neurons each, with their harm for the time that they save."""
    sums = seen.moments[-1].double()
    covariance = seen.moments[:-1, :-1] - torch.outer(sums[:-1], sums[:-1]) / sums[-1]
    inverse = torch.linalg.inv(_damped(covariance, _DAMPING)).float()
    metric = torch.linalg.cholesky(_damped(seen.sensitivity / seen.sensitivity.trace(), _DAMPING))
    effects = torch.tensor(block.second.matrix * block.second.scale) @ metric

    def harm(inputs: Tensor) -> float:
        return float(
            (effects[inputs] * torch.linalg.solve(inverse[inputs][:, inputs], effects[inputs])).sum()
        )

    alive, steps = torch.arange(len(inverse)), []
    while len(alive) > _NEURONS_AT_ONCE:
        if block.is_attention:
            weakest = min(torch.arange(len(alive)).view(-1, HEAD_SIZE), key=harm)
        else:
            weakest = (effects.square().sum(1) / inverse.diag()).argsort()[:_NEURONS_AT_ONCE]
        weight = _HEAD_HARM / _HEAD_COST if block.is_attention else 1
        steps.append(_Step(harm(weakest) * weight, alive[weakest]))
        rest = ~torch.isin(alive, alive[weakest])
        shares = inverse[rest][:, weakest] @ torch.linalg.inv(inverse[weakest][:, weakest])
        effects, alive = effects[rest] - shares @ effects[weakest], alive[rest]
        inverse = inverse[rest][:, rest] - shares @ inverse[weakest][:, rest]
    return steps


def _refit(block: Block, seen: _Observed, kept: Ints, states: list[Tensor], active: list[Tensor]) -> Cut:
    matrix, scale = block.second.matrix[kept], block.second.scale
    second = Linear(block.second._replace(matrix=matrix))
    moments, missing = torch.zeros(len(kept) + 1, len(kept) + 1), torch.zeros(len(kept) + 1, SIZE)
    for rows, inputs, whole, importance in zip(states, active, seen.outputs, seen.importances, strict=True):
        weighted = _with_constant(inputs) * importance
        moments += _product(weighted, weighted)
        missing += _product(weighted, (whole - rows - second(inputs)) * importance)
    change = torch.linalg.solve(_damped(moments, _RIDGE), missing)[:-1].numpy()
    refitted = np.rint(matrix + change / scale).clip(-LARGEST_WEIGHT, LARGEST_WEIGHT)
    matrix_change = (refitted - matrix).astype(np.int8)
    # The bias takes up what the rounded matrix leaves of the mean error.
    left = missing[-1] - moments[-1, :-1] @ torch.tensor(matrix_change * scale)
    return Cut(kept, matrix_change, (left / moments[-1, -1]).numpy())


def _with_constant(rows: Tensor) -> Tensor:
    return torch.cat([rows.float(), torch.ones(len(rows), 1)], dim=1)


def _product(left: Tensor, right: Tensor) -> Tensor:
    return (left.bfloat16().T @ right.bfloat16()).float()


def _damped(matrix: Tensor, share: float) -> Tensor:
    return matrix + share * matrix.diag().mean() * torch.eye(len(matrix))
