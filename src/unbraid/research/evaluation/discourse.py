"""Discourse parsing: stac, molweni and msdc."""

from unbraid.corpora import corpus_module, load_corpus
from unbraid.metrics.discourse import score_arcs, score_by_relation
from unbraid.metrics.predicting import UNLABELLED, predict_arcs
from unbraid.outputs.tables import Row, Table
from unbraid.research.evaluation.entrants import gather
from unbraid.research.evaluation.prediction_files import ARCS
from unbraid.research.evaluation.published import published
from unbraid.research.evaluation.registry import Request

RULES = ("previous", "previous-other", "random-matrix")
COLUMNS = {"link_f1": "Link F1", "link_f1_with_root": "Link F1 with root", "relation_f1": "Link+relation F1"}
RELATION_COLUMNS = {
    "arcs": "Arcs",
    "link_r": "Link R",
    "relation_p": "Link+relation P",
    "relation_r": "R",
    "relation_f1": "F1",
}


def evaluate(request: Request) -> list[Table]:
    request.refuse("without_mentions")
    dialogues = load_corpus(request.benchmark, request.data, request.split)
    name = f"{request.benchmark}-{request.split}"
    rows, breakdowns = [], []
    for entrant in gather(request, dialogues, predict_arcs, ARCS, RULES):
        scores = score_arcs(dialogues, entrant.predictions)
        if any(arc.relation != UNLABELLED for arcs in entrant.predictions for arc in arcs):
            by_relation = score_by_relation(dialogues, entrant.predictions)
            groups = [Row(relation, figures, "group") for relation, figures in by_relation.items()]
            breakdowns.append(
                Table(f"{name}-by-relation", f"{entrant.name}, by relation", RELATION_COLUMNS, groups)
            )
        else:
            del scores["relation_f1"]
        rows.append(Row(entrant.name, scores, entrant.kind))
    quoted, notes = published(request.benchmark, request.split)
    title = f"{request.benchmark} {request.split}: {len(dialogues):,} dialogues"
    notes.append(f"Data: {corpus_module(request.benchmark).CREDIT}.")
    return [Table(name, title, COLUMNS, rows + quoted, notes), *breakdowns]
