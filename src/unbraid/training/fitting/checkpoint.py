"""A stage's state between steps, as one safetensors file."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from unbraid.core.errors import ModelError, UnbraidError
from unbraid.training.fitting.run import Run

FORMAT_VERSION = 1

Tensors = dict[str, torch.Tensor]


@dataclass
class Checkpoint:
    groups: dict[str, Tensors]
    progress: dict[str, Any]

    def save(self, path: Path) -> None:
        tensors = {
            f"{group}/{name}": tensor.detach().cpu().contiguous().clone()
            for group, members in self.groups.items()
            for name, tensor in members.items()
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        metadata = {"format_version": str(FORMAT_VERSION), "progress": json.dumps(self.progress)}
        save_file(tensors, partial, metadata)
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        groups: dict[str, Tensors] = {}
        try:
            with safe_open(path, framework="pt") as file:
                metadata = file.metadata() or {}
                if int(metadata["format_version"]) > FORMAT_VERSION:
                    raise ModelError(f"{path} was written by a later unbraid. Upgrade unbraid.")
                for key in file.keys():  # noqa: SIM118 - not a dict
                    group, name = key.split("/", 1)
                    groups.setdefault(group, {})[name] = file.get_tensor(key)
                return cls(groups, json.loads(metadata["progress"]))
        except (SafetensorError, KeyError, ValueError) as error:
            raise ModelError(f"{path} is damaged ({error}). Delete it to start that stage anew.") from None


def edition_of(run: Run, editions: Collection[int]) -> int:
    """The latest, unless the run is being resumed."""
    if not (path := min(run.checkpoints.glob("*.safetensors"), default=None)):
        return max(editions)
    edition: int = Checkpoint.load(path).progress.get("edition", 1)
    if edition not in editions:
        raise UnbraidError(f"{path} was written by a later unbraid. Upgrade unbraid.")
    return edition
