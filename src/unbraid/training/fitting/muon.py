"""Muon (Jordan et al. 2024) for some weights and AdamW for the rest, as one optimiser.

PyTorch's own Muon works in bfloat16, which most CPUs only emulate.
"""

from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.9
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315


class MuonAdamW(torch.optim.AdamW):
    """Groups marked `orthogonal` hold matrices, and take Muon's steps."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"] if group.get("orthogonal") else ():
                if weight.grad is None:
                    continue
                # AdamW expects a step count in every state that it loads.
                state = self.state[weight]
                state.setdefault("step", torch.zeros(()))
                momentum = state.setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - _MOMENTUM)
                update = orthogonalized(weight.grad.lerp(momentum, _MOMENTUM))
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                # Scaled to the size of AdamW's steps, so that the two share a learning rate.
                weight.add_(update, alpha=-group["lr"] * 0.2 * max(weight.shape) ** 0.5)
                weight.grad = None
        return super().step(closure)


def muon_groups(network: nn.Module) -> list[dict[str, Any]]:
    """Muon for the matrices of linear layers, and AdamW for embeddings, biases and single rows."""
    layers = (layer for layer in network.modules() if isinstance(layer, nn.Linear))
    matrices = [layer.weight for layer in layers if min(layer.weight.shape) > 1]
    others = [weight for weight in network.parameters() if not any(weight is matrix for matrix in matrices)]
    return [{"params": matrices, "orthogonal": True}, {"params": others}]


def orthogonalized(matrix: Tensor) -> Tensor:
    """With the same singular vectors, and singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalized(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = a * matrix + (b * gram + c * gram @ gram) @ matrix
    return matrix
