"""Disentanglement, on any corpus of tangled chat."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from unbraid.corpora import corpus_module, load_corpus
from unbraid.corpora.labelled import TangledLog
from unbraid.corpora.mentions import without_mentions
from unbraid.metrics.bootstrap import f1_intervals
from unbraid.metrics.parents import (
    addressed_replies,
    calibration_error,
    chosen_parent,
    confident_half_accuracy,
    parent_hits,
    replies_to_others,
    thread_hits,
)
from unbraid.metrics.predicting import Linking, predict_linkings
from unbraid.metrics.threads import Parents, score_threads
from unbraid.models.base import Model
from unbraid.outputs.tables import Row, Score, Table
from unbraid.research.evaluation.entrants import gather
from unbraid.research.evaluation.prediction_files import LINKS
from unbraid.research.evaluation.published import published
from unbraid.research.evaluation.registry import Request

RULES = ("previous", "previous-other", "time-gap")
COLUMNS = {
    "link_p": "Link P",
    "link_r": "Link R",
    "link_f1": "Link F1",
    "vi": "VI",
    "ari": "ARI",
    "one_to_one": "1-1",
    "local_3": "Local-3",
    "shen_f1": "Shen F1",
    "exact_p": "Exact P",
    "exact_r": "Exact R",
    "exact_f1": "Exact F1",
}
MORE_COLUMNS = {
    "link_f1_interval": "Link F1 95%",
    "exact_f1_interval": "Exact F1 95%",
    "parent_accuracy": "Parent acc.",
    "thread_accuracy": "Thread acc.",
    "reply_accuracy": "Reply acc.",
    "other_accuracy": "To others",
    "confident_half": "Surest half",
    "ece": "ECE",
}


def evaluate(request: Request) -> list[Table]:
    return [thread_table(request, load_corpus(request.benchmark, request.data, request.split))]


def thread_table(
    request: Request, logs: Sequence[TangledLog], models: Mapping[str, Model] | None = None
) -> Table:
    replies = [addressed_replies(log) for log in logs]
    name = f"{request.benchmark} {request.split}"
    quoted, notes = published(request.benchmark, request.split)
    if request.without_mentions:
        logs = [without_mentions(log) for log in logs]
        name, quoted, notes = f"{name} without mentions", [], []
    rows = [
        Row(entrant.name, _scores(logs, entrant.predictions, replies), entrant.kind)
        for entrant in gather(request, logs, predict_linkings, LINKS, RULES, models)
    ]
    if count := sum(map(len, replies)):
        notes.append(f"Reply acc. is over the {count:,} messages that named their parent's author.")
    notes.append(f"Data: {corpus_module(request.benchmark).CREDIT}.")
    title = f"{name}: {sum(len(log.threads) for log in logs):,} labelled messages"
    return Table(name.replace(" ", "-"), title, COLUMNS, rows + quoted, notes, MORE_COLUMNS)


def _scores(
    logs: Sequence[TangledLog], linkings: Sequence[Linking], replies: Sequence[Parents]
) -> dict[str, Score]:
    predicted = [linking.parents for linking in linkings]
    scores: dict[str, Score] = {**score_threads(logs, predicted), **f1_intervals(logs, predicted)}
    if not all(log.parents for log in logs):
        in_thread = [hit for hits in map(thread_hits, logs, predicted) for hit in hits.values()]
        return scores | {"thread_accuracy": 100 * fmean(in_thread)}

    hits = [hit for each in map(parent_hits, logs, predicted) for hit in each.values()]
    scores["parent_accuracy"] = 100 * fmean(hits)
    for key, subsets in {
        "reply_accuracy": replies,
        "other_accuracy": [*map(replies_to_others, logs)],
    }.items():
        reply_hits = [
            chosen_parent(parents, reply) in gold
            for parents, subset in zip(predicted, subsets, strict=True)
            for reply, gold in subset.items()
        ]
        if reply_hits:
            scores[key] = 100 * fmean(reply_hits)
    confidence = [
        linking.confidence[position]
        for log, linking in zip(logs, linkings, strict=True)
        for position in log.parents
        if position in linking.confidence
    ]
    # A rule is equally sure of everything.
    if len(confidence) == len(hits) and len(set(confidence)) > 1:
        scores["confident_half"] = confident_half_accuracy(confidence, hits)
        scores["ece"] = calibration_error(confidence, hits)
    return scores
