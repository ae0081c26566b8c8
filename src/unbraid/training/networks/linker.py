"""The network that links messages, in tangled chat and in a single conversation.

Shapes: n messages, a band of width w, a shortlist of k candidates for each message.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.models.heads.features.flow import FLOW_FEATURES, FLOW_PAIR_FEATURES
from unbraid.models.heads.features.messages import MESSAGE_FEATURES
from unbraid.models.heads.features.pairs import PAIR_FEATURES
from unbraid.models.heads.features.similarity import SIMILARITY_FEATURES
from unbraid.models.heads.features.turns import Turns
from unbraid.models.heads.threads.linking import Extras
from unbraid.models.heads.threads.thread_features import THREAD_FEATURES, thread_inputs
from unbraid.training.networks.batching import as_tensors
from unbraid.training.networks.reader import MessageReader, feed_forward


@dataclass(frozen=True)
class LinkerShape:
    width: int = 64
    shortlist: int = 8
    rounds: int = 3
    cell_size: int = 40
    size: int = 96
    token_size: int = 16
    vector_size: int = 48
    """0 does without the encoder."""
    rare_words: bool = False
    dropout: float = 0.2
    echoes: bool = False
    """It reads the features of `similarity.py`. Stored models and graphs know them by this name."""
    flow: bool = False

    @property
    def extras(self) -> Extras:
        return Extras(self.echoes, self.flow)


def _rows(states: Tensor, index: Tensor) -> Tensor:
    return nn.functional.embedding(index, states)


def _single(layer: nn.Linear, states: Tensor) -> Tensor:
    """A layer of one output, without that axis. ONNX Runtime is slow to add a bias along so short an axis."""
    return (states @ layer.weight.T).squeeze(-1) + layer.bias


def _plus(total: Tensor, states: Tensor, weight: Tensor) -> Tensor:
    """`total + states @ weight.T` as one operator, which spares a pass over the whole band."""
    return torch.addmm(total, states, weight.T)


class Flow(nn.Module):
    """What the features of `flow.py` add. It starts at nothing, so that a trained linker can be given it."""

    def __init__(self, shape: LinkerShape) -> None:
        super().__init__()
        self.read = nn.Linear(MESSAGE_FEATURES + FLOW_FEATURES, shape.size)
        self.node = nn.Linear(shape.size, shape.size, bias=False)
        self.cell = nn.Linear(FLOW_PAIR_FEATURES, shape.cell_size, bias=False)
        self.widen = nn.Linear(FLOW_PAIR_FEATURES, shape.size, bias=False)
        for layer in (self.node, self.cell, self.widen):
            nn.init.zeros_(layer.weight)

    def forward(self, messages: Tensor, flow: Tensor) -> Tensor:
        return self.node(torch.relu(self.read(torch.cat([messages, flow], dim=1))))


class Propose(nn.Module):
    """Scores every cell of the band cheaply, and shortlists the best."""

    def __init__(self, shape: LinkerShape) -> None:
        super().__init__()
        self.shortlist = shape.shortlist
        self.read = MessageReader(
            MESSAGE_FEATURES,
            shape.size,
            token_size=shape.token_size,
            vector_size=shape.vector_size,
            rare_words=shape.rare_words,
            dropout=shape.dropout,
        )
        self.as_reply, self.as_parent = (nn.Linear(shape.size, shape.cell_size) for _ in range(2))
        self.pair = nn.Linear(PAIR_FEATURES, shape.cell_size, bias=False)
        self.score = nn.Linear(shape.cell_size, 1)
        self.score_start = feed_forward(shape.size, shape.cell_size, 1)
        self.widen = nn.Linear(shape.cell_size + PAIR_FEATURES, shape.size)
        self.echo = nn.Linear(SIMILARITY_FEATURES, shape.cell_size, bias=False) if shape.echoes else None
        self.widen_echo = nn.Linear(SIMILARITY_FEATURES, shape.size, bias=False) if shape.echoes else None
        self.flow = Flow(shape) if shape.flow else None

    def forward(
        self,
        messages: Tensor,
        tokens: Tensor,
        vectors: Tensor,
        pairs: Tensor,
        candidates: Tensor,
        penalty: Tensor,
        echoes: Tensor,
        flow: Tensor,
        flow_pairs: Tensor,
    ) -> tuple[Tensor, ...]:
        nodes = self.read(messages, tokens, vectors)  # (n, size)
        if self.flow is not None:
            nodes = nodes + self.flow(messages, flow)
        readers = [(pairs, self.pair.weight, self.widen.weight[:, -PAIR_FEATURES:])]
        if self.echo is not None and self.widen_echo is not None:
            readers.append((echoes, self.echo.weight, self.widen_echo.weight))
        if self.flow is not None:
            readers.append((flow_pairs, self.flow.cell.weight, self.flow.widen.weight))
        cells = (self.as_reply(nodes)[:, None] + _rows(self.as_parent(nodes), candidates)).flatten(0, 1)
        for features, weight, _ in readers:
            cells = _plus(cells, features.flatten(0, 1), weight)
        flat_cells = torch.relu(cells)
        cells = flat_cells.view(*candidates.shape, -1)  # (n, w, cell_size)
        is_start = pairs[:1, :, -1]
        band = _single(self.score, cells) + is_start * self.score_start(nodes) + penalty  # (n, w)
        # Starting a thread is always on the shortlist, and first.
        distances = (band + is_start * 1e5).topk(self.shortlist, dim=1).indices  # (n, k)
        flat = (
            distances + torch.arange(band.shape[0], device=band.device)[:, None] * band.shape[1]
        ).flatten()
        chosen = [_rows(flat_cells, flat), *(_rows(each.flatten(0, 1), flat) for each, _, _ in readers)]
        weights = [self.widen.weight[:, :-PAIR_FEATURES], *(weight for _, _, weight in readers)]
        shortlist = nn.functional.linear(torch.cat(chosen, dim=1), torch.cat(weights, dim=1), self.widen.bias)
        return band, distances, band.gather(1, distances), cells, shortlist.view(*distances.shape, -1), nodes


class Refine(nn.Module):
    """One round: each message hears from its likely parent and replies, and each pair from its thread."""

    def __init__(self, shape: LinkerShape) -> None:
        super().__init__()
        size = shape.size
        self.update_node = feed_forward(5 * size, size, size, shape.dropout)
        self.node_norm, self.pair_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.as_reply, self.as_parent = nn.Linear(size, 2 * size), nn.Linear(size, 2 * size)
        self.salience = nn.Linear(shape.cell_size, 1)
        self.mix = nn.Linear(size + THREAD_FEATURES + shape.cell_size, size)
        self.update_pair = nn.Linear(size, size)
        self.score = feed_forward(size, size // 2, 1)

    def forward(
        self,
        candidates: Tensor,
        penalty: Tensor,
        own_turns: Tensor,
        distances: Tensor,
        cells: Tensor,
        shortlist: Tensor,
        nodes: Tensor,
        probabilities: Tensor,
        membership: Tensor,
        replies: Tensor,
        beliefs: Tensor,
    ) -> tuple[Tensor, ...]:
        upward = (probabilities[:, None] @ shortlist).squeeze(1)  # (n, size): the link it probably has
        downward = replies @ upward / (1 + replies.sum(dim=1, keepdim=True))
        own = _rows(torch.cat([upward, torch.zeros_like(upward[:1])]), own_turns).flatten(1)
        nodes = self.node_norm(nodes + self.update_node(torch.cat([nodes, upward, downward, own], dim=1)))

        attention = membership * torch.sigmoid(_single(self.salience, cells))[:, None]  # (n, k, w)
        thread = attention @ cells / (0.5 + attention.sum(dim=2, keepdim=True))
        size, parents = nodes.shape[1], candidates.gather(1, distances)
        reply_term, reply_factor = self.as_reply(nodes)[:, None].split(size, dim=2)
        parent_term, parent_factor = (
            _rows(half, parents) for half in self.as_parent(nodes).split(size, dim=1)
        )
        mixed = (reply_factor * parent_factor + parent_term + (reply_term + self.mix.bias)).flatten(0, 1)
        mixed = _plus(mixed, torch.cat([shortlist, beliefs, thread], dim=2).flatten(0, 1), self.mix.weight)
        updated = self.pair_norm(shortlist.flatten(0, 1) + self.update_pair(torch.relu(mixed)))
        scores = self.score(updated).view_as(distances) + penalty.gather(1, distances)
        return scores, updated.view_as(shortlist), nodes


class LinkerNetwork(nn.Module):
    """The PyTorch twin of `unbraid.models.heads.threads.linking.Linker`. The rounds share their weights."""

    def __init__(self, shape: LinkerShape) -> None:
        super().__init__()
        self.shape = shape
        self.propose, self.refine = Propose(shape), Refine(shape)

    def forward(self, inputs: Mapping[str, np.ndarray], turns: Turns) -> tuple[Tensor, Tensor, list[Tensor]]:
        """The first scores (n, w), the shortlist's distances (n, k), and its scores after each round."""
        device = self.propose.score.weight.device
        given = as_tensors(inputs, device)
        names = (
            "messages",
            "tokens",
            "vectors",
            "pairs",
            "candidates",
            "penalty",
            "echoes",
            "flow",
            "flow_pairs",
        )
        band, distances, scores, cells, shortlist, nodes = self.propose(*(given[name] for name in names))
        fixed = given["candidates"], given["penalty"], given["own_turns"], distances, cells
        rounds = []
        for _ in range(self.shape.rounds):
            probabilities = scores.detach().softmax(dim=1).cpu().numpy()
            beliefs = thread_inputs(turns, inputs["pairs"], distances.cpu().numpy(), probabilities)
            scores, shortlist, nodes = self.refine(*fixed, shortlist, nodes, **as_tensors(beliefs, device))
            rounds.append(scores)
        return band, distances, rounds
