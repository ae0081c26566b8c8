"""Several models' links for the same logs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from unbraid.core.errors import UnbraidError
from unbraid.corpora import TANGLED, load_corpus
from unbraid.corpora.labelled import TangledLog
from unbraid.corpora.mentions import without_mentions
from unbraid.metrics.predicting import predict_linkings
from unbraid.research.evaluation.entrants import gather
from unbraid.research.evaluation.prediction_files import LINKS
from unbraid.research.evaluation.registry import Request


@dataclass(frozen=True)
class Comparison:
    name: str
    logs: Sequence[TangledLog]
    """With their mentions, whatever the models saw."""
    predicted: dict[str, list[dict[int, list[int]]]]
    """For each source, in the order named, its links in each log."""


def compare(sources: Sequence[str], request: Request, *, needs_links: bool = True) -> Comparison:
    """A source is a file of predictions if there is such a file, and otherwise a model."""
    if request.benchmark not in TANGLED:
        raise UnbraidError(f"This study is of threads. Choose a corpus from: {', '.join(TANGLED)}.")
    logs = load_corpus(request.benchmark, request.data, request.split)
    if needs_links and not all(log.parents for log in logs):
        raise UnbraidError(f"This study needs reply labels, which {request.benchmark} lacks. Use irc.")
    names = {source: str(Path(source)) if Path(source).is_file() else source for source in sources}
    request = replace(
        request,
        models=[source for source in names if not Path(source).is_file()],
        predictions=[Path(source) for source in names if Path(source).is_file()],
    )
    seen = [without_mentions(log) for log in logs] if request.without_mentions else logs
    linkings = {
        each.name: each.predictions for each in gather(request, seen, predict_linkings, LINKS, rules=())
    }
    predicted = {source: [linking.parents for linking in linkings[name]] for source, name in names.items()}
    suffix = " without mentions" if request.without_mentions else ""
    return Comparison(f"{request.benchmark} {request.split}{suffix}", logs, predicted)
