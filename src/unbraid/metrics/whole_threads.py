"""Whole threads of a chat that keeps its native links, as a user's export does."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.overlap import percent, precision_recall_f1
from unbraid.metrics.parents import calibration_error
from unbraid.metrics.predicting import Linking
from unbraid.metrics.threads import contingency, thread_labels

LONG_THREAD = 50


def score_whole_threads(logs: Sequence[TangledLog], linkings: Sequence[Linking]) -> dict[str, float]:
    """B-cubed over all labelled messages; parents, starts and calibration over those with no native link."""
    tables = [
        contingency(*thread_labels(log, each.parents)) for log, each in zip(logs, linkings, strict=True)
    ]
    total = sum(int(table.sum()) for table in tables)
    precision, recall = (
        sum(float((table**2 / table.sum(axis=axis, keepdims=True)).sum()) for table in tables) / total
        for axis in (0, 1)
    )
    sizes = np.concatenate([table.sum(axis=0) for table in tables])
    inferred = [
        (at, gold[0], linking.parents[at][0], linking.confidence.get(at, 1.0))
        for log, linking in zip(logs, linkings, strict=True)
        for at, gold in log.parents.items()
        if not log.messages[at].reply_to
    ]
    positions, gold, found, confidence = map(np.array, zip(*inferred, strict=True))
    starts, found_starts = gold == positions, found == positions
    scores = {
        "b_cubed_p": 100 * precision,
        "b_cubed_r": 100 * recall,
        "b_cubed_f": 200 * precision * recall / (precision + recall),
        "parent_accuracy": 100 * fmean(gold == found),
        **precision_recall_f1("start", (starts & found_starts).sum(), found_starts.sum(), starts.sum()),
        "in_long_threads": percent(int(sizes[sizes > LONG_THREAD].sum()), total),
    }
    # A rule is equally sure of everything.
    if len(set(confidence)) > 1:
        scores["ece"] = calibration_error(confidence, (gold == found).tolist())
    return scores
