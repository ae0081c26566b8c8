"""Section 3.2.2, speaker property: self-attention among the messages that a mask groups together."""

import torch
from torch import Tensor, nn


class MaskedAttention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attention = nn.MultiheadAttention(width, heads, dropout, bias=False, batch_first=True)
        self.merge = nn.Linear(2 * width, width)

    def forward(self, vectors: Tensor, allowed: Tensor) -> Tensor:
        """H1 (B, C, D) to H2 (B, C, D). Row i of `allowed` (B, C, C) marks i itself and its group."""
        hidden = (~allowed).repeat_interleave(self.heads, dim=0)  # M of equation 2
        # Equation 1. Asking for the weights avoids the fused kernel, whose gradient is slow on a CPU.
        attended, _ = self.attention(vectors, vectors, vectors, attn_mask=hidden, average_attn_weights=False)
        return self.merge(torch.cat([vectors, attended], dim=-1))
