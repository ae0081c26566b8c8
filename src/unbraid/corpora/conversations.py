"""From reply links to the conversations that they form."""

from collections.abc import Iterable, Mapping, Sequence

from scipy.cluster.hierarchy import DisjointSet


def conversations(parents: Mapping[int, Sequence[int]], positions: Iterable[int]) -> dict[int, int]:
    """Number the connected components. Messages outside `positions` join others, and are then left out."""
    positions = list(positions)
    components = DisjointSet(positions)
    for reply, its_parents in parents.items():
        components.add(reply)
        for parent in its_parents:
            components.add(parent)
            components.merge(reply, parent)
    numbers: dict[int, int] = {}
    return {position: numbers.setdefault(components[position], len(numbers)) for position in positions}
