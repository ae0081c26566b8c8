"""TextTiling (Hearst 1997): cut where the scores of the gaps between utterances dip deepest."""

import numpy as np

from unbraid.core.arrays import Floats

CUTOFF = 0.5
"""A gap is cut when its depth is this many standard deviations above the dialogue's mean depth."""


def depths(gaps: Floats) -> Floats:
    """How far each gap lies below the mean of the peaks reached by climbing left and right from it."""
    return (_peaks_to_the_left(gaps) + _peaks_to_the_left(gaps[::-1])[::-1]) / 2 - gaps


def _peaks_to_the_left(gaps: Floats) -> Floats:
    is_peak = np.diff(gaps, prepend=-np.inf) > 0
    return gaps[np.maximum.accumulate(np.where(is_peak, np.arange(len(gaps)), 0))]


def text_tiling(gaps: Floats, cuts: int = 0, detail: float = 1.0) -> list[int]:
    """The utterances that open a new topic, where `gaps[i]` scores how well i + 1 follows i.

    The deepest `cuts` gaps are cut, or for 0 those past `CUTOFF`; `detail` scales that number.
    """
    if not len(gaps):
        return []
    depth = depths(gaps)
    count = cuts or int((depth > depth.mean() + CUTOFF * depth.std()).sum())
    deepest = np.argsort(-depth, kind="stable")[: round(count * detail)]
    return sorted(int(gap) + 1 for gap in deepest if depth[gap] > 0)
