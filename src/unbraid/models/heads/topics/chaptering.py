"""Where the chapters of a meeting begin."""

from dataclasses import dataclass

import numpy as np
from safetensors.numpy import load
from scipy.special import expit

from unbraid.core.arrays import Floats
from unbraid.models.heads.topics.chapter_features import chapter_features
from unbraid.models.heads.topics.moves import move_chances, move_features
from unbraid.models.heads.topics.speech import Speech

FILE = "topics.chapters.safetensors"
SHORTEST = 60
LONGEST = 25 * 60
"""Seconds, at a detail of 1."""
_RIVALS = 30
"""Sentences within this many seconds are rivals for one boundary, so their chances add up."""
_USUAL = 10 * 60


@dataclass(frozen=True)
class Chapterer:
    moves: Floats
    gaps: Floats

    @classmethod
    def load(cls, weights: bytes) -> "Chapterer":
        arrays = load(weights)
        return cls(arrays["moves"], arrays["gaps"])

    def chances(self, speech: Speech) -> Floats:
        """That each sentence opens a chapter."""
        wording = move_features([each.text for each in speech.sentences])
        return expit(chapter_features(speech, move_chances(wording, self.moves)) @ self.gaps)

    def openings(self, speech: Speech, threshold: float, detail: float) -> set[int]:
        """The turn nearest to the start of each chapter but the first."""
        starts = choose_starts(
            self.chances(speech), speech.seconds, threshold / detail, LONGEST / min(detail, 1)
        )
        return {speech.sentences[start].nearest_turn for start in starts} - {speech.sentences[0].turn}


def choose_starts(chances: Floats, seconds: np.ndarray, threshold: float, longest: float) -> list[int]:
    """Cut each stretch at its likeliest sentence. The longer it is, the less evidence that takes."""
    totals = np.append(0, chances.cumsum(dtype=np.float64))
    low, high = (
        np.searchsorted(seconds, seconds - _RIVALS),
        np.searchsorted(seconds, seconds + _RIVALS, "right"),
    )
    nearby = totals[high] - totals[low]
    peaks = np.flatnonzero([chances[at] == chances[low[at] : high[at]].max() for at in range(len(chances))])
    starts, stretches = [], [(seconds[0], seconds[-1])]
    while stretches:
        first, last = stretches.pop()
        room = np.minimum(seconds[peaks] - first, last - seconds[peaks])
        evidence = (room >= SHORTEST) * nearby[peaks] * (room.clip(0, _USUAL) / _USUAL) ** 0.3
        if evidence.max() > (0 if last - first > longest else threshold):
            starts.append(int(peaks[evidence.argmax()]))
            stretches += [(first, seconds[starts[-1]]), (seconds[starts[-1]], last)]
    return sorted(starts)
