"""Requests, the open ones and their answers, against model labels of community chat."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from unbraid.corpora.communities import ENGLISH_COMMUNITIES
from unbraid.corpora.requests import RequestLog, labelled_twice, load_community
from unbraid.engine.pipeline import Pipeline
from unbraid.metrics.predicting import with_cached_vectors
from unbraid.metrics.requests import Found, Listing, judge_rows, predict_requests, score_requests
from unbraid.models.base import Model
from unbraid.models.heads.requests.scene import person
from unbraid.outputs.tables import Row, Table
from unbraid.research.evaluation.registry import Request

COLUMNS = {
    f"{name}_{measure}": f"{heading} {letter}" if letter == "P" else letter
    for name, heading in (("request", "Requests"), ("open", "Open"), ("answer", "Answers"))
    for measure, letter in (("precision", "P"), ("recall", "R"), ("f1", "F1"))
}
_BANDS = (0, 0.4, 0.6, 0.8, 1.001)
_RULE_REACH = 5


def evaluate(request: Request) -> list[Table]:
    request.refuse("predictions", "save_predictions", "without_mentions")
    communities = {name: load_community(request.data, name, request.split) for name in ENGLISH_COMMUNITIES}
    logs = [log for its_logs in communities.values() for log in its_logs]
    listed = {name: _listings(model, logs) for name, model in request.load_models().items()}
    by_rule = [_by_question_mark(log) for log in logs]

    def rows(any_line: bool) -> list[Row]:
        models = [Row(name, score_requests(logs, each, any_line)) for name, each in listed.items()]
        return [*models, Row("question mark", score_requests(logs, by_rule, any_line), "rule")]

    name, first = next(iter(listed.items()))
    by_log = {log.name: listing for log, listing in zip(logs, first, strict=True)}
    parts = [
        Row(community, score_requests(its_logs, [by_log[log.name] for log in its_logs]), "group")
        for community, its_logs in communities.items()
    ]
    outcomes = [outcome for log in logs for outcome in log.requests.values()]
    notes = [
        f"{sum(len(log.messages) - log.first for log in logs):,} model-labelled messages: "
        f"{len(outcomes):,} requests, {sum(each.is_open for each in outcomes):,} of them open.",
        "A row that is no request counts against the open list and the answers too.",
        f"The rule: a question mark and four words make a request. Its answer is the first of the next "
        f"{_RULE_REACH} messages that is another person's and has none.",
    ]
    lenient = "A request is labelled on one line. Here another line of the same burst also counts."
    return [
        Table(
            "requests", f"Requests in English community chat, {request.split}", COLUMNS, rows(False), notes
        ),
        Table("any-line", "Any line of the burst", COLUMNS, rows(True), [lenient]),
        Table("communities", f"By community, {name}", COLUMNS, parts),
        _calibration(name, logs, first),
        *([_agreement(logs, listed)] if request.split == "dev" else []),
    ]


def _agreement(logs: Sequence[RequestLog], listed: Mapping[str, Sequence[Listing]]) -> Table:
    """What a second labelling scores against the first is about the most that the labels can show."""
    twice = list(labelled_twice(logs))
    parts, numbers = [part for part, _ in twice], {log.name: number for number, log in enumerate(logs)}
    rows = []
    for name, listings in listed.items():
        cut = [
            {at: found for at, found in listings[numbers[part.name]].items() if at < len(part.messages)}
            for part in parts
        ]
        rows.append(Row(name, score_requests(parts, cut)))
    second = [
        {at: Found(each.is_open, min(each.answers, default=None)) for at, each in labels.items()}
        for _, labels in twice
    ]
    rows.append(Row("second labelling", score_requests(parts, second), "group"))
    note = f"{sum(len(part.messages) - part.first for part in parts):,} messages, model-labelled twice."
    return Table("agreement", "Beside a second labelling", COLUMNS, rows, [note])


def _listings(model: Model, logs: Sequence[RequestLog]) -> list[Listing]:
    model = with_cached_vectors(model)
    return [predict_requests(list(Pipeline([model], ["threads"]).run(log.messages)), model) for log in logs]


def _by_question_mark(log: RequestLog) -> Listing:
    people = {at: m for at, m in enumerate(log.messages) if m.kind not in ("system", "bot")}
    listing = {}
    for at, message in people.items():
        if "?" in message.text and len(message.text.split()) >= 4:
            near = (later for later in range(at + 1, at + 1 + _RULE_REACH) if later in people)
            answers = (n for n in near if person(people[n]) != person(message) and "?" not in people[n].text)
            answer = next(answers, None)
            listing[at] = Found(answer is None, answer)
    return listing


def _calibration(name: str, logs: Sequence[RequestLog], listings: Sequence[Listing]) -> Table:
    judged, rows = judge_rows(logs, listings), []
    for low, high in pairwise(_BANDS):
        if band := [row for row in judged if low <= row.found.confidence < high]:
            scores = {
                "rows": len(band),
                "confidence": 100 * sum(row.found.confidence for row in band) / len(band),
                "right": 100 * sum(row.is_right for row in band) / len(band),
            }
            rows.append(Row(f"{low:.1f} to {high:.1f}", scores, "group"))
    columns = {"rows": "Rows", "confidence": "Mean confidence", "right": "Right"}
    return Table(
        "calibration",
        f"By confidence, {name}",
        columns,
        rows,
        ["Right: a request, and open or not as labelled."],
    )
