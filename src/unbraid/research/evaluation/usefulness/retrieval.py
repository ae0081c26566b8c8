"""Ask each question of an index of the logs: how much of its conversation comes back within a budget?"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product

import numpy as np

from unbraid.answers.chunks.limits import token_counter
from unbraid.core.arrays import Floats
from unbraid.corpora import irc, load_corpus
from unbraid.encoders.vector_cache import embed
from unbraid.metrics.bootstrap import percentile_interval
from unbraid.models.base import Model
from unbraid.outputs.tables import Row, Score, Table
from unbraid.research.evaluation.registry import Request
from unbraid.research.evaluation.usefulness.collection import BUDGETS, RETRIEVERS, Collection
from unbraid.research.evaluation.usefulness.records import predicted_records
from unbraid.research.evaluation.usefulness.search import Entry

SIZES = (128, 256, 512, 1024)
OVERLAPS = (0.5, 0.75, 0.9)
GAP_MINUTES = (2, 5, 15)
GOLD = "gold threads"
CELLS = list(product(range(len(RETRIEVERS)), range(len(BUDGETS))))

Setting = tuple[float, ...]
Cutting = Callable[..., list[Entry]]
"""Takes the name of a split, then a setting."""


def evaluate(request: Request) -> list[Table]:
    request.refuse("predictions", "save_predictions", "without_mentions")
    logs = {split: load_corpus("irc", request.data, split) for split in {"dev", request.split}}
    count = token_counter()
    indexes = {split: Collection(its_logs, count, embed) for split, its_logs in logs.items()}

    def tuned(cutting: Cutting, *choices: Sequence[float]) -> tuple[Floats, list[Setting]]:
        """For each retriever and budget, the recalls of the setting that is best on dev, and it."""
        recalls = cache(lambda split, setting: indexes[split].recalls(cutting(split, *setting)))
        best = [max(product(*choices), key=lambda s: recalls("dev", s)[cell].mean()) for cell in CELLS]
        return np.array([recalls(request.split, s)[cell] for cell, s in zip(CELLS, best, strict=True)]), best

    def by_model(model: Model) -> Cutting:
        records = {split: [r for log in logs[split] for r in predicted_records(model, log)] for split in logs}
        return lambda split, size: indexes[split].chunks(records[split], size)

    baselines = {
        "single messages": tuned(lambda split: indexes[split].single_messages()),
        "fixed windows": tuned(lambda split, *setting: indexes[split].windows(*setting), SIZES, OVERLAPS),
        "time-gap sessions": tuned(
            lambda split, *setting: indexes[split].sessions(*setting), SIZES, GAP_MINUTES
        ),
    }
    models = {name: tuned(by_model(model), SIZES) for name, model in request.load_models().items()}
    gold = tuned(lambda split, size: indexes[split].chunks(indexes[split].gold, size), SIZES)
    everyone = {**baselines, **models, GOLD: gold}

    columns = {_key(cell): f"{RETRIEVERS[cell[0]]} {BUDGETS[cell[1]]}" for cell in CELLS}
    recall_rows = [
        *(Row(name, _percent(recalls), "rule") for name, (recalls, _) in baselines.items()),
        *(Row(name, _percent(recalls)) for name, (recalls, _) in models.items()),
        Row(GOLD, _percent(gold[0]), "group"),
    ]
    floors = np.array([recalls for recalls, _ in baselines.values()])
    closed_rows = [row for name in models for row in _closed_rows(name, floors, models[name][0], gold[0])]
    notes = [
        f"{len(indexes[request.split].queries)} questions. A column is a retriever and a budget in tokens.",
        "Chosen on dev for each column (tokens a passage / overlap or minutes of silence):",
        *(f"{name}: {_settings(best)}" for name, (_, best) in everyone.items() if best[0]),
        irc.CREDIT,
    ]
    title = f"Percent of a question's conversation retrieved, IRC {request.split}"
    closed_title = "Percent of the distance closed, from the best baseline to the gold threads"
    return [
        Table("recall", title, columns, recall_rows, notes),
        Table("closed", closed_title, columns, closed_rows),
    ]


def distance_closed(baselines: Floats, ours: Floats, gold: Floats) -> Floats:
    """In percent. The last axis is the queries, and the first of `baselines` tells them apart."""
    floor = baselines.mean(axis=-1).max(axis=0)
    return 100 * (ours.mean(axis=-1) - floor) / (gold.mean(axis=-1) - floor)


def _closed_rows(name: str, baselines: Floats, ours: Floats, gold: Floats) -> list[Row]:
    def interval(cell: int) -> tuple[float, float]:
        parts = baselines[:, cell], ours[cell], gold[cell]
        return percentile_interval(
            lambda drawn: float(distance_closed(*(part[..., drawn] for part in parts))), ours.shape[-1]
        )

    intervals = {_key(cell): interval(index) for index, cell in enumerate(CELLS)}
    return [
        Row(name, _cells(distance_closed(baselines, ours, gold))),
        Row("95% interval", intervals, "group"),
    ]


def _key(cell: tuple[int, int]) -> str:
    return f"{RETRIEVERS[cell[0]].lower()}_{BUDGETS[cell[1]]}"


def _cells(values: Floats) -> dict[str, Score]:
    return dict(zip(map(_key, CELLS), values.tolist(), strict=True))


def _percent(recalls: Floats) -> dict[str, Score]:
    return _cells(100 * recalls.mean(axis=1))


def _settings(settings: Sequence[Setting]) -> str:
    return ", ".join("/".join(map(str, setting)) for setting in settings)
