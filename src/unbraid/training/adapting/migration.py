"""Resuming an adaptation that was begun before its base model read the features that it reads now."""

from pathlib import Path

import torch

from unbraid.training.fitting.checkpoint import Checkpoint
from unbraid.training.networks.linker import LinkerNetwork

_ADDED_LAYERS = ("propose.echo.", "propose.widen_echo.", "propose.flow.")


def add_new_weights(path: Path, network: LinkerNetwork) -> None:
    """As zeros, with which the checkpoint's linker scores as it did."""
    if not path.exists():
        return
    checkpoint, weights = Checkpoint.load(path), dict(network.named_parameters())
    added = weights.keys() - checkpoint.groups["weights"].keys()
    if not added or not all(name.startswith(_ADDED_LAYERS) for name in added):
        return
    # The optimiser's moments go by each weight's place in the network.
    places = [place for place, name in enumerate(weights) if name not in added]
    moments = {}
    for key, value in checkpoint.groups.pop("moments", {}).items():
        place, name = key.split("/")
        moments[f"{places[int(place)]}/{name}"] = value
    for group in checkpoint.groups.values():
        group.update({name: torch.zeros_like(weights[name]) for name in added})
    checkpoint.groups["moments"] = moments
    checkpoint.save(path)
