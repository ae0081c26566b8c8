"""The difference between two sets of predictions, with an interval from resampling the dialogues."""

from collections.abc import Sequence

import numpy as np

from unbraid.core.arrays import Floats
from unbraid.corpora.labelled import Dialogue
from unbraid.metrics.bootstrap import RESAMPLES
from unbraid.outputs.tables import Row, Score, Table
from unbraid.research.papers.mutual.study.scoring import (
    COLUMNS,
    PARSED,
    Benchmarks,
    Predictions,
    arcs_of,
    score,
)

_MEASURES = {"stac": "link_f1", "molweni": "link_f1", "doc2dial": "pk", "tiage": "pk"}


def gain_row(
    benchmarks: Benchmarks, name: str, runs: Sequence[Predictions], baselines: Sequence[Predictions]
) -> Row:
    """The mean of `runs` less that of `baselines`."""
    scores: dict[str, Score] = {}
    for corpus in (corpus for corpus in _MEASURES if corpus in runs[0] and corpus in baselines[0]):
        dialogues, key = benchmarks.dialogues[corpus], f"{corpus}_{_MEASURES[corpus]}"
        size = len(dialogues)
        drawn = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
        weights = np.vstack([np.ones(size), drawn])
        ours, theirs = (
            np.mean(
                [np.divide(*(weights @ _fractions(corpus, dialogues, run[corpus])).T) for run in side], axis=0
            )
            for side in (runs, baselines)
        )
        low, high = np.percentile((ours - theirs)[1:], [2.5, 97.5]).tolist()
        scores |= {key: float(ours[0] - theirs[0]), f"{key}_low": low, f"{key}_high": high}
    return Row(name, scores, "group")


def gain_table(title: str, rows: Sequence[Row]) -> Table:
    blocks: tuple[dict[str, str], dict[str, str]] = ({}, {})
    for corpus, measure in _MEASURES.items():
        key = f"{corpus}_{measure}"
        blocks[corpus not in PARSED].update({key: COLUMNS[key], f"{key}_low": "from", f"{key}_high": "to"})
    note = "95% intervals, with the same resampled dialogues on both sides. A fall in Pk is a gain."
    return Table("gains", title, blocks[0], rows, [note], blocks[1])


def _fractions(corpus: str, dialogues: Sequence[Dialogue], predicted: Sequence[Sequence[int]]) -> Floats:
    """(dialogues, 2): what each adds to the numerator of the corpus's score, and to its denominator."""
    parts = []
    for dialogue, prediction in zip(dialogues, predicted, strict=True):
        if corpus in PARSED:
            gold, found = (
                {(a.head, a.dependent) for a in arcs} for arcs in (dialogue.arcs, arcs_of(prediction))
            )
            # A resample of dialogues without arcs then scores zero.
            parts.append((200.0 * len(gold & found), len(gold) + len(found) + 1e-12))
        else:
            parts.append((score(corpus, [dialogue], [prediction])["pk"], 1.0))
    return np.array(parts)
