"""How well requests, their status and their answers are found."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from unbraid.answers.requests.finding import find_questions
from unbraid.core.message import AnalyzedMessage
from unbraid.corpora.requests import RequestLog
from unbraid.models.base import Model
from unbraid.models.heads.requests.scene import person


class Found(NamedTuple):
    is_open: bool
    answer: int | None = None
    confidence: float = 1.0


Listing = Mapping[int, Found]
"""By position in the log."""


class Judged(NamedTuple):
    found: Found
    is_request: bool
    is_right: bool
    """It is a request, and open or closed as labelled."""
    has_right_answer: bool


def predict_requests(records: Sequence[AnalyzedMessage], model: Model) -> Listing:
    """The labels end where the log does, so nothing is too recent to tell."""
    return {
        int(each.message.id): Found(
            each.status == "open", int(each.answer.id) if each.answer else None, each.confidence
        )
        for each in find_questions(records, model=model, wait_minutes=0)
    }


def judge_rows(
    logs: Sequence[RequestLog], listings: Sequence[Listing], any_line: bool = False
) -> list[Judged]:
    """With `any_line`, a row may stand for a request on another line of the same burst that no row has."""
    rows = []
    for log, listing in zip(logs, listings, strict=True):
        unclaimed = {at: outcome for at, outcome in log.requests.items() if at not in listing}
        for at in sorted(at for at in listing if at >= log.first):
            found, outcome = listing[at], log.requests.get(at)
            if outcome is None and any_line:
                outcome = next((unclaimed.pop(line) for line in _burst(log, at) if line in unclaimed), None)
            if outcome is None:
                rows.append(Judged(found, False, False, False))
                continue
            lines = [] if found.answer is None else _burst(log, found.answer) if any_line else [found.answer]
            rows.append(
                Judged(
                    found, True, outcome.is_open == found.is_open, not set(lines).isdisjoint(outcome.answers)
                )
            )
    return rows


def score_requests(
    logs: Sequence[RequestLog], listings: Sequence[Listing], any_line: bool = False
) -> dict[str, float]:
    """In percent. A row that is no request counts against the open list and the answers too."""
    rows = judge_rows(logs, listings, any_line)
    outcomes = [outcome for log in logs for outcome in log.requests.values()]
    lists = {
        "request": ([row.is_request for row in rows], len(outcomes)),
        "open": ([row.is_right for row in rows if row.found.is_open], sum(each.is_open for each in outcomes)),
        "answer": (
            [row.has_right_answer for row in rows if row.found.answer is not None],
            sum(bool(each.answers) for each in outcomes),
        ),
    }
    scores = {}
    for name, (listed, wanted) in lists.items():
        scores[f"{name}_precision"] = 100 * sum(listed) / max(len(listed), 1)
        scores[f"{name}_recall"] = 100 * sum(listed) / max(wanted, 1)
        scores[f"{name}_f1"] = 200 * sum(listed) / max(len(listed) + wanted, 1)
    return scores


def _burst(log: RequestLog, at: int) -> list[int]:
    """The lines that its writer posted in a row with it, each labelled as continuing the one before."""

    def continues(line: int) -> bool:
        return log.parents.get(line) == line - 1 and person(log.messages[line]) == person(
            log.messages[line - 1]
        )

    start = stop = at
    while continues(start):
        start -= 1
    while continues(stop + 1):
        stop += 1
    return list(range(start, stop + 1))
