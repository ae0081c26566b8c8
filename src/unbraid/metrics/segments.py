"""Pk and WindowDiff with the defaults of `segeval`, as a mean over dialogues. Lower is better."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.arrays import Ints
from unbraid.corpora.labelled import Dialogue


def score_segments(dialogues: Sequence[Dialogue], predicted: Sequence[Sequence[int]]) -> dict[str, float]:
    """`predicted` holds, for each dialogue, the position of the first message of each topic but the first."""
    errors = [_errors(dialogue, found) for dialogue, found in zip(dialogues, predicted, strict=True)]
    pk, window_diff = 100 * np.mean(errors, axis=0)
    return {"pk": float(pk), "window_diff": float(window_diff)}


def _errors(dialogue: Dialogue, predicted: Sequence[int]) -> tuple[float, float]:
    length = len(dialogue.messages)
    width = max(2, round(length / (len(dialogue.boundaries) + 1) / 2))
    if length <= width:
        return 0.0, 0.0
    gold, found = (_boundaries_in_windows(cuts, length, width) for cuts in (dialogue.boundaries, predicted))
    return float(np.mean((gold > 0) != (found > 0))), float(np.mean(gold != found))


def _boundaries_in_windows(boundaries: Sequence[int], length: int, width: int) -> Ints:
    segment = np.searchsorted(np.unique(boundaries), np.arange(length), side="right")
    return segment[width:] - segment[:-width]
