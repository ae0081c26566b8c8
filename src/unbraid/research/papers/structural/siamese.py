"""Section 3.2.3: each candidate is scored beside the message's pair with itself."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear


class SiameseClassifier(nn.Module):
    def __init__(self, input_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.score: Any = nn.Sequential(
            nn.Linear(4 * input_width, width), nn.Tanh(), nn.Dropout(dropout), nn.Linear(width, 1, bias=False)
        )

    def forward(self, vectors: Tensor) -> Tensor:
        """H4 (B, C, 2 Dr) to logits (B, C)."""
        own = vectors[:, :1]  # p_ii
        first, rest = self.score[0], self.score[1:]
        # H5 is [own, vectors, own * vectors, own - vectors]. Gathering like terms halves the product.
        of_own, of_vectors, of_product, of_difference = first.weight.chunk(4, dim=1)
        hidden = linear(
            torch.cat([vectors, own * vectors], dim=-1),
            torch.cat([of_vectors - of_difference, of_product], dim=1),
        )
        return rest(hidden + linear(own, of_own + of_difference, first.bias)).squeeze(-1)
