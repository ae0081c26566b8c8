"""From link probabilities to one parent for each message."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Floats, Ints
from unbraid.core.native_links import NO_PARENT, NativeLinks
from unbraid.core.window import Window

_CANDIDATES = 12
ADVICE_IS_RIGHT = 0.6
"""How often a large language model is right about a link that the band rules out, on community dev chat."""


@dataclass(frozen=True)
class Links:
    parents: Ints
    """An index into the window; -1 at a thread's start, or where a native parent lies outside."""
    confidence: Floats

    def threads(self) -> list[Ints]:
        """The indices of each thread's messages, in order."""
        members: dict[int, list[int]] = {}
        roots: list[int] = []
        for index, parent in enumerate(self.parents.tolist()):
            roots.append(index if parent == NO_PARENT else roots[parent])
            members.setdefault(roots[index], []).append(index)
        return [np.array(indices, dtype=np.int64) for indices in members.values()]


def decode(
    window: Window, band: Floats, *, pool_threads: bool, advice: Mapping[int, int] | None = None
) -> Links:
    """Choose parents from first to last, within what the platform recorded.

    With `pool_threads`, a message joins the thread whose messages hold most of its probability, and
    then its likeliest parent there: three fair parents in one thread outweigh a good one in another.
    `advice` overrules the band with the index of a message's parent, or its own for a start.
    """
    native = window.shared("native links", lambda: NativeLinks.of(window.messages))
    band = np.where(native.allowed(band.shape[1]), band, 0)
    band = band / np.maximum(band.sum(axis=1, keepdims=True), 1e-30)
    distances = np.argsort(-band, axis=1, kind="stable")[:, : _CANDIDATES if pool_threads else 1]
    probabilities = np.take_along_axis(band, distances, axis=1)

    parents, confidence = native.parents.copy(), np.ones(len(window), dtype=np.float32)
    roots: list[int] = []
    for index, (steps, chances) in enumerate(zip(distances.tolist(), probabilities.tolist(), strict=True)):
        roots.append(index)
        if not native.settled[index]:
            if advice and index in advice:
                choice = advice[index]
                support = band[index, index - choice] if index - choice < band.shape[1] else 0
                confidence[index] = ADVICE_IS_RIGHT + (1 - ADVICE_IS_RIGHT) * support
            else:
                choice, confidence[index] = _choose(index, steps, chances, roots)
            parents[index] = choice if choice != index else native.latest_in_thread[index]
        if parents[index] != NO_PARENT:
            roots[index] = roots[parents[index]]
    return Links(parents, confidence)


def _choose(index: int, steps: list[int], chances: list[float], roots: list[int]) -> tuple[int, float]:
    """The candidates come likeliest first. One with a majority needs no pooling."""
    if chances[0] > 0.5 or not chances[0]:
        return index - steps[0], chances[0]
    candidates = [(index - step, chance) for step, chance in zip(steps, chances, strict=True) if chance]
    mass: dict[int, float] = {}
    for candidate, chance in candidates:
        mass[roots[candidate]] = mass.get(roots[candidate], 0.0) + chance
    thread = max(mass, key=mass.__getitem__)
    return next(pair for pair in candidates if roots[pair[0]] == thread)
