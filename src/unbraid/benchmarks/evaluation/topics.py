"""Topic segmentation: tiage, doc2dial, dialseg711 and qmsum."""

from statistics import fmean

from unbraid.benchmarks.corpora import corpus_module, load_corpus
from unbraid.benchmarks.evaluation.entrants import gather
from unbraid.benchmarks.metrics.segments import score_segments
from unbraid.benchmarks.predicting import predict_boundaries
from unbraid.benchmarks.prediction_files import BOUNDARIES
from unbraid.benchmarks.published import published
from unbraid.benchmarks.registry import Request
from unbraid.benchmarks.tables import Row, Table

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
    notes.append(f"Data: {corpus_module(request.benchmark).CREDIT}.")
    title = f"{request.benchmark} {request.split}: {len(dialogues):,} dialogues"
    return [Table(f"{request.benchmark}-{request.split}", title, COLUMNS, rows + quoted, notes)]
