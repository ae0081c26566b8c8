"""Many examples as one input: rows one after another, with their references to rows shifted to match."""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor

Arrays = Mapping[str, np.ndarray]

_ROW_REFERENCES = ("candidates", "own_turns", "relatives", "neighbours", "roles")
"""Inputs that hold row numbers. The number just past the last row means "none"."""


def join(examples: Sequence[Arrays]) -> dict[str, np.ndarray]:
    sizes = [len(example["tokens"]) for example in examples]
    offsets = np.cumsum([0, *sizes])
    joined = {}
    for name in examples[0]:
        parts = [example[name] for example in examples]
        if name in _ROW_REFERENCES:
            parts = [
                np.where(part == size, offsets[-1], part + offset)
                for part, size, offset in zip(parts, sizes, offsets, strict=False)
            ]
        joined[name] = np.concatenate(parts)
    return joined


def as_tensors(arrays: Arrays, device: torch.device | str) -> dict[str, Tensor]:
    return {name: torch.as_tensor(array, device=device) for name, array in arrays.items()}
