"""The graph attention network of appendix A.2, whose attention the rhetorical matrix guides."""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu


class GraphAttention(nn.Module):
    def __init__(self, width: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(GraphLayer(width, heads, dropout) for _ in range(layers))

    def forward(self, states: Tensor, guide: Tensor) -> Tensor:
        """New (..., n, width) states, given the (..., n, n) rhetorical matrix."""
        for layer in self.layers:
            states = layer(states, guide)
        return states


class GraphLayer(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.projection = nn.Linear(width, heads * width, bias=False)
        self.scoring = nn.Parameter(torch.empty(heads, width, 1))
        self.bias = nn.Parameter(torch.empty(width))
        self.dropout = nn.Dropout(dropout)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.projection.weight)
        nn.init.xavier_uniform_(self.scoring)
        nn.init.zeros_(self.bias)

    def forward(self, states: Tensor, guide: Tensor) -> Tensor:
        projected = self.projection(self.dropout(states))  # Equation 7.
        features = projected.unflatten(-1, (len(self.scoring), -1))  # (..., n, heads, width)
        scores = (features * self.scoring[..., 0].to(features.dtype)).sum(dim=-1).mT[..., None]  # Equation 8.
        logits = leaky_relu(scores + scores.mT, 0.2)  # Equation 9.
        attention = (logits + guide.unsqueeze(-3)).softmax(dim=-1)  # Equation 10.
        # Equation 11 as printed multiplies each node by 1. This is the usual sum over its neighbours,
        # and the mean over the heads.
        shares = self.dropout(attention).movedim(-3, -1).flatten(-2) / len(self.scoring)  # (..., n, n heads)
        return elu(shares @ features.flatten(-3, -2) + states + self.bias)
