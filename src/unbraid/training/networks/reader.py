"""A message's features, tokens and sentence vector, merged into one state."""

import torch
from torch import Tensor, nn

from unbraid.encoders.encoder import DIMENSIONS
from unbraid.text.words import ALL_TOKENS, COMMON_TOKENS, LEADING, PADDING, RARE, TRAILING

_OPENING = 3


def feed_forward(inputs: int, hidden: int, outputs: int, dropout: float = 0.0) -> nn.Sequential:
    return nn.Sequential(
        nn.Linear(inputs, hidden), nn.ReLU(), nn.Dropout(dropout), nn.Linear(hidden, outputs)
    )


class MessageReader(nn.Module):
    def __init__(
        self, features: int, size: int, *, token_size: int, vector_size: int, rare_words: bool, dropout: float
    ) -> None:
        """Without `rare_words` it knows only the common ones, which travel better between communities."""
        super().__init__()
        self.rare_words, self.dropout = rare_words, dropout
        self.words = nn.Embedding(ALL_TOKENS if rare_words else COMMON_TOKENS, token_size, PADDING)
        with torch.no_grad():
            self.words.weight.mul_(0.3)
        self.bigrams = nn.Linear(2 * token_size, 2 * token_size)
        self.project = nn.Linear(DIMENSIONS, vector_size) if vector_size else None
        self.drop = nn.Dropout(dropout)
        self.merge = nn.Linear(features + (_OPENING + TRAILING + 2) * token_size + vector_size, size)

    def forward(self, features: Tensor, tokens: Tensor, vectors: Tensor) -> Tensor:
        """(n, features), (n, tokens), (n, DIMENSIONS) -> (n, size)"""
        if not self.rare_words:
            tokens = torch.where(tokens < COMMON_TOKENS, tokens, RARE)
        if self.training:
            forgotten = (torch.rand_like(tokens, dtype=torch.float32) < self.dropout / 2) & (
                tokens != PADDING
            )
            tokens = tokens.masked_fill(forgotten, RARE)
        words = self.words(tokens)
        bigrams = self.bigrams(torch.cat([words[:, : LEADING - 1], words[:, 1:LEADING]], dim=2))
        text = [words[:, :_OPENING].flatten(1), words[:, LEADING:].flatten(1), bigrams.max(dim=1).values]
        if self.project is not None:
            text.append(self.project(self.drop(vectors) * 6))
        return torch.relu(self.merge(torch.cat([features, self.drop(torch.cat(text, dim=1))], dim=1)))
