"""Resuming an adaptation that was begun before its base model read echoes."""

from pathlib import Path

import torch

from unbraid.training.fitting.checkpoint import Checkpoint
from unbraid.training.networks.linker import LinkerNetwork

_ECHO_WEIGHTS = {"propose.echo.weight", "propose.widen_echo.weight"}


def add_echo_weights(path: Path, network: LinkerNetwork) -> None:
    """As zeros, with which the checkpoint's linker scores as it did."""
    if not path.exists():
        return
    checkpoint, weights = Checkpoint.load(path), dict(network.named_parameters())
    if weights.keys() - checkpoint.groups["weights"].keys() != _ECHO_WEIGHTS:
        return
    # The optimiser's moments go by each weight's place in the network.
    places = [place for place, name in enumerate(weights) if name not in _ECHO_WEIGHTS]
    moments = {}
    for key, value in checkpoint.groups.pop("moments", {}).items():
        place, name = key.split("/")
        moments[f"{places[int(place)]}/{name}"] = value
    for group in checkpoint.groups.values():
        group.update({name: torch.zeros_like(weights[name]) for name in _ECHO_WEIGHTS})
    checkpoint.groups["moments"] = moments
    checkpoint.save(path)
