"""What one row of the ablation gains over another, and how sure that is."""

from collections.abc import Mapping, Sequence

import numpy as np

from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.bootstrap import RESAMPLES, conversation_counts
from unbraid.metrics.overlap import f1
from unbraid.metrics.predicting import Linking
from unbraid.outputs.tables import Row, Score, Table

_MEASURES = {"link_f1": "Link F1", "exact_f1": "Exact F1"}
_COMPARISONS = (
    *((row, "baseline") for row in ("both", "speaker", "reference", "lstm-only")),
    *((row, "lstm-only") for row in ("both", "speaker", "reference")),
    *(("both", row) for row in ("speaker", "reference", "max-pooling", "2-layers", "3-layers")),
)


def gain_table(logs: Sequence[TangledLog], runs: Mapping[str, Sequence[Sequence[Linking]]]) -> Table:
    """`runs` has each row's predictions for each seed."""
    samples = {
        row: np.mean([_resampled(logs, each) for each in seeds], axis=0) for row, seeds in runs.items()
    }
    rows = []
    for row, other in _COMPARISONS:
        if row in runs and other in runs:
            scores: dict[str, Score] = {}
            for key, gains in zip(_MEASURES, samples[row] - samples[other], strict=True):
                low, high = np.percentile(gains[1:], [2.5, 97.5]).tolist()
                scores |= {key: float(gains[0]), f"{key}_low": low, f"{key}_high": high}
            rows.append(Row(f"{row} over {other}", scores, "group"))
    columns: dict[str, str] = {}
    for key, heading in _MEASURES.items():
        columns |= {key: heading, f"{key}_low": "from", f"{key}_high": "to"}
    note = "95% intervals of the mean over seeds, with the same resampled conversations on both sides."
    return Table("gains", "Gains", columns, rows, [note])


def _resampled(logs: Sequence[TangledLog], linkings: Sequence[Linking]) -> list[list[float]]:
    """For each measure: its score, then that on each resample. Every call draws the same ones."""
    counts = conversation_counts(logs, [linking.parents for linking in linkings])
    size = len(counts["exact_f1"])
    drawn = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    weights = np.vstack([np.ones(size, dtype=np.int64), drawn])
    return [[f1(*totals) for totals in weights @ counts[key]] for key in _MEASURES]
