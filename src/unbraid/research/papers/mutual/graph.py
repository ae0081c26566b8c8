"""The graph attention network of appendix A.2, whose attention the rhetorical matrix guides."""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu, leaky_relu


class GraphAttention(nn.Module):
    def __init__(self, width: int, layers: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(GraphLayer(width, heads, dropout) for _ in range(layers))

    def forward(self, states: Tensor, guide: Tensor) -> Tensor:
        """New (..., n, width) states, given the (n, n) rhetorical matrix."""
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
        features = projected.unflatten(-1, (len(self.scoring), -1)).transpose(
            -2, -3
        )  # (..., heads, n, width)
        scores = features @ self.scoring  # Equation 8.
        attention = (leaky_relu(scores + scores.mT, 0.2) + guide).softmax(dim=-1)  # Equations 9 and 10.
        # Equation 11 as printed multiplies each node by 1. This is the usual sum over its neighbours.
        gathered = self.dropout(attention) @ features
        return elu(gathered.mean(dim=-3) + states + self.bias)
