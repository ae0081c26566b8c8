"""Section 3.2.3: each candidate is scored beside the message's pair with itself."""

import torch
from torch import Tensor, nn


class SiameseClassifier(nn.Module):
    def __init__(self, input_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.score = nn.Sequential(
            nn.Linear(4 * input_width, width), nn.Tanh(), nn.Dropout(dropout), nn.Linear(width, 1, bias=False)
        )

    def forward(self, vectors: Tensor) -> Tensor:
        """H4 (B, C, 2 Dr) to logits (B, C)."""
        own = vectors[:, :1].expand_as(vectors)  # p_ii
        compared = torch.cat([own, vectors, own * vectors, own - vectors], dim=-1)  # H5: (B, C, 8 Dr)
        return self.score(compared).squeeze(-1)
