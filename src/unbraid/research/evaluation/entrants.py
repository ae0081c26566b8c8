"""Whose predictions a table compares: the models and files that were named, then the trivial rules."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from unbraid.core.errors import UnbraidError
from unbraid.core.files import open_output
from unbraid.models.base import Model
from unbraid.models.rules import RULES
from unbraid.research.evaluation.prediction_files import (
    LINKS,
    Codec,
    Items,
    read_predictions,
    write_graph,
    write_predictions,
)
from unbraid.research.evaluation.registry import Request

P = TypeVar("P")


@dataclass(frozen=True)
class Entrant(Generic[P]):
    name: str
    kind: Literal["model", "rule"]
    predictions: list[P]


def gather(
    request: Request,
    items: Items,
    predict: Callable[[Model, Any], list[P]],
    codec: Codec[P],
    rules: Sequence[str],
    models: Mapping[str, Model] | None = None,
) -> list[Entrant[P]]:
    """`models` stand in for those of the request, where the caller has loaded them already."""
    about = {
        "benchmark": request.benchmark,
        "split": request.split,
        "without_mentions": request.without_mentions,
    }
    target = request.save_predictions
    if target and (len(request.models) > 1 or request.predictions):
        raise UnbraidError("--save-predictions saves one model's. Name one --model, and no --predictions.")

    # Whatever can fail does so before a slow model runs.
    files = [
        Entrant(str(path), "model", read_predictions(path, codec, items, about))
        for path in request.predictions
    ]
    entrants: list[Entrant[P]] = []
    for name, model in (request.load_models() if models is None else models).items():
        with open_output(target) if target else nullcontext() as file:
            predictions = predict(model, items)
            if file and target and target.suffix == ".txt" and codec.key == LINKS.key:
                write_graph(file, items, predictions)
            elif file:
                write_predictions(file, codec, items, predictions, about | {"model": name})
        entrants.append(Entrant(name, "model", predictions))
    unnamed_rules = (rule for rule in rules if rule not in request.models)
    return entrants + files + [Entrant(rule, "rule", predict(RULES[rule](), items)) for rule in unnamed_rules]
