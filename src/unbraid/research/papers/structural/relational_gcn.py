"""Section 3.2.2, reference dependency: one layer of a relational graph convolution.

h_i' = ReLU( sum over r, and over j in N_i^r, of W_r h_j / c_ir  +  W_0 h_i ),  with c_ir = |N_i^r|
"""

from torch import Tensor, nn


class RelationalGcn(nn.Module):
    def __init__(self, width: int, relations: int = 1) -> None:
        super().__init__()
        self.own = nn.Linear(width, width, bias=False)  # W_0
        self.neighbours = nn.ModuleList(nn.Linear(width, width, bias=False) for _ in range(relations))  # W_r

    def forward(self, vectors: Tensor, *relations: Tensor) -> Tensor:
        """H2 (B, C, D) to H3 (B, C, D). Row i of each relation (B, C, C) marks N_i^r."""
        total = self.own(vectors)
        for weights, edges in zip(self.neighbours, relations, strict=True):
            shares = edges / edges.sum(dim=-1, keepdim=True).clamp(min=1)
            total = total + weights(shares.to(vectors.dtype) @ vectors)
        return total.relu()
