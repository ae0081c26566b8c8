"""How far the metrics of disentanglement agree with each other."""

import numpy as np
from numpy.typing import NDArray

from unbraid.core.errors import UnbraidError
from unbraid.metrics.threads import score_threads
from unbraid.outputs.tables import Row, Table
from unbraid.research.evaluation.threads import COLUMNS
from unbraid.research.studies.comparison import Comparison

METRICS = {key: COLUMNS[key] for key in ("vi", "ari", "one_to_one", "exact_p", "exact_r", "exact_f1")}
_FEWEST_POINTS = 3

Points = dict[str, NDArray[np.float64]]
"""For each source, its scores: (logs, metrics)."""


def score_each_log(comparison: Comparison) -> Points:
    points = {}
    for source, predicted in comparison.predicted.items():
        scores = (
            score_threads([log], [links]) for log, links in zip(comparison.logs, predicted, strict=True)
        )
        points[source] = np.array([[each[key] for key in METRICS] for each in scores])
    return points


def correlations(name: str, points: Points) -> Table:
    scores = np.concatenate(list(points.values()))
    if len(scores) < _FEWEST_POINTS:
        raise UnbraidError(f"{name} gives too few points to correlate. Name more models.")
    with np.errstate(invalid="ignore", divide="ignore"):
        matrix = np.corrcoef(scores, rowvar=False)
    rows = [
        Row(heading, {key: float(r) for key, r in zip(METRICS, row, strict=True) if not np.isnan(r)}, "group")
        for heading, row in zip(METRICS.values(), matrix, strict=True)
    ]
    title = f"{name}: Pearson correlation of the metrics, over {len(scores)} pairs of a model and a log"
    return Table("correlations", title, METRICS, rows)
