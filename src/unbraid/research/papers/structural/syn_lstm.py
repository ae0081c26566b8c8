"""Section 3.2.3 and appendix A.2: an LSTM with a second input, and an input gate of its own for it."""

import torch
from torch import Tensor, nn


class SynLstm(nn.Module):
    """One direction of one layer."""

    def __init__(self, first_width: int, second_width: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.first = nn.Linear(first_width, 4 * width, bias=False)  # W of f, o, i1, c1
        self.second = nn.Linear(second_width, 4 * width, bias=False)  # Q of f, o; W of i2, c2
        self.recurrent = nn.Linear(width, 6 * width)  # U and b of f, o, i1, c1, i2, c2

    def forward(self, first: Tensor, second: Tensor, present: Tensor) -> Tensor:
        """x1 (B, C, *) and x2 (B, C, *) to h (B, C, Dr). The state is zero outside `present` (B, C)."""
        shared_1, own_1 = self.first(first).chunk(2, dim=-1)
        shared_2, own_2 = self.second(second).chunk(2, dim=-1)
        inputs = torch.cat([shared_1 + shared_2, own_1, own_2], dim=-1)  # (B, C, 6 Dr)
        hidden = cell = first.new_zeros(len(first), self.width)
        outputs = []
        for step, is_present in zip(inputs.unbind(1), present[..., None].unbind(1), strict=True):
            f, o, i1, c1, i2, c2 = (step + self.recurrent(hidden)).chunk(6, dim=-1)
            cell = (f.sigmoid() * cell + i1.sigmoid() * c1.tanh() + i2.sigmoid() * c2.tanh()) * is_present
            hidden = o.sigmoid() * cell.tanh()
            outputs.append(hidden)
        return torch.stack(outputs, dim=1)


class BiSynLstm(nn.Module):
    """Each layer above the first reads the one below as x1, and the same x2."""

    def __init__(self, input_width: int, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        first_widths = [input_width] + [2 * width] * (layers - 1)
        self.forwards = nn.ModuleList(SynLstm(first, input_width, width) for first in first_widths)
        self.backwards = nn.ModuleList(SynLstm(first, input_width, width) for first in first_widths)
        self.dropout = nn.Dropout(dropout)

    def forward(self, first: Tensor, second: Tensor, present: Tensor) -> Tensor:
        """H1 and H3, both (B, C, D), to H4 (B, C, 2 Dr)."""
        for forwards, backwards in zip(self.forwards, self.backwards, strict=True):
            ahead = forwards(first, second, present)
            back = backwards(first.flip(1), second.flip(1), present.flip(1)).flip(1)
            first = self.dropout(torch.cat([ahead, back], dim=-1))
        return first
