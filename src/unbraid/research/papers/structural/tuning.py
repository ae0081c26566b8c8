"""What tuning an encoder takes, for the thread model and the applications alike."""

from typing import Any

import torch
from torch import nn

from unbraid.research.papers.encoders import Pretrained, freeze_lower_layers, load_pretrained
from unbraid.training.fitting.muon import muon_groups

TRIAL_STEPS = 10
"""A run of at most this many steps only tries the machinery, so its batches are small by default."""


def encoder_to_tune(name: str, layers: int, frozen_layers: int, device: str) -> Pretrained:
    # On a CPU the gradient of PyTorch's fused attention takes five times as long in bfloat16.
    attention = "eager" if torch.device(device).type == "cpu" else None
    encoder = load_pretrained(name, layers=layers, attention=attention)
    if frozen_layers >= 0:
        freeze_lower_layers(encoder.network, frozen_layers)
    return encoder


def parameter_groups(
    network: nn.Module, encoder: nn.Module, rate: float, factor: float
) -> list[dict[str, Any]]:
    """The pretrained weights learn at `rate`, and the new ones `factor` times as fast."""
    pretrained = set(encoder.parameters())
    trained = [weight for weight in network.parameters() if weight.requires_grad]
    return [
        {"params": [weight for weight in trained if weight in pretrained], "lr": rate},
        {"params": [weight for weight in trained if weight not in pretrained], "lr": rate * factor},
    ]


def with_muon(groups: list[dict[str, Any]], network: nn.Module) -> list[dict[str, Any]]:
    """The same groups, each split into the matrices that Muon takes and the rest."""
    matrices = set(muon_groups(network)[0]["params"])
    return [
        group | {"params": [w for w in group["params"] if (w in matrices) == muon], "orthogonal": muon}
        for group in groups
        for muon in (True, False)
    ]
