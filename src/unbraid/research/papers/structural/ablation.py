"""Table 3: the network with parts left out or changed, every row on the same batches and schedule."""

import logging
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from statistics import fmean

import numpy as np

from unbraid.core.errors import UnbraidError
from unbraid.core.files import open_output
from unbraid.corpora import irc
from unbraid.corpora.files import check_split
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.predicting import predict_linkings
from unbraid.models.folder import MANIFEST, ModelFolder, check_destination
from unbraid.outputs.tables import Row, Table
from unbraid.research.evaluation.prediction_files import (
    LINKS,
    read_predictions,
    write_graph,
    write_predictions,
)
from unbraid.research.evaluation.registry import Request
from unbraid.research.evaluation.threads import COLUMNS, thread_table
from unbraid.research.papers.structural.examples import Examples
from unbraid.research.papers.structural.gains import gain_table
from unbraid.research.papers.structural.model import load, stored_settings
from unbraid.research.papers.structural.recipe import load_examples, settings_of, train_on
from unbraid.research.papers.structural.settings import RECIPES, ROWS, StructuralSettings
from unbraid.research.papers.structural.tuning import TRIAL_STEPS
from unbraid.research.papers.structural.vector_store import VectorStore
from unbraid.training.fitting.run import Run

log = logging.getLogger(__name__)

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


def ablate(
    run: Run, rows: Sequence[str], seeds: int = 1, split: str = "dev", start_weight: float = 1.0
) -> list[Table]:
    """Train each row with each seed, choosing its weights on dev, and score it on `split`."""
    _check(run, rows, split)
    if not 0 < start_weight < np.inf:
        raise UnbraidError(f"--start-weight {start_weight}: give a number above 0.")
    logs = irc.load(run.data, split)
    if run.max_steps is not None and run.max_steps <= TRIAL_STEPS:
        logs = [_first_labelled(logs[0], run.max_steps)]
    trainer = _Trainer(run, split, logs, start_weight)
    files: dict[str, list[Path]] = {row: [] for row in rows}
    for seed in range(run.seed, run.seed + seeds):
        for row, paths in files.items():
            paths.append(trainer.predictions(row, seed))

    every = [path for paths in files.values() for path in paths]
    table = thread_table(Request("irc", run.data, split, predictions=every), logs)
    names = {str(path): path.name.removesuffix(trainer.suffix) for path in every}
    table = replace(
        table, name="ablation", rows=[replace(r, name=names.get(r.name, r.name)) for r in table.rows]
    )
    runs = {row: [read_predictions(path, LINKS, logs, {}) for path in paths] for row, paths in files.items()}
    tables = [_with_table_3(table, list(files)) if split == "dev" else table, gain_table(logs, runs)]
    if seeds > 1:
        tables.append(_means(table, {row: [names[str(path)] for path in files[row]] for row in files}))
    return [table for table in tables if table.rows]


def _check(run: Run, rows: Sequence[str], split: str) -> None:
    if run.recipe not in RECIPES:
        raise UnbraidError(f"There is no ablation of '{run.recipe}'. Choose one of: {', '.join(RECIPES)}.")
    check_split("the ablation", split, ("dev", "test"))
    for row in rows:
        if row not in ROWS:
            raise UnbraidError(f"There is no row '{row}'. Choose from: {', '.join(ROWS)}.")
        check_destination(run.output / row)


def _with_table_3(table: Table, rows: Sequence[str]) -> Table:
    quoted = [
        Row(row, dict(zip(_MEASURES, _PUBLISHED[row], strict=True)), "published")
        for row in rows
        if row in _PUBLISHED
    ]
    ours = [row for row in table.rows if row.kind != "published"]
    notes = ["* As published by Ma et al. 2022, Table 3.", f"Data: {irc.CREDIT}."]
    return replace(table, rows=ours + quoted, notes=notes)


