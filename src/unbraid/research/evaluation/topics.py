"""Topic segmentation: tiage, doc2dial, dialseg711, qmsum and long-threads."""

from statistics import fmean

from unbraid.corpora import corpus_module, load_corpus
from unbraid.metrics.predicting import predict_boundaries
from unbraid.metrics.segments import score_segments
from unbraid.models.loading import open_folder
from unbraid.models.rules import RULES as ALL_RULES
from unbraid.outputs.tables import Row, Table
from unbraid.research.evaluation.entrants import gather
from unbraid.research.evaluation.prediction_files import BOUNDARIES
from unbraid.research.evaluation.published import published
from unbraid.research.evaluation.registry import Request

RULES = ("no-boundary", "evenly-spaced", "every-fourth", "random-matrix")
COLUMNS = {"pk": "Pk", "window_diff": "WindowDiff", "topics": "Topics"}


def evaluate(request: Request) -> list[Table]:
    request.refuse("without_mentions")
    dialogues = load_corpus(request.benchmark, request.data, request.split)
    rows = []
    for entrant in gather(request, dialogues, predict_boundaries, BOUNDARIES, RULES):
        topics = fmean(len({0, *boundaries}) for boundaries in entrant.predictions)
        scores = score_segments(dialogues, entrant.predictions) | {"topics": topics}
        rows.append(Row(entrant.name, scores, entrant.kind))
    quoted, notes = published(request.benchmark, request.split)
    gold_topics = fmean(len(dialogue.boundaries) + 1 for dialogue in dialogues)
    notes.append(
        f"Pk and WindowDiff are errors: lower is better. The labels have {gold_topics:.2f} topics a dialogue."
    )
    if request.benchmark == "dialseg711":  # It has no training part, yet the mutual paper pretrains on it.
        seen = [name for name in request.models if _was_trained_on(name, request.benchmark)]
        notes += [f"{name} is scored on seen data: it was trained on this text." for name in seen]
    notes.append(f"Data: {corpus_module(request.benchmark).CREDIT}.")
    title = f"{request.benchmark} {request.split}: {len(dialogues):,} dialogues"
    return [Table(f"{request.benchmark}-{request.split}", title, COLUMNS, rows + quoted, notes)]


def _was_trained_on(model: str, corpus: str) -> bool:
    return model not in ALL_RULES and corpus in open_folder(model).manifest.training_data
