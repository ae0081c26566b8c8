"""Sequences of like length go through an encoder together, so that little of its work is on padding."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor

_CPU_BUCKET_VALUES = 2**20
"""Tokens times width. A CPU gains more from little padding than from larger products."""
_ACCELERATOR_BUCKET_TOKENS = 32768

Item = TypeVar("Item")


def in_buckets(
    encode: Callable[[Sequence[Item]], Tensor], items: Sequence[Item], lengths: Sequence[int], encoder: Any
) -> Tensor:
    """The rows that `encode` gives, in the order of `items`. `lengths` counts each item's tokens."""
    on_cpu = encoder.device.type == "cpu"
    budget = _CPU_BUCKET_VALUES // encoder.config.hidden_size if on_cpu else _ACCELERATOR_BUCKET_TOKENS
    order = sorted(range(len(items)), key=lambda index: -lengths[index])
    rows, start = [], 0
    while start < len(order):
        size = max(1, budget // lengths[order[start]])
        rows.append(encode([items[index] for index in order[start : start + size]]))
        start += size
    return torch.cat(rows)[torch.tensor(order, device=encoder.device).argsort()]
