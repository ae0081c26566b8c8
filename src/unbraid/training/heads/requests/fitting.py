"""The loss of the request heads, and the score that picks their checkpoint."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from unbraid.training.fitting.loop import Schedule, fit
from unbraid.training.fitting.run import Run
from unbraid.training.heads.requests.examples import IGNORED
from unbraid.training.heads.requests.rewording import Rewording
from unbraid.training.networks.batching import Arrays, as_tensors, join
from unbraid.training.networks.requests import RequestNetwork

_BATCH = 4
_ASKING_INPUTS = ("tokens", "vectors", "cues", "readings", "places", "relatives", "neighbours")
_BIASES = [tenths / 10 for tenths in range(-15, 16)]
_binary_loss = nn.functional.binary_cross_entropy_with_logits

Batch = dict[str, Tensor]
Source = tuple[Sequence[Arrays], float]
"""Examples, and their share of the batches."""


def fit_network(
    network: RequestNetwork,
    sources: Sequence[Source],
    dev: Sequence[Arrays],
    reword: Rewording,
    schedule: Schedule,
    run: Run,
) -> None:
    shares = np.array([share for _, share in sources])
    dev_batch = as_tensors(join(dev), run.device)

    def loss(_: int, rng: Generator) -> Tensor:
        pools = [sources[each][0] for each in rng.choice(len(sources), _BATCH, p=shares / shares.sum())]
        batch = join([pool[rng.integers(len(pool))] for pool in pools])
        reword(batch, rng)
        return _loss(network, as_tensors(batch, run.device))

    fit(network, loss, lambda: -_loss(network, dev_batch).item(), schedule, run, "requests-heads")


def predict(network: RequestNetwork, batch: Batch) -> tuple[Tensor, Tensor]:
    """The logits of asking, and for each pair that of closing the request."""
    asking, states = network.asking(*(batch[name] for name in _ASKING_INPUTS))
    both = network.answering(states, batch["roles"], batch["links"])
    return asking, torch.where(batch["is_own"], both[:, 1], both[:, 0])


@torch.no_grad()
def fit_biases(network: RequestNetwork, dev: Sequence[Arrays], device: str) -> dict[str, float]:
    """What to add to the logits, so that the probabilities hold in communities that it has not seen."""
    batch = as_tensors(join(dev), device)
    asking, closing = predict(network, batch)
    return {
        "asking_bias": min(
            _BIASES, key=lambda bias: _asking_loss(asking[:, :2].mean(dim=1) + bias, batch).item()
        ),
        "closing_bias": min(_BIASES, key=lambda bias: _status_loss(closing + bias, batch).item()),
    }


def _loss(network: RequestNetwork, batch: Batch) -> Tensor:
    asking, closing = predict(network, batch)
    asks = sum(weight * _asking_loss(asking[:, n], batch) for n, weight in enumerate((1, 1, 0.3)))
    closes = _binary_loss(closing, batch["closes"].float(), reduction="sum") / _count(batch)
    return asks + 0.06 * (closes + _status_loss(closing, batch))


def _asking_loss(logits: Tensor, batch: Batch) -> Tensor:
    labelled = batch["is_request"] != IGNORED
    return _binary_loss(logits[labelled], batch["is_request"][labelled].float())


def _status_loss(closing: Tensor, batch: Batch) -> Tensor:
    """A request stays open if no message closes it."""
    requests = batch["is_request"] == 1
    surprise = closing.new_zeros(len(requests)).index_add(
        0, batch["roles"][:, 0], nn.functional.softplus(closing)
    )
    surprise = surprise[requests].clamp(min=1e-3)
    return torch.where(
        batch["is_open"][requests], surprise, -torch.log(-torch.expm1(-surprise))
    ).sum() / _count(batch)


def _count(batch: Batch) -> Tensor:
    return (batch["is_request"] == 1).sum().clamp(min=1)
