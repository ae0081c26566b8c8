"""The network that reads a message's words for the request heads."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from unbraid.core.arrays import Floats
from unbraid.models.heads.requests.reading import ACTS, FIRST_WORD, PARTS, READINGS, UNKNOWN

_WORD_SIZE, _FILTERS, _SIZE = 32, 96, 64
_COMMON = 500
"""Only so many words are learnt one by one. With more, it learns what a community talks about."""
_COMMON_DROPOUT, _RARE_DROPOUT, _DROPOUT = 0.12, 0.4, 0.2


class Reading(nn.Module):
    """A convolution over three words at a time, pooled over the text."""

    vectors: Tensor

    def __init__(self, vectors: Floats) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.as_tensor(vectors).half())
        self.project = nn.Linear(vectors.shape[1], _WORD_SIZE, bias=False)
        self.common = nn.Embedding(_COMMON + 1, _WORD_SIZE)
        self.common.weight.data *= 0.1
        self.convolve = nn.Linear(3 * _WORD_SIZE, _FILTERS)
        self.judge = nn.Sequential(nn.Linear(2 * _FILTERS, _SIZE), nn.ReLU(), nn.Linear(_SIZE, READINGS))

    def forward(self, words: Tensor, spans: Tensor) -> Tensor:
        if self.training:
            hidden = torch.rand(words.shape, device=words.device) < torch.where(
                words < _COMMON, _COMMON_DROPOUT, _RARE_DROPOUT
            )
            words = torch.where(hidden & (words >= FIRST_WORD), UNKNOWN, words)
        read = self.project(self.vectors[words].float()) + self.common(words.clamp(max=_COMMON))
        # Every text has a start and an end mark, so a window never shows another text's words.
        around = torch.cat([read[-1:], read, read[:1]])
        found = self.convolve(torch.cat([around[:-2], read, around[2:]], dim=1)).relu()
        acts, parts = self.judge(self._pooled(found, spans)).split([len(ACTS), len(PARTS)], dim=1)
        return torch.cat([acts.log_softmax(dim=1), parts.log_softmax(dim=1)], dim=1)

    def _pooled(self, found: Tensor, spans: Tensor) -> Tensor:
        if self.training:
            places = torch.arange(len(found), device=found.device)
            pooled = torch.cat(
                [nn.functional.embedding_bag(places, found, spans[:, 0], mode=m) for m in ("max", "mean")], 1
            )
            return pooled * (torch.rand(pooled.shape, device=pooled.device) > _DROPOUT) / (1 - _DROPOUT)
        rows = torch.cat([found, torch.zeros_like(found[:1])])[spans]
        lengths = (spans < found.shape[0]).sum(dim=1, keepdim=True)
        return torch.cat([rows.amax(dim=1), rows.sum(dim=1) / lengths], dim=1)


class Readings(nn.Module):
    """The mean of several."""

    def __init__(self, members: Sequence[Reading]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, words: Tensor, spans: Tensor) -> Tensor:
        return torch.stack([member(words, spans) for member in self.members]).mean(dim=0)
