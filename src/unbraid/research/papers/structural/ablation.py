"""Table 3: the network with parts left out or changed, every row on the same batches and schedule."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

from unbraid.core.errors import UnbraidError
from unbraid.core.files import open_output
from unbraid.corpora import irc
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.predicting import predict_linkings
from unbraid.models.folder import MANIFEST, ModelFolder, check_destination
from unbraid.outputs.tables import Row, Table
from unbraid.research.evaluation.prediction_files import LINKS, write_predictions
from unbraid.research.evaluation.registry import Request
from unbraid.research.evaluation.threads import thread_table
from unbraid.research.papers.structural.model import load
from unbraid.research.papers.structural.recipe import load_examples, settings_of, train_on
from unbraid.research.papers.structural.settings import RECIPES, StructuralSettings
from unbraid.research.papers.structural.tuning import TRIAL_STEPS
from unbraid.training.fitting.loop import prepare_torch
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

ROWS: dict[str, dict[str, Any]] = {
    "both": {},
    "baseline": {"speaker": False, "reference": False, "lstm_layers": 0},
    "speaker": {"reference": False},
    "reference": {"speaker": False},
    # Not in the paper. It tells what the two structures add from what the candidates' order does.
    "lstm-only": {"speaker": False, "reference": False},
    "max-pooling": {"pooling": "max"},
    "2-layers": {"lstm_layers": 2},
    "3-layers": {"lstm_layers": 3},
}
_MEASURES = ("vi", "ari", "one_to_one", "exact_p", "exact_r", "exact_f1")
_PUBLISHED = {
    "both": (94.4, 81.8, 86.1, 51.0, 54.3, 52.6),
    "baseline": (91.7, 74.6, 80.2, 32.16, 35.0, 33.5),
    "speaker": (94.0, 81.2, 84.9, 44.7, 45.3, 45.0),
    "reference": (94.1, 82.4, 85.6, 47.4, 47.4, 47.4),
    "max-pooling": (94.1, 80.0, 85.3, 52.5, 49.2, 50.8),
    "2-layers": (94.0, 78.2, 84.6, 50.9, 50.0, 50.4),
    "3-layers": (94.3, 79.6, 85.3, 51.9, 52.6, 52.2),
}


def ablate(run: Run, rows: Sequence[str]) -> Table:
    """Train and score each row on dev. Its model and predictions are kept under the run's output."""
    logs = irc.load(run.data, "dev")
    if run.max_steps is not None and run.max_steps <= TRIAL_STEPS:
        logs = [_first_labelled(logs[0], run.max_steps)]
    files = {}
    for row, folder in train_rows(run, rows):
        files[row] = path = run.output / f"{row}.dev.jsonl"
        if not path.exists() or path.stat().st_mtime < (folder.path / MANIFEST).stat().st_mtime:
            linkings = predict_linkings(load(folder, run.device), logs)
            with open_output(path) as file:
                write_predictions(
                    file, LINKS, logs, linkings, {"benchmark": "irc", "split": "dev", "model": row}
                )
    table = thread_table(Request("irc", run.data, "dev", predictions=list(files.values())), logs)
    names = {str(path): row for row, path in files.items()}
    ours = [replace(row, name=names.get(row.name, row.name)) for row in table.rows if row.kind != "published"]
    quoted = [
        Row(row, dict(zip(_MEASURES, _PUBLISHED[row], strict=True)), "published")
        for row in files
        if row in _PUBLISHED
    ]
    notes = ["* As published by Ma et al. 2022, Table 3.", f"Data: {irc.CREDIT}."]
    return replace(table, name="ablation", rows=ours + quoted, notes=notes)


def _first_labelled(whole: TangledLog, count: int) -> TangledLog:
    kept = sorted(whole.parents)[:count]
    return replace(
        whole, threads={at: whole.threads[at] for at in kept}, parents={at: whole.parents[at] for at in kept}
    )


def train_rows(run: Run, rows: Sequence[str]) -> Iterator[tuple[str, ModelFolder]]:
    """Each row's model, in a folder of its name. A finished one is not trained again."""
    if run.recipe not in RECIPES:
        raise UnbraidError(f"There is no ablation of '{run.recipe}'. Choose one of: {', '.join(RECIPES)}.")
    for row in rows:
        if row not in ROWS:
            raise UnbraidError(f"There is no row '{row}'. Choose from: {', '.join(ROWS)}.")
        check_destination(run.output / row)
    common = settings_of(run)
    training, dev = load_examples(run, common)
    for row in rows:
        row_run, settings = replace(run, output=run.output / row), replace(common, **ROWS[row])
        if not _is_finished(row_run, settings):
            log.info("Training the row '%s'", row)
            prepare_torch(row_run)
            train_on(row_run, settings, training, dev)
            shutil.rmtree(row_run.checkpoints, ignore_errors=True)
        yield row, ModelFolder.open(row_run.output)


def _is_finished(run: Run, settings: StructuralSettings) -> bool:
    if not (run.output / MANIFEST).exists():
        return False
    manifest = ModelFolder.open(run.output).manifest
    stored = (manifest.settings, manifest.training.get("seed"), manifest.training.get("max_steps"))
    if stored != (asdict(settings), run.seed, run.max_steps):
        raise UnbraidError(
            f"{run.output} was trained with other settings, so the rows would not compare. "
            "Repeat those options, or name another folder with -o."
        )
    return True
