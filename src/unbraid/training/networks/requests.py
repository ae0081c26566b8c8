"""The networks that find requests, and the messages that answer or close them."""

import torch
from torch import Tensor, nn

from unbraid.encoders.encoder import DIMENSIONS
from unbraid.models.heads.requests.features import (
    GROUPS,
    PAIR_FEATURES,
    PLACE_FEATURES,
    RELATIVES,
    TEXT_FEATURES,
)
from unbraid.models.heads.requests.reading import READINGS
from unbraid.models.heads.requests.wording import BUCKETS

_GRAM_SIZE, _MEANING_SIZE, _SIZE, _ACTS = 11, 24, 64, 8
_CUES = TEXT_FEATURES + 2 * READINGS
_GRAM_DROPOUT, _LINEAR_SCALE, _READING_SCALE = 0.5, 3.0, 0.4
_GRAM_SCALE, _MEANING_SCALE = 0.4, 1.5
"""Small, so that what is particular to a community is learnt more slowly than the cues."""


def _with_blank(rows: Tensor) -> Tensor:
    return torch.cat([rows, torch.zeros_like(rows[:1])])


def _layer(inputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, _SIZE), nn.ReLU())


class Asking(nn.Module):
    """Is a message a request? First by its words, then by its place, then by who else is asking there."""

    def __init__(self, uses_encoder: bool) -> None:
        super().__init__()
        self.grams = nn.Embedding(BUCKETS, 1 + _GRAM_SIZE, padding_idx=0)
        self.grams.weight.data *= 0.02
        self.meaning = nn.Linear(DIMENSIONS, _MEANING_SIZE) if uses_encoder else None
        self.read = _layer(_GRAM_SIZE + _MEANING_SIZE * uses_encoder + _CUES)
        self.acts = nn.Linear(_SIZE, _ACTS)
        self.place = _layer(_SIZE + PLACE_FEATURES + RELATIVES * _ACTS)
        self.first = nn.Linear(2 * _SIZE, 1)
        self.compare = _layer(2 * _SIZE + GROUPS + RELATIVES + 1)
        self.second = nn.Linear(_SIZE, 1)
        self.linear = nn.Linear(_CUES + PLACE_FEATURES + DIMENSIONS * uses_encoder, 1)
        nn.init.zeros_(self.linear.weight)

    def forward(
        self,
        tokens: Tensor,
        vectors: Tensor,
        cues: Tensor,
        readings: Tensor,
        places: Tensor,
        relatives: Tensor,
        neighbours: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Each message's logits (the two that are averaged, then the first round's), and its state."""
        bag = self._bag(tokens)
        cues = torch.cat([cues, readings * _READING_SCALE, readings.exp()], dim=1)
        read = [bag[:, 1:], cues]
        if self.meaning is not None:
            read.append(self.meaning(vectors * _MEANING_SCALE))
        text = self.read(torch.cat(read, dim=1))
        acts = _with_blank(self.acts(text))[relatives].flatten(1)
        placed = torch.cat([text, self.place(torch.cat([text, places, acts], dim=1))], dim=1)
        first = self.first(placed)
        chances = _with_blank(first.sigmoid()[:, 0])
        around = [placed, chances[neighbours].amax(dim=2) * 2, chances[relatives] * 2, first.sigmoid()]
        state = self.compare(torch.cat(around, dim=1))
        # With so few labels, a linear model errs differently enough to be worth a vote.
        linear = (
            self.linear(torch.cat([cues, places, vectors * _LINEAR_SCALE], dim=1))
            + bag[:, :1] * _LINEAR_SCALE
            - 2
        )
        return torch.cat([first + self.second(state), linear, first], dim=1), torch.cat([text, state], dim=1)

    def _bag(self, grams: Tensor) -> Tensor:
        scale = ((grams > 0).sum(dim=1, keepdim=True) + 1.0) ** -0.5 * _GRAM_SCALE
        if not self.training:
            return self.grams(grams).sum(dim=1) * scale
        kept = (grams > 0) & (torch.rand(grams.shape, device=grams.device) > _GRAM_DROPOUT)
        counts = kept.sum(dim=1)
        sums = nn.functional.embedding_bag(
            grams[kept], self.grams.weight, counts.cumsum(0) - counts, mode="sum"
        )
        return sums * scale / (1 - _GRAM_DROPOUT)


class Answering(nn.Module):
    """For a request and a later message: does it answer, and does its asker say that it is solved?"""

    def __init__(self) -> None:
        super().__init__()
        self.views = nn.ModuleList(
            nn.Linear(2 * _SIZE, size) for size in (2 * _ACTS, 4 * _ACTS, _ACTS, _ACTS)
        )
        self.judge = nn.Sequential(_layer(8 * _ACTS + PAIR_FEATURES), _layer(_SIZE), nn.Linear(_SIZE, 2))

    def forward(self, states: Tensor, roles: Tensor, links: Tensor) -> Tensor:
        parts = [_with_blank(role(states))[roles[:, column]] for column, role in enumerate(self.views)]
        return self.judge(torch.cat([*parts, links], dim=1))


class RequestNetwork(nn.Module):
    def __init__(self, uses_encoder: bool) -> None:
        super().__init__()
        self.asking, self.answering = Asking(uses_encoder), Answering()
