"""Split many inputs into shards that, read apart, give the same messages as they do read together.

Two inputs go in one shard if merging might relate them in any way: they may hold one channel, their
channels may compete for a name, or one may hold the opening of a channel that the other leaves unnamed.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from unbraid.core.arrays import Ints
from unbraid.formats.context import Context, ReadOptions
from unbraid.formats.identity import checked, fingerprint
from unbraid.formats.inputs.claims import Input
from unbraid.formats.inputs.merging import OPENING


@dataclass(frozen=True)
class Outline:
    """What is known of an input after one reading."""

    names: set[Hashable]
    """Whatever its channels may come to be called, and their ids on their platform."""
    openings: set[int]
    """The fingerprints by which its channels would be found in other inputs."""
    has_unnamed: bool
    """Some messages name no channel, so they may turn out to be part of any."""


def survey(each: Input, options: ReadOptions) -> tuple[Outline, Ints]:
    """With the fingerprints of all its messages."""
    context = Context(options).for_trial()
    openings: dict[str, set[int]] = defaultdict(set)

    def contents() -> Iterable[int]:
        for given in each.messages(context):
            if message := checked(given, each.source):
                content = int(fingerprint(message.speaker, message.time, message.text)[1:], 16)
                if len(openings[message.channel]) < OPENING:
                    openings[message.channel].add(content)
                yield content

    fingerprints = np.fromiter(contents(), np.int64)
    source = each.source
    unnamed = ([source.title] if source.title else [source.path.stem, source.name]) if "" in openings else []
    # Namesakes are told apart by something in brackets.
    names = {name.partition(" (")[0] for name in (*openings, *unnamed, *context.known_channels) if name}
    outline = Outline({*names, *context.platform_ids}, set().union(*openings.values()), "" in openings)
    return outline, fingerprints


def shards(outlines: Sequence[Outline], openings_held: Sequence[Iterable[int]]) -> list[list[int]]:
    """The numbers of each shard's inputs. `openings_held` gives the others' openings found in each input."""
    from scipy.cluster.hierarchy import DisjointSet  # which is slow to import

    related = DisjointSet(range(len(outlines)))
    namers: dict[Hashable, int] = {}
    openers: dict[int, list[int]] = defaultdict(list)
    for number, outline in enumerate(outlines):
        for name in outline.names:
            related.merge(number, namers.setdefault(name, number))
        for content in outline.openings:
            openers[content].append(number)
    for number, held in enumerate(openings_held):
        for other in {other for content in held for other in openers[content]}:
            if outlines[number].has_unnamed or outlines[other].has_unnamed:
                related.merge(number, other)
    return sorted(map(sorted, related.subsets()))
