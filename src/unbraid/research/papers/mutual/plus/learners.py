"""The two small networks, over frozen sentence vectors. Each has a task that needs no labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from unbraid.encoders.encoder import DIMENSIONS
from unbraid.research.papers.mutual.plus.turns import FRAME, Turns
from unbraid.text.words import COMMON_TOKENS, CUE_COUNT

_WORD_WIDTH = 16
_SIDE = 3
"""The boundary detector sees this many utterances on each side of a gap."""


class Utterances(NamedTuple):
    """The rows of several dialogues, one after another."""

    vectors: Tensor
    frames: Tensor
    cues: Tensor

    @classmethod
    def of(cls, dialogues: Sequence[Turns], device: torch.device | str) -> "Utterances":
        columns = (np.concatenate([getattr(turns, name) for turns in dialogues]) for name in cls._fields)
        return cls(*(torch.from_numpy(column).to(device) for column in columns))


class Reader(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.words = nn.Embedding(COMMON_TOKENS, _WORD_WIDTH)
        nn.init.normal_(self.words.weight, std=0.2)
        inputs = DIMENSIONS + len(FRAME) * _WORD_WIDTH + CUE_COUNT + 1
        self.layers = nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Dropout(dropout))

    def forward(self, rows: Utterances) -> Tensor:
        return self.layers(torch.cat([4 * rows.vectors, self.words(rows.frames).flatten(-2), rows.cues], -1))


class ReplyScorer(nn.Module):
    """How much likelier one utterance is as a response to another than by chance, as a logarithm."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.reader = Reader(width, dropout)
        self.prompt, self.response = nn.Linear(width, width // 2), nn.Linear(width, width // 2)
        self.likeness = nn.Parameter(torch.tensor(0.5))

    def forward(self, rows: Utterances) -> Tensor:
        """(n, n): row i as the prompt, column j as the response."""
        states = self.reader(rows)
        fit = self.prompt(states) @ self.response(states).T / self.prompt.out_features**0.5
        return fit + 10 * self.likeness * (rows.vectors @ rows.vectors.T)


class BoundaryDetector(nn.Module):
    """The log odds that an utterance opens a topic, from those around it."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.reader = Reader(width // 4, dropout)
        inputs = 3 * (width // 4) + (2 * _SIDE) ** 2 + _SIDE
        self.layers = nn.Sequential(nn.Linear(inputs, width // 2), nn.GELU(), nn.Linear(width // 2, 1))

    def forward(self, rows: Utterances) -> Tensor:
        """(..., n) for rows of shape (..., n, width). The first utterance's value means nothing."""
        vectors = pad(rows.vectors, (0, 0, _SIDE, _SIDE - 1)).unfold(-2, 2 * _SIDE, 1).mT
        before = normalize(vectors[..., :_SIDE, :].flip(-2).cumsum(dim=-2), dim=-1)
        after = normalize(vectors[..., _SIDE:, :].cumsum(dim=-2), dim=-1)
        cosines = torch.cat([(vectors @ vectors.mT).flatten(-2), (before * after).sum(dim=-1)], dim=-1)
        states = pad(self.reader(rows), (0, 0, 1, 1)).unfold(-2, 3, 1).flatten(-2)
        return self.layers(torch.cat([states, 4 * cosines], dim=-1))[..., 0]
