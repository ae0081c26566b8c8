"""How many chapter starts are found within a minute."""

from collections.abc import Sequence

TOLERANCE = 60.0


def matched(gold: Sequence[float], found: Sequence[float]) -> int:
    """The most pairs that lie within the tolerance, with no start used twice."""
    waiting, count = sorted(found, reverse=True), 0
    for start in sorted(gold):
        while waiting and waiting[-1] < start - TOLERANCE:
            waiting.pop()
        if waiting and waiting[-1] <= start + TOLERANCE:
            waiting.pop()
            count += 1
    return count


def score_starts(gold: Sequence[Sequence[float]], found: Sequence[Sequence[float]]) -> dict[str, float]:
    """Pooled over meetings. Each lists its starts in seconds, without the first, which is given."""
    hits = 100 * sum(matched(*pair) for pair in zip(gold, found, strict=True))
    true, given = sum(map(len, gold)), sum(map(len, found))
    return {
        "precision": hits / max(given, 1),
        "recall": hits / max(true, 1),
        "f1": 2 * hits / max(true + given, 1),
    }
