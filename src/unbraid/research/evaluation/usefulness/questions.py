"""Of the questions listed as having no reply from anyone else, how many truly have none?"""

from collections.abc import Callable, Sequence
from functools import partial

from scipy.stats import binomtest

from unbraid.answers.requests.finding import find_questions
from unbraid.core.message import AnalyzedMessage
from unbraid.corpora import irc, load_corpus
from unbraid.corpora.labelled import TangledLog
from unbraid.metrics.predicting import with_cached_vectors
from unbraid.models.base import Model
from unbraid.models.heads.requests.scene import person
from unbraid.outputs.tables import Row, Score, Table
from unbraid.research.evaluation.registry import Request
from unbraid.research.evaluation.usefulness.records import gold_records, predicted_records
from unbraid.text.mentions import NOBODY, find_mentions

LAST_LINES = 40
"""Left out for every entrant, because a reply could lie past the end of the labels."""
COLUMNS = {
    "listed": "Listed",
    "precision": "Precision",
    "precision_interval": "95%",
    "recall": "Recall",
    "f1": "F1",
}

Listing = list[set[int]]
"""For each log, the positions of the questions listed."""


def evaluate(request: Request) -> list[Table]:
    request.refuse("predictions", "save_predictions", "without_mentions")
    logs, dev = (load_corpus("irc", request.data, split) for split in (request.split, "dev"))
    wanted = [silent_questions(gold_records(log)) for log in logs]
    rows = []
    for name, model in request.load_models().items():
        listed = [silent_questions(predicted_records(model, log), with_cached_vectors(model)) for log in logs]
        rows.append(Row(name, score(logs, listed, wanted)))

    wanted_on_dev = [silent_questions(gold_records(log)) for log in dev]
    for label, rule, sizes in (
        ("nobody names the asker in {} lines", partial(_by_rule, by_name=True), (5, 10, 20, 40, 80)),
        ("nobody else speaks within {} line(s)", partial(_by_rule, by_name=False), (1, 2, 3, 5)),
    ):
        size = _best_size(rule, sizes, dev, wanted_on_dev)
        rows.append(Row(label.format(size), score(logs, [rule(log, size) for log in logs], wanted), "rule"))
    total = sum(len(_scored(log, positions)) for log, positions in zip(logs, wanted, strict=True))
    notes = [
        "Precision: the share of those listed from which no other person's message descends by gold links.",
        f"Recall: the share of the {total} requests that lite finds without a reply, given the gold links.",
        "The rules use no threads. Their sizes are those with the best F1 on dev.",
        irc.CREDIT,
    ]
    return [Table("questions", f"Questions without a reply, IRC {request.split}", COLUMNS, rows, notes)]


def silent_questions(records: Sequence[AnalyzedMessage], model: Model | str = "lite") -> set[int]:
    return {
        int(q.message.id)
        for q in find_questions(records, model=model)
        if q.status == "open" and not q.replies
    }


def has_reply(log: TangledLog, question: int) -> bool:
    """Whether another person replies to the question, or to anything that descends from it."""
    descendants = {question}
    for position in range(question + 1, max(log.parents) + 1):
        if descendants.intersection(log.parents.get(position, ())):
            message = log.messages[position]
            if message.kind not in ("system", "bot") and person(message) != person(log.messages[question]):
                return True
            descendants.add(position)
    return False


def is_scored(log: TangledLog, position: int) -> bool:
    return position in log.parents and position <= max(log.parents) - LAST_LINES


def score(logs: Sequence[TangledLog], listed: Listing, wanted: Listing) -> dict[str, Score]:
    count = right = found = total = 0
    for log, its_listed, its_wanted in zip(logs, listed, wanted, strict=True):
        positions, targets = _scored(log, its_listed), _scored(log, its_wanted)
        count += len(positions)
        right += sum(not has_reply(log, position) for position in positions)
        found += len(positions & targets)
        total += len(targets)
    if not count:
        return {"listed": 0, "recall": 0.0, "f1": 0.0}
    precision, recall = 100 * right / count, 100 * found / max(total, 1)
    low, high = binomtest(right, count).proportion_ci(method="wilson")
    return {
        "listed": count,
        "precision": precision,
        "precision_interval": (100 * low, 100 * high),
        "recall": recall,
        "f1": 2 * precision * recall / (precision + recall or 1),
    }


def _scored(log: TangledLog, positions: set[int]) -> set[int]:
    return {position for position in positions if is_scored(log, position)}


def _best_size(
    rule: Callable[[TangledLog, int], set[int]], sizes: Sequence[int], logs: list[TangledLog], wanted: Listing
) -> int:
    return max(sizes, key=lambda size: score(logs, [rule(log, size) for log in logs], wanted)["f1"])


def _by_rule(log: TangledLog, lines: int, by_name: bool) -> set[int]:
    """A question mark, in a message to nobody from someone who is not already in a conversation."""
    listed: set[int] = set()
    start = max(min(log.parents) - lines, 0)
    messages = log.messages[start : max(log.parents) + 1]
    mentions = find_mentions(messages)
    people = [at for at, message in enumerate(messages) if message.kind not in ("system", "bot")]
    for at in people:
        asker = mentions.speakers[at]
        if mentions.addressees[at] != NOBODY or "?" not in messages[at].text:
            continue
        near = [other for other in people if abs(other - at) <= lines and mentions.speakers[other] != asker]
        heard = mentions.named[near, asker].any() if by_name else any(other > at for other in near)
        repeats = any(
            mentions.speakers[other - start] == asker and start + at - other <= lines for other in listed
        )
        if not heard and not repeats:
            listed.add(start + at)
    return listed