def _means(table: Table, members: Mapping[str, Sequence[str]]) -> Table:
    scores = {row.name: row.scores for row in table.rows}
    rows = []
    for row, names in members.items():
        each = {key: np.array([scores[name][key] for name in names]).tolist() for key in COLUMNS}
        ranges = {f"{key}_range": (min(each[key]), max(each[key])) for key in ("link_f1", "exact_f1")}
        rows.append(Row(row, {**{key: fmean(values) for key, values in each.items()}, **ranges}))
    more = {"link_f1_range": "Link F1 range", "exact_f1_range": "Exact F1 range"}
    return Table("means", "Mean over the seeds", COLUMNS, rows, more_columns=more)


class _Trainer:
    """Models and predictions are kept under the run's output, and what is finished is not done again."""

    def __init__(self, run: Run, split: str, logs: Sequence[TangledLog], start_weight: float) -> None:
        self.run, self.common, self.start_weight = run, settings_of(run), start_weight
        self.suffix = f".{split}.jsonl" if start_weight == 1 else f".start-{start_weight}.{split}.jsonl"
        self.scored = Examples(split, logs, self.common)
        self._stores: dict[str, VectorStore] = {}

    def predictions(self, row: str, seed: int) -> Path:
        name = row if seed == self.run.seed else f"{row}-seed-{seed}"
        run, settings = (
            replace(self.run, output=self.run.output / name, seed=seed),
            replace(self.common, **ROWS[row]),
        )
        if not _is_finished(run, settings):
            log.info("Training the row '%s'", name)
            train_on(run, settings, *self._examples, self._store(settings))
            shutil.rmtree(run.checkpoints, ignore_errors=True)
        path = self.run.output / (name + self.suffix)
        if not path.exists() or path.stat().st_mtime < (run.output / MANIFEST).stat().st_mtime:
            self._predict(ModelFolder.open(run.output), self._store(settings), path)
        return path

    def _predict(self, folder: ModelFolder, store: VectorStore | None, path: Path) -> None:
        model, scored = load(folder, self.run.device), self.scored
        model.start_weight = self.start_weight
        if store:
            probabilities = store.predict(model.network, scored, np.arange(len(scored))).numpy()
            linkings = scored.linkings(model.weigh_starts(probabilities))
        else:
            linkings = predict_linkings(model, scored.logs)
        with open_output(path.with_suffix(".txt")) as file:
            write_graph(file, scored.logs, linkings, reply_first=True)
        with open_output(path) as file:
            about = {"benchmark": "irc", "split": scored.split, "model": folder.path.name}
            write_predictions(file, LINKS, scored.logs, linkings, about)

    @cached_property
    def _examples(self) -> tuple[Examples, Examples]:
        return load_examples(self.run, self.common)

    def _store(self, settings: StructuralSettings) -> VectorStore | None:
        """All rows and seeds with one way of pooling share an encoder."""
        if settings.tuning_epochs and settings.pooling not in self._stores:
            folder = self.run.output / f"vectors-{settings.pooling}"
            self._stores[settings.pooling] = VectorStore(folder, self.run, settings, *self._examples)
        return self._stores.get(settings.pooling)


def _first_labelled(whole: TangledLog, count: int) -> TangledLog:
    kept = sorted(whole.parents)[:count]
    return replace(
        whole, threads={at: whole.threads[at] for at in kept}, parents={at: whole.parents[at] for at in kept}
    )


def _is_finished(run: Run, settings: StructuralSettings) -> bool:
    if not (run.output / MANIFEST).exists():
        return False
    folder = ModelFolder.open(run.output)
    manifest = folder.manifest
    stored = (stored_settings(folder), manifest.training.get("seed"), manifest.training.get("max_steps"))
    if stored != (settings, run.seed, run.max_steps):
        raise UnbraidError(
            f"{run.output} was trained with other settings, so the rows would not compare. "
            "Repeat those options, or name another folder with -o."
        )
    return True
