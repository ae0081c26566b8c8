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

    def within(self, span: slice) -> "Links":
        """Those of one channel of a pack."""
        return Links(np.maximum(self.parents[span] - span.start, NO_PARENT), self.confidence[span])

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
    native = window.shared("native links", lambda: NativeLinks.of(window.messages, window.spans))
    band = np.where(native.allowed(band.shape[1]), band, 0)
    # Summed in double precision, so that the width of the band does not change the rounding.
    band /= np.maximum(band.sum(axis=1, keepdims=True, dtype=np.float64).astype(np.float32), 1e-30)
    steps, chances = band.argmax(axis=1).tolist(), band.max(axis=1).tolist()

    parents, confidence = native.parents.tolist(), [1.0] * len(window)
    latest_in_thread = native.latest_in_thread.tolist()
    roots: list[int] = []
    for index, is_settled in enumerate(native.settled.tolist()):
        roots.append(index)
        if not is_settled:
            if advice and index in advice:
                choice = advice[index]
                support = band[index, index - choice] if index - choice < band.shape[1] else 0
                confidence[index] = ADVICE_IS_RIGHT + (1 - ADVICE_IS_RIGHT) * support
            elif pool_threads and 0 < chances[index] <= 0.5:  # One with a majority needs no pooling.
                choice, confidence[index] = _pooled(index, band[index], roots)
            else:
                choice, confidence[index] = index - steps[index], chances[index]
            parents[index] = choice if choice != index else latest_in_thread[index]
        if parents[index] != NO_PARENT:
            roots[index] = roots[parents[index]]
    return Links(np.array(parents, dtype=np.int64), np.array(confidence, dtype=np.float32))


def without_starts(band: Floats) -> Floats:
    """The band, given that only the first message starts a thread. An empty row links to the one before."""
    given = np.zeros((len(band), max(2, band.shape[1])), dtype=band.dtype)
    # Tril drops links to before the window.
    given[:, : band.shape[1]] = np.tril(band)
    given[:, 0] = 0
    given[given.sum(axis=1) == 0, 1] = 1
    given[0] = 0
    given[0, 0] = 1
    return given / given.sum(axis=1, keepdims=True)


def _pooled(index: int, row: Floats, roots: list[int]) -> tuple[int, float]:
    steps = (-row).argsort(kind="stable")[:_CANDIDATES]
    pairs = zip(steps.tolist(), row[steps].tolist(), strict=True)
    candidates = [(index - step, chance) for step, chance in pairs if chance]
    mass: dict[int, float] = {}
    for candidate, chance in candidates:
        mass[roots[candidate]] = mass.get(roots[candidate], 0.0) + chance
    thread = max(mass, key=mass.__getitem__)
    return next(pair for pair in candidates if roots[pair[0]] == thread)
