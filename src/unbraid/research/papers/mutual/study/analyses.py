"""Sections 5.1 and 5.2: where mutual learning changes the predictions."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.corpora.labelled import Dialogue
from unbraid.metrics.overlap import f1
from unbraid.outputs.tables import Row, Score, Table
from unbraid.research.papers.mutual.model import MutualModel
from unbraid.research.papers.mutual.study.scoring import PARSED, Benchmarks, arcs_of, score

_LONGEST_DISTANCE = 6
_LENGTH_STEP = {"stac": 7, "molweni": 1}
_STRENGTH_EDGES = (-1.0, 0.0, 0.1, 0.2, 0.3, 0.4, 1.01)

Trees = dict[str, list[list[int]]]
"""For each model, the parents of each dialogue's units."""


def analyses(before: MutualModel, after: MutualModel, benchmarks: Benchmarks) -> list[Table]:
    old, new = benchmarks.predictions_of(before), benchmarks.predictions_of(after)
    tables = []
    for corpus in PARSED:
        dialogues = benchmarks.dialogues[corpus]
        previous = [list(range(-1, len(dialogue.messages) - 1)) for dialogue in dialogues]
        trees = {"previous": previous, "before": old[corpus], "after": new[corpus]}
        tables += [by_distance(corpus, dialogues, trees), by_length(corpus, dialogues, trees)]
    dialogues = benchmarks.dialogues["doc2dial"]
    strengths = [
        rhetorical_strength(after.arc_strengths(dialogue.messages), boundaries) if boundaries else np.nan
        for dialogue, boundaries in zip(dialogues, new["doc2dial"], strict=True)
    ]
    return tables + by_strength(dialogues, old["doc2dial"], new["doc2dial"], strengths)


def by_distance(corpus: str, dialogues: Sequence[Dialogue], trees: Trees) -> Table:
    gold = {(number, arc.head, arc.dependent) for number, each in enumerate(dialogues) for arc in each.arcs}
    found = {
        name: {(number, arc.head, arc.dependent) for number, tree in enumerate(each) for arc in arcs_of(tree)}
        for name, each in trees.items()
    }

    def at(distance: int, arcs: set[tuple[int, int, int]]) -> set[tuple[int, int, int]]:
        return {arc for arc in arcs if min(abs(arc[2] - arc[1]), _LONGEST_DISTANCE) == distance}

    rows = []
    for distance in range(1, _LONGEST_DISTANCE + 1):
        wanted = at(distance, gold)
        scores: dict[str, Score] = {"arcs": len(wanted)}
        for name, arcs in found.items():
            right = len(wanted & arcs)
            scores |= {f"{name}_right": right, name: f1(right, len(at(distance, arcs)), len(wanted))}
        rows.append(Row(f"{distance}{'+' * (distance == _LONGEST_DISTANCE)}", scores, "group"))
    columns = {f"{name}_right": f"Right, {name}" for name in trees} | {name: f"F1, {name}" for name in trees}
    return Table(f"{corpus}-distance", f"{corpus}: by arc distance", {"arcs": "Gold arcs", **columns}, rows)


def by_length(corpus: str, dialogues: Sequence[Dialogue], trees: Trees) -> Table:
    step = _LENGTH_STEP[corpus]
    bands = np.array([(len(dialogue.messages) - 2) // step for dialogue in dialogues])
    rows = []
    for band in np.unique(bands[bands >= 0]):
        members = np.flatnonzero(bands == band).tolist()
        scores: dict[str, Score] = {"dialogues": len(members)}
        for name, each in trees.items():
            scores[name] = score(corpus, [dialogues[i] for i in members], [each[i] for i in members])[
                "link_f1"
            ]
        shortest = 2 + band * step
        rows.append(Row(f"{shortest}-{shortest + step - 1}" if step > 1 else str(shortest), scores, "group"))
    columns = {"dialogues": "Dialogues", **{name: f"F1, {name}" for name in trees}}
    return Table(f"{corpus}-length", f"{corpus}: by number of units", columns, rows)


def rhetorical_strength(rhetoric: Floats, boundaries: Sequence[int]) -> float:
    """The matrix's mean within topics less its mean across them; NaN if either has no pair."""
    topics = np.searchsorted(boundaries, np.arange(len(rhetoric)), side="right")
    earlier, later = np.triu_indices(len(rhetoric), 1)
    cells, within = rhetoric[earlier, later], topics[earlier] == topics[later]
    return float(cells[within].mean() - cells[~within].mean()) if 0 < within.mean() < 1 else np.nan


def by_strength(
    dialogues: Sequence[Dialogue], old: list[list[int]], new: list[list[int]], strengths: Sequence[float]
) -> list[Table]:
    def errors(predicted: list[list[int]]) -> Floats:
        scores = (score("doc2dial", [each], [cuts]) for each, cuts in zip(dialogues, predicted, strict=True))
        return np.array([(each["pk"], each["window_diff"]) for each in scores])

    strength, after, unsegmented = np.array(strengths), errors(new), errors([[] for _ in dialogues])
    gain = errors(old)[:, 0] - after[:, 0]
    bands = {
        f"{low:.1f} to {high:.1f}": (low <= strength) & (strength < high)
        for low, high in pairwise(_STRENGTH_EDGES)
    }
    groupings = {
        "outcome": ("by who has the lower Pk", {"after": gain > 0, "same": gain == 0, "before": gain < 0}),
        "strength": ("by rhetorical strength", bands),
        "improved": ("by strength, where Pk fell", {name: band & (gain > 0) for name, band in bands.items()}),
    }
    measures = np.column_stack([strength, after, unsegmented[:, 0]])
    columns = {"strength": "Strength", "pk": "Pk", "window_diff": "WD", "rule_pk": "Pk, no boundary"}
    tables = []
    for name, (title, groups) in groupings.items():
        parts = {label: measures[members & ~np.isnan(strength)] for label, members in groups.items()}
        rows = [
            Row(
                label,
                {"dialogues": len(part), **dict(zip(columns, part.mean(0).tolist(), strict=True))},
                "group",
            )
            for label, part in parts.items()
            if len(part)
        ]
        tables.append(
            Table(f"doc2dial-{name}", f"doc2dial: {title}", {"dialogues": "Dialogues", **columns}, rows)
        )
    return tables
