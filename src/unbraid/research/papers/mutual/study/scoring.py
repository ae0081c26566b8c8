"""Predictions for the paper's four corpora, and their rows in a table."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.stats import ttest_rel

from unbraid.core.errors import UnbraidError
from unbraid.core.message import Message
from unbraid.corpora.labelled import Arc, Dialogue
from unbraid.metrics.discourse import score_arcs
from unbraid.metrics.predicting import UNLABELLED, predict_arcs, predict_boundaries
from unbraid.metrics.segments import score_segments
from unbraid.models.rules import RULES
from unbraid.outputs.tables import Row, Score
from unbraid.research.papers.mutual.decoding import DialogueModel
from unbraid.research.papers.mutual.dialogues import load_corpus

PARSED, SEGMENTED = ("stac", "molweni"), ("doc2dial", "tiage")
COLUMNS = {
    "stac_link_f1": "STAC F1",
    "molweni_link_f1": "Molweni F1",
    "doc2dial_pk": "Doc2Dial Pk",
    "doc2dial_window_diff": "WD",
    "tiage_pk": "TIAGE Pk",
    "tiage_window_diff": "WD",
}
ROOT_COLUMNS = {"stac_link_f1_with_root": "STAC F1 with root", "molweni_link_f1_with_root": "Molweni"}

Predictions = dict[str, list[list[int]]]
"""For each corpus and dialogue: every unit's parent where the corpus is parsed, else the boundaries."""


class Benchmarks:
    def __init__(self, data: Path, split: str, corpora: Sequence[str] | None = None) -> None:
        known = PARSED + SEGMENTED
        if unknown := [name for name in corpora or () if name not in known]:
            raise UnbraidError(f"There is no corpus '{unknown[0]}'. Choose from: {', '.join(known)}.")
        self.split = split
        self.dialogues = {name: load_corpus(data, name, split) for name in corpora or known}

    def predict(self, corpus: str, predict: Callable[[Sequence[Message]], Sequence[int]]) -> list[list[int]]:
        return [
            [int(each) for each in predict(dialogue.messages)] if len(dialogue.messages) > 1 else []
            for dialogue in self.dialogues[corpus]
        ]

    def predictions_of(self, model: DialogueModel) -> Predictions:
        def tree(messages: Sequence[Message]) -> list[int]:
            return model.best_tree(model.arc_strengths(messages)).tolist()

        return {
            name: self.predict(name, tree if name in PARSED else model.boundaries) for name in self.dialogues
        }

    def scores(self, predictions: Predictions) -> dict[str, float]:
        return {
            f"{name}_{metric}": value
            for name, predicted in predictions.items()
            for metric, value in score(name, self.dialogues[name], predicted).items()
        }

    def row(self, name: str, runs: Sequence[Predictions]) -> Row:
        """The mean over the runs of several seeds."""
        return Row(name, {key: float(np.mean(values)) for key, values in self._by_measure(runs).items()})

    def range_row(self, name: str, runs: Sequence[Predictions]) -> Row:
        return Row(name, {key: (min(values), max(values)) for key, values in self._by_measure(runs).items()})

    def significance(self, name: str, runs: Sequence[Predictions], baselines: Sequence[Predictions]) -> Row:
        """Two-sided p-values of a paired t-test over dialogues, each scored as its mean over the runs."""
        values: dict[str, Score] = {}
        for corpus in runs[0].keys() & baselines[0].keys():
            ours, theirs = (self._by_dialogue(corpus, each) for each in (runs, baselines))
            for metric in ours:
                if (key := f"{corpus}_{metric}") in COLUMNS:
                    differs = np.ptp(np.subtract(ours[metric], theirs[metric])) > 1e-9
                    values[key] = float(ttest_rel(ours[metric], theirs[metric]).pvalue) if differs else 1.0
        return Row(name, dict(sorted(values.items())))

    def rule_rows(self) -> list[Row]:
        rows = []
        for rule in ("previous", "previous-other", "no-boundary", "random-matrix"):
            model, scores = RULES[rule](), dict[str, Score]()
            for name, dialogues in self.dialogues.items():
                found = {}
                if name in PARSED and "relations" in model.tasks:
                    found = score_arcs(dialogues, predict_arcs(model, dialogues))
                elif name in SEGMENTED and "topics" in model.tasks:
                    found = score_segments(dialogues, predict_boundaries(model, dialogues))
                scores |= {f"{name}_{metric}": found[metric] for metric in found if metric != "relation_f1"}
            rows.append(Row(rule, scores, "rule"))
        return rows

    def _by_measure(self, runs: Sequence[Predictions]) -> dict[str, list[float]]:
        scores = [self.scores(run) for run in runs]
        return {key: [each[key] for each in scores] for key in scores[0]}

    def _by_dialogue(self, corpus: str, runs: Sequence[Predictions]) -> dict[str, list[float]]:
        scores = [
            [score(corpus, [dialogue], [run[corpus][index]]) for run in runs]
            for index, dialogue in enumerate(self.dialogues[corpus])
        ]
        return {key: [float(np.mean([run[key] for run in each])) for each in scores] for key in scores[0][0]}


def score(corpus: str, dialogues: Sequence[Dialogue], predicted: Sequence[Sequence[int]]) -> dict[str, float]:
    if corpus not in PARSED:
        return score_segments(dialogues, predicted)
    scores = score_arcs(dialogues, [arcs_of(parents) for parents in predicted])
    return {metric: scores[metric] for metric in ("link_f1", "link_f1_with_root")}


def arcs_of(parents: Sequence[int]) -> list[Arc]:
    return [Arc(int(head), unit, UNLABELLED) for unit, head in enumerate(parents) if head >= 0]


def published(name: str, *figures: float | None) -> Row:
    """A row of the paper, in the order of `COLUMNS`."""
    scores = {key: figure for key, figure in zip(COLUMNS, figures, strict=False) if figure is not None}
    return Row(name, scores, "published")
